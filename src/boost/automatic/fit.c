/* Opens the trainings of members, and advances them side by side. */
#include "boost/automatic/automatic.h"

#include "base/random.h"

/* Every split on a statistic lists categories in the saved model. So a member may list only so
 * many from its large columns, and then goes on without those. */
enum { LARGE_COLUMN = 256, MOST_LISTED = 1500000, LISTINGS_PER_CATEGORY = 60, THRIFTY_DEPTH = 4 };

/* Below so many values, a training gains less from several threads than several trainings do. */
enum { SMALL_VALUES = 1 << 22 };

static bool is_large(const column_statistics *column) {
    return column && column->categories > LARGE_COLUMN;
}

static void count_listed(fit *self, const model *trees, int64_t first) {
    for (const tree *own = trees->trees + first; own < trees->trees + trees->tree_count; own++)
        for (const tree_node *node = own->nodes; node < own->nodes + own->node_count; node++)
            if (node->left && is_large(column_behind(&self->statistics, node->feature)))
                self->listed += categories_listed(&self->statistics, node);
}

static bool note_fit_round(void *context, int64_t round, const gbt_score *scores, int64_t count) {
    fit *self = context;
    const model *grown = &self->trainer.grown;
    if (count > 0 && (self->noted = RESERVE(self->scores, self->score_capacity, round + 1)))
        return false;
    if (count > 0)
        self->scores[round] = scores->value;
    self->rounds = (int32_t)round + 1;
    count_listed(self, grown, grown->tree_count - model_round_trees(grown));
    return self->spent || self->listed <= self->most_listed;
}

static int64_t large_categories(const statistics *made) {
    int64_t count = 0;
    for (int32_t c = 0; c < made->count; c++)
        count += is_large(&made->columns[c]) ? made->columns[c].categories : 0;
    return count;
}

static void settle_settings(fit *self) {
    const automatic_job *job = self->job;
    params *own = &self->settings;
    *own = member_settings(&job->recipe->members[self->member], &job->settings, &job->start,
                           job->rows.rows);
    own->seed = (int64_t)random_bits((uint64_t)own->seed, (uint32_t)self->number, RANDOM_FITS, 0);
    own->eval_metric = (metric_list){1, {job->watched}};
    own->eval_train = own->missing_given = false;
    own->early_stopping_rounds = 0;
    own->valid_fraction = 0;
    own->checkpoint = NULL;
}

/* A feature with a single bin is left out of a layout. */
static gbt_status make_layout(fit *self) {
    const statistics *made = &self->statistics;
    for (feature_cuts *own = self->cuts.features; own < self->cuts.features + self->cuts.count;
         own++) {
        bool unused = self->spent && is_large(column_behind(made, own->id));
        for (int32_t c = 0; own->categorical && c < made->count; c++)
            unused |= made->columns[c].feature == own->id;
        if (unused)
            own->bins = 1, own->present = self->cuts.rows;
    }
    bin_layout_free(&self->layout);
    return bin_layout_build(&self->cuts, &self->layout);
}

static gbt_status open_trainer(fit *self) {
    const automatic_job *job = self->job;
    self->spent = self->listed > self->most_listed;
    if (self->cuts.features)
        TRY(make_layout(self));
    params *own = &self->settings;
    own->num_round = self->most_rounds - self->rounds;
    own->max_depth = member_settings(&job->recipe->members[self->member], &job->settings,
                                     &job->start, job->rows.rows)
                         .max_depth;
    if (!self->spent && large_categories(&self->statistics) * LISTINGS_PER_CATEGORY > MOST_LISTED &&
        !params_is_set(own, "max_depth") && own->max_leaves == 0)
        own->max_depth = min_i32(own->max_depth, THRIFTY_DEPTH);
    self->open = true;
    TRY(trainer_open(&self->trainer, &self->request));
    model_free(&self->trees);
    return GBT_OK;
}

static gbt_status close_trainer(fit *self) {
    gbt_training_summary summary;
    TRY(trainer_finish(&self->trainer, &self->trees, &summary));
    trainer_free(&self->trainer);
    self->open = false;
    gbt_training_summary *all = &self->summary;
    all->ranks = summary.ranks;
    all->resumed_rounds += summary.resumed_rounds;
    all->collective_calls += summary.collective_calls;
    all->collective_bytes += summary.collective_bytes;
    all->collective_seconds += summary.collective_seconds;
    return GBT_OK;
}

static gbt_status prepare_rows(fit *self) {
    const automatic_job *job = self->job;
    const uint16_t *folds = self->held == NONE_HELD ? NULL : job->folds;
    TRY(statistics_build(
        &self->statistics,
        &(statistics_request){&job->rows, &job->bins->layout, job->start.objective, folds,
                              self->held, &job->recipe->members[self->member], &self->settings}));
    TRY(statistics_show(&self->statistics, &job->rows, true, &self->shown));
    const bool own_cuts =
        self->statistics.count > 0 || self->settings.max_bin != job->settings.max_bin;
    if (own_cuts)
        TRY(cuts_build(&self->shown, cut_request_for(&self->settings, false), &self->cuts));
    self->request.layout = own_cuts ? &self->layout : &job->bins->layout;
    self->request.data = own_cuts || folds ? &self->kept : &self->shown;
    if (own_cuts || folds)
        TRY(fold_select(&self->shown, folds, self->held, &self->kept, &self->held_rows));
    self->scored = self->held_rows;
    if (job->watched_set.rows > 0)
        TRY(statistics_show(&self->statistics, &job->watched_set, false, &self->scored));
    self->test = (named_table){job->watched_name, &self->scored};
    self->request.valid_count = self->scored.rows > 0;
    return GBT_OK;
}

/* All fits start from the same base scores, so that their trees can be added up. */
static gbt_status prepare_fit(fit *self, const fit_group *group, int32_t index) {
    const automatic_job *job = self->job;
    const rank_plan *plan = &job->whole.plan;
    settle_settings(self);
    self->request = (train_request){.params = &self->settings,
                                    .valid = &self->test,
                                    .model_in = &self->trees,
                                    .on_round = note_fit_round,
                                    .context = self,
                                    .any_thread = group->lanes > 1,
                                    .later_runs = (group->count - 1 - index) /
                                                  (plan->gpus > 1 ? group->lanes : 1),
                                    .shared_bytes = job->shared_bytes};
    TRY(prepare_rows(self));
    self->request.origins = self->statistics.origins;
    place_in_lane(plan, group->lanes, index, &self->settings);
    model bare = job->start;
    bare.schema = self->statistics.schema;
    bare.tree_count = bare.attributes.count = 0;
    bare.names_types = NULL;
    TRY(model_copy(self->earlier ? self->earlier : &bare, &self->trees));
    self->rounds = model_rounds(&self->trees);
    self->most_listed =
        max_i64(MOST_LISTED, LISTINGS_PER_CATEGORY * large_categories(&self->statistics));
    count_listed(self, &self->trees, 0);
    return GBT_OK;
}

gbt_status fits_open(fit_group *self) {
    const automatic_job *job = self->fits[0]->job;
    const int64_t values = job->rows.rows * job->bins->layout.feature_count;
    self->lanes = count_lanes(&job->whole.plan, self->count, values < SMALL_VALUES);
    for (int32_t i = 0; i < self->count; i++) {
        TRY(prepare_fit(self->fits[i], self, i));
        TRY(open_trainer(self->fits[i]));
    }
    return GBT_OK;
}

static gbt_status advance_fit(fit *self) {
    while (self->rounds < min_i32(self->goal, self->most_rounds)) {
        TRY(self->noted);
        if (self->trainer.interrupted) {
            TRY(close_trainer(self));
            TRY(open_trainer(self));
        }
        TRY(trainer_boost(&self->trainer, NULL));
    }
    return self->noted;
}

/* A GPU's fits stay in its lane, and threads take whichever is next. */
static gbt_status advance_task(void *context, int64_t task, int thread) {
    (void)thread;
    const fit_group *self = context;
    const int32_t stride = self->fits[0]->job->whole.plan.gpus > 1 ? self->lanes : self->count;
    for (int64_t i = task; i < self->count; i += stride)
        TRY(advance_fit(self->fits[i]));
    return GBT_OK;
}

gbt_status fits_advance(fit_group *self) {
    const bool gpus = self->fits[0]->job->whole.plan.gpus > 1;
    return parallel_try(self->lanes, gpus ? self->lanes : self->count, advance_task, self);
}

gbt_status fits_close(fit_group *self) {
    for (int32_t i = 0; i < self->count; i++) {
        TRY(close_trainer(self->fits[i]));
        table_free(&self->fits[i]->kept);
    }
    return GBT_OK;
}

void fit_free(fit *self) {
    if (self->open)
        trainer_free(&self->trainer);
    table_free(&self->kept);
    table_free(&self->held_rows);
    cuts_free(&self->cuts);
    bin_layout_free(&self->layout);
    model_free(&self->trees);
    statistics_free(&self->statistics);
    memory_free(self->scores);
    *self = (fit){0};
}
