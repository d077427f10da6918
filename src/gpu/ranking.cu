/* Orders rows by score on a GPU, for AUC: a stable radix sort, then the running sum of negatives.
 * Both tally each warp's share of the entries, scan the tallies, and go through the share again. */
#include "gpu/cooperate.h"
#include "gpu/loss_kernels.h"

DEVICE int64_t share_first(const ranking_args *args, unsigned share) {
    return share_start(args->ranked.count, args->shares, share);
}

DEVICE int64_t *tallies_of(const ranking_args *args, int list) {
    return args->tallies + (int64_t)list * (args->shares + 1);
}

DEVICE int digit_of(const ranking_args *args, uint64_t entry) {
    return (int)(entry >> args->shift) & (RADIX - 1);
}

KERNEL(count_digits_kernel, ranking_args, WARP) {
    SHARED(int32_t, counts);
    for (int digit = lane_id(); digit < RADIX; digit += WARP)
        counts[digit] = 0;
    __syncwarp(ALL_LANES);
    const int64_t end = share_first(&args, blockIdx.x + 1);
    for (int64_t at = share_first(&args, blockIdx.x) + lane_id(); at < end; at += WARP)
        atomicAdd(&counts[digit_of(&args, args.ranked.entries[at])], 1);
    __syncwarp(ALL_LANES);
    for (int digit = lane_id(); digit < RADIX; digit += WARP)
        tallies_of(&args, digit)[blockIdx.x] = counts[digit];
}

/* The list's total goes after its last share. */
KERNEL(scan_tallies_kernel, ranking_args, WARP) {
    int64_t *tallies = tallies_of(&args, (int)blockIdx.x), done = 0;
    for (int32_t first = 0; first <= args.shares; first += WARP) {
        int32_t share = first + lane_id();
        int64_t added, before = done + warp_scan(share < args.shares ? tallies[share] : 0, &added);
        done += added;
        if (share <= args.shares)
            tallies[share] = before;
    }
}

KERNEL(move_entries_kernel, ranking_args, WARP) {
    SHARED(int32_t, places); /* of the share's next entry with each digit */
    int64_t done = 0;
    for (int digit = lane_id(); digit < RADIX; digit += WARP) {
        const int64_t *tallies = tallies_of(&args, digit);
        int64_t added, before = done + warp_scan(tallies[args.shares], &added);
        done += added;
        places[digit] = (int32_t)(before + tallies[blockIdx.x]);
    }
    const int64_t end = share_first(&args, blockIdx.x + 1);
    for (int64_t first = share_first(&args, blockIdx.x); first < end; first += WARP) {
        bool present = first + lane_id() < end;
        uint64_t entry = present ? args.ranked.entries[first + lane_id()] : 0;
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

DEVICE int64_t units_at(const ranking_args *args, int64_t at) {
    return negative_units(&args->curve, &args->ranked, (uint32_t)args->ranked.entries[at]);
}

KERNEL(count_negatives_kernel, ranking_args, WARP) {
    const int64_t end = share_first(&args, blockIdx.x + 1);
    int64_t units = 0;
    for (int64_t at = share_first(&args, blockIdx.x) + lane_id(); at < end; at += WARP)
        units += units_at(&args, at);
    units = warp_sum(units);
    if (lane_id() == 0)
        args.tallies[blockIdx.x] = units;
}

KERNEL(sum_negatives_kernel, ranking_args, WARP) {
    const int64_t end = share_first(&args, blockIdx.x + 1);
    int64_t done = args.tallies[blockIdx.x];
    for (int64_t first = share_first(&args, blockIdx.x); first < end; first += WARP) {
        int64_t at = first + lane_id();
        int64_t added, before = done + warp_scan(at < end ? units_at(&args, at) : 0, &added);
        done += added;
        if (at < end)
            args.ranked.negatives_before[at] = before;
    }
    if (grid_thread() == 0)
        args.ranked.negatives_before[args.ranked.count] = args.tallies[args.shares];
}
