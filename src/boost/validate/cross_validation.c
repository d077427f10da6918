/* Runs the folds, and averages their scores. */
#include "boost/validate/validate.h"

#include "base/clock.h"
#include "base/memory_limit.h"
#include "boost/train/trainer.h"
#include "data/binned.h"
#include "report/report.h"

typedef struct fold {
    params settings; /* the study's, with its own GPU if there are several */
    table kept, held;
    named_table test;
    train_request request;
    trainer trainer;
} fold;

typedef struct study {
    params settings; /* borrows the request's texts */
    params plain;    /* those, for the whole table */
    fold *folds;     /* [settings.nfold] */
    model start;
    train_request request;
    training_run whole; /* has the table, joined and checked, and its layout */
    table binned;       /* in place of features that would be read again for every fold */
    int32_t lanes;      /* folds that advance at once */
    arena memory;
} study;

/* Checks the whole table, so that messages count its rows, and fixes the number of classes, as a
 * fold may lack the last. */
static gbt_status prepare_whole(study *self, const table *data) {
    params *plain = &self->plain;
    TRY(check_rounds_given(&self->settings, "cross-validation"));
    TRY(workers_agree(&(train_request){.params = &self->settings}));
    *plain = self->settings;
    plain->early_stopping_rounds = 0;
    plain->eval_train = false;
    self->request = (train_request){.params = plain, .data = data, .evaluate_only = true};
    training_run *run = &self->whole;
    *run = (training_run){.request = &self->request, .result = &self->start};
    TRY(run_prepare(run));
    if (self->start.objective->labels == LABELS_CLASSES)
        self->settings.num_class = self->start.outputs;
    table *joined = run->sets.given;
    if (joined->source && !table_bins_of(joined)) {
        TRY(bin_table(joined, plain, false, &self->binned));
        joined->source = self->binned.source;
    }
    TRY(run_find_layout(run));
    gpu_input_free(&run->input);
    return GBT_OK;
}

static gbt_status in_fold(gbt_status status, int32_t index) {
    if (status == GBT_ERROR_DATA)
        set_failure_message("fold %d: %s", index, failure_message());
    return status;
}

static int64_t study_bytes(const study *self) {
    return max_i64(memory_taken(), table_bytes(self->request.data) + table_bytes(&self->binned) +
                                       bin_layout_bytes(&self->whole.own_layout) +
                                       self->whole.sets.memory.asked + self->memory.asked);
}

/* Several GPUs take whole folds in turn, so that they never have to talk to each other. */
static void place_fold(const study *self, int32_t index, int64_t shared_bytes, fold *own) {
    own->settings = self->settings;
    place_in_lane(&self->whole.plan, self->lanes, index, &own->settings);
    own->test = (named_table){"test", &own->held};
    own->request = (train_request){.params = &own->settings,
                                   .data = &own->kept,
                                   .valid = &own->test,
                                   .valid_count = 1,
                                   .layout = &self->whole.layout,
                                   .shared_bytes = shared_bytes,
                                   .any_thread = self->lanes > 1,
                                   .later_runs = (self->settings.nfold - 1 - index) / self->lanes};
}

static gbt_status open_folds(study *self, const table *data) {
    uint16_t *dealt = ARENA_ARRAY(&self->memory, uint16_t, data->rows);
    self->folds = ARENA_ZEROED(&self->memory, fold, self->settings.nfold);
    if (self->memory.failed)
        return OUT_OF_MEMORY();
    TRY(folds_deal(data, &self->settings, dealt));
    const int64_t shared_bytes = study_bytes(self);
    for (int32_t f = 0; f < self->settings.nfold; f++) {
        fold *own = &self->folds[f];
        TRY(fold_select(data, dealt, f, &own->kept, &own->held));
        place_fold(self, f, shared_bytes, own);
        TRY(in_fold(trainer_open(&own->trainer, &own->request), f));
    }
    return GBT_OK;
}

/* The deviation is that of the folds themselves, dividing by their number. */
static void average(const study *self, int32_t item, gbt_score *mean, double *deviation) {
    int32_t count = self->settings.nfold;
    double sum = 0, squares = 0;
    for (int32_t f = 0; f < count; f++)
        sum += self->folds[f].trainer.scores[item].value;
    *mean = self->folds[0].trainer.scores[item];
    mean->value = sum / count;
    for (int32_t f = 0; f < count; f++) {
        double gap = self->folds[f].trainer.scores[item].value - mean->value;
        squares += gap * gap;
    }
    *deviation = sqrt(squares / count);
}

static gbt_status boost_lane(void *context, int64_t lane, int thread) {
    (void)thread;
    study *self = context;
    for (int32_t f = (int32_t)lane; f < self->settings.nfold; f += self->lanes)
        TRY(in_fold(trainer_boost(&self->folds[f].trainer, NULL), f));
    return GBT_OK;
}

static gbt_status boost_folds(study *self, const folds_request *request,
                              gbt_folds_summary *summary) {
    const params *settings = &self->settings;
    const score_plan *plan = &self->folds[0].trainer.run.scores;
    gbt_score *means = ARENA_ARRAY(&self->memory, gbt_score, plan->count);
    double *deviations = ARENA_ARRAY(&self->memory, double, plan->count);
    if (self->memory.failed)
        return OUT_OF_MEMORY();
    best_round best = {.higher_is_better = self->folds[0].trainer.best.higher_is_better};
    for (bool stops = false; !stops && summary->rounds < settings->num_round;) {
        const int32_t round = (int32_t)summary->rounds++;
        TRY(parallel_try(self->lanes, self->lanes, boost_lane, self));
        for (int32_t i = 0; i < plan->count; i++)
            average(self, i, &means[i], &deviations[i]);
        if (plan->watched >= 0 && note_round(&best, settings, round, means[plan->watched].value))
            summary->best_deviation = deviations[plan->watched];
        if (request->history) {
            TRY(history_add(request->history, round, means, deviations, plan->count));
            history_note_best(request->history, best.exists, best.round, best.score);
        }
        stops = request->on_round &&
                !request->on_round(request->context, round, means, deviations, plan->count);
        TRY(comm_any(settings->cluster, &stops, "ending a round"));
        stops |= patience_is_over(&best, settings);
    }
    summary->has_best = best.exists;
    summary->best_iteration = best.round;
    summary->best_score = best.score;
    return GBT_OK;
}

static gbt_status run_study(study *self, const folds_request *request, gbt_folds_summary *summary) {
    double started = clock_seconds();
    TRY(prepare_whole(self, request->data));
    self->lanes = count_lanes(&self->whole.plan, self->settings.nfold, false);
    TRY(open_folds(self, self->whole.sets.given));
    summary->ranks = comm_size(self->folds[0].trainer.ranks[0].job.comm);
    summary->bin_seconds = clock_seconds() - started;
    TRY(boost_folds(self, request, summary));
    summary->boost_seconds = clock_seconds() - started - summary->bin_seconds;
    for (int32_t f = 0; f < self->settings.nfold; f++)
        if (trainer_has_split(&self->folds[f].trainer))
            return GBT_OK;
    return trainer_explain_no_split(&self->folds[0].trainer, request->on_note, request->context);
}

gbt_status cross_validate(const folds_request *request, gbt_folds_summary *summary) {
    study self = {.settings = *request->params};
    self.settings.valid_fraction = 0;
    self.settings.early_stopping_set = NULL;
    self.settings.save_best = true;
    self.settings.checkpoint = NULL;
    *summary = (gbt_folds_summary){0};
    gbt_status status = comm_conclude(self.settings.cluster, run_study(&self, request, summary),
                                      "cross-validating");
    for (int32_t f = 0; self.folds && f < self.settings.nfold; f++) {
        trainer_free(&self.folds[f].trainer);
        table_free(&self.folds[f].kept);
        table_free(&self.folds[f].held);
    }
    run_free(&self.whole);
    model_free(&self.start);
    table_free(&self.binned);
    arena_free(&self.memory);
    return status;
}
