/* Places a launch's blocks on the multiprocessors, and counts the cycles until the last one ends.
 * docs/internals/simulator.md explains the rules. All do nothing unless `sim.count` is set. */
#ifndef GBT_SIM_SPANS_H
#define GBT_SIM_SPANS_H

#include <stdint.h>

void spans_begin_launch(void);

/* A request or an intrinsic of the running warp, which takes its multiprocessor `cycles`. */
void spans_step(int64_t cycles);

/* All of the running block's warps have reached a barrier. */
void spans_barrier(void);

/* `number` is the running block's in the grid, with x running fastest. */
void spans_end_block(uint64_t number);

/* Adds to the running kernel's counts. */
void spans_end_launch(void);

#endif
