/* Makes the shortlists of gpu/kernels/shortlist.h. */
#include "gpu/kernels/shortlist.h"

/* One shortlisted feature of one node. */
typedef struct listed_feature {
    searched_node node;
    int32_t number;
    const binned_feature *feature; /* the tree's; NULL if it has none, or won't search it here */
} listed_feature;

/* The tree's features are some of all, in the same order. */
DEVICE const binned_feature *feature_in_tree(const bin_layout *layout, int32_t index) {
    int32_t at = min_i32(index, layout->feature_count - 1);
    if (at >= 0 && layout->features[at].index != index)
        for (int32_t low = 0; low < at;) {
            const int32_t middle = (low + at) / 2;
            if (layout->features[middle].index < index)
                low = middle + 1;
            else
                at = middle;
        }
    return at >= 0 && layout->features[at].index == index ? &layout->features[at] : NULL;
}

/* Pairs of a node and a feature are numbered with siblings side by side. */
DEVICE listed_feature feature_of_pair(const search_args *args, int32_t nodes, int64_t pair) {
    listed_feature found = {node_in_batch(&args->grown, &args->batch, pair % nodes),
                            (int32_t)(pair / nodes), NULL};
    const binned_feature *feature =
        feature_in_tree(&args->layout, args->lists.features[found.number]);
    if (feature && owns_feature(&args->shares, feature) &&
        has_weight_to_split(&args->grown.state->rules, &args->grown.nodes[found.node.id]))
        found.feature = feature;
    return found;
}

DEVICE shortlist list_of(const search_args *args, const listed_feature *own, bool from_end) {
    return shortlist_at(&args->lists, own->node.slot, own->number, from_end);
}

/* The keys of a lane's categories in the segment from `first` on; NO_KEY where the node has no
 * rows.
 */
DEVICE void find_keys(const split_rules *rules, const gradient_sum *bins, int32_t first,
                      int32_t end, uint64_t keys[SEGMENT_KEYS]) {
    gradient_sum sums[SEGMENT_KEYS];
#pragma unroll
    for (int i = 0; i < SEGMENT_KEYS; i++) {
        const int32_t b = first + i * WARP + lane_id();
        sums[i] = b < end ? bins[b] : no_rows().sum;
    }
#pragma unroll
    for (int i = 0; i < SEGMENT_KEYS; i++)
        keys[i] = sums[i].h ? category_key(rules, sums[i], first + i * WARP + lane_id()) : NO_KEY;
}

/* A lane's categories of a segment join one group. Each lap round the groups begins at a random
 * one, so that a period in the categories leaves none of them without low keys. */
DEVICE int32_t group_of_lane(int32_t groups, int32_t first) {
    const uint32_t cell = (uint32_t)(first / SEGMENT_KEYS + lane_id());
    const uint32_t start = (uint32_t)(random_bits(0, 0, RANDOM_COLUMNS, cell / groups) >> 40);
    return (int32_t)((start + cell) % groups);
}

/* Also takes away the sibling's sums. */
DEVICE void bound_slice(const search_args *args, const listed_feature *own, int32_t first,
                        int32_t end) {
    const split_rules rules = args->grown.state->rules;
    const int32_t first_bin = own->feature->first_bin;
    const feature_bins bins = pooled_bins(&args->pool, own->node.slot, first_bin);
    for (; first < end; first += SEGMENT_BINS) {
        if (own->node.sibling_slot >= 0) {
            const feature_bins taken = pooled_bins(&args->pool, own->node.sibling_slot, first_bin);
            const int32_t count = min_i32(end - first, SEGMENT_BINS);
            gather_sums(bins.sums + first, taken.sums + first, count, NULL, true);
            if (bins.counts)
                gather_sums(bins.counts + first, taken.counts + first, count, NULL, true);
        }
        uint64_t keys[SEGMENT_KEYS], lowest = NO_KEY, highest = 0;
        find_keys(&rules, bins.sums, first, end, keys);
#pragma unroll
        for (int i = 0; i < SEGMENT_KEYS; i++) {
            lowest = keys[i] < lowest ? keys[i] : lowest;
            highest = keys[i] > highest && keys[i] != NO_KEY ? keys[i] : highest;
        }
        if (lowest == NO_KEY)
            continue;
        const int32_t group = group_of_lane(args->lists.groups, first);
        atomicMax(&list_of(args, own, false).minima[group], (unsigned long long)~lowest);
        atomicMax(&list_of(args, own, true).minima[group], (unsigned long long)highest);
    }
}

/* NO_KEY if a group is empty. */
DEVICE uint64_t bound_of(shortlist list, int32_t groups) {
    uint64_t least = NO_KEY;
    for (int32_t group = lane_id(); group < groups; group += WARP)
        least = list.minima[group] < least ? list.minima[group] : least;
    return ~warp_min(least);
}

/* The lane claims places for all of its keys at once. */
DEVICE void gather_keys(shortlist list, int32_t room, const uint64_t keys[SEGMENT_KEYS],
                        uint64_t flip, uint64_t bound) {
    unsigned wanted = 0;
#pragma unroll
    for (int i = 0; i < SEGMENT_KEYS; i++)
        wanted |= (unsigned)(keys[i] != NO_KEY && (keys[i] ^ flip) <= bound) << i;
    int32_t place = wanted ? atomicAdd(list.count, __popc(wanted)) : 0;
#pragma unroll
    for (int i = 0; i < SEGMENT_KEYS; i++)
        if (wanted >> i & 1 && place < room)
            list.keys[place++] = keys[i] ^ flip;
}

DEVICE void gather_slice(const search_args *args, const listed_feature *own, int32_t first,
                         int32_t end) {
    const split_rules rules = args->grown.state->rules;
    const gradient_sum *bins =
        pooled_bins(&args->pool, own->node.slot, own->feature->first_bin).sums;
    const int32_t groups = args->lists.groups, room = shortlist_room(groups);
    const shortlist low = list_of(args, own, false), high = list_of(args, own, true);
    const uint64_t low_bound = bound_of(low, groups), high_bound = bound_of(high, groups);
    for (; first < end; first += SEGMENT_BINS) {
        uint64_t keys[SEGMENT_KEYS];
        find_keys(&rules, bins, first, end, keys);
        gather_keys(low, room, keys, flip_of(false), low_bound);
        gather_keys(high, room, keys, flip_of(true), high_bound);
    }
}

/* Features are cut into slices of one length, about as many in all as there are warps. */
DEVICE __attribute__((always_inline)) void for_slices(const search_args *args, bool bounding) {
    const int32_t nodes = nodes_in_level(args);
    const int64_t warps = grid_threads() / WARP, pairs = (int64_t)nodes * args->lists.count;
    const int64_t slice = SEGMENT_BINS * divide_up(max_i64(nodes * args->lists.segments, 1), warps);
    const int64_t tasks = pairs * divide_up(args->lists.most_bins, slice);
    for (int64_t task = grid_thread() / WARP; task < tasks; task += warps) {
        const int64_t first = task / pairs * slice;
        const int32_t bins = args->all_features[args->lists.features[task % pairs / nodes]].bins;
        if (first >= bins)
            continue;
        const listed_feature own = feature_of_pair(args, nodes, task % pairs);
        if (!own.feature)
            continue;
        if (bounding && first == 0 && lane_id() < 2)
            *list_of(args, &own, lane_id()).count = 0;
        if (bounding)
            bound_slice(args, &own, (int32_t)first, (int32_t)min_i64(first + slice, bins));
        else
            gather_slice(args, &own, (int32_t)first, (int32_t)min_i64(first + slice, bins));
    }
}

KERNEL(bound_categories_kernel, search_args, SEARCH_THREADS) {
    for_slices(&args, true);
}

KERNEL(gather_categories_kernel, search_args, SEARCH_THREADS) {
    for_slices(&args, false);
}

/* LANES_PER_KEY neighbouring lanes count the keys and the bins that are below those at `at`. */
DEVICE void place_key(shortlist list, int32_t count, int32_t most, uint64_t flip, int32_t at) {
    const uint64_t key = list.keys[min_i32(at, count - 1)];
    const int32_t bin = bin_of_key(key ^ flip);
    int64_t below = 0; /* keys in the high half, bins in the low */
    for (int32_t i = lane_id() % LANES_PER_KEY; i < count; i += LANES_PER_KEY) {
        const uint64_t other = list.keys[i];
        below += (int64_t)(other < key) << 32 | (bin_of_key(other ^ flip) < bin);
    }
    for (int step = 1; step < LANES_PER_KEY; step *= 2)
        below += __shfl_xor_sync(ALL_LANES, below, step);
    if (at >= count || lane_id() % LANES_PER_KEY > 0)
        return;
    if (below >> 32 < most)
        list.by_key[below >> 32] = key;
    list.by_bin[(int32_t)below] = below >> 32 < most ? bin : -1;
}

KERNEL(order_categories_kernel, search_args, SEARCH_THREADS) {
    enum { KEYS_AT_ONCE = WARP / LANES_PER_KEY };
    const int32_t nodes = nodes_in_level(&args), most = args.grown.state->rules.max_cat_threshold;
    const int64_t warps = grid_threads() / WARP, lists = 2L * nodes * args.lists.count;
    const int32_t parts = (int32_t)max_i64(warps / max_i64(lists, 1), 1);
    for (int64_t task = grid_thread() / WARP; task < lists * parts; task += warps) {
        const listed_feature own = feature_of_pair(&args, nodes, task % lists / 2);
        if (!own.feature)
            continue;
        const shortlist list = list_of(&args, &own, task % 2);
        const int32_t part = (int32_t)(task / lists);
        const int32_t count = is_complete(&args.lists, list) ? *list.count : 0;
        for (int32_t group = lane_id(); part == 0 && group < args.lists.groups; group += WARP)
            list.minima[group] = 0;
        for (int32_t first = part * KEYS_AT_ONCE; first < count; first += parts * KEYS_AT_ONCE)
            place_key(list, count, most, flip_of(task % 2), first + lane_id() / LANES_PER_KEY);
    }
}
