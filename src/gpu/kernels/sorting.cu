/* Sorts entries on a GPU: all together by a stable radix sort, or each query's by merging. A pass
 * of the radix sort counts the digits of each warp's share of the entries, scans the counts, and
 * goes through the share again. */
#include "gpu/kernels/cooperate.h"
#include "gpu/kernels/loss_kernels.h"

DEVICE int64_t share_first(const sorting_args *args, unsigned share) {
    return share_start(args->count, args->shares, share);
}

DEVICE int64_t *digit_counts_of(const sorting_args *args, int list) {
    return args->digit_counts + (int64_t)list * (args->shares + 1);
}

DEVICE int digit_of(const sorting_args *args, uint64_t entry) {
    return (int)(entry >> args->shift) & (RADIX - 1);
}

KERNEL(count_digits_kernel, sorting_args, WARP) {
    SHARED(int32_t, counts);
    for (int digit = lane_id(); digit < RADIX; digit += WARP)
        counts[digit] = 0;
    __syncwarp(ALL_LANES);
    const int64_t end = share_first(&args, blockIdx.x + 1);
    for (int64_t at = share_first(&args, blockIdx.x) + lane_id(); at < end; at += WARP)
        atomicAdd(&counts[digit_of(&args, args.entries[at])], 1);
    __syncwarp(ALL_LANES);
    for (int digit = lane_id(); digit < RADIX; digit += WARP)
        digit_counts_of(&args, digit)[blockIdx.x] = counts[digit];
}

/* The list's total goes after its last share. */
KERNEL(scan_digit_counts_kernel, sorting_args, WARP) {
    int64_t *digit_counts = digit_counts_of(&args, (int)blockIdx.x), done = 0;
    for (int32_t first = 0; first <= args.shares; first += WARP) {
        int32_t share = first + lane_id();
        int64_t added,
            before = done + warp_scan(share < args.shares ? digit_counts[share] : 0, &added);
        done += added;
        if (share <= args.shares)
            digit_counts[share] = before;
    }
}

KERNEL(move_entries_kernel, sorting_args, WARP) {
    SHARED(int32_t, places); /* of the share's next entry with each digit */
    int64_t done = 0;
    for (int digit = lane_id(); digit < RADIX; digit += WARP) {
        const int64_t *digit_counts = digit_counts_of(&args, digit);
        int64_t added, before = done + warp_scan(digit_counts[args.shares], &added);
        done += added;
        places[digit] = (int32_t)(before + digit_counts[blockIdx.x]);
    }
    const int64_t end = share_first(&args, blockIdx.x + 1);
    for (int64_t first = share_first(&args, blockIdx.x); first < end; first += WARP) {
        bool present = first + lane_id() < end;
        uint64_t entry = present ? args.entries[first + lane_id()] : 0;
        int digit = present ? digit_of(&args, entry) : RADIX;
        unsigned alike = __match_any_sync(ALL_LANES, digit);
        __syncwarp(ALL_LANES);
        if (present)
            args.sorted[places[digit] + __popc(alike & lanes_below())] = entry;
        __syncwarp(ALL_LANES);
        if (present && (alike & lanes_below()) == 0)
            places[digit] += __popc(alike);
    }
}

DEVICE int32_t entries_below(const uint64_t *run, int32_t count, uint64_t entry) {
    const int32_t at = last_at_most_u64(run, count, entry);
    return at + (run[at] < entry);
}

/* An entry's place is the number of those below it. No two are equal, as they hold their rows, and
 * so ties of scores keep their order. Neighbouring threads read much the same entries. */
KERNEL(merge_runs_kernel, merging_args, ROW_THREADS) {
    const int64_t run = args.run;
    const uint32_t merged_run = (uint32_t)min_i64(run * args.ways, INT32_MAX);
    for (int64_t at = grid_thread(); at < args.count; at += grid_threads()) {
        const int32_t *start = &args.queries.start[args.queries.query_of[at]];
        const int64_t first = at - (uint32_t)(at - start[0]) % merged_run;
        const int64_t end = min_i64(first + merged_run, start[1]);
        const uint64_t entry = args.entries[at];
        int64_t place = first;
        if (run == 1)
            for (int64_t other = first; other < end; other++)
                place += args.entries[other] < entry;
        else
            for (int64_t other = first; other < end; other += run)
                place += other <= at && at < other + run
                             ? at - other
                             : entries_below(args.entries + other,
                                             (int32_t)min_i64(run, end - other), entry);
        args.merged[place] = entry;
    }
}
