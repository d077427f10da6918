/* Keeps the data sets' margins on a GPU, and queues the kernels of objectives and metrics. */
#include "gpu/kernels/loss_kernels.h"
#include "gpu/state.h"

static int32_t most_sort_shares(const gpu_state *self) {
    enum { PER_MULTIPROCESSOR = 16 };
    return most_entries(&self->job->loss) ? self->device.multiprocessors * PER_MULTIPROCESSOR : 0;
}

void gpu_allocate_loss(gpu_state *self) {
    gpu *device = &self->device;
    loss_buffers_build(&self->job->loss, gpu_memory(device), &device->host, &self->base.loss);
    self->digit_counts = GPU_ARRAY(device, int64_t, (int64_t)RADIX * (most_sort_shares(self) + 1));
}

/* A warp repeats an item's serial sums in every lane. That is worth it unless queries are tiny, or
 * there are enough runs to fill the card with a thread each. */
static bool takes_warps(const loss_pass *pass, int64_t resident_warps) {
    enum { TINY_QUERY = 8 };
    if (pass_is_over_queries(pass->kind))
        return pass->order.queries.longest > TINY_QUERY;
    return pass->kind == PASS_CARRY_RUNS || pass->items <= resident_warps;
}

/* A query is long if a thread's walk through it would outlast the card's work on all pairs several
 * times over: a warp adds them at about three times the cost. */
static int64_t long_query(const loss_pass *pass, int64_t resident_warps) {
    enum { LEAST = 4 * WARP, SLOWER = 8 };
    const int64_t steps = pass->items * most_leading_rows(pass) / WARP;
    return max_i64(LEAST, steps / resident_warps * SLOWER);
}

/* Decides who takes the pass's items, and returns the threads that would have one each. */
static int64_t spread_pass(const gpu *device, const void *kernel, pass_args *args) {
    const loss_pass *pass = &args->pass;
    if (!pass_takes_warps(pass->kind) && pass->kind != PASS_LEADING_PAIRS)
        return pass->items;
    const int64_t warps = gpu_resident_blocks(device, kernel, ROW_THREADS, 0) * ROW_THREADS / WARP;
    if (pass->kind == PASS_LEADING_PAIRS) {
        args->long_query = long_query(pass, warps);
        return max_i64(pass->items, long_query_tasks(args) * WARP);
    }
    args->by_warps = takes_warps(pass, warps);
    return args->by_warps ? pass->items * WARP : pass->items;
}

static gbt_status run_pass(backend *base, const loss_pass *pass) {
    PHASE("loss");
#define LIST_PASS(unused, kind, name) [kind] = {(const void *)(name), "running " #name},
    static const struct {
        const void *kernel;
        const char *doing;
    } passes[PASS_KINDS] = {FOR_EACH_PASS(LIST_PASS, )};
    const gpu *device = &gpu_of(base)->device;
    const void *kernel = passes[pass->kind].kernel;
    pass_args args = {.pass = *pass, .sum = base->loss.sum};
    const int64_t threads = spread_pass(device, kernel, &args);
    if (pass_has_terms(pass->kind))
        TRY(gpu_clear(device, base->loss.sum, sizeof(exact_sum)));
    return gpu_launch_over(device, kernel, passes[pass->kind].doing, threads, 0, &args);
}

static gbt_status clear_entries(backend *base, int64_t count) {
    return gpu_clear(&gpu_of(base)->device, base->loss.scratch.entries,
                     (size_t)count * sizeof(uint64_t));
}

/* Each pass swaps the entries with the spare ones, and the fourth brings them back. */
static gbt_status sort_entries(backend *base, int64_t count) {
    enum { LEAST_SHARE = 512 };
    const gpu_state *self = gpu_of(base);
    const gpu *device = &self->device;
    const size_t counters = RADIX * sizeof(int32_t);
    sorting_args args = {
        .count = count,
        .entries = base->loss.scratch.entries,
        .sorted = base->loss.scratch.spare,
        .shares = (int32_t)min_i64(most_sort_shares(self), divide_up(count, LEAST_SHARE)),
        .digit_counts = self->digit_counts};
    for (args.shift = 32; args.shift < 64; args.shift += 8) {
        TRY(LAUNCH(device, count_digits_kernel, args.shares, WARP, counters, &args));
        TRY(LAUNCH(device, scan_digit_counts_kernel, RADIX, WARP, 0, &args));
        TRY(LAUNCH(device, move_entries_kernel, args.shares, WARP, counters, &args));
        uint64_t *emptied = args.entries;
        args.entries = args.sorted;
        args.sorted = emptied;
    }
    return GBT_OK;
}

/* Launches come in pairs, to the spare entries and back. One pair sorts queries of up to 256 rows,
 * and each further one those that are 64 times as long. */
static gbt_status sort_queries(backend *base, int32_t set) {
    enum { FIRST_WAYS = 32, LATER_WAYS = 8 };
    const loss_scratch *room = &base->loss.scratch;
    merging_args args = {
        .count = base->loss.sets[set].count, .queries = base->loss.orders[set].queries, .run = 1};
    for (bool back = false; back || args.run < args.queries.longest; back = !back) {
        args.entries = back ? room->spare : room->entries;
        args.merged = back ? room->entries : room->spare;
        args.ways = args.run == 1 ? FIRST_WAYS : LATER_WAYS;
        TRY(LAUNCH_OVER(&gpu_of(base)->device, merge_runs_kernel, args.count, 0, &args));
        args.run *= args.ways;
    }
    return GBT_OK;
}

static gbt_status sum_trials(backend *base, const trial_pass *pass) {
    PHASE("refitting");
    const gpu *device = &gpu_of(base)->device;
    const size_t leaf_bytes = TRIALS * sizeof(int64_t);
    TRY(gpu_clear(device, pass->room.sums, (size_t)pass->leaves * leaf_bytes));
    return LAUNCH_OVER(device, trials_kernel, pass->rows,
                       (size_t)min_i32(pass->leaves, SHARED_LEAVES) * leaf_bytes, pass);
}

const loss_ops gpu_loss_ops = {run_pass, clear_entries, sort_entries, sort_queries, sum_trials};
