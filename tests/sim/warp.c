/* The results of shuffles, ballots, matches and reductions. */
#include "sim/warp.h"

#include "base/portable.h"
#include "sim/grid.h"
#include "sim/race.h"

/* Lanes form groups of `width`. One whose source would be outside its group keeps its own value,
 * except that XOR may reach into an earlier group. */
static unsigned source_lane(const lane_call *call, unsigned lane) {
    unsigned first = lane & ~(call->width - 1), last = first + call->width - 1;
    unsigned operand = call->operand % SIM_WARP;
    switch (call->operation) {
    case SIM_SHUFFLE_UP:
        return lane >= first + operand ? lane - operand : lane;
    case SIM_SHUFFLE_DOWN:
        return lane + operand <= last ? lane + operand : lane;
    case SIM_SHUFFLE_XOR:
        return (lane ^ operand) <= last ? lane ^ operand : lane;
    default:
        return first + (operand & (call->width - 1));
    }
}

static void shuffle(lane_call *lanes, unsigned mask) {
    const uint64_t undefined = 0x0101010101010101U * SIM_POISON;
    FOR_EACH_LANE(lane, mask) {
        unsigned width = lanes[lane].width;
        if (width - 1 >= SIM_WARP || (width & (width - 1)))
            sim_kernel_fault("a shuffle's width is %u, not a power of two up to 32", width);
        unsigned source = source_lane(&lanes[lane], lane);
        lanes[lane].result = mask >> source & 1 ? lanes[source].value : undefined;
    }
}

static unsigned lanes_holding(const lane_call *lanes, unsigned mask, uint64_t value) {
    unsigned found = 0;
    FOR_EACH_LANE(lane, mask) {
        found |= (unsigned)(lanes[lane].value == value) << lane;
    }
    return found;
}

static void give(lane_call *lanes, unsigned mask, uint64_t result) {
    FOR_EACH_LANE(lane, mask) {
        lanes[lane].result = result;
    }
}

static void match(lane_call *lanes, unsigned mask) {
    while (mask) {
        unsigned alike = lanes_holding(lanes, mask, lanes[__builtin_ctz(mask)].value);
        give(lanes, alike, alike);
        mask &= ~alike;
    }
}

static uint64_t combine(sim_warp_operation operation, uint64_t a, uint64_t b) {
    switch (operation) {
    case SIM_REDUCE_MIN:
        return (uint64_t)min_i64((int64_t)a, (int64_t)b);
    case SIM_REDUCE_MAX:
        return (uint64_t)max_i64((int64_t)a, (int64_t)b);
    case SIM_REDUCE_AND:
        return a & b;
    case SIM_REDUCE_OR:
        return a | b;
    case SIM_REDUCE_XOR:
        return a ^ b;
    default:
        return a + b;
    }
}

static void reduce(lane_call *lanes, unsigned mask) {
    uint64_t result = lanes[__builtin_ctz(mask)].value;
    FOR_EACH_LANE(lane, mask & (mask - 1)) {
        result = combine(lanes[lane].operation, result, lanes[lane].value);
    }
    give(lanes, mask, result);
}

void warp_compute(lane_call lanes[SIM_WARP], unsigned mask) {
    switch (lanes[__builtin_ctz(mask)].operation) {
    case SIM_SYNC_WARP: /* the only one that orders memory */
        race_sync_lanes(mask);
        break;
    case SIM_BALLOT:
        give(lanes, mask, lanes_holding(lanes, mask, 1));
        break;
    case SIM_MATCH_ANY:
        match(lanes, mask);
        break;
    case SIM_SHUFFLE:
    case SIM_SHUFFLE_UP:
    case SIM_SHUFFLE_DOWN:
    case SIM_SHUFFLE_XOR:
        shuffle(lanes, mask);
        break;
    default:
        reduce(lanes, mask);
    }
}
