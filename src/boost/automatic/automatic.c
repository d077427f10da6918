/* The steps of an automatic training, from the rows to the model. */
#include "boost/automatic/automatic.h"

#include "base/clock.h"

/* Where a fold is a smaller share of the rows than this, its training goes on with all rows, and
 * isn't made again. */
enum { SMALL_FOLD = 16 };

/* Of a member that there are too few rows to try. */
enum { UNTRIED_ROUNDS = 100 };

typedef struct steps {
    automatic_job job;
    fit fits[2 * MOST_FITS];
    fit_group tried, final;
    blend blend;
    table scored; /* the rows of the tried folds */
    int32_t fit_count;
} steps;

static fit *add_fit(steps *self, fit_group *group, int32_t index, int32_t held, int32_t rounds) {
    fit *own = &self->fits[self->fit_count];
    *own = (fit){.job = &self->job,
                 .member = index,
                 .number = self->fit_count++,
                 .held = held,
                 .most_rounds = rounds};
    return group->fits[group->count++] = own;
}

static bool refits(const automatic_job *job) {
    return job->fold_count > 0 && job->fold_count < SMALL_FOLD &&
           (job->recipe->refits > 0 || job->tried_folds < job->fold_count);
}

/* The share of all work that is trying the members. */
static double trying_share(const automatic_job *job) {
    const double tries = job->tried_folds;
    return refits(job) ? tries / (tries + 1.3 * max_i32(job->recipe->refits, 1)) : 0.97;
}

static gbt_status select_scored(steps *self) {
    const automatic_job *job = &self->job;
    uint8_t *marks = ALLOCATE(uint8_t, job->rows.rows);
    for (int64_t row = 0; marks && row < job->rows.rows; row++)
        marks[row] = job->folds[row] < job->tried_folds;
    const gbt_status status =
        marks ? table_select(&job->rows, marks, true, &self->scored) : OUT_OF_MEMORY();
    memory_free(marks);
    return status;
}

static gbt_status try_members(steps *self) {
    automatic_job *job = &self->job;
    if (job->folds)
        TRY(select_scored(self));
    const table *scored = job->folds ? &self->scored : &job->watched_set;
    const double share = trying_share(job) / job->recipe->member_count;
    for (int32_t m = 0; m < job->recipe->member_count && !job->interrupted; m++) {
        fit_group folds = {0};
        for (int32_t f = 0; f < job->tried_folds; f++)
            self->tried.fits[self->tried.count++] =
                add_fit(self, &folds, m, job->folds ? f : NONE_HELD, job->recipe->most_rounds);
        float *margins = ARENA_ZEROED(&job->memory, float, scored->rows * job->start.outputs);
        TRY(margins ? search_member(&folds, share, margins) : OUT_OF_MEMORY());
        self->blend.margins[self->blend.count++] = margins;
        job->done += share;
    }
    return blend_fit(&self->blend, job, scored);
}

/* More rows bear more rounds. */
static void plan_final(steps *self, int32_t index) {
    const automatic_job *job = &self->job;
    fit *tried = self->tried.fits[(int64_t)index * job->tried_folds];
    const int32_t rounds = model_rounds(&tried->trees), folds = job->fold_count;
    if (refits(job)) {
        for (int32_t copy = 0; copy < max_i32(job->recipe->refits, 1); copy++)
            add_fit(self, &self->final, index, NONE_HELD,
                    (int32_t)lround(rounds * sqrt(folds / (folds - 1.0))));
    } else if (folds >= SMALL_FOLD) {
        fit *more = add_fit(self, &self->final, index, NONE_HELD,
                            rounds + (int32_t)divide_up(rounds, folds));
        more->earlier = &tried->trees;
    }
}

static gbt_status train_final(steps *self) {
    automatic_job *job = &self->job;
    fit_group *final = &self->final;
    TRY(fits_open(final));
    int32_t longest = 0;
    for (int32_t i = 0; i < final->count; i++)
        longest = max_i32(longest, final->fits[i]->most_rounds);
    const int64_t count = divide_up(longest, final->lanes > 1 ? 16 : 1);
    for (int64_t step = 1; step <= count && !job->interrupted; step++) {
        for (int32_t i = 0; i < final->count; i++)
            final->fits[i]->goal = (int32_t)divide_up(final->fits[i]->most_rounds * step, count);
        TRY(fits_advance(final));
        TRY(automatic_report(job, 1 - job->done, (double)step / (double)count));
    }
    return fits_close(final);
}

/* After an interruption the folds' trees make the model. */
static gbt_status take_steps(steps *self, model *result) {
    automatic_job *job = &self->job;
    if (job->tried_folds == 0) {
        self->blend = (blend){.count = 1, .weights = {1}};
        add_fit(self, &self->final, 0, NONE_HELD, UNTRIED_ROUNDS);
    } else {
        TRY(try_members(self));
        for (int32_t m = 0; m < self->blend.count && !job->interrupted; m++)
            if (self->blend.weights[m] > 0)
                plan_final(self, m);
    }
    if (self->final.count > 0)
        TRY(train_final(self));
    const bool finished = self->final.count > 0 && (!job->interrupted || self->tried.count == 0);
    const fit_group *parts = finished ? &self->final : &self->tried;
    TRY(model_copy(&job->start, result));
    result->stopped_early = false;
    TRY(describe_choices(job, &self->blend, parts, result));
    TRY(blend_join(&self->blend, parts, result));
    return score_sets(job, result);
}

static void summarise(const steps *self, const model *result, gbt_training_summary *summary) {
    summary->rounds = model_rounds(result) - model_rounds(&self->job.start);
    summary->train_rows = self->job.rows.rows;
    summary->held_out_rows = self->job.held_out.rows;
    for (const fit *own = self->fits; own < self->fits + self->fit_count; own++) {
        summary->ranks = max_i64(summary->ranks, own->summary.ranks);
        summary->collective_calls += own->summary.collective_calls;
        summary->collective_bytes += own->summary.collective_bytes;
        summary->collective_seconds += own->summary.collective_seconds;
    }
}

gbt_status train_automatically(const train_request *request, model *result,
                               gbt_training_summary *summary) {
    const double started = clock_seconds();
    communicator *cluster = request->params->cluster;
    *result = (model){0};
    steps *self = ALLOCATE_ZEROED(steps, 1);
    if (!self)
        return comm_conclude(cluster, OUT_OF_MEMORY(), "training");
    gbt_status status = automatic_open(&self->job, request);
    *summary = (gbt_training_summary){.bin_seconds = clock_seconds() - started};
    if (status == GBT_OK)
        status = take_steps(self, result);
    status = comm_conclude(cluster, status, "training");
    if (status == GBT_OK)
        summarise(self, result, summary);
    for (int32_t i = 0; i < self->fit_count; i++)
        fit_free(&self->fits[i]);
    table_free(&self->scored);
    automatic_free(&self->job);
    memory_free(self);
    summary->boost_seconds = clock_seconds() - started - summary->bin_seconds;
    return status;
}
