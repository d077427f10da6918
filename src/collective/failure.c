/* Carries a failure from a rank to all levels of its job. */
#include <stdio.h>

#include "collective/communicator.h"

/* Passes the local group's failure outwards. Each level keeps only the first that it hears of. */
static void pass_on(const communicator *comm, double timeout) {
    const local_group *self = comm->shared;
    const gbt_status status = barrier_failure(self->group);
    timeout = comm->timeout < timeout ? comm->timeout : timeout;
    if (self->line) {
        (void)barrier_check(self->group);
        transport_announce(self->line, status, timeout);
    } else if (self->cluster) {
        (void)(self->own_threads ? barrier_result(self->group) : barrier_check(self->group));
        barrier_announce(self->cluster->shared->group,
                         self->own_threads ? self->cluster->local_rank : ELSEWHERE, status);
        pass_on(self->cluster, timeout);
    }
}

gbt_status comm_announce(communicator *comm, gbt_status status) {
    if (status == GBT_OK)
        return GBT_OK;
    char message[MESSAGE_SIZE];
    (void)snprintf(message, sizeof message, "%s", failure_message());
    barrier_announce(comm->shared->group, comm->local_rank, status);
    pass_on(comm, comm->timeout);
    return FAIL(status, "%s", message);
}

gbt_status comm_announce_abort(communicator *comm, gbt_status status) {
    return comm_hears_failures(comm)
               ? comm_announce(comm, status)
               : barrier_announce(comm->shared->group, comm->local_rank, status);
}

gbt_status comm_check(communicator *comm) {
    const local_group *self = comm->shared;
    TRY(barrier_check(self->group));
    return barrier_announce(self->group, ELSEWHERE,
                            self->line      ? transport_check(self->line, comm->timeout)
                            : self->cluster ? comm_check(self->cluster)
                                            : GBT_OK);
}

bool comm_hears_failures(const communicator *comm) {
    const local_group *self = comm->shared;
    return self->line ? self->line->ops->hears_alarm != NULL
                      : !self->cluster || comm_hears_failures(self->cluster);
}

bool comm_is_cut_off(const communicator *comm) {
    const local_group *self = comm->shared;
    return self->line ? self->line->state == TRANSPORT_CUT
                      : self->cluster && comm_is_cut_off(self->cluster);
}

gbt_status comm_conclude(communicator *comm, gbt_status status, const char *step) {
    if (!comm)
        return status;
    if (status == GBT_OK)
        status = comm_exchange(comm, (exchange){MEET, .step = step});
    return comm_announce(comm, status);
}
