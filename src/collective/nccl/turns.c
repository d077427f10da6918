/* Lends the process's GPUs to one NCCL job at a time. */

#include <stdatomic.h>

#include "collective/communicator.h"

static _Atomic uint64_t taken; /* a bit for each ordinal */

static bool try_taking(uint64_t gpus) {
    for (uint64_t seen = taken; !(seen & gpus);)
        if (atomic_compare_exchange_weak(&taken, &seen, seen | gpus))
            return true;
    return false;
}

void turn_end(const worker_plan *plan) {
    taken &= ~plan->gpus;
}

/* All workers get their GPUs, or all let go, so that two jobs never hold half each. */
gbt_status turn_take(const worker_plan *plan) {
    for (;;) {
        const bool mine = try_taking(plan->gpus);
        int64_t refused = !mine;
        const exchange call = {SUM, (char *)&refused, sizeof refused,
                               .step = "taking a turn on the GPUs", .timeout = plan->timeout};
        gbt_status status = comm_exchange(plan->cluster, call);
        if (status == GBT_OK && refused == 0)
            return GBT_OK;
        if (mine)
            turn_end(plan);
        TRY(status);
        /* The clock's last digits keep two jobs from retrying in step. */
        const long pause = (long)(clock_seconds() * 1e9) % 1000 * 1000;
        nanosleep(&(struct timespec){.tv_nsec = pause}, NULL);
    }
}
