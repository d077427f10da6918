/* What the warp intrinsics compute, once all of their lanes have arrived. */
#ifndef GBT_SIM_WARP_H
#define GBT_SIM_WARP_H

#include "sim/devices.h"
#include "sim/intrinsics.h"

/* One lane's part in a call. */
typedef struct lane_call {
    sim_warp_operation operation;
    unsigned mask, operand, width;
    uint64_t value, result;
} lane_call;

#define FOR_EACH_LANE(lane, mask)                                                                  \
    for (unsigned left = (mask), lane; left && ((lane) = (unsigned)__builtin_ctz(left), 1);        \
         left &= left - 1)

/* Sets `result` for every lane in `mask`. */
void warp_compute(lane_call lanes[SIM_WARP], unsigned mask);

#endif
