/* The communicators that join the members of a job, and outlive its calls. */
#ifndef GBT_COLLECTIVE_MEMBERS_H
#define GBT_COLLECTIVE_MEMBERS_H

#include "collective/collective.h"

/* Where a member is. */
typedef struct seat {
    const char *kind;             /* of its communicator */
    bool launched;                /* by mpirun or srun, which leave the choice of a GPU to us */
    bool on_gpu;                  /* its communicator runs on a GPU */
    int32_t host_rank, host_size; /* among the members on its machine */
    int32_t threads;              /* its share of the CPUs that it may run on */
} seat;

seat comm_seat(const communicator *comm);

/* Whether the job has failed without all members hearing of it. */
bool comm_is_cut_off(const communicator *comm);

/* Makes `count` members for threads of this process; with `hosts`, which they borrow, this is
 * collective, and they join the threads of its other members. */
gbt_status members_of_threads(communicator *hosts, int32_t count, double timeout,
                              communicator **members);

/* Frees a member, which may be NULL. Others that still wait for it fail. */
void comm_free(communicator *comm);

#endif
