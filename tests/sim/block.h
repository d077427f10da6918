/* The scheduler of one block's threads. */
#ifndef GBT_SIM_BLOCK_H
#define GBT_SIM_BLOCK_H

#include <stdint.h>

/* Runs the block at sim_running to its end. `random` decides the order of warps and lanes. */
void block_run(unsigned threads, uint64_t *random);

#endif
