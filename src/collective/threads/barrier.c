/* The meeting of thread ranks, and the record of their first failure. */
#include "collective/threads/threads.h"

#include <stdio.h>

/* Below this many bytes over all ranks, the last to arrive does the work alone, which saves the
 * second meeting that shared work needs. */
enum { SHARED_WORK_BYTES = 128 << 10 };

static const double spin_seconds = 50e-6;

struct barrier {
    const char *noun;
    int32_t size, first;
    bool spins; /* each rank can have a core, so a short wait is cheaper awake */

    pthread_mutex_t lock;
    pthread_cond_t changed;
    barrier_call *calls; /* [size] */
    int64_t *attended;   /* [size]: 1 + the last meeting that the rank came to */
    int32_t present;
    _Atomic int64_t meeting; /* how many have ended */

    _Atomic gbt_status failure; /* the two below are fixed once it is set */
    int32_t failed_rank;
    char message[MESSAGE_SIZE];
};

/* The arguments for "%s %d". */
#define NAME(group, rank) (group)->noun, (group)->first + (rank)

barrier *barrier_create(arena *memory, int32_t size, const char *noun, int32_t first) {
    barrier *group = ARENA_ARRAY(memory, barrier, 1);
    if (group)
        *group = (barrier){.noun = noun,
                           .size = size,
                           .first = first,
                           .spins = size <= parallel_threads(0),
                           .lock = PTHREAD_MUTEX_INITIALIZER,
                           .changed = PTHREAD_COND_INITIALIZER,
                           .calls = ARENA_ARRAY(memory, barrier_call, size),
                           .attended = ARENA_ZEROED(memory, int64_t, size)};
    return memory->failed ? NULL : group;
}

/* With the lock held. */
static gbt_status record_failure(barrier *group, int32_t rank, gbt_status status) {
    if (group->failure == GBT_OK) {
        group->failed_rank = rank;
        (void)snprintf(group->message, sizeof group->message, "%s", failure_message());
        group->failure = status;
        pthread_cond_broadcast(&group->changed);
    }
    return status;
}

gbt_status barrier_announce(barrier *group, int32_t rank, gbt_status status) {
    if (status != GBT_OK) {
        pthread_mutex_lock(&group->lock);
        record_failure(group, rank, status);
        pthread_mutex_unlock(&group->lock);
    }
    return status;
}

gbt_status barrier_failure(const barrier *group) {
    return group->failure;
}

gbt_status barrier_check(const barrier *group) {
    if (group->failure == GBT_OK)
        return GBT_OK;
    if (group->failed_rank == ELSEWHERE)
        return FAIL(GBT_ERROR_COLLECTIVE, "%s", group->message);
    return FAIL(GBT_ERROR_COLLECTIVE, "%s %d failed: %s", NAME(group, group->failed_rank),
                group->message);
}

gbt_status barrier_result(const barrier *group) {
    if (group->failure == GBT_OK)
        return GBT_OK;
    if (group->size == 1 || group->failed_rank == ELSEWHERE)
        return FAIL(group->failure, "%s", group->message);
    return FAIL(group->failure, "%s %d: %s", NAME(group, group->failed_rank), group->message);
}

/* The rest of this file, up to barrier_meet, is called with the lock held. */

static void spin(barrier *group, int64_t meeting) {
    if (!group->spins)
        return;
    pthread_mutex_unlock(&group->lock);
    double end = clock_seconds() + spin_seconds;
    while (group->meeting == meeting && clock_seconds() < end)
        continue;
    while (pthread_mutex_trylock(&group->lock) != 0)
        if (clock_seconds() > end) {
            pthread_mutex_lock(&group->lock);
            return;
        }
}

static void end_meeting(barrier *group) {
    group->present = 0;
    group->meeting++;
    pthread_cond_broadcast(&group->changed);
}

static gbt_status time_out(barrier *group, int32_t rank) {
    int32_t absent = 0;
    while (absent < group->size - 1 && group->attended[absent] > group->meeting)
        absent++;
    const barrier_call *call = &group->calls[rank];
    set_failure_message(TIMED_OUT ", waiting for %s %d", call->timeout, call->step,
                        NAME(group, absent));
    return record_failure(group, rank, GBT_ERROR_COLLECTIVE);
}

/* A rank leaves early only once a failure is on record, and after that nobody else comes in. So a
 * meeting takes place for all or for none. */
static gbt_status await_arrivals(barrier *group, int32_t rank) {
    int64_t meeting = group->meeting;
    const double deadline = clock_seconds() + group->calls[rank].timeout;
    spin(group, meeting);
    for (bool late = false; group->meeting == meeting;) {
        TRY(barrier_check(group));
        if (late)
            return time_out(group, rank);
        late = !wait_until(&group->changed, &group->lock, deadline);
    }
    return GBT_OK;
}

static gbt_status check_agreement(barrier *group, int32_t rank) {
    const barrier_call *first = &group->calls[0];
    for (int32_t other = 1; other < group->size; other++) {
        const barrier_call *call = &group->calls[other];
        if (call->operation == first->operation && call->bytes == first->bytes &&
            call->root == first->root && strcmp(call->step, first->step) == 0)
            continue;
        set_failure_message(DISAGREEMENT, group->noun, NAME(group, 0), first->step, first->bytes,
                            NAME(group, other), call->step, call->bytes);
        return record_failure(group, rank, GBT_ERROR_COLLECTIVE);
    }
    return GBT_OK;
}

static gbt_status arrive(barrier *group, int32_t rank, barrier_call call, bool shared_work) {
    TRY(barrier_check(group));
    group->calls[rank] = call;
    group->attended[rank] = group->meeting + 1;
    if (++group->present < group->size)
        return await_arrivals(group, rank);
    TRY(check_agreement(group, rank));
    if (!shared_work && call.operation && call.bytes > 0)
        for (int32_t each = 0; each < group->size; each++)
            call.operation(group->calls, group->size, each);
    end_meeting(group);
    return GBT_OK;
}

/* No timeout: the others may still be using this rank's buffers, and are sure to finish. */
static void depart(barrier *group) {
    int64_t meeting = group->meeting;
    if (++group->present == group->size) {
        end_meeting(group);
        return;
    }
    spin(group, meeting);
    while (group->meeting == meeting)
        pthread_cond_wait(&group->changed, &group->lock);
}

gbt_status barrier_meet(barrier *group, int32_t rank, barrier_call call) {
    bool shared_work = call.operation && call.bytes > SHARED_WORK_BYTES / (size_t)group->size;
    pthread_mutex_lock(&group->lock);
    gbt_status status = arrive(group, rank, call, shared_work);
    if (status == GBT_OK && shared_work) {
        pthread_mutex_unlock(&group->lock);
        call.operation(group->calls, group->size, rank);
        pthread_mutex_lock(&group->lock);
        depart(group);
    }
    pthread_mutex_unlock(&group->lock);
    return status;
}
