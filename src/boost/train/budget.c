/* Starts from the leanest job that can run, and widens it into the memory that is left. */

#include "base/memory_limit.h"
#include "boost/train/trainer.h"
#include "cpu/histogram/bundles.h"
#include "data/binned.h"

enum {
    MEBIBYTE = 1 << 20,
    SLACK =
        16, /* one part in so many is left: half for finished trees, and half for small things */
    PAGE_BYTES = 64 * MEBIBYTE, /* more would gain nothing */
    /* For each node: of trees that are being walked, and of a tree that is being saved. */
    WALKED_BYTES = 32,
    SAVED_BYTES = 100,
    SAVING_BYTES = 2 * MEBIBYTE, /* the buffers of a model or a checkpoint that is being written */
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
    int64_t held;     /* by the process: itself, and the tables and records of all its runs */
    int64_t records;  /* among those */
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
           offsets * (int64_t)sizeof(int64_t) + (bins ? bin_layout_bytes(&bins->layout) : 0) +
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
    return bytes + (run->request->layout || table_bins_of(sets->given)
                        ? 0
                        : bin_layout_bytes(&run->layout));
}

/* What is kept of every round, apart from its trees' nodes. An array that doubles can take three
 * times its items, and a snapshot copies the list of trees. A training that may end long before
 * num_round gets a share of the limit at most. */
static int64_t record_bytes(const training_run *run, int64_t limit) {
    const train_request *request = run->request;
    const params *settings = request->params;
    const double each_tree = (3.0 + (request->model_period > 0)) * sizeof(tree) +
                             (uses_dropout(settings) ? 4.0 * sizeof(tree_weight) : 0);
    const double each_round = each_tree * (double)model_round_trees(run->result) +
                              3.0 * run->scores.count * (sizeof(gbt_point) + sizeof(double));
    const double rounds = request->evaluate_only ? 0 : settings->num_round + 0.0 + run->first_round;
    const bool certain =
        settings->max_memory && !settings->early_stopping_rounds && !request->custom_gradients;
    return (int64_t)fmin(rounds * each_round, certain ? 0x1p50 : (double)limit / SLACK);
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
                   .host_limit = settings->max_memory ? settings->max_memory : usable_memory()};
    /* Evaluation leaves much of what it allocates untouched, so only a given limit binds it. */
    if (run->request->evaluate_only && !settings->max_memory)
        self.host_limit = INT64_MAX;
    self.records = runs * record_bytes(run, self.host_limit / runs);
    self.held = max_i64(runs * sets_bytes(run) + run->request->shared_bytes, run->taken_bytes) +
                self.records + (settings->max_memory ? memory_outside() : 0);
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

/* Of mapped bins, the CPU has a page at work and one on its way. It reads the tiles or the sampled
 * columns, and then the columns that a level splits on. */
static int64_t mapped_bytes(const budget *self) {
    const training_job *job = self->job;
    if (on_gpu(self))
        return 0;
    const int64_t arrays = max_i64(
        job->samples_features ? min_i32(grow_tree_features(job), self->binned->tiled_features)
                              : self->binned->tile_count,
        min_i64(job->most_nodes / 4 + 1, self->binned->tiled_features));
    return min_i64(2 * job->page_rows * row_bytes(self) +
                       bin_pages_margin(arrays + 2, self->run->plan.ranks),
                   self->bins);
}

/* What passes between rounds: a tree on its way to the store, a batch of them that is walked, and
 * what it takes to save the training, which may be asked for at any time. */
static int64_t passing_bytes(const budget *self) {
    const training_job *job = self->job;
    const train_request *request = self->run->request;
    /* A checkpoint's fingerprint has a key for each bin, and reads all columns of some rows. */
    const int64_t saving = SAVING_BYTES + (int64_t)job->most_nodes * SAVED_BYTES +
                           job->layout->total_bins * (int64_t)sizeof(uint64_t);
    const bool saves = !request->evaluate_only && !request->layout;
    const int64_t read =
        self->mapped ? bin_pages_margin(self->binned->tiled_features, self->run->plan.ranks) : 0;
    const bool walks = job->walk.first_set < job->loss.set_count;
    return (saves ? saving / self->run->plan.ranks + min_i64(read, self->bins) : 0) +
           job->most_nodes * (int64_t)sizeof(tree_node) +
           (walks ? job->walk.nodes * WALKED_BYTES : 0);
}

/* The CPU bundles features in a copy of the tiles, if those are a table's. */
static int64_t bundled_bytes(const budget *self) {
    const bool copies =
        table_bins_of(self->run->sets.items[0].table) && bundling_row_bytes(self->binned) > 0;
    return copies ? training_rows(self->job) * self->binned->tile_bytes : 0;
}

static footprint need_of(const budget *self) {
    footprint need = self->device->ops->measure(self->device);
    arena trial = {.failed = true};
    grow_allocate(self->job, &trial);
    need.host += self->rank_bytes + trial.asked + passing_bytes(self) +
                 (self->mapped ? mapped_bytes(self) : self->bins + bundled_bytes(self));
    return need;
}

static bool fits(footprint need, footprint room) {
    return need.host <= room.host && need.device <= room.device;
}

static int32_t slots_within(const training_job *job, int64_t bytes) {
    const int32_t bins = job->layout->total_bins - unpooled_bins(job);
    const int64_t slots = bytes / histogram_bytes(job, max_i32(bins, 1));
    return (int32_t)max_i64(1, min_i64(grow_useful_slots(job), slots));
}

/* What making the bins takes, with the part of them that is in memory meanwhile. First a window of
 * floats passes from the table's source, and then on the CPU a column for each bundle of two or
 * more narrow features. */
static int64_t binning_bytes(const budget *self, bool mapped) {
    const bin_layout *layout = self->binned;
    const table *data = self->run->sets.items[0].table;
    const int threads = self->job->place.threads;
    const int64_t bundling = layout->tile_count > 0 && !mapped
                                 ? training_rows(self->job) * bundling_row_bytes(layout)
                                 : 0;
    if (table_bins_of(data))
        return mapped ? 0 : self->bins + bundling;
    const int64_t window =
        min_i64(data->source || mapped ? window_bytes(data, threads) : 0, 4 * self->bins);
    const int64_t offsets =
        has_sparse_features(layout) * training_rows(self->job) * (int64_t)sizeof(int64_t);
    const int64_t written =
        window / 2 + offsets +
        bin_pages_margin(layout->tile_count + layout->tiled_features + 2, self->run->plan.ranks);
    return (mapped ? min_i64(written, self->bins) : self->bins) +
           max_i64(window + bin_matrix_work_bytes(layout, data, threads), bundling);
}

static bool can_make_bins(const budget *self) {
    return binning_bytes(self, false) <= self->room.host;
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
    if (self->records > self->host_limit / 2)
        return FAIL(
            GBT_ERROR_MEMORY,
            "training needs %lldM of memory, %lldM of it to keep track of so many rounds, and "
            "max_memory is %.3gM; raise that, or lower num_round",
            all, (long long)(self->records / MEBIBYTE), limit);
    return FAIL(
        GBT_ERROR_MEMORY,
        "training needs %lldM of memory even with its bins on disk, %lldM of it for labels, "
        "cuts and rows held as floats, and %s %.3gM; %s, use fewer training or validation rows, "
        "a lower max_bin or fewer workers, or spread the rows over more hosts%s",
        all, (long long)((self->held - self->records - memory_outside()) / MEBIBYTE),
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
    const int64_t limit = request->params->max_memory;
    const int64_t batch = limit ? min_i64(BATCH_NODES, limit / 64 / WALKED_BYTES) : BATCH_NODES;
    int64_t trees = min_i64(dropping ? BATCH_TREES : model_round_trees(run->result), batch / nodes);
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

/* Half of the slack, and half of what is left. A snapshot copies the trees that are in memory, and
 * so does saving them with dropout. */
static int64_t tree_room(const budget *self) {
    const int64_t spare =
        self->host_limit / SLACK / self->shares.host + self->room.host - need_of(self).host;
    const train_request *request = self->run->request;
    return spare / 2 / (request->model_period > 0 || uses_dropout(request->params) ? 2 : 1);
}

gbt_status budget_fit(rank *own, int64_t unused, const bin_layout *binned, bool *mapped) {
    training_job *job = &own->job;
    budget self = budget_of(own, unused, binned);
    const int64_t forced_rows = own->run->request->params->page_rows;
    const int32_t all_nodes = job->most_nodes;
    set_splits(&self, grow_least_nodes(job) / 2);
    choose_paging(&self, forced_rows);
    *mapped = self.mapped;
    footprint least = need_of(&self);
    least.host = max_i64(least.host, binning_bytes(&self, self.mapped));
    if (least.device > self.room.device)
        return refuse_on_gpu(&self, least, unused);
    if (least.host > self.room.host)
        return refuse_on_host(&self, least);
    const bool pages_freely = job->page_rows && !forced_rows;
    /* More nodes may save the training, and all else only saves time. */
    widen(&self, set_splits, job->most_nodes / 2, all_nodes / 2, 3);
    if (pages_freely)
        widen(&self, set_page_rows, job->page_rows,
              min_i64(training_rows(job) / 4, PAGE_BYTES / row_bytes(&self)),
              on_gpu(&self) ? 1 : 2);
    const int64_t pool_bytes = on_gpu(&self) ? INT64_MAX : host_pool_bytes / job->place.sharers;
    widen(&self, set_slots, 1, slots_within(job, pool_bytes), on_gpu(&self) ? 2 : 4);
    /* Pages and refitting keep to one stream. */
    if (own->device->ops->queue && !job->page_rows && !job->loss.corners)
        widen(&self, set_streams, 1, min_i32(job->loss.outputs, MOST_STREAMS), 2);
    if (pages_freely && on_gpu(&self))
        widen(&self, set_kept_bytes, 0, training_rows(job) * row_bytes(&self), 4);
    job->finished->room = tree_room(&self);
    return GBT_OK;
}
