/* Ranks that outlive a call: threads that sleep until they are all given a task. A sleeping rank
 * waits for no other, so `timeout` doesn't run between tasks. */
#ifndef GBT_BOOST_CREW_H
#define GBT_BOOST_CREW_H

#include "collective/collective.h"

typedef struct crew crew;

/* A rank's last act. Returns `outcome`, its result so far, or else that of the farewell. */
typedef gbt_status rank_farewell(void *context, communicator *comm, gbt_status outcome);

typedef struct crew_plan {
    member_plan member;
    bool caller_leads; /* rank 0's tasks run on whichever thread gives them */
    rank_farewell *farewell;
    void *context; /* the farewell's */
} crew_plan;

/* `result` is NULL after a failure. One thread at a time may use a crew. With hosts, all three
 * calls are collective. */
gbt_status crew_start(const crew_plan *plan, crew **result);

/* Runs `task` on every rank, and waits for all. A failure, reported as by run_ranks, ends the
 * ranks, and then only crew_stop may follow. */
gbt_status crew_run(crew *self, rank_main *task, void *context);

/* Ends the ranks unless they have ended, and frees the crew, which may be NULL. */
gbt_status crew_stop(crew *self);

#endif
