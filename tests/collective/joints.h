/* Runs the workers of a job as threads, joined by any kind of communicator that needs no launcher.
 */
#ifndef GBT_TESTS_COLLECTIVE_JOINTS_H
#define GBT_TESTS_COLLECTIVE_JOINTS_H

#include "gbt/gbt.h"

typedef enum joint {
    BY_THREADS,
    BY_CALLBACKS,
    BY_NCCL,                   /* rank r on cuda:r */
    BY_THREADS_ON_A_TRANSPORT, /* callbacks join rank 0 with a group of all others */
    JOINTS
} joint;

/* False if the worker saw what it shouldn't, which it has then printed. */
typedef bool worker_main(gbt_comm *comm, const void *context);

/* Whether all workers were content. */
bool run_workers(joint kind, int size, worker_main *run, const void *context);

#endif
