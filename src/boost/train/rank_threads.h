/* Ranks that outlive a call: threads that sleep until they are all given a task. A sleeping rank
 * waits for no other, so `timeout` doesn't run between tasks. */
#ifndef GBT_BOOST_TRAIN_RANK_THREADS_H
#define GBT_BOOST_TRAIN_RANK_THREADS_H

#include "collective/collective.h"

typedef struct rank_threads rank_threads;

/* A rank's last act. Returns `outcome`, its result so far, or else that of the farewell. */
typedef gbt_status rank_farewell(void *context, communicator *comm, gbt_status outcome);

typedef struct rank_threads_plan {
    worker_plan worker;
    bool caller_leads; /* rank 0's tasks run on whichever thread gives them */
    rank_farewell *farewell;
    void *context; /* the farewell's */
} rank_threads_plan;

/* `result` is NULL after a failure. One thread at a time may use a group of rank threads. With
 * workers, all three calls are collective. */
gbt_status rank_threads_start(const rank_threads_plan *plan, rank_threads **result);

/* Runs `task` on every rank, and waits for all. A failure, reported as by run_ranks, ends the
 * ranks, and then only rank_threads_stop may follow. */
gbt_status rank_threads_run(rank_threads *self, rank_main *task, void *context);

/* Ends the ranks unless they have ended, and frees the group of rank threads, which may be NULL. */
gbt_status rank_threads_stop(rank_threads *self);

#endif
