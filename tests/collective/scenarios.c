/* Plays the scenarios. */
#include "collective/scenarios.h"

#include <math.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "support/support.h"

enum { ROWS = 300, COLUMNS = 4, CULPRIT = 1 };

static float features[ROWS][COLUMNS], labels[ROWS];

static _Thread_local int64_t allowance = -1; /* allocations until this thread's one refusal */
static atomic_bool refused;

static void *allocate(void *context, size_t bytes) {
    (void)context;
    void *block = NULL;
    if (allowance >= 0 && allowance-- == 0)
        refused = true;
    else if (posix_memalign(&block, 64, bytes) != 0)
        abort();
    return block;
}

static void release(void *context, void *block, size_t bytes) {
    (void)context, (void)bytes;
    free(block);
}

bool memory_ran_out(void) {
    return atomic_exchange(&refused, false);
}

/* Rows 100 to 119 are of one class. The bad line lies in the middle third of its file. */
void scenarios_prepare(bool writes_files) {
    uint64_t state = 5;
    FILE *file = writes_files ? fopen("bad.svm", "w") : NULL;
    for (int row = 0; row < ROWS; row++) {
        for (int column = 0; column < COLUMNS; column++)
            features[row][column] = draw_unit(&state);
        labels[row] = row / 20 == 5 || features[row][0] + draw_unit(&state) > 1 ? 1 : 0;
        if (file)
            (void)fprintf(file, "%d 1:%s\n", row % 2, row == ROWS / 2 ? "?!?" : "0.5");
    }
    if ((file && fclose(file) != 0) ||
        gbt_set_allocator(&(gbt_allocator){.allocate = allocate, .free = release}))
        abort();
}

typedef struct player {
    scenario scene;
    gbt_comm *comm;
    gbt_comm_info me;
    plot role; /* TAKES_PART, but for the culprit */
    gbt_params *options;
    gbt_dataset *data;
    gbt_model *model;
} player;

static int64_t first_row(const player *self, int64_t rank) {
    if (rank == self->me.size)
        return ROWS;
    if (self->scene.what == HAS_NO_ROWS && rank == CULPRIT + 1)
        rank = CULPRIT;
    if (self->scene.what == HAS_ONE_CLASS && (rank == CULPRIT || rank == CULPRIT + 1))
        return rank == CULPRIT ? 100 : 120;
    return ROWS * rank * rank / (self->me.size * self->me.size);
}

static gbt_status make_data(player *self) {
    if (self->scene.what == READS_A_BAD_LINE)
        return gbt_dataset_read("bad.svm", self->options, &self->data);
    const int64_t first = first_row(self, self->me.rank);
    const int64_t rows = first_row(self, self->me.rank + 1) - first;
    float own[ROWS];
    memcpy(own, labels, sizeof own);
    if (self->role == HAS_A_BAD_LABEL)
        own[first] = NAN;
    const gbt_arrays arrays = {.features = {.rows = rows,
                                            .columns = COLUMNS - (self->role == HAS_OTHER_COLUMNS),
                                            .values = features[first]},
                               .labels = own + first};
    gbt_status status = gbt_dataset_create(&arrays, &self->data);
    return status ? gbt_comm_agree(self->comm, status, gbt_last_error()) : GBT_OK;
}

static gbt_status set_keys(player *self) {
    char device[32] = "cpu";
    if (self->scene.where == ON_OWN_GPU)
        (void)snprintf(device, sizeof device, "cuda:%d%s", (int)self->me.rank,
                       self->me.rank == CULPRIT ? ",3" : "");
    if (self->scene.where == ON_PLAIN_CUDA)
        (void)snprintf(device, sizeof device, "cuda");
    const bool doubled = self->scene.where == ON_CPU && self->me.rank % 2 == 1;
    const char *const keys[][2] = {
        {"objective", "binary:logistic"},
        {"num_round", "2"},
        {"max_depth", self->role == HAS_OTHER_KEYS ? "3" : "2"},
        {"max_bin", "16"},
        {"subsample", "0.8"},
        {"eval_train", "1"},
        {"nthread", "1"},
        {"timeout", self->scene.what >= STALLS ? "1" : "200"},
        {"histogram_sums", self->scene.what == HAS_ONE_CLASS ? "scatter" : "allreduce"},
        {"workers", doubled ? "2" : "1"},
        {"device", device}};
    gbt_status status = gbt_params_create(&self->options);
    for (size_t i = 0; status == GBT_OK && i < sizeof keys / sizeof *keys; i++)
        status = gbt_params_set(self->options, keys[i][0], keys[i][1]);
    return status ? status : gbt_params_set_comm(self->options, self->comm);
}

static gbt_status give_up(const player *self) {
    return gbt_comm_agree(self->comm, GBT_ERROR_IO, "the disk is full");
}

static bool after_round(void *context, int64_t round, const gbt_score *scores, int64_t count) {
    (void)round, (void)scores, (void)count;
    const player *self = context;
    if (self->role == FAILS_LATER)
        (void)give_up(self);
    if (self->role == DIES)
        (void)raise(SIGKILL);
    return true;
}

static gbt_status act(player *self) {
    gbt_status status = set_keys(self);
    if (status != GBT_OK || (status = make_data(self)) != GBT_OK)
        return status;
    int64_t all[64];
    if (self->role == FAILS_AT_ONCE)
        return give_up(self);
    if (self->role == TAKES_ANOTHER_STEP)
        return gbt_comm_allgather(self->comm, &self->me.rank, all, sizeof *all);
    while (self->role == STALLS && access("released", F_OK) != 0)
        usleep(1000);
    allowance = self->role == RUNS_OUT_OF_MEMORY ? self->scene.allocations : -1;
    const gbt_training training = {
        .params = self->options, .data = self->data, .on_round = after_round, .context = self};
    status = gbt_train(&training, &self->model, NULL);
    allowance = -1;
    return status;
}

static void clean_up(player *self) {
    gbt_model_free(self->model);
    gbt_dataset_free(self->data);
    gbt_params_free(self->options);
}

static char *bytes_of(const gbt_model *model) {
    char path[64], *bytes = NULL;
    size_t size = 0;
    (void)snprintf(path, sizeof path, "model-%d.json", (int)gettid());
    FILE *file = gbt_model_save(model, path) == GBT_OK ? fopen(path, "r") : NULL;
    if (!file || getdelim(&bytes, &size, '\0', file) <= 0 || fclose(file) != 0)
        abort();
    unlink(path);
    return bytes;
}

static bool is_model_of_one(const player *self) {
    player alone = {.me = {.size = 1}};
    bool same = act(&alone) == GBT_OK;
    if (same) {
        char *expected = bytes_of(alone.model), *got = bytes_of(self->model);
        same = strcmp(expected, got) == 0;
        free(expected);
        free(got);
    }
    clean_up(&alone);
    return same;
}

static bool is_right_failure(const player *self, gbt_status status, const char *message) {
    static const struct {
        gbt_status own; /* the culprit's; GBT_OK where the fault lies in a difference */
        const char *part;
    } endings[] = {[FAILS_AT_ONCE] = {GBT_ERROR_IO, "the disk is full"},
                   [FAILS_LATER] = {GBT_ERROR_COLLECTIVE, "the disk is full"},
                   [RUNS_OUT_OF_MEMORY] = {GBT_ERROR_MEMORY, "memory"},
                   [READS_A_BAD_LINE] = {GBT_OK, "bad.svm:151"},
                   [HAS_A_BAD_LABEL] = {GBT_OK, "label"},
                   [HAS_OTHER_KEYS] = {GBT_OK, "max_depth"},
                   [HAS_OTHER_COLUMNS] = {GBT_OK, "columns"},
                   [TAKES_ANOTHER_STEP] = {GBT_OK, "disagree"},
                   [STALLS] = {GBT_OK, " in "},
                   [DIES] = {GBT_OK, " in "}};
    const plot what = self->scene.what;
    const bool is_culprit = self->me.rank == CULPRIT;
    if (status == GBT_OK || !endings[what].part)
        return false;
    if (what >= STALLS && is_culprit)
        return true;
    if (endings[what].own && status != (is_culprit ? endings[what].own : GBT_ERROR_COLLECTIVE))
        return false;
    /* Only threads and MPI can tell who is missing. */
    const bool can_name =
        what < STALLS || !strcmp(self->me.kind, "MPI") || !strcmp(self->me.kind, "threads");
    return strstr(message, endings[what].part) &&
           (is_culprit || !can_name || strstr(message, "worker 1"));
}

bool play(gbt_comm *comm, const void *scene) {
    player self = {.scene = *(const scenario *)scene, .comm = comm};
    (void)gbt_comm_describe(comm, &self.me);
    self.role = self.me.rank == CULPRIT ? self.scene.what : TAKES_PART;
    const gbt_status status = act(&self);
    char message[4096];
    (void)snprintf(message, sizeof message, "%s", status ? gbt_last_error() : "a wrong model");
    const bool may_succeed =
        self.scene.what < FAILS_AT_ONCE || self.scene.what == RUNS_OUT_OF_MEMORY;
    bool content = status == GBT_OK && may_succeed ? is_model_of_one(&self)
                                                   : is_right_failure(&self, status, message);
    /* A communicator that has failed stays so, and one that hasn't goes on working. */
    content &= (gbt_comm_agree(comm, GBT_OK, NULL) == GBT_OK) == (status == GBT_OK);
    if (!content)
        (void)fprintf(stderr, "plot %d, rank %d, status %d: %s\n", self.scene.what,
                      (int)self.me.rank, status, message);
    FILE *sign = self.scene.what == STALLS ? fopen("released", "w") : NULL;
    if (sign)
        (void)fclose(sign);
    clean_up(&self);
    return content;
}
