/* Runs the members of a job as threads, joined by any kind of communicator that needs no launcher.
 */
#ifndef GBT_TESTS_COLLECTIVE_JOINTS_H
#define GBT_TESTS_COLLECTIVE_JOINTS_H

#include "gbt/gbt.h"

typedef enum joint {
    BY_THREADS,
    BY_CALLBACKS,
    BY_NCCL,              /* rank r on cuda:r */
    BY_THREADS_ON_A_WIRE, /* callbacks join rank 0 with a group of all others */
    JOINTS
} joint;

/* False if the member saw what it shouldn't, which it has then printed. */
typedef bool member_main(gbt_comm *comm, const void *context);

/* Whether all members were content. */
bool run_members(joint kind, int size, member_main *run, const void *context);

#endif
