/* Shortlists of the categories at either end of a feature's order, for features that have too many
 * for one warp to go through. The whole card makes them, in three launches:
 *
 *   bound   deals the categories into at least max_cat_threshold groups, and finds each one's
 *           lowest key. So many keys are then at most the highest of those, which is the bound.
 *   gather  lists the keys up to the bound: about groups * ln(groups) of them.
 *   order   sorts the list, by key for the search and by bin for the split's own list.
 *
 * Keys are XORed with the end's flip, so that the lowest come first at both ends. */
#ifndef GBT_GPU_KERNELS_SHORTLIST_H
#define GBT_GPU_KERNELS_SHORTLIST_H

#include "gpu/kernels/bin_search.h"
#include "gpu/kernels/run_search.h"

/* Of one end of one feature of one node. */
typedef struct shortlist {
    unsigned long long *minima; /* [groups], complemented; all 0 outside of these launches */
    int32_t *count;             /* may exceed the room, and then nothing below is complete */
    uint64_t *keys;             /* [room], in any order */
    uint64_t *by_key;           /* [groups]: the lowest */
    int32_t *by_bin;            /* [room]: their bins in ascending order, with -1 between them */
} shortlist;

/* `number` is the feature's among the shortlisted ones. */
DEVICE shortlist shortlist_at(const shortlists *all, int32_t slot, int32_t number, bool from_end) {
    const int64_t index = ((int64_t)slot * all->count + number) * 2 + from_end;
    uint64_t *minima = all->words + index * shortlist_words(all->groups);
    uint64_t *by_key = minima + all->groups, *keys = by_key + all->groups;
    int32_t *by_bin = (int32_t *)(keys + shortlist_room(all->groups));
    const shortlist found = {(unsigned long long *)minima, by_bin + shortlist_room(all->groups),
                             keys, by_key, by_bin};
    return found;
}

/* -1 if the feature has no shortlists. */
DEVICE int32_t shortlisted_number(const shortlists *all, const binned_feature *feature) {
    return feature->categorical ? find_i32(all->features, all->count, feature->index) : -1;
}

/* False if the list had too little room, which takes many ties in a regular pattern. A warp then
 * goes through all categories after all. */
DEVICE bool is_complete(const shortlists *all, shortlist list) {
    return *list.count <= shortlist_room(all->groups);
}

/* False unless the feature of this `number`, which may be -1, has a complete one. */
DEVICE bool find_shortlist(const shortlists *all, int32_t slot, int32_t number, bool from_end,
                           shortlist *list) {
    const shortlist none = {NULL, NULL, NULL, NULL, NULL};
    *list = number >= 0 ? shortlist_at(all, slot, number, from_end) : none;
    return number >= 0 && is_complete(all, *list);
}

/* Considers the runs of search_runs. A lane takes neighbouring ones, so that one scan serves all.
 */
DEVICE void search_shortlist(split *best, const split_search *search, feature_bins bins,
                             shortlist list, bool from_end) {
    const int32_t count = min_i32(*list.count, search->rules->max_cat_threshold);
    const int32_t share = (count + WARP - 1) / WARP, first = lane_id() * share;
    const int32_t end = min_i32(first + share, count);
    gradient_stats own = no_rows(), all;
#pragma unroll 1
    for (int32_t rank = first; rank < end; rank++)
        own = stats_plus(own, bin_stats(bins, bin_of_key(list.by_key[rank] ^ flip_of(from_end))));
    gradient_stats run = warp_scan_stats(own, bins.counts != NULL, &all);
#pragma unroll 1
    for (int32_t rank = first; rank < end; rank++) {
        const uint64_t key = list.by_key[rank] ^ flip_of(from_end);
        run = stats_plus(run, bin_stats(bins, bin_of_key(key)));
        consider_run(best, search, rank + 1, from_end, key, run);
    }
}

#endif
