/* Tries a member on the folds or the user's validation set, until more rounds gain too little. */
#include "boost/automatic/automatic.h"

/* Folds that run side by side meet after so many rounds. */
enum { ROUNDS_APART = 8 };

typedef struct stopping {
    best_round best;
    best_round marked; /* the latest round that gained enough on the one marked before it */
    double first_score;
} stopping;

/* A loss may have any offset, so the gain so far measures it too. */
static bool has_stalled(stopping *self, const fit *first, int32_t round, double score) {
    const automatic_job *job = first->job;
    note_round(&self->best, &job->settings, round, score);
    if (job->settings.early_stopping_rounds > 0)
        return patience_is_over(&self->best, &job->settings);
    self->first_score = round == 0 ? score : self->first_score;
    const double size = fmin(fabs(score), fabs(self->first_score - score));
    const params patience = {
        .min_delta = fmax(job->recipe->tolerance * size, job->settings.min_delta),
        .early_stopping_rounds = (int32_t)fmin(fmax(2 / first->settings.eta, 10), 1000)};
    note_round(&self->marked, &patience, round, score);
    return patience_is_over(&self->marked, &patience);
}

static double mean_score(const fit_group *folds, int32_t round) {
    double sum = 0;
    for (int32_t f = 0; f < folds->count; f++)
        sum += folds->fits[f]->scores[round];
    return sum / folds->count;
}

/* Dropout rescales earlier trees, so its folds must stop on the very round, and keep all. */
static gbt_status find_rounds(fit_group *folds, double share, int32_t *rounds) {
    const fit *first = folds->fits[0];
    automatic_job *job = first->job;
    const bool drops = uses_dropout(&job->settings);
    const best_round none = {.higher_is_better = job->watched.higher_is_better};
    stopping rule = {none, none, 0};
    int32_t round = 0;
    for (bool stalled = false; !stalled && !job->interrupted && round < first->most_rounds;) {
        const int32_t goal =
            min_i32(round + (folds->lanes > 1 && !drops ? ROUNDS_APART : 1), first->most_rounds);
        for (int32_t f = 0; f < folds->count; f++)
            folds->fits[f]->goal = goal;
        TRY(fits_advance(folds));
        for (; !stalled && round < goal; round++)
            stalled = has_stalled(&rule, first, round, mean_score(folds, round));
        const double steps = round * first->settings.eta;
        TRY(automatic_report(job, share,
                             fmax(steps / (steps + 15), (double)round / first->most_rounds)));
    }
    *rounds = drops ? round : rule.best.round + 1;
    return GBT_OK;
}

/* Puts what a fold's trees add to its rows in their places among the scored rows. */
static gbt_status predict_fold(const fit *own, float *margins) {
    const automatic_job *job = own->job;
    const int64_t outputs = job->start.outputs;
    if (own->held == NONE_HELD)
        return add_margins(job, &own->trees, &own->scored, margins);
    float *held = ALLOCATE_ZEROED(float, own->scored.rows *outputs);
    const gbt_status status =
        held ? add_margins(job, &own->trees, &own->scored, held) : OUT_OF_MEMORY();
    for (int64_t row = 0, from = 0, to = 0; status == GBT_OK && row < job->rows.rows; row++) {
        if (job->folds[row] == own->held)
            memcpy(margins + to * outputs, held + from++ * outputs, (size_t)outputs * sizeof *held);
        to += job->folds[row] < job->tried_folds;
    }
    memory_free(held);
    return status;
}

gbt_status search_member(fit_group *folds, double share, float *margins) {
    fit *first = folds->fits[0];
    const train_request *request = first->job->request;
    int32_t rounds;
    TRY(fits_open(folds));
    TRY(find_rounds(folds, share, &rounds));
    bool explains = first->member == 0;
    for (int32_t f = 0; f < folds->count; f++)
        explains &= !trainer_has_split(&folds->fits[f]->trainer) && !folds->fits[f]->spent;
    if (explains)
        TRY(trainer_explain_no_split(&first->trainer, request->on_note, request->context));
    TRY(fits_close(folds));
    for (int32_t f = 0; f < folds->count; f++) {
        model_truncate(&folds->fits[f]->trees, rounds);
        TRY(predict_fold(folds->fits[f], margins));
    }
    return GBT_OK;
}
