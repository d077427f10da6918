/* Whichever allocation of a job fails, it ends with an error and leaves nothing behind. */
#include <cuda_runtime_api.h>
#include <pthread.h>
#include <stdio.h>

#include "api/allocator.h"
#include "api/arrow_tables.h"
#include "api/forms.h"
#include "sim/control.h"

/* What a job makes, all of which is freed after it. */
typedef struct job {
    gbt_params *params, *other_params;
    gbt_dataset *data, *valid;
    gbt_model *trained, *loaded;
    float predicted[256];
} job;

static gbt_status train_save_and_predict(job *self, const char *path) {
    const gbt_training training = {.params = self->params,
                                   .data = self->data,
                                   .valid = &(gbt_validation){"valid", self->valid},
                                   .valid_count = 1};
    gbt_status status = gbt_train(&training, &self->trained, NULL);
    status = status ? status : gbt_model_save(self->trained, path);
    status = status ? status : gbt_model_load(path, &self->loaded);
    return status ? status
                  : gbt_predict_dataset(self->loaded, self->params, self->valid, self->predicted,
                                        LENGTH(self->predicted));
}

static gbt_status from_file(job *self, const char *path, const char *model) {
    gbt_status status = gbt_dataset_read(path, self->params, &self->data);
    status = status ? status : gbt_dataset_read_like(path, self->params, self->data, &self->valid);
    return status ? status : train_save_and_predict(self, model);
}

static gbt_status from_csv(job *self) {
    return from_file(self, "t.csv", "m.json");
}

static gbt_status from_libsvm(job *self) {
    return from_file(self, "t.svm", "m.ubj");
}

static gbt_status from_cache(job *self) {
    gbt_status status = gbt_dataset_read("t.csv", self->params, &self->valid);
    status = status ? status : gbt_dataset_save(self->valid, self->params, "t.bins");
    status = status ? status : gbt_dataset_read("t.bins", self->params, &self->data);
    return status ? status : train_save_and_predict(self, "m.json");
}

static gbt_status from_arrays(job *self) {
    gbt_arrays unordered = form_of(DENSE_FORMS + 2, 8, on_host);
    gbt_status status = gbt_dataset_borrow(&unordered, &self->valid);
    status = status ? status : gbt_dataset_from_batches(give_once, &unordered, NULL, &self->data);
    status = status ? status : train_save_and_predict(self, "m.json");
    forms_free();
    return status;
}

/* The matrix is one value on a GPU. */
static gbt_status from_device(job *self) {
    float *value;
    ck_assert(!cudaMalloc((void **)&value, sizeof *value));
    const gbt_arrays arrays = {
        .features = {.rows = 1, .columns = 1, .values = value, .on_device = true}, .labels = value};
    gbt_status status = cudaMemsetAsync(value, 0, sizeof *value, NULL)
                            ? GBT_ERROR_DEVICE
                            : gbt_dataset_create(&arrays, &self->data);
    status = status ? status
                    : gbt_train(&(gbt_training){.params = self->params, .data = self->data},
                                &self->trained, NULL);
    status = status ? status : gbt_predict(self->trained, self->params, &arrays.features, value, 1);
    ck_assert(!cudaFree(value));
    return status;
}

static gbt_status from_arrow(job *self) {
    test_stream stream = stream_of(0, 8, 5);
    return gbt_dataset_from_arrow(&(gbt_arrow){.stream = &stream.base}, self->params, &self->data);
}

/* That the last checkpoint wasn't saved is only a note. */
static void take_note(void *context, const char *line) {
    *(bool *)context |= strstr(line, "out of memory") != NULL;
}

static gbt_status resuming(job *self) {
    bool noted = false;
    gbt_status status = gbt_dataset_read("t.csv", self->params, &self->data);
    const gbt_training training = {
        .params = self->params, .data = self->data, .on_note = take_note, .context = &noted};
    status = status ? status : gbt_train(&training, &self->trained, NULL);
    status = status ? status : gbt_train(&training, &self->loaded, NULL);
    (void)remove("saved/gbt-00000002.checkpoint");
    return noted ? GBT_ERROR_MEMORY : status;
}

static gbt_status other_uses(job *self) {
    gbt_status status = gbt_dataset_read("t.csv", self->params, &self->data);
    const gbt_folds folds = {.params = self->params, .data = self->data};
    status = status ? status : gbt_cross_validate(&folds, &(gbt_folds_summary){0});
    const gbt_training training = {.params = self->params, .data = self->data};
    status = status ? status : gbt_train(&training, &self->trained, NULL);
    status = status ? status : gbt_model_slice(self->trained, 1, 2, 1, &self->loaded);
    status = status ? status : gbt_evaluate(self->loaded, NULL, self->data, &(gbt_evaluation){0});
    status = status ? status : gbt_model_dump(self->loaded, &(gbt_dump){.format = "dot"}, "m.dot");
    return status ? status : gbt_model_export(self->loaded, "c", "m.c");
}

static void ignore_text(void *context, const char *text) {
    (void)context, (void)text;
}

static gbt_status tuning_and_reports(job *self) {
    gbt_history scores = {0};
    gbt_trials *trials = NULL;
    int64_t rank, part;
    gbt_status status = gbt_dataset_read("t.csv", self->params, &self->data);
    const gbt_tuning tuning = {.folds = {self->params, self->data, .history = &scores},
                               .lists = &(gbt_candidates){"eta", "0,1"},
                               .list_count = 1};
    status = status ? status : gbt_tune(&tuning, &trials);
    const gbt_training training = {.params = self->params, .data = self->data, .history = &scores};
    status = status ? status : gbt_train(&training, &self->trained, NULL);
    const gbt_report run = {.action = "train",
                            .params = self->params,
                            .model = self->trained,
                            .data = self->data,
                            .history = &scores,
                            .trials = trials};
    status = status ? status : gbt_report_write(&run, "html", ignore_text, NULL);
    status = status ? status : gbt_report_write(&run, "json", ignore_text, NULL);
    status = status ? status : gbt_prediction_names(self->trained, NULL, ignore_text, NULL);
    gbt_trials_free(trials);
    gbt_history_free(&scores);
    return status ? status : gbt_comm_compare(NULL, "a", &(int64_t){1}, 1, &rank, &part);
}

typedef struct member {
    gbt_params *params;
    gbt_status status;
} member;

static void *run_member(void *argument) {
    member *self = argument;
    gbt_dataset *data;
    gbt_model *model = NULL;
    self->status = gbt_dataset_read("t.csv", self->params, &data);
    if (self->status == GBT_OK)
        self->status =
            gbt_train(&(gbt_training){.params = self->params, .data = data}, &model, NULL);
    gbt_model_free(model);
    gbt_dataset_free(data);
    return NULL;
}

/* Neither member may be left waiting for the one that failed. */
static gbt_status two_members(job *self) {
    gbt_comm *comms[2];
    gbt_status status = gbt_comm_create_threads(self->params, NULL, 2, comms);
    if (status != GBT_OK)
        return status;
    member members[2] = {{self->params, GBT_OK}, {self->other_params, GBT_OK}};
    for (int m = 0; m < 2; m++)
        ASSERT_OK(gbt_params_set_comm(members[m].params, comms[m]));
    pthread_t thread;
    ck_assert_int_eq(pthread_create(&thread, NULL, run_member, &members[1]), 0);
    run_member(&members[0]);
    pthread_join(thread, NULL);
    for (int m = 0; m < 2; m++) {
        ASSERT_OK(gbt_params_set_comm(members[m].params, NULL));
        gbt_comm_free(comms[m]);
    }
    ck_assert(!members[0].status == !members[1].status);
    return members[members[1].status == GBT_ERROR_MEMORY].status;
}

static const struct {
    gbt_status (*run)(job *self);
    const char *keys;
} jobs[] = {
    {from_csv, "objective=binary:logistic eval_metric=auc early_stopping_rounds=1 output=shap"},
    {from_csv, "objective=binary:logistic device=cuda"},
    {from_libsvm, "objective=rank:ndcg workers=2 booster=dart rate_drop=1"},
    {from_libsvm, "device=cuda:0,1 num_round=1"},
    {from_csv, "objective=binary:logistic device=cuda page_rows=2 num_round=1"},
    {from_cache, "objective=multi:softprob subsample=0.9"},
    {from_arrays, "grow_policy=lossguide max_leaves=3"},
    {from_device, ""},
    {from_arrow, ARROW_KEYS " objective=multi:softprob label_column=animal"},
    {resuming, "objective=binary:logistic checkpoint=saved"},
    {other_uses, "objective=binary:logistic nfold=2"},
    {tuning_and_reports, "objective=binary:logistic nfold=2 eval_train=1 label_column=y"},
    {two_members, "objective=binary:logistic"},
};

static gbt_status run_job(gbt_status (*run)(job *), job self) {
    gbt_status status = run(&self);
    gbt_model_free(self.trained);
    gbt_model_free(self.loaded);
    gbt_dataset_free(self.valid);
    gbt_dataset_free(self.data);
    return status;
}

START_TEST(each_allocation_may_fail) {
    write_text("t.csv", "y,a,b\nno,1,red\nyes,2,\nno,,red\nyes,4,blue\n");
    write_text("t.svm", "0 qid:1 1:1\n1 qid:1 1:2 5:1\n0 qid:2 5:3\n2 qid:2 1:4\n");
    const char *keys = "num_round=2 max_depth=2 min_child_weight=0 nthread=1 timeout=60";
    const job start = {.params = params_from(keys, jobs[_i].keys),
                       .other_params = params_from(keys, jobs[_i].keys)};
    install_allocator();
    ASSERT_OK(run_job(jobs[_i].run, start));
    const long long all = calls, files = count_entries("/proc/self/fd"), names = count_entries(".");
    ck_assert_int_gt(all, 100);
    for (long long n = 1; n <= all; n++) {
        calls = 0;
        failing_call = n;
        gbt_status status = run_job(jobs[_i].run, start);
        ck_assert_msg(status == GBT_ERROR_MEMORY, "allocation %lld of %lld: status %d, %s", n, all,
                      status, status ? gbt_last_error() : "");
        ck_assert_msg(!live_blocks && !live_bytes && !sim_live_allocations() && !live_batches &&
                          count_entries("/proc/self/fd") == files && count_entries(".") == names,
                      "allocation %lld of %lld leaks", n, all);
    }
    ck_assert_int_eq(wrong_calls, 0);
    gbt_params_free(start.params);
    gbt_params_free(start.other_params);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, each_allocation_may_fail, 0, LENGTH(jobs));
}
