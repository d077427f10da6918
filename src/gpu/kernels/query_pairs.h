/* How a GPU adds up LambdaMART's pairs. Lanes work out pairs side by side, and each row then gets
 * its own in the order in which loss/objectives/ranking.h adds them. */
#ifndef GBT_GPU_KERNELS_QUERY_PAIRS_H
#define GBT_GPU_KERNELS_QUERY_PAIRS_H

#include "gpu/kernels/cooperate.h"
#include "gpu/kernels/loss_kernels.h"

DEVICE gradient gradient_of_lane(gradient own, int lane) {
    const float g = __shfl_sync(ALL_LANES, own.g, lane);
    return gradient_of(g, __shfl_sync(ALL_LANES, own.h, lane));
}

/* Gives a place the pairs of add_leading_pairs, by the thread alone or by its whole warp. */
DEVICE __attribute__((always_inline)) void pair_place(const loss_pass *pass, lane_group by,
                                                      const query *own, int32_t place) {
    const ranked_query list = pass_list(pass, own);
    const int32_t others = partners_of(&pass->settings, list, place);
    const float by_distance = distance_weight(&pass->settings, list);
    const ranked_place paired = place_at(list, place);
    place_sums sums = {0, 0, 0};
    for (int32_t first = 0; first < others; first += by.size) {
        const lane_turn turn = turn_at(by, first, others);
        const gradient pair =
            pair_gradient(pass->rows.objective, by_distance, paired, place_at(list, turn.own));
        for (int lane = 0; lane < turn.rows; lane++)
            sums = sums_with(sums, by.size == 1 ? pair : gradient_of_lane(pair, lane));
    }
    if (by.lane == 0)
        store_sums(list, place, sums);
}

/* A place has a thread, but a leading one of a long query has a warp. Such a query holds a row
 * whose number is a multiple of `long_query`, and is found through the first of those. */
DEVICE __attribute__((always_inline)) void pair_leading_rows(const pass_args *args,
                                                             lane_group warp) {
    const loss_pass *pass = &args->pass;
    const int32_t *query_of = pass->order.queries.query_of;
    const int32_t leading = most_leading_rows(pass);
    for (int64_t task = grid_thread() / WARP; task < long_query_tasks(args);
         task += grid_threads() / WARP) {
        const int64_t row = task / leading * args->long_query;
        const int32_t place = (int32_t)(task % leading);
        const query own = pass_query(pass, query_of[row]);
        if (own.count > args->long_query && row - own.start < args->long_query && place < own.count)
            pair_place(pass, warp, &own, place);
    }
    for (int64_t row = grid_thread(); row < pass->items; row += grid_threads()) {
        const query own = pass_query(pass, query_of[row]);
        if (own.count <= args->long_query || row - own.start >= leading)
            pair_place(pass, alone(), &own, (int32_t)row - own.start);
    }
}

/* Adds each lane's gradient to its place, if that isn't negative, in the order of the lanes. */
DEVICE void add_to_places(ranked_query list, int32_t place, gradient more) {
    const unsigned alike = __match_any_sync(ALL_LANES, place);
    const bool adds = place >= 0 && (alike & lanes_below()) == 0;
    place_sums sums = {0, 0, 0};
    if (adds)
        sums = sums_at(list, place);
    for (unsigned left = adds ? alike : 0; __any_sync(ALL_LANES, left != 0); left &= left - 1) {
        const gradient next = gradient_of_lane(more, left ? __ffs(left) - 1 : 0);
        sums = left ? sums_with(sums, next) : sums;
    }
    if (adds)
        store_sums(list, place, sums);
}

/* add_random_pairs by a warp. Two neighbouring lanes draw the same pair, and take a side each. */
DEVICE __attribute__((always_inline)) void add_random_pairs_by_warp(const loss_pass *pass,
                                                                    lane_group warp, int64_t q) {
    const query own = pass_query(pass, q);
    const pairing from = pass_pairing(warp, pass, &own);
    const int32_t each = pairs_per_sample(&pass->settings);
    for (int64_t first = 0; first < (int64_t)own.count * each; first += WARP / 2) {
        const int64_t draw = first + lane_id() / 2;
        const int32_t at = (int32_t)min_i64(draw / each, own.count - 1);
        const label_run equals = label_run_at(&own, 0, at);
        drawn_pair pair = {-1, -1, {0, 0}};
        __syncwarp(ALL_LANES);
        if (draw / each < own.count && equals.count < own.count)
            pair = draw_pair(&from, equals, at, (int32_t)(draw % each));
        add_to_places(from.list, lane_id() % 2 ? pair.other : pair.own,
                      lane_id() % 2 ? mirrored(pair.to_own) : pair.to_own);
    }
}

#endif
