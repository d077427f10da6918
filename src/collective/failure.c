/* Carries a failure from a rank to all levels of its job. */
#include <stdio.h>

#include "collective/communicator.h"

/* Passes the circle's failure outwards. Each level keeps only the first that it hears of. */
static void pass_on(const communicator *comm, double timeout) {
    const circle *self = comm->shared;
    const gbt_status status = team_failure(self->group);
    timeout = comm->timeout < timeout ? comm->timeout : timeout;
    if (self->line) {
        (void)team_check(self->group);
        wire_announce(self->line, status, timeout);
    } else if (self->hosts) {
        (void)(self->workers ? team_result(self->group) : team_check(self->group));
        team_announce(self->hosts->shared->group,
                      self->workers ? self->hosts->local_rank : ELSEWHERE, status);
        pass_on(self->hosts, timeout);
    }
}

gbt_status comm_announce(communicator *comm, gbt_status status) {
    if (status == GBT_OK)
        return GBT_OK;
    char message[MESSAGE_SIZE];
    (void)snprintf(message, sizeof message, "%s", failure_message());
    team_announce(comm->shared->group, comm->local_rank, status);
    pass_on(comm, comm->timeout);
    return FAIL(status, "%s", message);
}

gbt_status comm_check(communicator *comm) {
    const circle *self = comm->shared;
    TRY(team_check(self->group));
    return team_announce(self->group, ELSEWHERE,
                         self->line    ? wire_check(self->line, comm->timeout)
                         : self->hosts ? comm_check(self->hosts)
                                       : GBT_OK);
}

bool comm_hears_failures(const communicator *comm) {
    const circle *self = comm->shared;
    return self->line ? self->line->ops->hears_alarm != NULL
                      : !self->hosts || comm_hears_failures(self->hosts);
}

bool comm_is_cut_off(const communicator *comm) {
    const circle *self = comm->shared;
    return self->line ? self->line->state == WIRE_CUT : self->hosts && comm_is_cut_off(self->hosts);
}

gbt_status comm_conclude(communicator *comm, gbt_status status, const char *step) {
    if (!comm)
        return status;
    if (status == GBT_OK)
        status = comm_exchange(comm, (exchange){MEET, .step = step});
    return comm_announce(comm, status);
}
