/* Models to JSON and back, and documents that are damaged or unsupported. */
#include <stdio.h>
#include <stdlib.h>

#include "base/base.h"
#include "base/maths.h"
#include "loss/labels.h"
#include "model/model_file.h"
#include "support/support.h"

/* In XGBoost's manner, with ' for ". Node 1 is pruned, and the root's children are swapped. */
static const char foreign[] =
    "{'learner':{'attributes':{'best_iteration':'0','best_score':'0.25'},\r\n"
    "'feature_names':['x','town','n'],'feature_types':['float','c','c'],"
    "'gradient_booster':{'name':'gbtree','model':{"
    "'cats':{'enc':[{'offsets':[],'values':[]},{'offsets':[0,2,3],'values':[-61,-87,34]},"
    "{'type':15,'values':[10,9]}]},"
    "'gbtree_model_param':{'num_parallel_tree':'1','num_trees':'1'},'tree_info':[0],'trees':[{"
    "'base_weights':[0E0,0,1E0,2E0,3E0,4E0],'categories':[1,0,1],'categories_nodes':[3],"
    "'categories_segments':[0],'categories_sizes':[3],'default_left':[true,0,0,false,0,0],"
    "'left_children':[3,-1,-1,4,-1,-1],'right_children':[2,-1,-1,5,-1,-1],"
    "'loss_changes':[Infinity,0,0,1E0,0,0],'split_indices':[0,2147483647,0,1,0,0],"
    "'split_conditions':[1.00000005960464477539062501,0,2E0,NaN,4E0,5E0],"
    "'split_type':[0,0,0,1,0,0],'sum_hessian':[9E0,0,4E0,5E0,2E0,3E0],"
    "'tree_param':{'num_nodes':'6','size_leaf_vector':'0'}}]}},"
    "'learner_model_param':{'base_score':'[2.5E-1]','num_class':'0','num_feature':'3',"
    "'num_target':'1'},'objective':{'name':'binary:logistic'}}}\r\n";

static gbt_status load_edited(const char *old, const char *new, model *result) {
    const char *at = strstr(foreign, old);
    ck_assert_ptr_nonnull(at);
    char text[2 * sizeof foreign];
    int size = sprintf(text, "%.*s%s%s", (int)(at - foreign), foreign, new, at + strlen(old));
    for (char *quote = text; (quote = strchr(quote, '\''));)
        *quote = '"';
    return model_from_json(text, size, result);
}

/* Saves `original` and frees it, loads the file, and checks that saving again changes no byte. */
static void round_trip(model *original, model *loaded) {
    ck_assert_int_eq(model_save(original, "first.json"), GBT_OK);
    model_free(original);
    ck_assert_msg(model_load("first.json", loaded) == GBT_OK, "%s", failure_message());
    ck_assert_int_eq(model_save(loaded, "second.json"), GBT_OK);
    char *first = read_text("first.json", NULL), *second = read_text("second.json", NULL);
    ck_assert(strcmp(first, second) == 0);
    free(first);
    free(second);
}

START_TEST(a_foreign_model_is_renumbered_and_keeps_its_meaning) {
    model read, m;
    ck_assert_msg(load_edited("{", "{", &read) == GBT_OK, "%s", failure_message());
    round_trip(&read, &m);
    const tree_node *nodes = m.trees[0].nodes;
    ck_assert_int_eq(m.trees[0].node_count, 5);
    ck_assert(nodes[0].left == 1 && nodes[0].missing_left && nodes[0].gain == FLT_MAX);
    ck_assert(nodes[0].value == 1 + FLT_EPSILON); /* rounding through a double gives 1 */
    ck_assert(nodes[1].categorical && nodes[1].left == 3 && nodes[1].category_count == 2);
    ck_assert(nodes[2].value == 2 && nodes[3].value == 4 && nodes[4].value == 5);
    ck_assert(m.base_scores[0] == 0.25F && m.stopped_early && m.best_score == 0.25);
    ck_assert_str_eq(m.schema.kinds[1].categories.items[0], "\xc3\xa9");
    ck_assert_str_eq(m.schema.kinds[2].categories.items[1], "9");
    char *text = read_text("first.json", NULL);
    ASSERT_CONTAINS(text,
                    "\"feature_segments\":[0,0,2,4],\"sorted_idx\":[0,1,1,0]"); /* by signed bytes,
                                                                                   and by value */
    ASSERT_CONTAINS(text, "\"base_score\":\"0.25\"");
    ASSERT_CONTAINS(text, "\"sum_hessian\":[9.0,5.0,4.0,2.0,3.0]");
    free(text);
    model_free(&m);
}
END_TEST

START_TEST(dropout_weights_are_folded_into_the_leaves) {
    model m;
    ck_assert_int_eq(load_edited("'tree_info'", "'weight_drop':[0.5],'tree_info'", &m), GBT_OK);
    ck_assert(m.trees[0].nodes[2].value == 1);
    model_free(&m);
}
END_TEST

START_TEST(splits_tell_the_kinds_where_no_types_were_saved) {
    model m;
    ck_assert_int_eq(load_edited("['float','c','c']", "[]", &m), GBT_OK);
    ck_assert(is_categorical(&m.schema, 1) && !is_categorical(&m.schema, 0));
    ck_assert_int_eq(m.schema.kinds[1].categories.count, 2);
    model_free(&m);
}
END_TEST

/* Categories as they are read, their first name, and as they are written. */
static const char *const typed_levels[][3] = {
    {"'type':12,'values':[-1,9]", "65535", "{\"type\":12,\"values\":[65535,9]}"},
    {"'type':10,'values':[255,9]", "255", "{\"type\":10,\"values\":[255,9]}"},
    {"'type':13,'values':[-7,9]", "-7", "{\"type\":13,\"values\":[-7,9]}"},
    {"'offsets':[0,1,2],'values':[55,57]", "7", "{\"offsets\":[0,1,2],\"values\":[55,57]}"},
};

START_TEST(categories_keep_their_type) {
    model read, copy, m;
    ck_assert_int_eq(load_edited("'type':15,'values':[10,9]", typed_levels[_i][0], &read), GBT_OK);
    ck_assert(model_copy(&read, &copy) == GBT_OK && model_save(&copy, "m.ubj") == GBT_OK);
    model_free(&read);
    model_free(&copy);
    ck_assert_int_eq(model_load("m.ubj", &read), GBT_OK);
    round_trip(&read, &m);
    ck_assert_str_eq(m.schema.kinds[2].categories.items[0], typed_levels[_i][1]);
    char *text = read_text("second.json", NULL);
    ASSERT_CONTAINS(text, typed_levels[_i][2]);
    free(text);
    model_free(&m);
}
END_TEST

static float any_finite_float(uint64_t *state) {
    float value = float_from_bits(draw(state));
    return isfinite(value) ? value : -0.0F;
}

static model stumps(int32_t features, int32_t count) {
    uint64_t state = 1;
    model m = {.schema.features = features, .objective = objective_find("multi:softprob")};
    m.outputs = 2;
    m.parallel_trees = 1;
    m.base_scores = memory_copy((float[]){-0.1F, 1e-30F}, 2, sizeof(float));
    for (int32_t t = 0; t < count; t++) {
        tree stump = {.output = t % 2, .node_count = 3, .nodes = ALLOCATE_ZEROED(tree_node, 3)};
        stump.nodes[0] = (tree_node){.left = 1, .feature = features - 1};
        for (int n = 0; n < 3; n++)
            stump.nodes[n].value = any_finite_float(&state);
        ck_assert_int_eq(model_add_tree(&m, stump), GBT_OK);
    }
    return m;
}

START_TEST(floats_read_back_exactly_in_a_model_of_two_billion_features) {
    model original = stumps(2000000001, 4000), loaded;
    round_trip(&original, &loaded);
    ck_assert(!loaded.schema.kinds && loaded.tree_count == 4000 && loaded.base_scores[1] == 1e-30F);
    uint64_t state = 1;
    for (int32_t i = 0; i < 3 * 4000; i++)
        ck_assert_uint_eq(float_bits(loaded.trees[i / 3].nodes[i % 3].value),
                          float_bits(any_finite_float(&state)));
    model_free(&loaded);
}
END_TEST

START_TEST(classes_and_layout_survive) {
    const char *awkward = "a \"b\"\\\n\f/\xe2\x82\xac";
    model original = stumps(1, 2), m;
    file_layout *layout = &original.schema.layout;
    *layout = (file_layout){.columns = 5};
    const column_role roles[] = {ROLE_LABEL, ROLE_MARGIN, ROLE_GROUP, ROLE_MARGIN};
    for (int i = 0; i < 4; i++)
        ck_assert_int_eq(column_list_add(&layout->roles[roles[i]], (i + 2) % 5), GBT_OK);
    original.schema.side_margins = true;
    layout->feature_columns = memory_copy((int32_t[]){1}, 1, sizeof(int32_t));
    for (int i = 0; i < 5; i++)
        ck_assert_int_eq(string_list_format(&layout->names, "%s%d", awkward, i), GBT_OK);
    for (int i = 0; i < 2; i++)
        ck_assert_int_eq(string_list_format(&original.schema.classes, "%s", awkward + i), GBT_OK);
    round_trip(&original, &m);
    ck_assert_str_eq(m.schema.classes.items[0], awkward);
    char *text = read_text("first.json", NULL);
    ck_assert_ptr_null(strstr(text, "\\f"));
    free(text);
    ASSERT_CONTAINS(m.schema.layout.names.items[2], awkward);
    const column_list *found = m.schema.layout.roles;
    ck_assert(found[ROLE_LABEL].items[0] == 2 && m.schema.layout.feature_columns[0] == 1);
    ck_assert(found[ROLE_MARGIN].count == 2 && found[ROLE_MARGIN].items[1] == 0);
    ck_assert(found[ROLE_GROUP].items[0] == 4 && found[ROLE_WEIGHT].count == 0);
    ck_assert(m.schema.side_margins);
    model_free(&m);
}
END_TEST

#define LAYOUT(labels)                                                                             \
    "'gbt_layout':'{\\'columns\\':5,\\'feature_columns\\':[0,1,2],\\'header\\':[],"                \
    "\\'label_column\\':" labels ",\\'weight_column\\':-1}'"

START_TEST(a_layout_may_have_only_a_label_and_a_weight) {
    model m;
    ck_assert_int_eq(load_edited("'best_score':'0.25'", LAYOUT("4"), &m), GBT_OK);
    for (column_role role = 0; role < ROLE_COUNT; role++)
        ck_assert_int_eq(m.schema.layout.roles[role].count, role == ROLE_LABEL);
    model_free(&m);
}
END_TEST

/* Two rounds of a forest of two, with every loss setting away from its default. */
static model forest_for(const objective *task) {
    model m = {.objective = task, .parallel_trees = 2, .schema.features = 1};
    m.loss = (loss_settings){.scale_pos_weight = 0.1,
                             .huber_slope = 2,
                             .tweedie_variance_power = 1.25,
                             .max_delta_step = 3,
                             .aft_loss_distribution = AFT_EXTREME,
                             .aft_loss_distribution_scale = 4,
                             .quantile_alpha = {2, {0.1F, 0.9F}},
                             .expectile_alpha = {3, {0.2F, 0.5F, 0.7F}},
                             .lambdarank_pair_method = PAIRS_MEAN,
                             .lambdarank_num_pair_per_sample = 5};
    m.outputs = objective_margins(task, &m.loss, 3, takes_several_targets(task) ? 2 : 1);
    m.base_scores = memory_copy((float[]){0.25F, 0.5F, 0.75F}, m.outputs, sizeof(float));
    for (int32_t t = 0; t < 4 * m.outputs; t++) {
        tree leaf = {
            .output = t / 2 % m.outputs, .node_count = 1, .nodes = ALLOCATE_ZEROED(tree_node, 1)};
        ck_assert_int_eq(model_add_tree(&m, leaf), GBT_OK);
    }
    return m;
}

#define SCALED "{\"scale_pos_weight\":\"0.1\"}}"
#define RANKED "\"lambdarank_num_pair_per_sample\":\"5\",\"lambdarank_pair_method\":\"mean\""

/* A part of each objective's member; NULL where it has only a name. */
static const char *const saved_settings[OBJECTIVE_COUNT] = {
    [OBJECTIVE_SQUARED_ERROR] = SCALED,
    [OBJECTIVE_PSEUDO_HUBER] = "{\"huber_slope\":\"2\"}}",
    [OBJECTIVE_QUANTILE] = "{\"quantile_alpha\":\"[0.1,0.9]\"}}",
    [OBJECTIVE_EXPECTILE] = "{\"expectile_alpha\":\"[0.2,0.5,0.7]\"}}",
    [OBJECTIVE_PROPORTION] = SCALED,
    [OBJECTIVE_LOGISTIC] = SCALED,
    [OBJECTIVE_LOGIT_RAW] = SCALED,
    [OBJECTIVE_POISSON] = "{\"max_delta_step\":\"3\"}}",
    [OBJECTIVE_GAMMA] = SCALED,
    [OBJECTIVE_TWEEDIE] = "{\"tweedie_variance_power\":\"1.25\"}}",
    [OBJECTIVE_SOFTPROB] = "{\"num_class\":\"3\"}}",
    [OBJECTIVE_SOFTMAX] = "{\"num_class\":\"3\"}}",
    [OBJECTIVE_RANK_NDCG] = RANKED,
    [OBJECTIVE_RANK_PAIRWISE] = RANKED,
    [OBJECTIVE_RANK_MAP] = RANKED,
    [OBJECTIVE_AFT] =
        "{\"aft_loss_distribution\":\"extreme\",\"aft_loss_distribution_scale\":\"4\"}}",
};

START_TEST(every_objective_keeps_its_own_settings_outputs_and_forests) {
    model original = forest_for(&objectives[_i]), m;
    int32_t outputs = original.outputs;
    round_trip(&original, &m);
    ck_assert(m.objective == &objectives[_i] && m.outputs == outputs && m.parallel_trees == 2);
    ck_assert(model_rounds(&m) == 2 && m.trees[1].output == 0 &&
              m.trees[2].output == (outputs > 1));
    ck_assert(m.loss.huber_slope == (_i == OBJECTIVE_PSEUDO_HUBER ? 2 : 1));
    char *text = read_text("second.json", NULL);
    const char *member = strstr(text, "\"objective\":");
    if (saved_settings[_i])
        ASSERT_CONTAINS(member, saved_settings[_i]);
    else
        ck_assert_ptr_null(strstr(member, "_param"));
    free(text);
    model_free(&m);
}
END_TEST

START_TEST(an_unset_pair_count_is_the_largest_unsigned_integer) {
    model original = forest_for(&objectives[OBJECTIVE_RANK_NDCG]), m;
    original.loss.lambdarank_num_pair_per_sample = 0;
    round_trip(&original, &m);
    char *text = read_text("second.json", NULL);
    ASSERT_CONTAINS(text, "\"4294967295\"");
    ck_assert_int_eq(m.loss.lambdarank_num_pair_per_sample, 0);
    free(text);
    model_free(&m);
}
END_TEST

static const char *const edits[][3] = {
    {"[3,-1,-1,4,", "[3,-1,-1,0,", "cycle"},
    {"[2,-1,-1,5,", "[2,-1,-1,2,", "two parents"},
    {"[3,-1,-1,4,", "[3,-1,-1,6,", "left_children[3]"},
    {"[2,-1,-1,5,", "[2,-1,-1,-1,", "right_children[3]"},
    {"[0,2147483647,", "[3,0,", "split_indices[0]"},
    {"'num_nodes':'6'", "'num_nodes':'2000000000'", "6 items"},
    {"4E0,5E0],'split_type", "NaN,5E0],'split_type", "leaf 4"},
    {"[9E0,", "['9',", "sum_hessian[0]"},
    {"[1,0,1]", "[1,0,1048576]", "categories[2]"},
    {"'categories_segments':[0]", "'categories_segments':[2]", "categories[3]"},
    {"'categories_nodes':[3]", "'categories_nodes':[2]", "lists no category"},
    {"[0,2,3]", "[0,2,4]", "offsets[2]"},
    {"'float','c','c'", "'c','c','c'", "contradicts"},
    {"'x','town','n'", "'x'", "feature_names"},
    {"'tree_info':[0]", "'tree_info':[1]", "tree_info[0]"},
    {"'best_iteration':'0'", "'best_iteration':'1'", "best_iteration"},
    {"'best_score'", "'gbt_layout'", "gbt_layout"},
    {"[2.5E-1]", "[1.5E0]", "base_score"},
    {"[2.5E-1]", "[0.5,0.5]", "base_score"},
    {"}}}\r\n", "}}}x", "after its end"},
    {"'learner'", "'leaner'", "not a model"},
    {"{", "{L", "cut short"},
    {"{", "binf", "old binary format"},
    {"'gbtree'", "'gblinear'", "gblinear"},
    {"binary:logistic", "reg:mine", "reg:mine"},
    {"'binary:logistic'",
     "'reg:quantileerror','quantile_loss_param':{'quantile_alpha':'[1E-1,9E-1]'}",
     "1 target where its reg:quantileerror has 2"},
    {"'binary:logistic'", "'survival:aft','aft_loss_param':{'aft_loss_distribution':'flat'}",
     "aft_loss_distribution"},
    {"'1'},'objective':{'name':'binary:logistic", "'2'},'objective':{'name':'rank:map",
     "2 targets"},
    {"'tree_info'", "'iteration_indptr':[0,0,1],'tree_info'", "one num_parallel_tree"},
    {"'best_score':'0.25'", LAYOUT("[3,2]"), "column 2 has two roles"},
    {"'best_score':'0.25'", LAYOUT("5"), "label_column"},
    {"'0'}}]", "'2'}}],'iteration_indptr':[0,0,1]", "vector leaves"},
    {"'num_parallel_tree':'1'", "'num_parallel_tree':'4'", "whole rounds of 4"},
    {"'num_target':'1'", "'num_target':'2'", "whole rounds of 2"},
};

START_TEST(a_bad_document_is_refused_by_name) {
    model m;
    ck_assert_int_eq(load_edited(edits[_i][0], edits[_i][1], &m), GBT_ERROR_MODEL);
    ASSERT_CONTAINS(failure_message(), edits[_i][2]);
    model_free(&m);
}
END_TEST

START_TEST(every_truncation_is_refused) {
    model original = stumps(1, 2), m;
    byte_buffer text = {0};
    ck_assert_int_eq(model_export(&original, "json", TO_MEMORY(&text)), GBT_OK);
    for (int64_t cut = 0; cut < text.size - 1; cut++) {
        ck_assert_int_eq(model_from_json(text.bytes, cut, &m), GBT_ERROR_MODEL);
        ASSERT_CONTAINS(failure_message(), "cut short");
        model_free(&m);
    }
    memory_free(text.bytes);
    model_free(&original);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, a_foreign_model_is_renumbered_and_keeps_its_meaning);
    tcase_add_test(tests, dropout_weights_are_folded_into_the_leaves);
    tcase_add_test(tests, splits_tell_the_kinds_where_no_types_were_saved);
    tcase_add_test(tests, floats_read_back_exactly_in_a_model_of_two_billion_features);
    tcase_add_loop_test(tests, categories_keep_their_type, 0, COUNT_OF(typed_levels));
    tcase_add_test(tests, classes_and_layout_survive);
    tcase_add_test(tests, a_layout_may_have_only_a_label_and_a_weight);
    tcase_add_loop_test(tests, every_objective_keeps_its_own_settings_outputs_and_forests, 0,
                        OBJECTIVE_COUNT);
    tcase_add_test(tests, an_unset_pair_count_is_the_largest_unsigned_integer);
    tcase_add_loop_test(tests, a_bad_document_is_refused_by_name, 0, COUNT_OF(edits));
    tcase_add_test(tests, every_truncation_is_refused);
}
