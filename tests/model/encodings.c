/* UBJSON, files of other kinds, other programs' attributes, and the limits on a document. */
#include <stdio.h>
#include <sys/resource.h>
#include <unistd.h>

#include "model/checks.h"

static void assert_same_bytes(const char *first, const char *second) {
    size_t size, other;
    char *a = read_text(first, &size), *b = read_text(second, &other);
    ck_assert(size == other && memcmp(a, b, size) == 0);
    free(a);
    free(b);
}

START_TEST(each_encoding_converts_to_the_other_whatever_its_name) {
    model m;
    ASSERT_WORKS(model_load(STORED "1-classes.json", &m));
    ASSERT_WORKS(model_save(&m, "first.json"));
    ASSERT_WORKS(model_export(&m, "ubj", TO_FILE("0002.model")));
    model_free(&m);
    ASSERT_WORKS(model_load("0002.model", &m));
    ASSERT_WORKS(model_save(&m, "second.json"));
    ASSERT_WORKS(model_save(&m, "second.ubj"));
    assert_same_bytes("first.json", "second.json");
    assert_same_bytes("0002.model", "second.ubj");
    ASSERT_FAILS(model_export(&m, "json", TO_FILE("m.ubj")), GBT_ERROR_ARGUMENT,
                 "end the name in .json");
    ASSERT_FAILS(model_export(&m, "onnx", TO_FILE("m")), GBT_ERROR_ARGUMENT,
                 "treelite, xgboost1 or c");
    model_free(&m);
}
END_TEST

START_TEST(arrays_have_the_types_that_xgboost_needs) {
    static const char *const typed[] = {"split_conditions[$d#L", "left_children[$l#L",
                                        "default_left[$U#L",     "categories_sizes[$L#L",
                                        "values[$i#L",           "tree_info[l"};
    model m;
    ASSERT_WORKS(model_load(STORED "1-classes.json", &m));
    ASSERT_WORKS(model_save(&m, "m.ubj"));
    for (size_t i = 0; i < COUNT_OF(typed); i++)
        ck_assert_msg(file_holds("m.ubj", typed[i]), "%s", typed[i]);
    model_free(&m);
}
END_TEST

START_TEST(every_truncation_of_ubjson_is_refused) {
    size_t size;
    char *bytes = read_text(STORED "1-forest.ubj", &size);
    for (size_t cut = 0; cut < size; cut++) {
        model m;
        ck_assert_int_eq(model_from_json(bytes, (int64_t)cut, &m), GBT_ERROR_MODEL);
        ASSERT_CONTAINS(failure_message(), "cut short");
        model_free(&m);
    }
    free(bytes);
}
END_TEST

/* A part of a stored model, and another way to write it. */
static const char *const spellings[][2] = {
    {"\"trees\":[", " \"trees\" :\r\n[\t"},
    {"\"trees\":[", "\"note\":{\"trees\":[{}]},\"tr\\u0065es\":["},
    {"\"trees\":[", "\"trees\":[{}],'trees':["},
    {"\"base_weights\":[", "\"note\":\"[1]{\\\"}\",\"base_weights\":["},
    {"\"base_weights\":[", "\"note\":[1,2.5,[[1],],NULL,-Infinity,],\"base_weights\":["},
    {"\"base_weights\":[", "/* [0] */\"base_weights\":[// \"\n"},
    {"\"id\":0", "\"id\":123456789012345678901234567890"},
    {"\"num_trees\":\"6\"", "\"num_trees\":6"},
    {"\"cats\":{", "\"weight_drop\":null,\"cats\":{"},
    {"\"tree_info\":[0,1", "\"tree_info\":[false,true"},
    {"h\xc3\xa9ron", "h\\u00e9ron"},
    {"{", "\xEF\xBB\xBF {"},
};

START_TEST(other_spellings_load_alike) {
    char *text = read_text(STORED "1-classes.json", NULL), *changed;
    const char *part = strstr(text, spellings[_i][0]);
    ck_assert_ptr_nonnull(part);
    const int size = asprintf(&changed, "%.*s%s%s", (int)(part - text), text, spellings[_i][1],
                              part + strlen(spellings[_i][0]));
    model m;
    ASSERT_WORKS(model_load(STORED "1-classes.json", &m));
    ASSERT_WORKS(model_save(&m, "plain.json"));
    model_free(&m);
    ASSERT_WORKS(model_from_json(changed, size, &m));
    ASSERT_WORKS(model_save(&m, "other.json"));
    assert_same_bytes("plain.json", "other.json");
    model_free(&m);
    free(changed);
    free(text);
}
END_TEST

/* A pipe has no size to tell. */
START_TEST(a_model_of_many_reads_comes_through_a_pipe) {
    char *text = read_text(STORED "1-forest.json", NULL), path[32];
    int ends[2];
    ck_assert_int_eq(pipe(ends), 0);
    ck_assert_int_gt(dprintf(ends[1], "{%*s%s", 3 * BUFSIZ, "", text + 1), 3 * BUFSIZ);
    close(ends[1]);
    snprintf(path, sizeof path, "/dev/fd/%d", ends[0]);
    model m;
    ASSERT_WORKS(model_load(path, &m));
    ck_assert_int_eq(m.tree_count, 4);
    model_free(&m);
    free(text);
}
END_TEST

START_TEST(other_attributes_survive_but_a_copy_drops_their_counts_of_rounds) {
    const char *path = _i ? "m.ubj" : "m.json";
    model m, copy;
    ASSERT_WORKS(model_load(STORED "1-forest.json", &m));
    ck_assert_int_eq(m.attributes.count, 0);
    const char *const pairs[] = {"best_ntree_limit", "4", AWKWARD, "best_" AWKWARD};
    for (int i = 0; i < 4; i++)
        add_name(&m.attributes, pairs[i]);
    ASSERT_WORKS(model_save(&m, path));
    model_free(&m);
    ASSERT_WORKS(model_load(path, &m));
    ASSERT_WORKS(model_copy(&m, &copy));
    ck_assert(m.attributes.count == 4 && copy.attributes.count == 2);
    for (int i = 0; i < 4; i++)
        ck_assert_str_eq(m.attributes.items[i], pairs[i]);
    ck_assert_str_eq(copy.attributes.items[1], pairs[3]);
    model_free(&copy);
    model_free(&m);
}
END_TEST

/* Each test has a process of its own. AddressSanitizer needs terabytes of addresses. */
static void cap_resources(void) {
    ck_assert_int_eq(setrlimit(RLIMIT_CPU, &(struct rlimit){30, 30}), 0);
#ifndef __SANITIZE_ADDRESS__
    ck_assert_int_eq(setrlimit(RLIMIT_AS, &(struct rlimit){128 << 20, 128 << 20}), 0);
#endif
}

static void assert_unreadable(const char *path, const char *part) {
    model m;
    cap_resources();
    ASSERT_FAILS(model_load(path, &m), GBT_ERROR_MODEL, part);
    ASSERT_CONTAINS(failure_message(), path);
    model_free(&m);
}

#define BYTES(literal) literal, sizeof(literal) - 1

static const struct {
    const char *bytes;
    size_t size;
    const char *part;
} bad_files[] = {
    {BYTES("\x1F\x8B\x08"), "gzip -d"},
    {BYTES("\x28\xB5\x2F\xFD"), "zstd -d"},
    {BYTES("\x80\x04\x95"), "pickle"},
    {BYTES("\xFF\xFE{\0"), "UTF-16"},
    {BYTES("\0\0\0\x3F\x06\0\0\0\0\0\0\0gbtree"), "old binary format"},
    {BYTES("booster[0]:\n"), "a dump"},
    {BYTES("tree\nversion=v4\n"), "LightGBM"},
    {BYTES("y,a\n1,2\n"), "not a model"},
    {BYTES("{\"trees\":[{\"x\":[1//\0"), "NUL at byte 19"},
    {BYTES("{x:1}"), "a quoted name is due at byte 1"},
    {BYTES("{\"x\" 1}"), "a colon is due at byte 5"},
    {BYTES("{\"x\":[1 2]}"), "a comma or a closing bracket is due at byte 8"},
    {BYTES("{\"x\":[1}"), "a comma or a closing bracket is due at byte 7"},
    {BYTES("{\"x\":[.5]}"), "a value is due at byte 6"},
    {BYTES("{\"x\":[1.5e]}"), "a comma or a closing bracket is due at byte 9"},
    {BYTES("{\"x\":[,]}"), "a value is due at byte 6"},
    {BYTES("{\"x\":\"\\q\"}"), "a bad escape at byte 5"},
    {BYTES("{\"x\":\"\\"), "cut short"},
    {BYTES("{\"x\":1/*}"), "cut short"},
    {BYTES("{L\x7F\xFF\xFF\xFF\xFF\xFF\xFF\xFF"), "cut short"},
    {BYTES("{i\1x[$D#L\x20\0\0\0\0\0\0\1}"), "cut short"},
    {BYTES("{i\1x[#l\x7F\0\0\0}"), "cut short"},
    {BYTES("{i\1x[$Z#i\1}"), "typed as a constant"},
    {BYTES("{i\1x[$i\1]}"), "no count"},
    {BYTES("{i\1xSi\xFF}"), "length is out of range"},
    {BYTES("{i\1xSd}"), "not an integer"},
    {BYTES("{i\1x?}"), "unknown type at byte 5"},
    {BYTES("{i\1xT}}"), "after its end"},
    {BYTES("{#i\2i\1x[ZFCxI\1\2]U\1y{$i#i\1i\1z\5"), "no 'learner'"},
};

START_TEST(a_bad_file_is_refused_by_name) {
    assert_unreadable(write_bytes("m", bad_files[_i].bytes, bad_files[_i].size),
                      bad_files[_i].part);
}
END_TEST

/* A document of `levels` containers, one inside the other, with a number in the last. */
static const char *nested(bool binary, int levels) {
    FILE *file = fopen("nested", "w");
    ck_assert_ptr_nonnull(file);
    fputs(binary ? "{i\1x" : "{\"x\":", file);
    for (int i = 1; i < levels; i++)
        fputc('[', file);
    fputs(binary ? "i\1" : "1", file);
    for (int i = 1; i < levels; i++)
        fputc(']', file);
    fputc('}', file);
    fclose(file);
    return "nested";
}

START_TEST(nesting_has_a_limit) {
    assert_unreadable(nested(_i, 32), "no 'learner'");
    assert_unreadable(nested(_i, 33), "limit of 32 levels");
    assert_unreadable(nested(_i, 1000000), "limit of 32 levels");
}
END_TEST

START_TEST(size_has_a_limit_and_endless_junk_is_refused_at_once) {
    ck_assert_int_eq(truncate(write_text("huge", _i ? "{L" : "{ "), (INT64_C(8) << 30) + 1), 0);
    assert_unreadable("huge", "limit of 8 GiB");
    assert_unreadable("/dev/zero", "not a model");
}
END_TEST

START_TEST(memory_is_a_small_multiple_of_the_file) {
    const char *path = _i ? "large.ubj" : "large.json";
    enum { TREES = 600, NODES = 511 }; /* an object for each number would pass the cap */
    model m;
    ASSERT_WORKS(model_load(STORED "1-classes.json", &m));
    while (m.tree_count < TREES) {
        tree full = {.output = (int32_t)(m.tree_count % m.outputs),
                     .node_count = NODES,
                     .nodes = ALLOCATE_ZEROED(tree_node, NODES)};
        for (int32_t n = 0; n < NODES / 2; n++)
            full.nodes[n].left = 2 * n + 1;
        ASSERT_WORKS(model_add_tree(&m, full));
    }
    ASSERT_WORKS(model_save(&m, path));
    model_free(&m);
    cap_resources();
    ASSERT_WORKS(model_load(path, &m));
    ck_assert(m.tree_count == TREES && m.trees[TREES - 1].node_count == NODES);
    model_free(&m);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, each_encoding_converts_to_the_other_whatever_its_name);
    tcase_add_test(tests, arrays_have_the_types_that_xgboost_needs);
    tcase_add_test(tests, every_truncation_of_ubjson_is_refused);
    tcase_add_loop_test(tests, other_spellings_load_alike, 0, COUNT_OF(spellings));
    tcase_add_test(tests, a_model_of_many_reads_comes_through_a_pipe);
    tcase_add_loop_test(tests, other_attributes_survive_but_a_copy_drops_their_counts_of_rounds, 0,
                        2);
    tcase_add_loop_test(tests, a_bad_file_is_refused_by_name, 0, COUNT_OF(bad_files));
    tcase_add_loop_test(tests, memory_is_a_small_multiple_of_the_file, 0, 2);
    tcase_add_loop_test(tests, nesting_has_a_limit, 0, 2);
    tcase_add_loop_test(tests, size_has_a_limit_and_endless_junk_is_refused_at_once, 0, 2);
}
