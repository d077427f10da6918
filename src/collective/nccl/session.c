/* Calls NCCL, and watches over it from a second thread. */
#include "collective/nccl/session.h"

#include <limits.h>
#include <math.h>
#include <stdatomic.h>
#include <stdio.h>

#include "collective/communicator.h"

/* In seconds: between two looks for a failure, and for a call that may yet return by itself. */
static const double tick = 0.01, grace = 0.5;

static const char starting[] = "the start of NCCL", stopping[] = "the shutdown of NCCL";

/* The watchdog uses the link's context and the job only while it is RUNNING. */
typedef enum phase { OPENED, STARTING, RUNNING, ENDING, ENDED } phase;

typedef enum wish { GO_ON, STOP, ABORT } wish;

struct nccl_session {
    nccl_plan plan;
    nccl_id id;
    nccl_comm *handle;
    pthread_t watchdog;
    atomic_bool given_up; /* ends the polling of a call */

    pthread_mutex_t lock; /* guards the rest */
    pthread_cond_t changed;
    phase now;
    wish wanted;
    bool abandoned;   /* the watchdog frees the session */
    bool calling;     /* the rank's thread is inside NCCL */
    const char *step; /* of the latest collective; NULL once it has been waited for */
    double timeout, deadline;
    gbt_status failure;
    char message[MESSAGE_SIZE];
};

static gbt_status check_nccl(const nccl_library *library, nccl_result result, const char *step) {
    if (result == NCCL_SUCCESS)
        return GBT_OK;
    const char *detail = library->get_last_error(NULL);
    return FAIL(
        GBT_ERROR_DEVICE, "NCCL failed in %s: %s%s%s%s", step, library->get_error_string(result),
        detail && *detail ? ": " : "", detail ? detail : "",
        step == starting && result == NCCL_INVALID_USAGE ? "; each rank needs a GPU of its own"
                                                         : "");
}

static nccl_result async_state(const nccl_session *self) {
    nccl_result state = NCCL_SUCCESS;
    const nccl_result result = self->plan.library.get_async_error(self->handle, &state);
    return result == NCCL_SUCCESS ? state : result;
}

/* NCCL_COMM_BLOCKING=0 in the environment overrules us. A call may then return before its work is
 * on the stream. */
static gbt_status complete_call(const nccl_session *self, nccl_result result, const char *step) {
    for (const double start = clock_seconds(); result == NCCL_IN_PROGRESS && !self->given_up;) {
        rest(clock_seconds() - start);
        result = async_state(self);
    }
    return check_nccl(&self->plan.library, result, step);
}

gbt_status nccl_describe(const char *nccl_path, char *text, size_t size) {
    nccl_library library;
    TRY(nccl_load(nccl_path, &library));
    (void)snprintf(text, size, "%d.%d.%d (%s)", VERSION_PARTS(library.version), library.file);
    return GBT_OK;
}

gbt_status nccl_make_id(const nccl_library *library, nccl_id *id) {
    return check_nccl(library, library->get_unique_id(id), starting);
}

/* These four need the lock. */

static void enter_phase(nccl_session *self, phase next) {
    self->now = next;
    pthread_cond_broadcast(&self->changed);
}

static void doze(nccl_session *self) {
    (void)wait_until(&self->changed, &self->lock, clock_seconds() + tick);
}

static void note_failure(nccl_session *self, gbt_status status) {
    if (status == GBT_OK || self->failure != GBT_OK)
        return;
    self->failure = status;
    (void)snprintf(self->message, sizeof self->message, "%s", failure_message());
}

static gbt_status known_failure(const nccl_session *self) {
    return self->failure == GBT_OK ? GBT_OK : FAIL(self->failure, "%s", self->message);
}

/* The watchdog's thread */

static gbt_status join_ranks(nccl_session *self) {
    const nccl_plan *plan = &self->plan;
    nccl_config config = {.size = sizeof config,
                          .magic = NCCL_CONFIG_MAGIC,
                          .version = NCCL_OLDEST_VERSION,
                          .blocking = 1,
                          .cluster_size = INT_MIN,
                          .min_blocks = INT_MIN,
                          .max_blocks = INT_MIN,
                          .split_share = INT_MIN,
                          .traffic_class = INT_MIN};
    TRY(plan->link.ops->enter(plan->link.ordinal));
    return complete_call(
        self, plan->library.init_rank(&self->handle, plan->size, self->id, plan->rank, &config),
        starting);
}

/* NCCL has no timeout, and no way to learn that another rank has given up. */
static gbt_status inspect(const nccl_session *self) {
    if (self->plan.job)
        TRY(comm_check(self->plan.job));
    if (!self->calling)
        TRY(check_nccl(&self->plan.library, async_state(self), self->step));
    if (clock_seconds() > self->deadline)
        return FAIL(GBT_ERROR_COLLECTIVE, TIMED_OUT ", waiting for the GPUs", self->timeout,
                    self->step);
    return GBT_OK;
}

/* A failure is announced before the abort, so that no rank takes the sums that this cuts short for
 * results. An abort frees the communicator, so it hits a call in progress only if that is stuck. */
static void watch(nccl_session *self) {
    enter_phase(self, RUNNING);
    while (self->wanted == GO_ON && self->failure == GBT_OK) {
        doze(self);
        const gbt_status status = self->step && self->wanted == GO_ON ? inspect(self) : GBT_OK;
        note_failure(self, self->plan.job ? comm_announce_abort(self->plan.job, status) : status);
    }
    self->given_up = self->failure != GBT_OK || self->wanted == ABORT;
    for (const double end = clock_seconds() + grace; self->calling && clock_seconds() < end;)
        doze(self);
}

static gbt_status leave_ranks(nccl_session *self, bool well) {
    const nccl_library *nccl = &self->plan.library;
    if (!self->handle)
        return GBT_OK;
    gbt_status status = well ? complete_call(self, nccl->finalize(self->handle), stopping) : GBT_OK;
    if (well && status == GBT_OK)
        return check_nccl(nccl, nccl->destroy(self->handle), stopping);
    (void)nccl->abort(self->handle);
    return status;
}

static void *run_watchdog(void *argument) {
    nccl_session *self = argument;
    pthread_mutex_lock(&self->lock);
    while (self->now == OPENED && self->wanted == GO_ON)
        pthread_cond_wait(&self->changed, &self->lock);
    const bool starts = self->now == STARTING;
    pthread_mutex_unlock(&self->lock);
    gbt_status status = starts ? join_ranks(self) : GBT_OK;

    pthread_mutex_lock(&self->lock);
    note_failure(self, status);
    if (status == GBT_OK)
        watch(self);
    const bool well = self->failure == GBT_OK && self->wanted == STOP;
    enter_phase(self, ENDING);
    pthread_mutex_unlock(&self->lock);
    status = leave_ranks(self, well);

    pthread_mutex_lock(&self->lock);
    note_failure(self, status);
    enter_phase(self, ENDED);
    const bool abandoned = self->abandoned;
    pthread_mutex_unlock(&self->lock);
    if (abandoned)
        memory_free(self);
    return NULL;
}

/* The rank's thread */

gbt_status nccl_open(const nccl_plan *plan, nccl_session **result) {
    nccl_session *self = *result = ALLOCATE(nccl_session, 1);
    if (!self)
        return OUT_OF_MEMORY();
    *self = (nccl_session){
        .plan = *plan, .lock = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER};
    const gbt_status status = start_thread(&self->watchdog, run_watchdog, self);
    if (status != GBT_OK) {
        memory_free(self);
        *result = NULL;
    }
    return status;
}

static gbt_status await_start(nccl_session *self, double timeout) {
    for (const double end = clock_seconds() + timeout;;) {
        doze(self);
        if (self->now != STARTING)
            return known_failure(self);
        if (self->plan.job)
            TRY(comm_check(self->plan.job));
        if (clock_seconds() > end)
            return FAIL(GBT_ERROR_COLLECTIVE, TIMED_OUT, timeout, starting);
    }
}

gbt_status nccl_start(nccl_session *self, nccl_id id, double timeout) {
    pthread_mutex_lock(&self->lock);
    self->id = id;
    enter_phase(self, STARTING);
    const gbt_status status = await_start(self, timeout);
    pthread_mutex_unlock(&self->lock);
    return status;
}

static nccl_result call_nccl(const nccl_session *self, const exchange *call, void *stream) {
    const nccl_library *nccl = &self->plan.library;
    const size_t count = call->unit / sizeof(int64_t);
    char *own = call->data + (call->kind == SUM ? 0 : part_start(call, self->plan.rank));
    if (call->kind == GATHER)
        return nccl->all_gather(own, call->data, count, NCCL_TYPE_INT64, self->handle, stream);
    return (call->kind == SUM ? nccl->all_reduce : nccl->reduce_scatter)(
        call->data, own, count, NCCL_TYPE_INT64, NCCL_OPERATION_SUM, self->handle, stream);
}

gbt_status nccl_enqueue(nccl_session *self, const exchange *call) {
    const device_link *link = &self->plan.link;
    void *stream;
    TRY(link->ops->follow_mark(link->context, &stream));
    pthread_mutex_lock(&self->lock);
    gbt_status status = known_failure(self);
    self->calling = status == GBT_OK;
    self->step = call->step;
    self->timeout = call->timeout;
    self->deadline = clock_seconds() + call->timeout;
    pthread_mutex_unlock(&self->lock);
    TRY(status);
    status = complete_call(self, call_nccl(self, call, stream), call->step);
    pthread_mutex_lock(&self->lock);
    self->calling = false;
    status = self->failure == GBT_OK ? status : known_failure(self);
    pthread_mutex_unlock(&self->lock);
    TRY(status);
    return link->ops->mark(link->context);
}

gbt_status nccl_check(nccl_session *self) {
    pthread_mutex_lock(&self->lock);
    const gbt_status status = known_failure(self);
    pthread_mutex_unlock(&self->lock);
    TRY(status);
    return self->plan.job ? comm_check(self->plan.job) : GBT_OK;
}

/* NCCL's own failure may have let the stream go on before the watchdog's next look. */
gbt_status nccl_await(nccl_session *self) {
    const device_link *link = &self->plan.link;
    const char *step = self->step; /* which only this thread changes */
    if (!step)
        return GBT_OK;
    TRY(link->ops->await_mark(link->context));
    pthread_mutex_lock(&self->lock);
    self->step = NULL;
    const gbt_status status =
        self->failure == GBT_OK ? check_nccl(&self->plan.library, async_state(self), step) : GBT_OK;
    pthread_mutex_unlock(&self->lock);
    TRY(status);
    return nccl_check(self);
}

gbt_status nccl_close(nccl_session *self, bool well, double timeout) {
    if (!self)
        return GBT_OK;
    pthread_mutex_lock(&self->lock);
    self->wanted = well ? STOP : ABORT;
    pthread_cond_broadcast(&self->changed);
    /* An abort must have freed the streams before the rank goes on to wait for them. */
    const double patience = self->now == STARTING ? grace : fmax(timeout, 20 * grace);
    self->given_up |= self->now == STARTING;
    for (const double end = clock_seconds() + patience;
         self->now == RUNNING || (self->now != ENDED && clock_seconds() < end);)
        doze(self);
    const bool stuck = self->abandoned = self->now != ENDED;
    const pthread_t watchdog = self->watchdog;
    gbt_status status = well ? known_failure(self) : GBT_OK;
    pthread_mutex_unlock(&self->lock);
    if (stuck) {
        pthread_detach(watchdog);
        return well ? FAIL(GBT_ERROR_COLLECTIVE, TIMED_OUT, patience, stopping) : GBT_OK;
    }
    pthread_join(watchdog, NULL);
    memory_free(self);
    return status;
}
