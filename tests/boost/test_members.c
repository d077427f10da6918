/* Drawn cases, divided unevenly among the members of a job. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#include "support/fit.h"

enum { MEMBERS = 3, FOLD_SCORES = 64 };

typedef struct member {
    gbt_comm *comm;
    gbt_params *options;
    gbt_dataset *train, *valid;
    gbt_status (*work)(struct member *);
    gbt_status status;
    char message[512], *model;
    double scores[FOLD_SCORES];
    int score_count;
} member;

static bool keep_scores(void *context, int64_t round, const gbt_score *scores, int64_t count) {
    (void)round;
    member *self = context;
    for (int64_t i = 0; i < count && self->score_count < FOLD_SCORES; i++)
        self->scores[self->score_count++] = scores[i].value;
    return true;
}

static bool keep_means(void *context, int64_t round, const gbt_score *means, const double *spread,
                       int64_t count) {
    (void)spread;
    return keep_scores(context, round, means, count);
}

static gbt_status train(member *self) {
    gbt_model *model;
    const gbt_training training = {.params = self->options,
                                   .data = self->train,
                                   .valid = &(gbt_validation){"test", self->valid},
                                   .valid_count = self->valid != NULL,
                                   .on_round = keep_scores,
                                   .context = self};
    gbt_status status = gbt_train(&training, &model, NULL);
    self->model = status == GBT_OK ? take_json(model) : NULL;
    return status;
}

static gbt_status train_from_cache(member *self) {
    gbt_dataset_free(self->train);
    gbt_status status = gbt_dataset_read("cache", self->options, &self->train);
    return status == GBT_OK ? train(self) : status;
}

static gbt_status train_from_bins(member *self) {
    gbt_dataset *floats = self->train;
    gbt_status status = gbt_dataset_bin(floats, self->options, &self->train);
    gbt_dataset_free(floats);
    return status == GBT_OK ? train(self) : status;
}

static gbt_status cross_validate(member *self) {
    return gbt_cross_validate(&(gbt_folds){self->options, self->train, keep_means, self}, NULL);
}

static void *run_member(void *context) {
    member *self = context;
    ASSERT_OK(gbt_params_set_comm(self->options, self->comm));
    self->status = self->work(self);
    (void)snprintf(self->message, sizeof self->message, "%s", gbt_last_error());
    gbt_dataset_free(self->train);
    gbt_dataset_free(self->valid);
    gbt_params_free(self->options);
    gbt_comm_free(self->comm);
    return NULL;
}

static void run_job(member *members) {
    gbt_comm *comms[MEMBERS];
    pthread_t threads[MEMBERS];
    ASSERT_OK(gbt_comm_create_threads(NULL, NULL, MEMBERS, comms));
    for (int m = 0; m < MEMBERS; m++) {
        members[m].comm = comms[m];
        ck_assert_int_eq(pthread_create(&threads[m], NULL, run_member, &members[m]), 0);
    }
    for (int m = 0; m < MEMBERS; m++)
        pthread_join(threads[m], NULL);
}

/* The rows, or the queries, from `from` to `to` tenths of all. */
static gbt_dataset *part_of(gbt_arrays arrays, int from, int to) {
    const int64_t units = arrays.query_count ? arrays.query_count : arrays.features.rows;
    int64_t first = 0, rows = 0;
    for (int64_t unit = 0; unit < units * to / 10; unit++)
        *(unit < units * from / 10 ? &first : &rows) +=
            arrays.query_count ? arrays.query_sizes[unit] : 1;
    if (arrays.query_count) {
        arrays.query_sizes += units * from / 10;
        arrays.query_count = units * to / 10 - units * from / 10;
    }
    gbt_matrix *features = &arrays.features;
    const int64_t *all_starts = features->row_start;
    const int64_t skipped = all_starts ? all_starts[first] : first * features->columns;
    int64_t *starts = all_starts ? calloc((size_t)rows + 1, sizeof *starts) : NULL;
    for (int64_t row = 0; starts && row <= rows; row++)
        starts[row] = all_starts[first + row] - skipped;
    features->rows = rows;
    features->values += skipped;
    features->row_start = starts;
    features->index = starts ? features->index + skipped : NULL;
    arrays.labels += first * arrays.label_columns;
    arrays.weights = arrays.weights ? arrays.weights + first : NULL;
    arrays.base_margins =
        arrays.base_margins ? arrays.base_margins + first * arrays.margin_columns : NULL;
    gbt_dataset *part;
    ASSERT_OK(gbt_dataset_create(&arrays, &part));
    free(starts);
    return part;
}

START_TEST(members_get_the_results_of_one) {
    static const int cuts[][MEMBERS + 1] = {{0, 3, 4, 10}, {0, 0, 6, 10}, {0, 5, 10, 10}};
    static gbt_status (*const works[])(member *) = {
        train, train_from_cache, cross_validate, train, train_from_bins, train, train};
    training_case drawn;
    case_draw_any(&drawn, (uint64_t)_i, 900);
    const bool large = drawn.train.arrays.features.rows >= 300;
    member alone = {.options = params_from(drawn.keys, large && _i % 2 ? "valid_fraction=0.3" : ""),
                    .train = drawn.train.data,
                    .valid = drawn.valid.data,
                    .work = large ? works[_i % 7] : train},
           members[MEMBERS];
    ASSERT_OK(gbt_dataset_save(alone.train, alone.options, "cache"));
    ASSERT_OK(alone.work == cross_validate ? cross_validate(&alone) : train(&alone));
    for (int m = 0; m < MEMBERS; m++) {
        const int *train_cut = cuts[_i % 3] + m, *valid_cut = cuts[_i / 3 % 3] + m;
        members[m] = (member){
            .options = params_from(drawn.keys, large && _i % 2 ? "valid_fraction=0.3" : ""),
            .train = part_of(drawn.train.arrays, train_cut[0], train_cut[1]),
            .valid = part_of(drawn.valid.arrays, valid_cut[0], valid_cut[1]),
            .work = alone.work};
        ASSERT_OK(gbt_params_set(members[m].options, "workers", m == 1 ? "2" : "1"));
    }
    run_job(members);
    for (int m = 0; m < MEMBERS; m++) {
        ck_assert_msg(members[m].status == GBT_OK, "%s", members[m].message);
        ck_assert_pstr_eq(members[m].model, alone.model);
        ck_assert_mem_eq(members[m].scores, alone.scores, sizeof alone.scores);
        free(members[m].model);
    }
    free(alone.model);
    gbt_params_free(alone.options);
    case_free(&drawn);
}
END_TEST

static const float x[] = {1, 2, 3, 4}, y[] = {0, 1, 0, 5};

static member member_with(gbt_arrays arrays, const char *keys) {
    member made = {.options = params_from("min_child_weight=0", keys), .work = train};
    ASSERT_OK(gbt_dataset_create(&arrays, &made.train));
    return made;
}

START_TEST(a_member_without_weights_has_ones) {
    gbt_arrays weighted = dense(x + 2, y + 2, 2, 1), whole = dense(x, y, 4, 1);
    weighted.weights = (const float[]){3, 0.5F};
    whole.weights = (const float[]){1, 1, 3, 0.5F};
    member members[] = {member_with(dense(x, y, 2, 1), ""), member_with(weighted, ""),
                        member_with(dense(NULL, NULL, 0, 1), "")};
    run_job(members);
    char *expected = take_json(fit(whole, "min_child_weight=0"));
    for (int m = 0; m < MEMBERS; m++) {
        ck_assert_pstr_eq(members[m].model, expected);
        free(members[m].model);
    }
    free(expected);
}
END_TEST

START_TEST(parts_that_differ_are_refused_by_all) {
    static const char *const complaints[] = {
        "numbers of columns", "different names", "different categories",
        "base margins",       "queries",         "in max_depth"};
    gbt_arrays odd = dense(x, y, _i == 0 ? 2 : 4, _i == 0 ? 2 : 1);
    odd.names = _i == 1 ? (const char *const[]){"a"} : NULL;
    odd.categorical = (const int32_t[]){0};
    odd.categorical_count = _i == 2;
    odd.base_margins = _i == 3 ? y : NULL;
    odd.query_sizes = _i == 4 ? (const int64_t[]){4} : NULL;
    odd.query_count = _i == 4;
    member members[] = {member_with(dense(x, y, 4, 1), ""), member_with(dense(x, y, 4, 1), ""),
                        member_with(odd, _i == 5 ? "max_depth=2" : "")};
    run_job(members);
    for (int m = 0; m < MEMBERS; m++) {
        ck_assert_int_ne(members[m].status, GBT_OK);
        ASSERT_CONTAINS(members[m].message, "rank 2");
        ASSERT_CONTAINS(members[m].message, complaints[_i]);
    }
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, members_get_the_results_of_one, 0, 140);
    tcase_add_test(tests, a_member_without_weights_has_ones);
    tcase_add_loop_test(tests, parts_that_differ_are_refused_by_all, 0, 6);
}
