/* Jobs of one process that share GPUs take turns: NCCL deadlocks if two jobs' calls reach the GPUs
 * in different orders. Between its turns a job has no collective pending. */
#ifndef GBT_COLLECTIVE_NCCL_TURNS_H
#define GBT_COLLECTIVE_NCCL_TURNS_H

#include "collective/collective.h"

/* Collective over the plan's workers. It waits for other jobs without a timeout: theirs ends them.
 */
gbt_status turn_take(const worker_plan *plan);
void turn_end(const worker_plan *plan);

#endif
