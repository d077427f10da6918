/* Shares a case among threads, and records what each sees. */
#include "trainer/job.h"

#include <pthread.h>
#include <stdio.h>

/* Where a share starts, among queries if there are any and else among rows. */
static int64_t share_start(const job *self, const gbt_arrays *all, int rank) {
    const int64_t units = all->query_sizes ? all->query_count : all->features.rows;
    uint64_t state = self->seed;
    int64_t start = 0;
    for (int before = 0; before < rank; before++)
        start += draw_below(&state, 4) ? draw_below(&state, (uint32_t)(units - start) + 1) : 0;
    return rank == self->size ? units : start;
}

static int64_t first_row(const gbt_arrays *all, int64_t unit) {
    int64_t row = 0;
    for (int64_t query = 0; all->query_sizes && query < unit; query++)
        row += all->query_sizes[query];
    return all->query_sizes ? row : unit;
}

static gbt_dataset *take_share(worker *self, gbt_arrays part) {
    const int64_t begin = share_start(self->job, &part, self->rank);
    const int64_t end = share_start(self->job, &part, self->rank + 1);
    const int64_t first = self->first = first_row(&part, begin);
    gbt_matrix *x = &part.features;
    x->rows = self->rows = first_row(&part, end) - first;
    int64_t *row_start = calloc((size_t)x->rows + 1, sizeof *row_start);
    ck_assert_ptr_nonnull(row_start);
    x->values += x->row_start ? x->row_start[first] : first * x->columns;
    if (x->row_start) {
        for (int64_t row = 0; row <= x->rows; row++)
            row_start[row] = x->row_start[first + row] - x->row_start[first];
        x->index += x->row_start[first];
        x->row_start = row_start;
    }
    part.labels += first * (part.label_columns ? part.label_columns : 1);
    if (part.weights)
        part.weights += first;
    if (part.base_margins)
        part.base_margins += first * (part.margin_columns ? part.margin_columns : 1);
    if (part.query_sizes) {
        part.query_sizes += begin;
        part.query_count = end - begin;
    }
    gbt_dataset *share;
    ASSERT_OK(gbt_dataset_create(&part, &share));
    free(row_start);
    return share;
}

static bool keep_round(void *context, int64_t round, const gbt_score *scores, int64_t count) {
    worker *self = context;
    self->rounds_seen++;
    for (int64_t i = 0; i < count && self->score_count < MOST_SCORES; i++)
        self->scores[self->score_count++] = scores[i].value;
    if (self->job->after_round)
        self->job->after_round(self, round + 1);
    return round + 1 != self->stop_after;
}

static void keep_note(void *context, const char *line) {
    worker *self = context;
    const size_t length = strlen(self->notes);
    (void)snprintf(self->notes + length, TEXT_SIZE - length, "%s\n", line);
}

static void *take_part(void *context) {
    worker *self = context;
    const job *plan = self->job;
    char keys[KEYS_SIZE];
    (void)snprintf(keys, sizeof keys, "timeout=120 %s %s", plan->keys ? plan->keys : "",
                   self->keys ? self->keys : "");
    gbt_params *params = params_from(plan->data->keys, keys);
    ASSERT_OK(gbt_params_set_comm(params, self->comm));
    gbt_dataset *valid = take_share(self, plan->data->valid.arrays);
    gbt_dataset *train = take_share(self, plan->data->train.arrays), *binned = NULL;
    if (plan->binned)
        ASSERT_OK(gbt_dataset_bin(train, params, &binned));
    const gbt_validation test = {"test", valid};
    self->call = (gbt_training){.params = params,
                                .data = binned ? binned : train,
                                .valid = &test,
                                .valid_count = 1,
                                .model_in = plan->model_in,
                                .on_round = keep_round,
                                .on_note = keep_note,
                                .context = self,
                                .recovery = self->recovery};
    gbt_model *model = NULL;
    self->status =
        plan->work ? plan->work(self, &model) : gbt_train(&self->call, &model, &self->summary);
    (void)snprintf(self->message, TEXT_SIZE, "%s", self->status == GBT_OK ? "" : gbt_last_error());
    self->model = model ? take_json(model) : NULL;
    self->call = (gbt_training){0};
    gbt_dataset_free(binned);
    gbt_dataset_free(train);
    gbt_dataset_free(valid);
    gbt_params_free(params);
    gbt_comm_free(self->comm);
    return NULL;
}

job *job_run(const job *plan) {
    job *self = malloc(sizeof *self);
    ck_assert_ptr_nonnull(self);
    *self = *plan;
    self->size += self->size == 0;
    gbt_comm *comms[MOST_WORKERS] = {0};
    pthread_t threads[MOST_WORKERS] = {0};
    const int size = self->size;
    if (size > 1)
        ASSERT_OK(gbt_comm_create_threads(NULL, NULL, size, comms));
    for (int rank = 0; rank < size; rank++) {
        worker *own = &self->workers[rank];
        own->job = self;
        own->rank = rank;
        own->comm = comms[rank];
        ck_assert_int_eq(pthread_create(&threads[rank], NULL, take_part, own), 0);
    }
    for (int rank = 0; rank < size; rank++)
        pthread_join(threads[rank], NULL);
    return self;
}

static void assert_same_sight(const worker *a, const worker *b) {
    const job *run = b->job;
    ck_assert_msg(a->model && b->model && strcmp(a->model, b->model) == 0,
                  "another model on %d workers with %s, on %s", run->size, run->keys,
                  run->data->keys);
    ck_assert_int_eq(a->rounds_seen, b->rounds_seen);
    ck_assert_int_eq(a->score_count, b->score_count);
    ck_assert_mem_eq(a->scores, b->scores, (size_t)a->score_count * sizeof(double));
}

job *job_succeed(const job *plan) {
    job *self = job_run(plan);
    for (const worker *own = self->workers; own < self->workers + self->size; own++) {
        ck_assert_msg(own->status == GBT_OK, "%s; on %d workers with %s, on %s", own->message,
                      self->size, self->keys, self->data->keys);
        assert_same_sight(self->workers, own);
    }
    return self;
}

void job_free(job *self) {
    for (int rank = 0; rank < self->size; rank++)
        free(self->workers[rank].model);
    free(self);
}

void assert_same_results(const job *expected, job *other) {
    assert_same_sight(expected->workers, other->workers);
    job_free(other);
}

void assert_job_fails(const job *plan, const char *part) {
    job *self = job_run(plan);
    for (const worker *own = self->workers; own < self->workers + self->size; own++) {
        ck_assert_msg(own->status != GBT_OK, "no failure with \"%s\"", part);
        ASSERT_CONTAINS(own->message, part);
    }
    job_free(self);
}
