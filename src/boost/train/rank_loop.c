/* One rank: bins its rows, opens its backend, and grows rounds. */
#include "boost/train/trainer.h"

#include "base/memory_limit.h"
#include "data/binned.h"
#include "loss/labels.h"

void rank_update_rules(rank *self) {
    const params settings = run_tree_settings(self->run);
    /* Only Poisson's steps up can diverge, so its default limit leaves the others alone. */
    self->job.rules.falls_freely =
        !params_is_set(&settings, "max_delta_step") &&
        settings.max_delta_step == delta_step_for(&settings, OBJECTIVE_POISSON);
    grow_update_rules(&self->job, &settings);
}

static gbt_status take_shard(rank *self, const run_set *set, shard *own) {
    const table *data = set->table;
    const int32_t ranks = comm_local_size(self->job.comm), local = comm_local_rank(self->job.comm);
    const int64_t before = data->rows_before;
    const int64_t first = shard_start(data, ranks, local),
                  end = shard_start(data, ranks, local + 1);
    *own = (shard){.rows = set->own.values ? rows_slice(set->own, first - before, end - first)
                                           : (feature_rows){.count = end - first},
                   .first_row = first,
                   .total_rows = data->rows,
                   .labels = data->labels,
                   .label_columns = label_columns_of(data),
                   .weights = data->weights,
                   .margins = set->margins,
                   .ranked = set->curves != NULL,
                   .times = set->times,
                   .event_ends = set->event_ends};
    if (!set->uses_queries)
        return GBT_OK;
    return query_index_build(data, first, end, self->run->result->loss.ndcg_exp_gain, &self->memory,
                             &own->queries);
}

static gbt_status take_shards(rank *self) {
    const training_run *run = self->run;
    shard *shards = ARENA_ARRAY(&self->memory, shard, run->sets.count);
    if (!shards)
        return OUT_OF_MEMORY();
    for (int32_t s = 0; s < run->sets.count; s++)
        TRY(take_shard(self, &run->sets.items[s], &shards[s]));
    const loss_settings *settings = &run->result->loss;
    bool direct = has_direct_gradient(run->objective) &&
                  positive_weight(run->objective, settings) == 1 &&
                  takes_path(PATH_DIRECT_GRADIENTS);
    bool stored = (!direct && !run->request->evaluate_only) || run->request->custom_gradients ||
                  run->result->parallel_trees > 1;
    self->job.loss = (loss_job){.objective = run->objective,
                                .outputs = run->outputs,
                                .base_margins = run->base_margins,
                                .sets = shards,
                                .set_count = run->sets.count,
                                .stored_gradients = stored,
                                .settings = *settings,
                                .corners = run->corners,
                                .weight = run->sets.items[0].weight};
    for (int64_t row = 0; run->corners && row < shards->total_rows; row++)
        self->job.loss.most_weight =
            double_at_least(self->job.loss.most_weight, row_weight(shards->weights, row));
    return GBT_OK;
}

gbt_status rank_bin_rows(const rank *self, const bin_layout *layout, int64_t first, int64_t end,
                         bool paged, bin_matrix *matrix) {
    const table *data = self->run->sets.items[0].table;
    const int64_t start = self->job.loss.sets[0].first_row - data->rows_before;
    const bin_request rows = {data,        start + first,
                              start + end, self->job.place.threads,
                              paged,       cpu_coder_for(self->job.place.cpu_level)};
    const table_bins *bins = table_bins_of(data);
    if (!bins || self->run->request->evaluate_only)
        return bin_matrix_build(layout, rows, matrix);
    *matrix = bin_matrix_view(&bins->matrix, rows.first, rows.end);
    return GBT_OK;
}

/* GPUs and samples of features make their own tiles, from the columns. */
static bin_layout layout_to_bin(const rank *self) {
    bin_layout layout = self->run->layout;
    if (self->job.samples_features || self->run->plan.ops->own_memory)
        layout.tile_count = layout.tile_bytes = 0;
    return layout;
}

/* No rank takes memory before all have agreed, so those that share a GPU find it equally free. */
static gbt_status fit_and_bin(rank *self, int64_t unused) {
    const training_run *run = self->run;
    training_job *job = &self->job;
    const training_job unfitted = *job;
    const bin_layout binned = layout_to_bin(self);
    bool mapped;
    TRY(budget_fit(self, unused, &binned, &mapped));
    TRY(grow_agree(job));
    gpu_input_offer(&run->input, &run->plan, run->sets.items[0].table, job);
    if (job->floats)
        return GBT_OK;
    TRY(rank_bin_rows(self, &binned, 0, training_rows(job), mapped, &self->matrix));
    if (binned.tiled_features == binned.feature_count)
        return GBT_OK;
    *job = unfitted; /* the rank's sparse entries were estimated, and are now counted */
    TRY(budget_fit(self, unused, &binned, &mapped));
    return grow_agree(job);
}

static gbt_status load_backend(rank *self) {
    const backend_ops *ops = self->run->plan.ops;
    const training_job *job = &self->job;
    int64_t unused;
    TRY(ops->open(job, &self->device, &unused));
    if (ops->own_memory) /* its driver has just taken some of the host's */
        memory_note_outside(0);
    TRY(fit_and_bin(self, unused));
    grow_allocate(job, &self->memory);
    TRY(self->memory.failed ? OUT_OF_MEMORY() : ops->load(self->device));
    for (int32_t s = 0; s < job->loss.set_count; s++)
        TRY(write_starting_margins(self->device, &job->loss, &job->loss.sets[s],
                                   self->device->loss.sets[s].margins));
    return GBT_OK;
}

/* Threads meet some twenty times a tree, so each needs about a tenth of a millisecond of its work:
 * so many cells or bins. */
static int useful_threads(const training_job *job) {
    enum { THREAD_WORK = 100000, ROW_WORK = 20 };
    const bin_layout *layout = job->layout;
    double work = (double)job->most_slots * layout->total_bins;
    for (int32_t s = 0; s < job->loss.set_count; s++)
        work += (double)job->loss.sets[s].rows.count *
                (layout->tiled_features + layout->row_entries + ROW_WORK);
    return (int)fmin(job->place.threads, ceil(work / THREAD_WORK + 0.5));
}

gbt_status rank_open(rank *self, void *context) {
    const training_run *run = self->run = context;
    communicator *comm = self->job.comm;
    self->tree_count = model_round_trees(run->result);
    self->trees = ARENA_ZEROED(&self->memory, tree, self->tree_count);
    self->scores = ARENA_ARRAY(&self->memory, double, run->scores.count);
    if (self->memory.failed)
        return OUT_OF_MEMORY();
    self->job = (training_job){.place = place_rank(&run->plan, comm_local_rank(comm)),
                               .comm = comm,
                               .layout = &run->layout,
                               .matrix = &self->matrix,
                               .finished = &self->finished,
                               .queued = run->plan.ops->queue != NULL};
    TRY(take_shards(self));
    const params settings = run_tree_settings(run);
    self->job.origins = run->request->origins;
    TRY(grow_configure(&self->job, &settings, &run->result->schema, &self->memory));
    if (run->request->params->nthread <= 0)
        self->job.place.threads = useful_threads(&self->job);
    rank_update_rules(self);
    return load_backend(self);
}

gbt_status rank_close(rank *self, gbt_status outcome) {
    if (self->device)
        outcome = self->device->ops->close(self->device, outcome);
    for (int64_t t = 0; self->trees && t < self->tree_count; t++)
        tree_free(&self->trees[t]);
    tree_store_close(&self->finished);
    bin_matrix_free(&self->matrix);
    arena_free(&self->memory);
    *self = (rank){0};
    return outcome;
}

typedef enum set_group { TRAINING_SET, VALIDATION_SETS } set_group;

/* `scales` is as for forest_build. */
static gbt_status add_trees(const rank *self, const tree *trees, const float *scales, int64_t count,
                            set_group sets) {
    int32_t first_set = sets == TRAINING_SET ? 0 : 1;
    int32_t end_set = sets == TRAINING_SET ? 1 : self->job.loss.set_count;
    for (int64_t t = 0; first_set < end_set && t < count; t += self->job.walk.trees) {
        forest batch;
        gbt_status status =
            forest_build(&batch, trees + t, min_i64(count - t, self->job.walk.trees),
                         scales ? scales + t : NULL);
        if (status == GBT_OK)
            status =
                self->device->ops->prediction->add_trees(self->device, &batch, first_set, end_set);
        forest_free(&batch);
        TRY(status);
    }
    return GBT_OK;
}

/* Taking every tree away would leave rounding errors where all rows should tie, and ranking would
 * order the rows by those. So the margins then start again. */
gbt_status rank_drop_trees(rank *self, void *context) {
    const dropout *dropped = context;
    if (dropped->count < dropped->tree_count)
        return add_trees(self, dropped->trees, dropped->removal, dropped->count, TRAINING_SET);
    shard bare = self->job.loss.sets[0];
    bare.margins = self->run->sets.items[0].table->base_margins;
    return write_starting_margins(self->device, &self->job.loss, &bare,
                                  self->device->loss.sets[0].margins);
}

gbt_status rank_grow_round(rank *self, int32_t round, const dropout *dropped, bool own_gradients) {
    int32_t parallel = self->run->result->parallel_trees;
    if (self->device->ops->own_memory)
        bin_matrix_free(&self->matrix);
    for (int64_t t = 0; t < self->tree_count; t++)
        tree_free(&self->trees[t]);
    if (comm_local_rank(self->job.comm) > 0) /* the model takes the first rank's trees */
        self->finished.held = 0;
    const bool followed =
        round + 1 - self->run->first_round < self->run->request->params->num_round;
    const round_request request = {round, parallel, dropped->new_weight / parallel, followed,
                                   own_gradients && self->run->corners};
    TRY(grow_round(&self->job, self->device, request, self->trees));
    TRY(add_trees(self, dropped->trees, dropped->comeback, dropped->count, TRAINING_SET));
    TRY(add_trees(self, dropped->trees, dropped->correction, dropped->count, VALIDATION_SETS));
    return add_trees(self, self->trees, NULL, self->tree_count, VALIDATION_SETS);
}
