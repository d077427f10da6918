/* Exports predict as their model does: C that is compiled and run, and converted documents. */
#include <dlfcn.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "loss/labels.h"
#include "model/checks.h"
#include "predict/drawn.h"

enum { FEATURES = 5, ROWS = 200, MOST_OUTPUTS = 3 };

/* Forests with categories, stopped early at the third of four rounds. */
static model drawn(objective_id id, int32_t alphas, drawn_rows *rows) {
    params defaults = params_of("");
    loss_settings loss = defaults.loss;
    params_free(&defaults);
    loss.max_delta_step = 1;
    loss.quantile_alpha = loss.expectile_alpha = (alpha_list){alphas, {0.2F, 0.5F, 0.8F}};
    int32_t targets = takes_several_targets(&objectives[id]) ? 2 : 1;
    model_shape shape = {.objective = id,
                         .features = FEATURES,
                         .outputs =
                             objective_margins(&objectives[id], &loss, MOST_OUTPUTS, targets),
                         .parallel_trees = 2,
                         .rounds = 4,
                         .depth = 5};
    model m = draw_model(id, shape);
    m.loss = loss;
    m.stopped_early = true;
    m.best_iteration = 2;
    m.schema.kinds = ALLOCATE_ZEROED(feature_kind, FEATURES);
    m.schema.kinds[1].how = m.schema.kinds[2].how = DERIVED_CODE;
    add_name(&m.schema.kinds[1].categories, AWKWARD);
    *rows = draw_rows(id, ROWS, shape);
    return m;
}

/* Exports the model as C, and loads it after a compilation in which any warning is an error. */
static void *compiled(const model *self, char *optimisation) {
    ASSERT_WORKS(model_export(self, NULL, TO_FILE("model.c")));
    char *command[] = {COMPILER,       "-std=c99", "-Wall",      "-Wextra",    "-pedantic",
                       "-Wconversion", "-Werror",  "-shared",    optimisation, "-fPIC",
                       "model.c",      "-o",       "./model.so", "-lm",        NULL};
    pid_t child;
    int outcome;
    ck_assert_int_eq(posix_spawnp(&child, command[0], NULL, NULL, command, environ), 0);
    ck_assert(waitpid(child, &outcome, 0) == child && outcome == 0);
    void *library = dlopen("./model.so", RTLD_NOW);
    ck_assert_ptr_nonnull(library);
    return library;
}

typedef void predictor(const float *row, const float *base_margins, float *result);

static void check_compiled(void *library, const model *self, const drawn_rows *rows, bool margins) {
    predictor *run = dlsym(library, margins ? "model_predict_margins" : "model_predict");
    const int *count = dlsym(library, margins ? "model_margin_count" : "model_value_count");
    for (int given = 0; given < 2; given++) {
        int64_t floats;
        const float *starts = given ? rows->base_margins : NULL;
        float *due = predicted(self, margins ? "output=margin" : "", rows->dense, starts, &floats);
        ck_assert_int_eq(*count, floats);
        int wrong = 0;
        for (int row = 0; row < ROWS; row++) {
            float found[MOST_OUTPUTS];
            run(rows->dense.values + row * FEATURES, given ? starts + row * self->outputs : NULL,
                found);
            for (int k = 0; k < floats; k++) {
                float value = due[row * floats + k];
                wrong += !(fabsf(found[k] - value) <= (margins ? 0 : 1e-6F * (1 + fabsf(value))));
            }
        }
        ck_assert_int_eq(wrong, 0);
        memory_free(due);
    }
}

START_TEST(c_predicts_the_same_for_every_objective) {
    drawn_rows rows;
    model m = drawn(_i, MOST_OUTPUTS, &rows);
    void *library = compiled(&m, _i == OBJECTIVE_SOFTPROB ? "-O2" : "-O0");
    check_compiled(library, &m, &rows, true);
    check_compiled(library, &m, &rows, false);
    arena_free(&rows.memory);
    model_free(&m);
}
END_TEST

/* Knots on both sides of zero, so that cells cross it. */
START_TEST(c_applies_knots_as_the_library_does) {
    static const double knots[] = {-4000000002, -4000000001, -1e-45, 20250312, 20250313};
    static const double cells[] = {-INFINITY, -4000000003, -4000000002, -1,       -3e-45,
                                   -1e-45,    -0.0,        0.7,         20250311, 20250312,
                                   20250313,  FLT_MAX,     1e300};
    drawn_rows rows;
    model m = drawn(OBJECTIVE_SQUARED_ERROR, 1, &rows);
    ASSERT_WORKS(schema_set_kind(&m.schema, 0, DERIVED_PRECISE));
    m.schema.kinds[0].knots = memory_copy(knots, COUNT_OF(knots), sizeof *knots);
    m.schema.kinds[0].knot_count = COUNT_OF(knots);
    float features[COUNT_OF(cells)][FEATURES] = {0};
    for (size_t i = 0; i < COUNT_OF(cells); i++)
        (void)schema_derive(&m.schema, 0, cells[i], features[i]);
    for (int64_t t = 0; t < m.tree_count; t++) /* each cell is some root's threshold */
        if (m.trees[t].nodes[0].left)
            m.trees[t].nodes[0] = (tree_node){.left = m.trees[t].nodes[0].left,
                                              .value = features[t % COUNT_OF(cells)][0]};
    int64_t floats;
    float *due = predicted(&m, "", (feature_rows){COUNT_OF(cells), FEATURES, *features, NULL, NULL},
                           NULL, &floats);
    void (*run)(const double *, const float *, float *) =
        dlsym(compiled(&m, "-O2"), "model_predict64");
    for (size_t i = 0; i < COUNT_OF(cells); i++) {
        float found[MOST_OUTPUTS];
        run((double[FEATURES]){cells[i]}, NULL, found);
        ck_assert_mem_eq((void *)found, (void *)(due + i * floats), floats * sizeof *due);
    }
    memory_free(due);
    arena_free(&rows.memory);
    model_free(&m);
}
END_TEST

START_TEST(c_keeps_names_as_text) {
    static char very_long[5000];
    memset(very_long, '\xc3', sizeof very_long - 1);
    const char *const names[FEATURES] = {"z",
                                         "\001"
                                         "7",
                                         "", very_long, AWKWARD "?\?)"};
    drawn_rows rows;
    model m = drawn(OBJECTIVE_LOGISTIC, 1, &rows);
    for (int i = 0; i < FEATURES; i++) {
        add_name(&m.schema.names, names[i]);
        add_name(&m.schema.kinds[2].categories, names[i]);
    }
    add_name(&m.schema.classes, "no");
    add_name(&m.schema.classes, AWKWARD);
    void *library = compiled(&m, "-O2");
    const char *(*feature_name)(int) = dlsym(library, "model_feature_name");
    const char *(*class_name)(int) = dlsym(library, "model_class_name");
    const char *(*category_name)(int, int) = dlsym(library, "model_category_name");
    float (*category_code)(int, const char *) = dlsym(library, "model_category_code");
    for (int i = 0; i < FEATURES; i++) {
        ck_assert(!strcmp(feature_name(i), names[i]) && !strcmp(category_name(2, i), names[i]));
        ck_assert_float_eq(category_code(2, names[i]), i);
    }
    ck_assert_str_eq(class_name(1), AWKWARD);
    ck_assert(category_code(1, AWKWARD) == 0 && isnan(category_code(1, "z")));
    for (int outside = -1; outside <= FEATURES; outside += FEATURES + 1) {
        ck_assert(!feature_name(outside) && !class_name(outside) && !category_name(2, outside));
        ck_assert(!category_name(outside, 0) && isnan(category_code(outside, "z")));
    }
    arena_free(&rows.memory);
    model_free(&m);
}
END_TEST

START_TEST(c_of_a_model_without_trees_or_names_gives_the_intercept) {
    model m = draw_model(1, (model_shape){.features = 1, .outputs = 1, .parallel_trees = 1});
    float found;
    ((predictor *)dlsym(compiled(&m, "-O2"), "model_predict"))((float[]){0}, NULL, &found);
    ck_assert_float_eq(found, m.base_scores[0]);
    model_free(&m);
}
END_TEST

static void check_converted(const model *self, feature_rows rows, const char *format,
                            const char *path) {
    model other;
    int64_t floats;
    ASSERT_WORKS(model_export(self, format, TO_FILE(path)));
    ASSERT_WORKS(model_load(path, &other));
    float *due = predicted(self, "", rows, NULL, &floats);
    float *found = predicted(&other, "", rows, NULL, NULL);
    ck_assert(memcmp(due, found, (size_t)(ROWS * floats) * sizeof *due) == 0);
    ck_assert(model_rounds(&other) == 3 && !other.stopped_early);
    ck_assert(!objective_alphas(other.objective, &other.loss));
    ck_assert_str_eq(other.schema.kinds[1].categories.items[0], AWKWARD);
    memory_free(due);
    memory_free(found);
    model_free(&other);
}

START_TEST(converted_documents_predict_the_same_for_every_objective) {
    drawn_rows rows;
    model m = drawn(_i, 1, &rows);
    check_converted(&m, rows.dense, "treelite", "t.json");
    ck_assert(!file_holds("t.json", "\"cats\":") && !file_holds("t.json", "absoluteerror"));
    check_converted(&m, rows.dense, "xgboost1", "x.json");
    ck_assert(!file_holds("x.json", "\"base_score\":\"["));
    ck_assert(file_holds("x.json", "lambda_rank_param") ==
              (m.objective->labels == LABELS_RELEVANCE));
    check_converted(&m, rows.dense, "xgboost1", "x.ubj");
    ck_assert(file_holds("x.ubj", "[$d#L") && !file_holds("x.ubj", "[$i#L"));
    arena_free(&rows.memory);
    model_free(&m);
}
END_TEST

START_TEST(what_a_reader_would_predict_otherwise_is_refused) {
    drawn_rows rows;
    model m = drawn(_i, MOST_OUTPUTS, &rows);
    ASSERT_FAILS(model_export(&m, "treelite", TO_FILE("m")), GBT_ERROR_MODEL, m.objective->name);
    ASSERT_FAILS(model_export(&m, "xgboost1", TO_FILE("m")), GBT_ERROR_MODEL,
                 "one model for each alpha");
    m.objective = &objectives[OBJECTIVE_SOFTPROB];
    m.best_iteration = -1;
    ASSERT_FAILS(model_export(&m, "xgboost1", TO_FILE("m")), GBT_ERROR_MODEL, "at least one round");
    ck_assert_int_ne(access("m", F_OK), 0);
    arena_free(&rows.memory);
    model_free(&m);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, c_predicts_the_same_for_every_objective, 0, OBJECTIVE_COUNT);
    tcase_add_test(tests, c_applies_knots_as_the_library_does);
    tcase_add_test(tests, c_keeps_names_as_text);
    tcase_add_test(tests, c_of_a_model_without_trees_or_names_gives_the_intercept);
    tcase_add_loop_test(tests, converted_documents_predict_the_same_for_every_objective, 0,
                        OBJECTIVE_COUNT);
    tcase_add_loop_test(tests, what_a_reader_would_predict_otherwise_is_refused, OBJECTIVE_QUANTILE,
                        OBJECTIVE_EXPECTILE + 1);
}
