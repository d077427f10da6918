/* Dumps in their three formats, and feature maps. */
#include <json.h>
#include <sys/resource.h>

#include "model/checks.h"

static model with_tree(int32_t count, tree_node *nodes, int32_t *categories) {
    model m = {.schema.features = 2, .objective = objectives, .outputs = 1, .parallel_trees = 1};
    m.base_scores = ALLOCATE_ZEROED(float, 1);
    ASSERT_WORKS(
        model_add_tree(&m, (tree){.node_count = count, .nodes = nodes, .categories = categories}));
    return m;
}

/* A numeric split, and on its left a categorical one. */
static model small(void) {
    const tree_node nodes[] = {
        {.left = 1, .value = 2.1F, .missing_left = true, .gain = 8, .cover = 9},
        {.left = 3, .feature = 1, .categorical = true, .category_count = 2, .gain = 1, .cover = 5},
        {.value = 0.5F, .cover = 4},
        {.value = -1, .cover = 3},
        {.value = 1e-9F, .cover = 2}};
    model m = with_tree(5, memory_copy(nodes, 5, sizeof *nodes),
                        memory_copy((int32_t[]){0, 2}, 2, sizeof(int32_t)));
    add_name(&m.schema.names, AWKWARD);
    add_name(&m.schema.names, "town");
    m.schema.kinds = ALLOCATE_ZEROED(feature_kind, 2);
    m.schema.kinds[1].how = DERIVED_CODE;
    add_name(&m.schema.kinds[1].categories, AWKWARD);
    return m;
}

/* For free(). */
static char *dumped(gbt_dump options) {
    model m = small();
    ASSERT_WORKS(model_dump(&m, &options, TO_FILE("dump")));
    model_free(&m);
    return read_text("dump", NULL);
}

static const char *const whole[][2] = {
    {"text", "booster[0]:\n"
             "0:[f0<2.0999999] yes=1,no=2,missing=1,gain=8,cover=9\n"
             "\t1:[1:{0,2}] yes=4,no=3,missing=4,gain=1,cover=5\n"
             "\t\t3:leaf=-1,cover=3\n"
             "\t\t4:leaf=9.99999972e-10,cover=2\n"
             "\t2:leaf=0.5,cover=4\n"},
    {"json",
     "[\n  { \"nodeid\": 0, \"depth\": 0, \"split\": \"0\", \"split_condition\": 2.0999999, "
     "\"yes\": 1, \"no\": 2, \"missing\": 1 , \"gain\": 8, \"cover\": 9, \"children\": [\n"
     "    { \"nodeid\": 1, \"depth\": 1, \"split\": \"1\", \"split_condition\": [0, 2], "
     "\"yes\": 4, \"no\": 3, \"missing\": 4 , \"gain\": 1, \"cover\": 5, \"children\": [\n"
     "      { \"nodeid\": 3, \"leaf\": -1 , \"cover\": 3 }, \n"
     "      { \"nodeid\": 4, \"leaf\": 9.99999972e-10 , \"cover\": 2 }\n"
     "    ]}, \n"
     "    { \"nodeid\": 2, \"leaf\": 0.5 , \"cover\": 4 }\n"
     "  ]}\n]\n"},
    {"dot", "booster[0]:\ndigraph {\n    graph [ rankdir=TB ]\n\n"
            "    0 [ label=\"f0<2.0999999\" ]\n"
            "    0 -> 1 [label=\"yes, missing\" color=\"#0000FF\"]\n"
            "    0 -> 2 [label=\"no\" color=\"#FF0000\"]\n\n"
            "    1 [ label=\"f1:{0,2}\" ]\n"
            "    1 -> 3 [label=\"no\" color=\"#FF0000\"]\n"
            "    1 -> 4 [label=\"yes, missing\" color=\"#0000FF\"]\n\n"
            "    3 [ label=\"leaf=-1\" ]\n\n"
            "    4 [ label=\"leaf=9.99999972e-10\" ]\n\n"
            "    2 [ label=\"leaf=0.5\" ]\n}"},
};

START_TEST(each_format_has_xgboosts_layout) {
    char *text = dumped((gbt_dump){.format = whole[_i][0], .stats = true, .numbered = true});
    ck_assert_str_eq(text, whole[_i][1]);
    free(text);
}
END_TEST

START_TEST(names_stay_text) {
    char *text = dumped((gbt_dump){0}), *dot = dumped((gbt_dump){.format = "dot"});
    ASSERT_CONTAINS(text, "\n0:[\"*/?\?/\\\\n&lt;\xc3\xa9<2.0999999] yes=1,no=2,missing=1\n");
    ASSERT_CONTAINS(text, "[town:{\"\\\"*/?\?/\\\\\\n&lt;\xc3\xa9\",2}]");
    ASSERT_CONTAINS(dot, "label=\"\\\"*/?\?/\\\\\\n&amp;lt;\xc3\xa9<2.0999999\" ]");
    free(text);
    free(dot);
    text = dumped((gbt_dump){.format = "json"});
    json_object *root = json_tokener_parse(text), *name;
    const char *const places[] = {"/0/split", "/0/children/0/categories/0"};
    for (int i = 0; i < 2; i++) {
        ck_assert_int_eq(json_pointer_get(root, places[i], &name), 0);
        ck_assert_str_eq(json_object_get_string(name), AWKWARD);
    }
    json_object_put(root);
    free(text);
}
END_TEST

static const char *const mapped[][2] = {
    {"0\todor=foul\ti\n1\tb\tc\n",
     "0:[odor=foul] yes=2,no=1\n\t1:[b:{0,2}] yes=4,no=3,missing=4\n"},
    {"0 a int", "0:[a<3] yes=1,no=2,missing=1\n\t1:[1:{0,2}]"},
    {"0 a q\n1 b c\n2 unused i\n", "0:[a<2.0999999]"},
    {"\xEF\xBB\xBF"
     "0  years of age \tfloat \r\n\r\n1 b c\r\n",
     "0:[years of age<2.0999999]"},
    {"# names\r0 a q\r1 b c\r", "1:[b:"},
};

START_TEST(a_feature_map_names_and_types_the_splits) {
    char *text = dumped((gbt_dump){.fmap = write_text("map", mapped[_i][0])});
    ASSERT_CONTAINS(text, mapped[_i][1]);
    free(text);
}
END_TEST

static const char *const bad_maps[][2] = {
    {"1 a q\n", "map:1: the index is '1' where 0 is due"},
    {"0 a q\r\n\r\n1 b\r\n", "map:3: '1 b' is not"},
    {"0 a real\n", "map:1: the type is 'real'"},
    {"0 a c\n", "map:1: the model splits a as a number"},
    {"0 a q\n\n1 b i\n", "map:3: the model splits b as categories"},
    {"0 a q\n1 \xE9 c\n", "map:2: this is not UTF-8"},
};

START_TEST(a_bad_feature_map_is_refused_at_its_line_and_the_old_dump_stays) {
    model m = small();
    write_text("dump", "old");
    ASSERT_FAILS(
        model_dump(&m, &(gbt_dump){.fmap = write_text("map", bad_maps[_i][0])}, TO_FILE("dump")),
        GBT_ERROR_DATA, bad_maps[_i][1]);
    ck_assert(file_holds("dump", "old"));
    model_free(&m);
}
END_TEST

START_TEST(other_faults_are_named) {
    model m = small();
    ASSERT_FAILS(model_dump(&m, &(gbt_dump){.format = "xml"}, TO_FILE("d")), GBT_ERROR_ARGUMENT,
                 "or dot");
    ASSERT_FAILS(model_dump(&m, &(gbt_dump){.fmap = "absent"}, TO_FILE("d")), GBT_ERROR_IO,
                 "absent");
    ASSERT_FAILS(model_dump(&m, &(gbt_dump){.fmap = "/dev/zero"}, TO_FILE("d")), GBT_ERROR_DATA,
                 "UTF-8");
    model_free(&m);
}
END_TEST

START_TEST(a_loaded_tree_keeps_its_files_numbers) {
    model m = small(), loaded;
    m.trees[0].nodes[0].left = 3; /* as after pruning, nothing reaches nodes 1 and 2 */
    ASSERT_WORKS(model_save(&m, "pruned.json"));
    ASSERT_WORKS(model_load("pruned.json", &loaded));
    ASSERT_WORKS(model_dump(&loaded, &(gbt_dump){0}, TO_FILE("dump")));
    ck_assert_int_eq(loaded.trees[0].node_count, 3);
    ck_assert(file_holds("dump", "yes=3,no=4,missing=3\n\t3:leaf=-1\n\t4:leaf"));
    model_free(&loaded);
    model_free(&m);
}
END_TEST

START_TEST(a_very_deep_tree_needs_no_stack_and_a_bounded_indent) {
    enum { DEPTH = 20000, NODES = 2 * DEPTH + 1 };
    ck_assert_int_eq(setrlimit(RLIMIT_STACK, &(struct rlimit){256 << 10, 256 << 10}), 0);
    tree_node *nodes = ALLOCATE_ZEROED(tree_node, NODES);
    for (int32_t n = 0; n < NODES - 1; n += 2)
        nodes[n].left = n + 1;
    nodes[NODES - 1].value = 77.5F;
    model m = with_tree(NODES, nodes, NULL), loaded;
    ASSERT_WORKS(model_save(&m, "deep.ubj"));
    ASSERT_WORKS(model_load("deep.ubj", &loaded));
    ASSERT_WORKS(model_dump(&loaded, &(gbt_dump){.format = whole[_i][0]}, TO_FILE("dump")));
    size_t size;
    char *text = read_text("dump", &size);
    ck_assert(strstr(text, "77.5") && size < 1000 * NODES);
    free(text);
    model_free(&loaded);
    model_free(&m);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, each_format_has_xgboosts_layout, 0, COUNT_OF(whole));
    tcase_add_test(tests, names_stay_text);
    tcase_add_loop_test(tests, a_feature_map_names_and_types_the_splits, 0, COUNT_OF(mapped));
    tcase_add_loop_test(tests, a_bad_feature_map_is_refused_at_its_line_and_the_old_dump_stays, 0,
                        COUNT_OF(bad_maps));
    tcase_add_test(tests, other_faults_are_named);
    tcase_add_test(tests, a_loaded_tree_keeps_its_files_numbers);
    tcase_add_loop_test(tests, a_very_deep_tree_needs_no_stack_and_a_bounded_indent, 0,
                        COUNT_OF(whole));
}
