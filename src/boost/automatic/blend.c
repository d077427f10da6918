/* Fits the members' weights to rows that they haven't seen, and joins their trees. */
#include "boost/automatic/automatic.h"

/* The sum of the weights is free within these, which calibrates the blend. */
static const double LEAST_SUM = 0.7, MOST_SUM = 1.3;

typedef struct weighing {
    const blend *members;
    const automatic_job *job;
    const table *scored;
    const float *start;
    float *margins;
} weighing;

static gbt_status score_weights(const weighing *self, const double *weights, const metric *asked,
                                double *score) {
    const int64_t count = self->scored->rows * self->job->start.outputs;
    memcpy(self->margins, self->start, (size_t)count * sizeof(float));
    for (int32_t m = 0; m < self->members->count; m++)
        for (int64_t at = 0; at < count; at++)
            self->margins[at] += (float)weights[m] * self->members->margins[m][at];
    return score_margins(self->job, self->scored, self->margins, asked, score);
}

/* The moves below `count` shift weight from the other members to one, and the last changes the sum.
 */
static bool move_weights(const blend *from, int32_t move, double step, double *weights) {
    double sum = 0, moved = 0;
    for (int32_t m = 0; m < from->count; m++)
        sum += from->weights[m];
    for (int32_t m = 0; m < from->count; m++) {
        weights[m] = move == from->count ? from->weights[m] * (1 + step / 4)
                                         : fmax(from->weights[m] + (m == move) * 2 * step, 0);
        moved += weights[m];
    }
    if (move == from->count)
        return moved >= LEAST_SUM && moved <= MOST_SUM;
    for (int32_t m = 0; moved > 0 && m < from->count; m++)
        weights[m] *= sum / moved;
    return moved > 0 && from->count > 1;
}

/* A pattern search, as it asks nothing of the metric. That is the objective's own, since others
 * may say nothing of calibration. */
static gbt_status search_weights(blend *self, const weighing *work) {
    enum { HALVINGS = 4, MOST_MOVES = 8 };
    const metric loss = default_metric(work->job->start.objective, &work->job->start.loss);
    double best, score, weights[MOST_MEMBERS];
    TRY(score_weights(work, self->weights, &loss, &best));
    for (int halving = 0; halving < HALVINGS; halving++)
        for (int32_t move = 0; move <= self->count; move++)
            for (int turns = 0, moves = 0; turns < 2 && moves < MOST_MOVES;) {
                const double step = (turns ? -0.25 : 0.25) / (1 << halving);
                score = best;
                if (move_weights(self, move, step, weights))
                    TRY(score_weights(work, weights, &loss, &score));
                if (loss.higher_is_better ? score > best : score < best) {
                    memcpy(self->weights, weights, sizeof weights);
                    best = score, moves++;
                } else {
                    turns += moves > 0 ? 2 : 1;
                }
            }
    return GBT_OK;
}

static gbt_status weigh(blend *self, const weighing *work) {
    static const double none[MOST_MEMBERS];
    if (!work->start || !work->margins)
        return OUT_OF_MEMORY();
    for (int32_t m = 0; m < self->count; m++)
        self->weights[m] = 1.0 / self->count;
    TRY(search_weights(self, work));
    for (int32_t m = 0; m < self->count; m++)
        self->weights[m] = round(100 * self->weights[m]) / 100;
    TRY(score_weights(work, self->weights, &work->job->watched, &self->score));
    return score_weights(work, none, &work->job->watched, &self->constant_score);
}

gbt_status blend_fit(blend *self, const automatic_job *job, const table *scored) {
    arena memory = {0};
    const gbt_status status =
        weigh(self, &(weighing){self, job, scored, first_margins(job, scored, &memory),
                                ARENA_ARRAY(&memory, float, scored->rows * job->start.outputs)});
    arena_free(&memory);
    return status;
}

static gbt_status take_round(fit *part, int32_t round, float scale, model *result) {
    const int64_t count = model_round_trees(result);
    for (tree *grown = part->trees.trees + round * count, *end = grown + count; grown < end;
         grown++) {
        tree made;
        const gbt_status status = tree_without_statistics(&part->statistics, grown, scale, &made);
        tree_free(status == GBT_OK ? grown : &made);
        TRY(status);
        TRY(model_add_tree(result, made));
    }
    return GBT_OK;
}

/* The fits take turns, so that the model's first rounds are those of every member. */
gbt_status blend_join(const blend *self, const fit_group *parts, model *result) {
    int32_t shares[MOST_MEMBERS] = {0}, taken[MOST_FITS] = {0}, longest = 0;
    for (int32_t i = 0; i < parts->count; i++) {
        shares[parts->fits[i]->member]++;
        longest = max_i32(longest, model_rounds(&parts->fits[i]->trees));
    }
    for (int32_t step = 1; step <= longest; step++)
        for (int32_t i = 0; i < parts->count; i++) {
            fit *part = parts->fits[i];
            const float scale = (float)(self->weights[part->member] / shares[part->member]);
            if (scale > 0 &&
                taken[i] < divide_up((int64_t)model_rounds(&part->trees) * step, longest))
                TRY(take_round(part, taken[i]++, scale, result));
        }
    return GBT_OK;
}
