/* Starts from the leanest job that can run, and widens it into the memory that is left. */

#include "boost/train/trainer.h"
#include "cpu/histogram/bundles.h"
#include "data/binned.h"

enum {
    MEBIBYTE = 1 << 20,
    SLACK = 16, /* one part in so many is left for the model, stacks, the allocator and NCCL */
    PAGE_BYTES = 64 * MEBIBYTE, /* more would gain nothing */
};

/* On the host, where other programs have uses for the rest. */
static const int64_t host_pool_bytes = (int64_t)2 << 30;

typedef struct budget {
    const training_run *run;
    training_job *job;
    backend *device;
    const bin_layout *binned;
    int64_t rank_bytes; /* that the rank has on the host already */
    int64_t host_limit;
    int64_t held;     /* by the process: the tables of all its runs */
    int64_t bins;     /* of the rank's rows, unless they are among those held */
    footprint shares; /* the ranks of all runs that divide each memory */
    footprint room;   /* the rank's */
    bool mapped;
} budget;

int64_t table_bytes(const table *self) {
    const feature_rows own = table_rows(self);
    const int64_t values = self->values ? row_offset(&own, own.count) : 0;
    const int64_t columns = (self->labels ? max_i32(self->label_columns, 1) : 0) + !!self->weights +
                            (self->base_margins ? max_i32(self->margin_columns, 1) : 0);
    const int64_t offsets = self->queries + (self->row_start ? own.count : 0);
    const table_bins *bins = table_bins_of(self);
    return (self->rows * columns + (self->row_start ? 2 : 1) * values) * (int64_t)sizeof(float) +
           offsets * (int64_t)sizeof(int64_t) +
           (bins && !bins->matrix.paged ? bin_matrix_expected_bytes(&bins->layout, own.count) : 0);
}

static int64_t sets_bytes(const training_run *run) {
    const run_sets *sets = &run->sets;
    int64_t bytes = sets->memory.asked + table_bytes(&sets->kept) + table_bytes(&sets->held_out);
    for (int32_t t = 0; t <= run->request->valid_count; t++)
        bytes += table_bytes(&sets->given[t]);
    for (const run_set *set = sets->items; set < sets->items + sets->count; set++)
        bytes += (set->room.value_room + set->room.index_room) * (int64_t)sizeof(float) +
                 set->room.start_room * (int64_t)sizeof(int64_t);
    return bytes + run->layout.total_bins * (int64_t)sizeof(float);
}

static budget budget_of(rank *own, int64_t unused, const bin_layout *binned) {
    const training_run *run = own->run;
    const params *settings = run->request->params;
    const table_bins *bins = table_bins_of(run->sets.items[0].table);
    const int64_t runs = run->request->layout ? settings->nfold : 1; /* side by side */
    const int64_t rows = training_rows(&own->job);
    const int64_t staged = run->request->custom_gradients ? rows * run->outputs : 0;
    budget self = {run,
                   &own->job,
                   own->device,
                   binned,
                   .rank_bytes = own->memory.asked + staged * (int64_t)sizeof(gradient),
                   .host_limit = settings->max_memory ? settings->max_memory : usable_memory(),
                   .held = runs * sets_bytes(run) + run->request->shared_bytes};
    /* Evaluation leaves much of what it allocates untouched, so only a given limit binds it. */
    if (run->request->evaluate_only && !settings->max_memory)
        self.host_limit = INT64_MAX;
    if (!bins || bins->matrix.paged)
        self.bins = bin_matrix_expected_bytes(binned, rows);
    self.shares = (footprint){runs * run->plan.ranks,
                              own->job.place.sharers * (run->request->later_runs + 1L)};
    self.room =
        (footprint){(self.host_limit - self.host_limit / SLACK - self.held) / self.shares.host,
                    (unused - unused / SLACK) / self.shares.device};
    return self;
}

static bool on_gpu(const budget *self) {
    return self->device->ops->own_memory;
}

static int64_t row_bytes(const budget *self) {
    return max_i64(1, bin_matrix_expected_bytes(self->binned, 1));
}

/* Of mapped bins, the CPU has a page at work and one on its way. */
static footprint need_of(const budget *self) {
    const training_job *job = self->job;
    footprint need = self->device->ops->measure(self->device);
    arena trial = {.failed = true};
    grow_allocate(job, &trial);
    const int64_t window = on_gpu(self) ? 0 : 2 * job->page_rows * row_bytes(self);
    need.host +=
        self->rank_bytes + trial.asked + (self->mapped ? min_i64(window, self->bins) : self->bins);
    return need;
}

static bool fits(footprint need, footprint room) {
    return need.host <= room.host && need.device <= room.device;
}

static int32_t slots_within(const training_job *job, int64_t bytes) {
    const int32_t bins = job->layout->total_bins - unpooled_bins(job);
    const int64_t slots = bytes / histogram_bytes(job, max_i32(bins, 1));
    return (int32_t)max_i64(1, min_i64(job->most_slots, slots));
}

/* Whether the bins fit beside what passes while they are made: first a window of floats from the
 * table's source, and then on the CPU a column for each bundle of two or more narrow features. */
static bool can_make_bins(const budget *self) {
    const bin_layout *layout = self->binned;
    const table *data = self->run->sets.items[0].table;
    const int64_t rows = training_rows(self->job);
    const int64_t bundling = layout->tile_count > 0 ? rows * bundling_row_bytes(layout) : 0;
    const int64_t window =
        data->source && !table_bins_of(data) ? window_bytes(self->job->place.threads) : 0;
    return self->bins + max_i64(min_i64(window, 2 * self->bins), bundling) <= self->room.host;
}

/* Pages are taken when the bins leave no room for a fair pool, an eighth of the memory. */
static void choose_paging(budget *self, int64_t forced_rows) {
    training_job *job = self->job;
    const int64_t rows = training_rows(job);
    job->slots = slots_within(job, (on_gpu(self) ? self->room.device : self->room.host) / 8);
    const footprint whole = need_of(self);
    job->slots = 1;
    if (forced_rows)
        job->page_rows = min_i64(forced_rows, max_i64(rows, 1));
    else if (on_gpu(self)
                 ? whole.device > self->room.device
                 : (whole.host > self->room.host || !can_make_bins(self)) && self->bins > 0)
        job->page_rows = min_i64(max_i64(rows / 32, ROW_PADDING), 32768);
    self->mapped = on_gpu(self) ? need_of(self).host > self->room.host || !can_make_bins(self)
                                : job->page_rows > 0;
}

/* In whole mebibytes, with the slack. */
static long long mebibytes_for(int64_t bytes) {
    return (long long)divide_up(bytes + divide_up(bytes, SLACK - 1), MEBIBYTE);
}

static gbt_status refuse_on_host(const budget *self, footprint need) {
    const bool given = self->run->request->params->max_memory > 0;
    const long long all = mebibytes_for(self->held + need.host * self->shares.host);
    const double limit = (double)self->host_limit / MEBIBYTE;
    if (self->run->request->evaluate_only)
        return FAIL(GBT_ERROR_MEMORY,
                    "evaluation needs %lldM of memory, and max_memory is %.3gM; raise that, or "
                    "score fewer rows",
                    all, limit);
    return FAIL(GBT_ERROR_MEMORY,
                "training needs %lldM of memory even with its bins on disk, %lldM of it for labels "
                "and rows held as floats, and %s %.3gM; %s, use fewer training or validation rows, "
                "a lower max_bin or fewer workers, or spread the rows over more hosts%s",
                all, (long long)(self->held / MEBIBYTE),
                given ? "max_memory is" : "this machine or its cgroup allows", limit,
                given ? "raise that" : "allow more",
                on_gpu(self) && self->job->page_rows ? " or GPUs, as its pages are pinned" : "");
}

static gbt_status refuse_on_gpu(const budget *self, footprint need, int64_t unused) {
    return FAIL(GBT_ERROR_MEMORY,
                "training needs %lldM on cuda:%d even with its bins streamed from the host, and "
                "%.3gM is free; use more GPUs, fewer training or validation rows, a lower max_bin, "
                "or device=cpu",
                mebibytes_for(need.device * self->shares.device), self->job->place.ordinal,
                (double)unused / MEBIBYTE);
}

/* Trees go to a backend in batches, which bound the memory that it keeps for them. */
enum { BATCH_NODES = 1 << 18, BATCH_TREES = 256 };

static walk_limits plan_walks(const training_run *run, const training_job *job) {
    const train_request *request = run->request;
    bool dropping = uses_dropout(request->params);
    int32_t nodes = job->most_nodes, listed = job->list_size;
    int32_t features = run->layout.feature_count;
    const model *input = dropping ? request->model_in : NULL;
    for (int64_t t = 0; input && t < input->tree_count; t++) {
        const tree *earlier = &input->trees[t];
        nodes = max_i32(nodes, earlier->node_count);
        features = run->result->schema.features;
        for (int32_t n = 0; n < earlier->node_count; n++)
            if (earlier->nodes[n].categorical)
                listed = max_i32(listed, max_i32(earlier->nodes[n].category_count, 1));
    }
    int64_t trees =
        min_i64(dropping ? BATCH_TREES : model_round_trees(run->result), BATCH_NODES / nodes);
    return walk_limits_for(dropping ? 0 : 1, max_i64(trees, 1), nodes, listed, features);
}

typedef void size_setter(const budget *self, int64_t value);

static void set_page_rows(const budget *self, int64_t rows) {
    self->job->page_rows = rows;
}

static void set_splits(const budget *self, int64_t splits) {
    self->job->most_nodes = (int32_t)(2 * splits + 1);
    self->job->walk = plan_walks(self->run, self->job);
}

static void set_slots(const budget *self, int64_t slots) {
    self->job->slots = (int32_t)slots;
}

static void set_streams(const budget *self, int64_t streams) {
    self->job->streams = (int32_t)streams;
}

static void set_kept_bytes(const budget *self, int64_t bytes) {
    self->job->kept_bytes = bytes;
}

/* Raises a size from `least` towards `most`, for up to `quarters` of the memory that is left. */
static void widen(const budget *self, size_setter *set, int64_t least, int64_t most, int quarters) {
    if (least >= most)
        return;
    const footprint now = need_of(self);
    const footprint room = {now.host + (self->room.host - now.host) / 4 * quarters,
                            now.device + (self->room.device - now.device) / 4 * quarters};
    for (int64_t tried = most; least < most; tried = most - (most - least) / 2) {
        set(self, tried);
        if (fits(need_of(self), room))
            least = tried;
        else
            most = tried - 1;
    }
    set(self, least);
}

gbt_status budget_fit(rank *own, int64_t unused, const bin_layout *binned, bool *mapped) {
    training_job *job = &own->job;
    budget self = budget_of(own, unused, binned);
    const int64_t forced_rows = own->run->request->params->page_rows;
    const int32_t all_nodes = job->most_nodes;
    set_splits(&self, grow_least_nodes(job) / 2);
    choose_paging(&self, forced_rows);
    *mapped = self.mapped;
    const footprint least = need_of(&self);
    if (least.device > self.room.device)
        return refuse_on_gpu(&self, least, unused);
    if (least.host > self.room.host)
        return refuse_on_host(&self, least);
    const bool pages_freely = job->page_rows && !forced_rows;
    if (pages_freely)
        widen(&self, set_page_rows, job->page_rows,
              min_i64(training_rows(job) / 4, PAGE_BYTES / row_bytes(&self)), 1);
    widen(&self, set_splits, job->most_nodes / 2, all_nodes / 2, 1);
    const int64_t pool_bytes = on_gpu(&self) ? INT64_MAX : host_pool_bytes / job->place.sharers;
    widen(&self, set_slots, 1, slots_within(job, pool_bytes), on_gpu(&self) ? 2 : 4);
    /* Pages and refitting keep to one stream. */
    if (own->device->ops->queue && !job->page_rows && !job->loss.corners)
        widen(&self, set_streams, 1, min_i32(job->loss.outputs, MOST_STREAMS), 2);
    if (pages_freely && on_gpu(&self))
        widen(&self, set_kept_bytes, 0, training_rows(job) * row_bytes(&self), 4);
    return GBT_OK;
}
