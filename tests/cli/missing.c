/* A number that stands for a missing value, or a zero that libsvm leaves out, is one everywhere. */
#include <stdio.h>
#include <stdlib.h>

#include "cli/program.h"

enum { ROWS = 600, FEATURES = 3 };

/* 0 stands for a gap. A gap raises the label as a high value does, and a low value doesn't. */
static long long cell(int row, int feature, long long offset) {
    const int value = (row * (7 + 6 * feature) + row / (3 + feature)) % 5;
    return value ? offset + value : 0;
}

static void write_rows(const char *path, bool csv, const char *gap, long long offset) {
    FILE *file = fopen(path, "w");
    for (int row = 0; row < ROWS; row++) {
        int label = 0;
        for (int f = 0; f < FEATURES; f++)
            label += (cell(row, f, 0) % 4 == 0) << f;
        (void)fprintf(file, "%d", label);
        for (int f = 0; f < FEATURES; f++) {
            const long long value = cell(row, f, offset);
            if (value || gap)
                (void)fprintf(file, csv ? "," : " %d:", f);
            if (value)
                (void)fprintf(file, "%lld", value);
            else if (gap)
                (void)fputs(gap, file);
        }
        (void)fputc('\n', file);
    }
    fclose(file);
}

static void assert_same_output(const char *words, const char *other) {
    gbt(0, words);
    char *expected = strdup(out);
    gbt(0, other);
    ck_assert(expected[0]);
    ck_assert_msg(strcmp(out, expected) == 0, "`%s` differs from `%s`", other, words);
    free(expected);
}

static const struct {
    const char *gap, *keys;
    bool csv;
    long long offset;
} marked[] = {
    {"-999", "", true, 0},
    {"0", "", true, 0},
    {"0", "", false, 0},
    {"1e30", "workers=3", false, 0},
    {"inf", "", true, 0},
    {"-999", "max_bin=3 valid_fraction=0.3 rate_drop=0.5", true, 0},
    {"-1", "categorical_columns=1,3", true, 0},
    {"20250313", "", true, 20250313}, /* which is the same float as a value */
};

/* blank.json is of rows with empty cells, and model.json of the same with a number in them. */
static void train_both(int which) {
    char words[256];
    write_rows("blank", marked[which].csv, "nan", marked[which].offset);
    write_rows("marked", marked[which].csv, marked[which].gap, marked[which].offset);
    (void)snprintf(words, sizeof words, "%s\nmissing=%s\nnum_round=4\n", marked[which].keys,
                   marked[which].gap);
    for (char *space; (space = strchr(words, ' '));)
        *space = '\n';
    write_text("c.conf", words);
    gbt(0, "train c.conf data=blank missing=nan model_out=blank.json eval[v]=blank");
    gbt(0, "train c.conf data=marked eval[v]=marked");
}

START_TEST(a_number_is_an_empty_cell_and_the_model_records_it) {
    train_both(_i);
    assert_same_output("predict blank.json data=blank", "predict model.json data=marked");
    assert_same_output("predict blank.json data=blank", "predict model.json data=blank");
    assert_same_output("predict blank.json data=blank", "predict c.conf blank.json data=marked");
    assert_same_output("predict blank.json data=blank output=shap",
                       "predict model.json data=marked output=shap nthread=3");
    assert_same_output("eval blank.json data=blank", "eval model.json data=marked");
    assert_same_output("eval blank.json data=blank", "eval c.conf blank.json data=marked");
    assert_same_output("cv c.conf data=blank missing=nan valid_fraction=0",
                       "cv c.conf data=marked valid_fraction=0");
    gbt(0, "train data=blank model_in=blank.json model_out=a.json");
    gbt(0, "train data=marked model_in=model.json model_out=b.ubj");
    assert_same_output("predict a.json data=blank", "predict b.ubj data=marked");
}
END_TEST

START_TEST(a_cache_records_the_number) {
    train_both(0);
    gbt(0, "bin data=marked missing=-999 cache_out=c.bins");
    gbt(0, "train data=c.bins num_round=4 model_out=cached.json");
    ck_assert(same_bytes("cached.json", "model.json"));
    assert_same_output("predict blank.json data=blank", "predict model.json data=c.bins");
    gbt(2, "train data=c.bins missing=-1");
    ASSERT_CONTAINS(err, "binned with missing=-999, and now it is -1");
    gbt(0, "bin data=marked cache_out=plain.bins");
    gbt(2, "train data=plain.bins missing=-999");
    ASSERT_CONTAINS(err, "bin the data again with missing=-999");
}
END_TEST

START_TEST(another_number_replaces_the_models) {
    train_both(0);
    write_rows("other", true, "-1", 0);
    assert_same_output("predict blank.json data=blank", "predict data=other missing=-1");
    assert_same_output("predict blank.json data=marked", "predict data=marked missing=nan");
    gbt(2, "predict data=other missing=none");
    ASSERT_CONTAINS(err, "it takes a number");
}
END_TEST

START_TEST(an_export_takes_the_number_or_leaves_it) {
    train_both(0);
    ck_assert_int_eq(count_in_file("model.json", "\"gbtree\""), 0);
    gbt(1, "export model_format=treelite");
    ASSERT_CONTAINS(err, "add missing=nan");
    gbt(0, "export missing=nan model_out=plain.json");
    ck_assert(same_bytes("plain.json", "blank.json"));
    gbt(0, "export blank.json missing=-999 model_out=marked.json");
    ck_assert(same_bytes("marked.json", "model.json"));
}
END_TEST

START_TEST(zeros_that_libsvm_left_out_may_be_written) {
    const long long offset = _i ? -20250313 : 0;
    write_rows("sparse", false, NULL, offset);
    write_rows("zeros", false, "0", offset);
    write_rows("dense", true, "0", offset);
    gbt(0, "train data=sparse eval[a]=sparse eval[b]=zeros eval[c]=dense");
    char scores[3][32];
    ck_assert_int_eq(sscanf(strstr(err, "[9]"), "[9] a-rmse:%31s b-rmse:%31s c-rmse:%31s",
                            scores[0], scores[1], scores[2]),
                     3);
    ck_assert(strcmp(scores[0], scores[1]) == 0 && strcmp(scores[0], scores[2]) == 0);
    assert_same_output("predict data=sparse", "predict data=zeros");
    assert_same_output("predict data=sparse", "predict data=dense");
    assert_same_output("eval data=sparse", "eval data=dense");
    gbt(0, "bin data=sparse cache_out=c.bins");
    gbt(0, "train data=c.bins model_out=cached.json");
    ck_assert(same_bytes("cached.json", "model.json"));
    gbt(0, "train data=sparse missing=nan model_out=plain.json");
    ck_assert_int_eq(count_in_file("plain.json", "gbt_missing"), 0);
    assert_same_output("predict plain.json data=dense",
                       "predict model.json data=dense missing=nan");
    assert_same_output("predict plain.json data=dense missing=0", "predict model.json data=dense");
}
END_TEST

/* Feature 0 has a zero and a gap, 1 has neither, and 2 only a gap. */
START_TEST(a_zero_stays_a_number_where_the_file_would_have_written_it) {
    write_text("d", "0 0:0 1:1 2:1\n1 1:1 2:1\n0 0:1 1:1 2:1\n2 0:1 1:2 2:1\n4 0:1 1:1\n");
    write_text("t", "0,1,1\n,1,1\n1,0,1\n1,1,0\n");
    gbt(0, "train data=d eta=1 lambda=0 base_score=0 num_round=1");
    gbt(0, "predict data=t header=0");
    ck_assert_str_eq(out, "0\n1\n0\n4\n");
}
END_TEST

/* Feature 1 has its first zero in a full line after feature 0's, and then a gap. */
START_TEST(a_zero_counts_after_those_of_other_features) {
    write_text("d", "0 0:0 1:1 2:1\n0 0:1 1:0 2:1\n0 0:1 1:1 2:1\n3 0:1 2:1\n0 0:1 1:1\n");
    write_text("t", "1,0,1\n1,,1\n");
    gbt(0, "train data=d eta=1 lambda=0 base_score=0 num_round=1");
    gbt(0, "predict data=t header=0");
    ck_assert_str_eq(out, "0\n3\n");
}
END_TEST

START_TEST(the_largest_index_twice_is_refused_after_a_zero) {
    write_text("d", "0 0:0 1:1\n1 2147483646:1 2147483646:1 2147483646:1\n");
    gbt(1, "train data=d");
    ASSERT_CONTAINS(err, "the index 2147483646 comes twice");
}
END_TEST

START_TEST(libsvm_that_may_hide_zeros_from_a_model_of_csv_is_refused) {
    write_rows("sparse", false, NULL, 0);
    write_rows("zeros", false, "0", 0);
    write_rows("dense", true, "0", 0);
    write_rows("blank", true, "", 0);
    gbt(0, "train data=dense");
    gbt(1, "predict data=sparse");
    ck_assert(!out[0]);
    ASSERT_CONTAINS(err, "train with missing=0");
    gbt(1, "train data=dense eval[v]=sparse");
    assert_same_output("predict data=dense", "predict data=zeros");
    assert_same_output("predict data=blank", "predict data=sparse missing=nan");
    gbt(0, "train data=dense missing=0");
    assert_same_output("predict data=dense", "predict data=sparse");
}
END_TEST

static const char caller[] =
    "#include <stdio.h>\n#include \"m.c\"\n"
    "int main(void) {\n"
    "    float row[3], value;\n"
    "    while (scanf(\"%*d,%f,%f,%f\", row, row + 1, row + 2) == 3)\n"
    "        model_predict(row, NULL, &value), printf(\"%.9g\\n\", value);\n"
    "}\n";

START_TEST(exported_source_follows_the_rule) {
    write_rows("training", _i == 0, _i == 0 ? "-999" : NULL, 0);
    write_rows("dense", true, _i == 0 ? "-999" : "0", 0);
    shell(0, _i == 2 ? "echo '0 0:1 1:0 2:1' >> training" : "true");
    gbt(0, _i == 0 ? "train data=training missing=-999" : "train data=training");
    write_text("main.c", caller);
    shell(0, "$GBT export model_out=m.c && " C_COMPILER
             " -std=c99 -Wall -Wextra -Werror main.c -lm && "
             "./a.out < dense > got && $GBT predict data=dense | paste - got | "
             "awk '($1 - $2)^2 < 1e-12 { same++ } END { print same }'");
    ck_assert_int_eq(strtol(out, NULL, 10), ROWS);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, a_number_is_an_empty_cell_and_the_model_records_it, 0,
                        sizeof marked / sizeof *marked);
    tcase_add_test(tests, a_cache_records_the_number);
    tcase_add_test(tests, an_export_takes_the_number_or_leaves_it);
    tcase_add_test(tests, another_number_replaces_the_models);
    tcase_add_loop_test(tests, zeros_that_libsvm_left_out_may_be_written, 0, 2);
    tcase_add_test(tests, a_zero_stays_a_number_where_the_file_would_have_written_it);
    tcase_add_test(tests, a_zero_counts_after_those_of_other_features);
    tcase_add_test(tests, the_largest_index_twice_is_refused_after_a_zero);
    tcase_add_test(tests, libsvm_that_may_hide_zeros_from_a_model_of_csv_is_refused);
    tcase_add_loop_test(tests, exported_source_follows_the_rule, 0, 3);
}
