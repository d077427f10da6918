/* Outputs stay off inputs, and predictions flow through pipes. */
#include <stdio.h>

#include "cli/program.h"

static const char *const clashes[] = {
    "train data=parts model_out=parts/b.svm",
    "train 'data=parts/*.svm' report=link",
    "train data=parts 'eval[v]=d.svm?format=libsvm#cache' model_out=d.svm.weight",
    "train data=- model_out=d.svm < d.svm",
    "train data=0002.model save_period=2",
    "train d.svm save_period=2 report=./0004.model",
    "c.conf data=0002.model num_round=2",
    "c.conf task=pred model_in=model.json test:data=pred.txt",
    "predict data=parts name_pred=hard",
    "predict data=d.svm name_pred=d.svm.weight",
    "predict data=d.svm name_pred=model.json",
    "predict data=d.svm >> d.svm",
    "dump fmap=map name_dump=map",
    "dump c.conf name_dump=c.conf",
    "bin data=parts cache_out=parts/a.svm",
    "export data=d.svm model_out=d.svm",
};

START_TEST(an_output_that_names_an_input_is_refused) {
    write_text("d.svm", "0 0:1\n4 0:2\n");
    write_text("d.svm.weight", "1\n2\n");
    write_text("map", "0 a q\n");
    write_text("c.conf", "eta = 1\n");
    shell(0, "mkdir parts && for f in parts/a.svm parts/b.svm 0002.model pred.txt; do cp d.svm $f;"
             "done && ln -s parts/a.svm link && ln parts/b.svm hard && $GBT train data=d.svm");
    char line[512];
    snprintf(line, sizeof line,
             "sums() { find . -type f ! -name '*.log' | sort | xargs cksum; }; before=$(sums); "
             "$GBT %s; status=$?; [ \"$before\" = \"$(sums)\" ] && exit $status",
             clashes[_i]);
    shell(2, line);
    ASSERT_CONTAINS(err, "would overwrite");
}
END_TEST

/* Reading this file would fail with another message. */
START_TEST(validation_is_checked_before_the_rows_are_read) {
    write_text("bad.csv", "y,a\n1,2,3\n");
    gbt(2, "train bad.csv early_stopping_rounds=2 valid_fraction=0.0 eval_train=1");
    ASSERT_CONTAINS(err, "needs a validation set");
    gbt(1, "train bad.csv eval[a]=bad.csv eval[b]=absent.csv");
    ASSERT_CONTAINS(err, "absent.csv: can't be read");
}
END_TEST

START_TEST(a_bare_file_may_have_an_equals_sign) {
    write_data();
    shell(0, "mkdir year=1 && cp d.csv year=1 && echo 'eta = 1' > year=1/c && cp d.csv max_depth=1 "
             "&& $GBT train year=1/c year=1/d.csv lambda=0 max_depth=1 model_out=year=1/m && "
             "$GBT year=1/c data=d.csv && $GBT predict year=1/m 'year=*/d.csv?format=csv'");
    ck_assert_str_eq(out, "0\n0\n4\n4\n");
    gbt(2, "train year=2/d.csv");
    ASSERT_CONTAINS(err, "unknown key 'year'");
    gbt(2, "predict year=1/m d.csv out.txt");
    ASSERT_CONTAINS(err, "'out.txt': it is neither a file nor key=value");
}
END_TEST

static void train_on_four_rows(void) {
    write_data();
    gbt(0, "train data=d.csv eta=1 lambda=0 num_round=1");
}

START_TEST(a_closed_pipe_ends_predictions_quietly) {
    train_on_four_rows();
    shell(0, "(echo y,a; yes 0,4 | head -n 300000) | (trap '' PIPE; $GBT predict data=- nthread=2) "
             "| head -n 2");
    ck_assert_str_eq(out, "4\n4\n");
    ck_assert_str_eq(err, "");
}
END_TEST

START_TEST(batches_keep_their_order_and_are_counted) {
    train_on_four_rows();
    shell(0, "(echo y,a; yes 0,1 | head -n 1500000; yes 0,4 | head -n 1500001) > big.csv && "
             "$GBT predict data=big.csv report=r | uniq -c | tr -s ' '");
    ck_assert_str_eq(out, "1500000 0\n1500001 4\n");
    ck_assert(count_in_file("r", "\"rows\": 3000001,") == 1 && count_in_file("r", ": -") == 0);
    ck_assert_int_eq(count_in_file("r", "0.000000"), 3); /* bin, boost and collective */
    write_text("p.txt", "old\n");
    shell(1, "echo 0,1,2 >> big.csv && $GBT predict data=big.csv name_pred=p.txt");
    ck_assert(count(err, "big.csv:3000003:") == 1 && count_in_file("p.txt", "old\n") == 1);
}
END_TEST

START_TEST(a_full_disk_is_an_error) {
    train_on_four_rows();
    shell(1, "$GBT predict data=d.csv > /dev/full");
    ASSERT_CONTAINS(err, "No space left");
}
END_TEST

START_TEST(a_dash_is_standard_output_for_every_key) {
    train_on_four_rows();
    shell(0,
          "$GBT train data=d.csv eta=1 lambda=0 num_round=1 model_out=- | cmp - model.json && "
          "$GBT bin data=d.csv cache_out=bins && $GBT bin data=d.csv cache_out=- | cmp - bins && "
          "$GBT train data=d.csv report=- && [ ! -e ./- ]");
    ASSERT_CONTAINS(out, "\"rows\": 4,");
    gbt(2, "predict data=d.csv model_out=-");
    ASSERT_CONTAINS(err, "add model_in=FILE");
}
END_TEST

static const struct {
    const char *words, *message;
} unwritable[] = {
    {"predict d.csv name_pred=x.gz", "doesn't compress"},
    {"train d.csv model_out=x.json.zst", "doesn't compress"},
    {"train d.csv model_out=x.ONNX", "a model is .json or .ubj"},
    {"train d.csv model_out=x.c", "can be exported from there"},
    {"export model.json model_out=x.onnx", "a model is .json or .ubj"},
    {"export model.json model_out=x.py", "can be exported from there"},
    {"predict d.csv name_pred=x.parquet", "predictions are CSV"},
    {"predict d.csv name_pred=x.json", "predictions are CSV"},
    {"train d.csv report=x.pdf", "a report can be .html"},
    {"dump name_dump=x.png", "for Graphviz"},
    {"bin d.csv cache_out=x.csv", "a format of its own"},
    {"cv d.csv name_pred=x", "a key of `gbt predict`"},
    {"cv d.csv model_dir=x", "a key of `gbt train`"},
    {"tune d.csv max_depth=1,2 model_out=x", "a key of `gbt train`"},
    {"train d.csv cache_out=x", "a key of `gbt bin`"},
    {"train d.csv model_format=c model_out=x", "a key of `gbt export`"},
    {"predict model.json d.csv model_out=x", "a key of `gbt train`"},
    {"importance name_dump=x", "a key of `gbt dump`"},
};

START_TEST(an_output_that_would_not_be_written_is_refused_before_the_work) {
    train_on_four_rows();
    gbt(2, unwritable[_i].words);
    ASSERT_CONTAINS(err, unwritable[_i].message);
    ck_assert_int_eq(count(err, "4 rows"), 0);
    shell(0, "! ls x*");
}
END_TEST

START_TEST(a_config_file_may_name_the_outputs_of_every_command) {
    write_data();
    write_text("c.conf", "data = d.csv\nnfold = 2\nmodel_out = m\nname_pred = p\ncache_out = b\n");
    shell(0, "for command in train cv predict eval bin; do $GBT $command c.conf || exit; done && "
             "$GBT eval d.csv model_out=m && $GBT cv c.conf model_out=NONE");
}
END_TEST

START_TEST(a_training_without_model_out_keeps_the_model_that_it_replaces) {
    write_data();
    shell(0, "for n in 1 2 2 3; do $GBT train d.csv num_round=$n && cp model.json $n || exit; done "
             "&& $GBT train d.csv model_out=model.json && ls | grep -c model");
    ck_assert_str_eq(out, "3\n");
    ck_assert(same_bytes("model.previous.json", "1") && same_bytes("model.previous-2.json", "2"));
    ck_assert_int_eq(count(err, "the earlier model.json is kept as model.previous"), 2);
}
END_TEST

START_TEST(so_do_trainings_that_end_at_the_same_time) {
    write_data();
    shell(0, "for n in $(seq 12); do $GBT train d.csv num_round=$n nthread=1 & done; wait; "
             "cksum model* | cut -d ' ' -f 1 | sort -u | wc -l; find . -name '.gbt*'");
    ck_assert_str_eq(out, "12\n");
}
END_TEST

START_TEST(a_descriptor_is_written_through) {
    train_on_four_rows();
    shell(0, "echo old > all && { $GBT predict t.csv name_pred=/dev/fd/3 && "
             "$GBT predict t.csv name_pred=/proc/self/fd/3; echo end >&3; } 3>> all && cat all");
    ck_assert_str_eq(out, "old\n0\n0\nend\n");
    shell(1, "$GBT train d.csv model_out=/dev/fd/3 3< all");
    ck_assert(count(err, "Bad file descriptor") == 1 && count_in_file("all", "old") == 1);
}
END_TEST

START_TEST(a_side_file_of_a_cache_is_refused) {
    train_on_four_rows();
    gbt(0, "bin data=d.csv cache_out=bins");
    gbt(0, "predict data=bins output=margin name_pred=bins.base_margin");
    gbt(1, "train data=bins");
    ASSERT_CONTAINS(err, "bins.base_margin can't apply to a binned cache");
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, a_dash_is_standard_output_for_every_key);
    tcase_add_loop_test(tests, an_output_that_would_not_be_written_is_refused_before_the_work, 0,
                        sizeof unwritable / sizeof *unwritable);
    tcase_add_test(tests, a_config_file_may_name_the_outputs_of_every_command);
    tcase_add_test(tests, a_training_without_model_out_keeps_the_model_that_it_replaces);
    tcase_add_test(tests, so_do_trainings_that_end_at_the_same_time);
    tcase_add_test(tests, a_descriptor_is_written_through);
    tcase_add_test(tests, a_side_file_of_a_cache_is_refused);
    tcase_add_loop_test(tests, an_output_that_names_an_input_is_refused, 0,
                        sizeof clashes / sizeof *clashes);
    tcase_add_test(tests, a_closed_pipe_ends_predictions_quietly);
    tcase_add_test(tests, batches_keep_their_order_and_are_counted);
    tcase_add_test(tests, validation_is_checked_before_the_rows_are_read);
    tcase_add_test(tests, a_bare_file_may_have_an_equals_sign);
    tcase_add_test(tests, a_full_disk_is_an_error);
}
