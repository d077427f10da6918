/* Keeps the data sets' margins on a GPU, and queues the kernels of objectives and metrics. */
#include "gpu/loss_kernels.h"
#include "gpu/phase.h"
#include "gpu/state.h"

struct gpu_loss {
    int32_t sort_shares;
    int64_t *tallies;
    uint64_t *unsorted; /* [rows] of the largest set with queries */
};

gbt_status gpu_allocate_loss(gpu_state *self) {
    enum { SHARES_PER_MULTIPROCESSOR = 16 };
    const loss_job *job = &self->job->loss;
    gpu *device = &self->device;
    self->loss = ARENA_ZEROED(&self->memory, struct gpu_loss, 1);
    loss_buffers_build(job, gpu_memory(device), &self->memory, &self->base.loss);
    if (self->memory.failed)
        return OUT_OF_MEMORY();
    int32_t shares = most_entries(job) ? device->multiprocessors * SHARES_PER_MULTIPROCESSOR : 0;
    int64_t in_queries = 0;
    for (const shard *set = job->sets; set < job->sets + job->set_count; set++)
        in_queries = max_i64(in_queries, set->queries.count ? set->rows.count : 0);
    *self->loss =
        (struct gpu_loss){shares, GPU_ARRAY(device, int64_t, (int64_t)RADIX * (shares + 1)),
                          GPU_ARRAY(device, uint64_t, in_queries)};
    return device->allocation;
}

static gbt_status run_pass(backend *base, const loss_pass *pass) {
    PHASE("loss");
#define LIST_PASS(unused, kind, name) [kind] = {(const void *)(name), "running " #name},
    static const struct {
        const void *kernel;
        const char *doing;
    } passes[PASS_KINDS] = {FOR_EACH_PASS(LIST_PASS, )};
    const gpu *device = &gpu_of(base)->device;
    const pass_args args = {*pass, base->loss.sum};
    if (pass_has_terms(pass->kind))
        TRY(gpu_clear(device, base->loss.sum, sizeof(exact_sum)));
    return gpu_launch_over(device, passes[pass->kind].kernel, passes[pass->kind].doing, pass->items,
                           0, &args);
}

static gbt_status clear_entries(backend *base, int64_t count) {
    return gpu_clear(&gpu_of(base)->device, base->loss.scratch.entries,
                     (size_t)count * sizeof(uint64_t));
}

static sorting_args sorting_of(const gpu_state *self, int64_t count) {
    enum { LEAST_SHARE = 512 };
    return (sorting_args){
        .count = count,
        .entries = self->base.loss.scratch.entries,
        .sorted = self->base.loss.scratch.spare,
        .shares = (int32_t)min_i64(self->loss->sort_shares, divide_up(count, LEAST_SHARE)),
        .tallies = self->loss->tallies};
}

/* Sorts by keys that are at most `highest`. Each pass swaps `entries` and `sorted`. */
static gbt_status sort_keys(const gpu *device, sorting_args *args, uint32_t highest) {
    const size_t counters = RADIX * sizeof(int32_t);
    for (args->shift = 32; highest > 0; args->shift += 8, highest /= RADIX) {
        TRY(LAUNCH(device, count_digits_kernel, args->shares, WARP, counters, args));
        TRY(LAUNCH(device, scan_tallies_kernel, RADIX, WARP, 0, args));
        TRY(LAUNCH(device, move_entries_kernel, args->shares, WARP, counters, args));
        uint64_t *emptied = args->entries;
        args->entries = args->sorted;
        args->sorted = emptied;
    }
    return GBT_OK;
}

static gbt_status sort_entries(backend *base, int64_t count) {
    sorting_args args = sorting_of(gpu_of(base), count);
    return sort_keys(&gpu_of(base)->device, &args, UINT32_MAX);
}

/* Sorts all rows by score and then by query, so that the length of a query doesn't matter. */
static gbt_status sort_queries(backend *base, int32_t set) {
    const gpu *device = &gpu_of(base)->device;
    const query_index *queries = &base->loss.orders[set].queries;
    if (queries->count == 0)
        return GBT_OK;
    sorting_args args = sorting_of(gpu_of(base), base->loss.sets[set].count);
    args.query_of = queries->query_of;
    args.unsorted = gpu_of(base)->loss->unsorted;
    args.restored = args.entries;
    TRY(LAUNCH_OVER(device, keep_scores_kernel, args.count, 0, &args));
    TRY(sort_keys(device, &args, UINT32_MAX));
    TRY(LAUNCH_OVER(device, key_by_query_kernel, args.count, 0, &args));
    TRY(sort_keys(device, &args, (uint32_t)queries->count - 1));
    return LAUNCH_OVER(device, restore_scores_kernel, args.count, 0, &args);
}

const loss_ops gpu_loss_ops = {run_pass, clear_entries, sort_entries, sort_queries};
