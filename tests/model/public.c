/* What a binding takes from a model: its bytes, category codes, attributes and nodes. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#include "support/fit.h"

enum { TOWNS = 300, ROWS = 4 * TOWNS, MOST_NODES = 31 };

/* Three classes, two trees for each in a round, a number that may be missing and a category. */
static gbt_model *trained(void) {
    FILE *file = fopen("t.csv", "w");
    ck_assert_ptr_nonnull(file);
    uint64_t state = 1;
    fputs("y,x,town\n", file);
    for (int row = 0; row < ROWS; row++) {
        const int x = (int)draw_below(&state, 9), town = row % TOWNS;
        fprintf(file, "%d,%.0d,t\xc3\xb6%0*d\n", (x / 4 + town) % 3, x, town % 40, town);
    }
    fclose(file);
    gbt_params *params = params_from("objective=multi:softprob num_round=2 max_depth=4 nthread=1",
                                     "num_parallel_tree=2 base_score=0");
    gbt_dataset *data;
    gbt_model *model;
    ASSERT_OK(gbt_dataset_read("t.csv", params, &data));
    ASSERT_OK(gbt_train(&(gbt_training){.params = params, .data = data}, &model, NULL));
    gbt_dataset_free(data);
    gbt_params_free(params);
    return model;
}

/* Frees `bytes`. */
static void assert_same_as_file(gbt_bytes *bytes, const char *path) {
    size_t size;
    char *saved = read_text(path, &size);
    ck_assert(bytes->size == (int64_t)size && memcmp(bytes->data, saved, size) == 0);
    ck_assert_int_eq(bytes->data[size], '\0');
    free(saved);
    gbt_bytes_free(bytes);
    ck_assert_ptr_null(bytes->data);
}

START_TEST(memory_gets_the_bytes_of_the_file) {
    static const char *const exports[] = {NULL, "json", "ubj", "treelite", "xgboost1", "c"};
    static const char *const dumps[] = {NULL, "json", "dot"};
    gbt_model *model = trained();
    gbt_bytes bytes;
    for (int i = 0; i < LENGTH(exports); i++) {
        ASSERT_OK(gbt_model_export(model, exports[i], "m"));
        ASSERT_OK(gbt_model_export_bytes(model, exports[i], &bytes));
        assert_same_as_file(&bytes, "m");
    }
    for (int i = 0; i < LENGTH(dumps); i++) {
        const gbt_dump *options = dumps[i] ? &(gbt_dump){.format = dumps[i], .stats = true} : NULL;
        ASSERT_OK(gbt_model_dump(model, options, "m"));
        ASSERT_OK(gbt_model_dump_bytes(model, options, &bytes));
        assert_same_as_file(&bytes, "m");
    }
    ck_assert_int_eq(gbt_model_export_bytes(model, "onnx", &bytes), GBT_ERROR_ARGUMENT);
    ck_assert(!bytes.data && bytes.size == 0);
    gbt_model_free(model);
}
END_TEST

/* Returns NULL if every name has its code. */
static void *look_up_all(void *model) {
    const char *const *names;
    int64_t count;
    bool right = gbt_model_categories(model, 1, &names, &count) == GBT_OK && count == TOWNS;
    for (int64_t code = 0; right && code < count; code++)
        right = gbt_model_category_code(model, 1, names[code]) == (float)code;
    return right ? NULL : model;
}

START_TEST(threads_share_the_codes_of_categories) {
    gbt_model *model = trained();
    pthread_t threads[4];
    for (int t = 0; t < LENGTH(threads); t++)
        ck_assert_int_eq(pthread_create(&threads[t], NULL, look_up_all, model), 0);
    for (int t = 0; t < LENGTH(threads); t++) {
        void *wrong;
        ck_assert(pthread_join(threads[t], &wrong) == 0 && !wrong);
    }
    ck_assert_float_finite(gbt_model_category_code(model, 1,
                                                   "t\xc3\xb6"
                                                   "1"));
    ck_assert_float_nan(gbt_model_category_code(model, 1, "t\xc3\xb6"));
    ck_assert_float_nan(gbt_model_category_code(model, 1, NULL));
    ck_assert_float_nan(gbt_model_category_code(model, 0, "1"));
    ck_assert_float_nan(gbt_model_category_code(model, 2, "1"));
    gbt_model_free(model);
}
END_TEST

static gbt_status copy_through(const gbt_model *model, const char *format, gbt_model **copy) {
    gbt_bytes bytes;
    gbt_status status = gbt_model_export_bytes(model, format, &bytes);
    status = status ? status : gbt_model_from_json(bytes.data, bytes.size, copy);
    gbt_bytes_free(&bytes);
    return status;
}

START_TEST(attributes_are_set_replaced_removed_and_saved) {
    static const char *const due[] = {"empty", "", "a \"note\"", "\n\xe2\x82\xac", "owner", "me"};
    gbt_model *model = trained(), *copy = NULL;
    ASSERT_OK(gbt_model_set_attribute(model, "owner", "me"));
    ASSERT_OK(gbt_model_set_attribute(model, "gone", "soon"));
    ASSERT_OK(gbt_model_set_attribute(model, due[0], due[1]));
    ASSERT_OK(gbt_model_set_attribute(model, due[2], due[3]));
    ASSERT_OK(gbt_model_set_attribute(model, "owner", gbt_model_attribute(model, "owner")));
    ASSERT_OK(gbt_model_set_attribute(model, "gone", NULL));
    ASSERT_OK(copy_through(model, _i ? "ubj" : "json", &copy));
    const char *const *pairs;
    int64_t count;
    ASSERT_OK(gbt_model_attributes(copy, &pairs, &count));
    ck_assert_int_eq(2 * count, LENGTH(due));
    for (int i = 0; i < LENGTH(due); i++)
        ck_assert_str_eq(pairs[i], due[i]);
    ck_assert_str_eq(gbt_model_attribute(copy, due[2]), due[3]);
    ck_assert(!gbt_model_attribute(copy, "gone") && !gbt_model_attribute(copy, "me"));
    gbt_model_free(copy);
    gbt_model_free(model);
}
END_TEST

START_TEST(own_attributes_and_broken_text_are_refused) {
    static const char *const refused[][3] = {{"best_iteration", "0", "gbt's own"},
                                             {"best_score", "1", "gbt's own"},
                                             {"gbt_layout", NULL, "gbt's own"},
                                             {"\xff", "1", "UTF-8"},
                                             {"note", "\xc3", "UTF-8"}};
    gbt_model *model = trained();
    for (int i = 0; i < LENGTH(refused); i++) {
        ck_assert_int_eq(gbt_model_set_attribute(model, refused[i][0], refused[i][1]),
                         GBT_ERROR_ARGUMENT);
        ASSERT_CONTAINS(gbt_last_error(), refused[i][2]);
        ck_assert_ptr_null(gbt_model_attribute(model, refused[i][0]));
    }
    gbt_model_free(model);
}
END_TEST

static int64_t child_of(const gbt_node *node, float value) {
    if (isnan(value))
        return node->missing;
    bool right = value >= node->threshold;
    for (int64_t c = 0; c < node->category_count; c++)
        right |= (float)node->categories[c] == value;
    return right ? node->right : node->left;
}

static void predict_row(const gbt_model *model, const float *row, const char *keys, float *result,
                        int64_t count) {
    gbt_params *params = params_from(keys, NULL);
    const gbt_matrix rows = {.rows = 1, .columns = 2, .values = row};
    ASSERT_OK(gbt_predict(model, params, &rows, result, count));
    gbt_params_free(params);
}

START_TEST(walking_the_nodes_gives_the_leaves_and_the_margins) {
    enum { TREES = 12, OUTPUTS = 3 };
    gbt_model *model = trained();
    gbt_node nodes[MOST_NODES];
    gbt_tree facts;
    int splits_passed[2] = {0};
    for (int r = 0; r < 40; r++) {
        const float row[] = {r % 9 ? (float)(r % 9) : NAN, r % 7 ? (float)(7 * r) : NAN};
        float leaves[TREES], margins[OUTPUTS], sums[OUTPUTS] = {0};
        predict_row(model, row, "output=leaf", leaves, TREES);
        predict_row(model, row, "output=margin", margins, OUTPUTS);
        for (int t = 0; t < TREES; t++) {
            ASSERT_OK(gbt_model_tree(model, t, &facts));
            ASSERT_OK(gbt_model_nodes(model, t, nodes, facts.nodes));
            ck_assert_int_eq(facts.round, t / 6);
            const gbt_node *node = nodes;
            for (; node->left >= 0; node = &nodes[child_of(node, row[node->feature])]) {
                splits_passed[node->category_count > 0]++;
                const float below = nodes[node->left].cover + nodes[node->right].cover;
                ck_assert(node->gain > 0 && fabsf(node->cover - below) < 0.01F);
            }
            ck_assert_int_eq(node - nodes, (int)leaves[t]);
            sums[facts.output] += node->value;
        }
        for (int k = 0; k < OUTPUTS; k++)
            ck_assert_float_eq(sums[k], margins[k]);
    }
    ck_assert(splits_passed[0] > 0 && splits_passed[1] > 0);
    ck_assert_int_eq(gbt_model_nodes(model, TREES - 1, nodes, facts.nodes - 1), GBT_ERROR_ARGUMENT);
    ck_assert_int_eq(gbt_model_nodes(model, -1, nodes, MOST_NODES), GBT_ERROR_ARGUMENT);
    ck_assert_int_eq(gbt_model_tree(model, TREES, &facts), GBT_ERROR_ARGUMENT);
    gbt_model_free(model);
}
END_TEST

static int64_t calls_left, live_blocks;

static void *allocate(void *context, size_t bytes) {
    (void)context;
    void *block = NULL;
    live_blocks += calls_left-- != 0 && posix_memalign(&block, 64, bytes) == 0;
    return block;
}

static void release(void *context, void *block, size_t bytes) {
    (void)context, (void)bytes;
    live_blocks--;
    free(block);
}

/* A look-up can't fail, so it must be right whether or not it got its index. */
static gbt_status use_a_copy(const gbt_model *model, const char *format) {
    gbt_model *copy = NULL;
    gbt_bytes dump = {0};
    gbt_status status = copy_through(model, format, &copy);
    status = status ? status : gbt_model_dump_bytes(copy, NULL, &dump);
    if (status == GBT_OK) {
        status = gbt_model_set_attribute(copy, "note", "new");
        ck_assert_str_eq(gbt_model_attribute(copy, "note"), status ? "old" : "new");
    }
    const bool reported = calls_left >= 0 || status == GBT_ERROR_MEMORY;
    ck_assert(reported && (status || gbt_model_category_code(copy, 1, "Oslo") >= 0));
    gbt_bytes_free(&dump);
    gbt_model_free(copy);
    return status;
}

START_TEST(each_allocation_may_fail) {
    static const char *const formats[] = {"json", "ubj", "treelite"};
    gbt_model *model;
    ASSERT_OK(gbt_model_load(STORED "1-classes.json", &model));
    ASSERT_OK(gbt_model_set_attribute(model, "note", "old"));
    ASSERT_OK(gbt_set_allocator(&(gbt_allocator){.allocate = allocate, .free = release}));
    int64_t failures = 0;
    for (int64_t n = 0; calls_left <= 0; n++) {
        calls_left = n;
        failures += use_a_copy(model, formats[_i]) == GBT_ERROR_MEMORY;
        ck_assert_int_eq(live_blocks, 0);
    }
    ck_assert_int_gt(failures, 100);
    gbt_model_free(model);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, memory_gets_the_bytes_of_the_file);
    tcase_add_test(tests, threads_share_the_codes_of_categories);
    tcase_add_loop_test(tests, attributes_are_set_replaced_removed_and_saved, 0, 2);
    tcase_add_test(tests, own_attributes_and_broken_text_are_refused);
    tcase_add_test(tests, walking_the_nodes_gives_the_leaves_and_the_margins);
    tcase_add_loop_test(tests, each_allocation_may_fail, 0, 3);
}
