/* Drives NCCL without blocking. */
#include "collective/nccl_session.h"

#include <limits.h>
#include <stdio.h>

#include "collective/communicator.h"
#include "collective/waiting.h"

/* Polls before a wait heeds a failure: other members may be waiting for the call in progress. */
enum { BLIND_POLLS = 8 };

static const char starting[] = "the start of NCCL";

typedef gbt_status readiness(nccl_session *self, const char *step, bool *ready);

/* NCCL has no timeout, and no way to learn that another rank has given up. */
static gbt_status poll_until(nccl_session *self, readiness *probe, const char *step) {
    const double start = clock_seconds();
    for (int64_t polls = 0;; polls++) {
        bool ready = false;
        TRY(probe(self, step, &ready));
        /* After the probe: a rank announces its failure before it aborts, and so sums that an abort
         * cut short are never taken for results. */
        if (self->job && (ready || polls >= BLIND_POLLS))
            TRY(comm_check(self->job));
        if (ready)
            return GBT_OK;
        double waited = clock_seconds() - start;
        if (waited > self->timeout)
            return FAIL(GBT_ERROR_COLLECTIVE, TIMED_OUT ", waiting for the GPUs", self->timeout,
                        step);
        rest(waited);
    }
}

static gbt_status check_nccl(const nccl_library *library, nccl_result result, const char *step) {
    if (result == NCCL_SUCCESS || result == NCCL_IN_PROGRESS)
        return GBT_OK;
    const char *detail = library->get_last_error(NULL);
    return FAIL(
        GBT_ERROR_DEVICE, "NCCL failed in %s: %s%s%s%s", step, library->get_error_string(result),
        detail && *detail ? ": " : "", detail ? detail : "",
        step == starting && result == NCCL_INVALID_USAGE ? "; each rank needs a GPU of its own"
                                                         : "");
}

static gbt_status probe_nccl(nccl_session *self, const char *step, bool *ready) {
    nccl_result state = NCCL_SUCCESS;
    TRY(check_nccl(&self->library, self->library.get_async_error(self->handle, &state), step));
    *ready = state == NCCL_SUCCESS;
    return check_nccl(&self->library, state, step);
}

static gbt_status probe_stream(nccl_session *self, const char *step, bool *ready) {
    TRY(self->link.poll(self->link.context, ready));
    bool settled;
    return self->handle ? probe_nccl(self, step, &settled) : GBT_OK;
}

/* After NCCL_IN_PROGRESS a call's work may not even be on the stream yet. */
static gbt_status complete_call(nccl_session *self, nccl_result result, const char *step) {
    TRY(check_nccl(&self->library, result, step));
    return poll_until(self, probe_nccl, step);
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

gbt_status nccl_start(nccl_session *self, nccl_id id) {
    nccl_config config = {.size = sizeof config,
                          .magic = NCCL_CONFIG_MAGIC,
                          .version = NCCL_OLDEST_VERSION,
                          .blocking = 0,
                          .cluster_size = INT_MIN,
                          .min_blocks = INT_MIN,
                          .max_blocks = INT_MIN,
                          .split_share = INT_MIN,
                          .traffic_class = INT_MIN};
    return complete_call(
        self, self->library.init_rank(&self->handle, self->size, id, self->rank, &config),
        starting);
}

gbt_status nccl_enqueue(nccl_session *self, const exchange *call) {
    const nccl_library *nccl = &self->library;
    const size_t count = call->unit / sizeof(int64_t);
    char *own = call->data + (call->kind == SUM ? 0 : part_start(call, self->rank));
    nccl_all_reduce *reduce = call->kind == SUM ? nccl->all_reduce : nccl->reduce_scatter;
    return complete_call(self,
                         call->kind == GATHER
                             ? nccl->all_gather(own, call->data, count, NCCL_TYPE_INT64,
                                                self->handle, self->link.stream)
                             : reduce(call->data, own, count, NCCL_TYPE_INT64, NCCL_OPERATION_SUM,
                                      self->handle, self->link.stream),
                         call->step);
}

gbt_status nccl_await_stream(nccl_session *self, const char *step) {
    return poll_until(self, probe_stream, step);
}

gbt_status nccl_stop(nccl_session *self) {
    const char *step = "the shutdown of NCCL";
    TRY(nccl_await_stream(self, step));
    TRY(complete_call(self, self->library.finalize(self->handle), step));
    nccl_comm *finalized = self->handle;
    self->handle = NULL;
    return check_nccl(&self->library, self->library.destroy(finalized), step);
}

void nccl_abort(nccl_session *self) {
    if (self->handle)
        (void)self->library.abort(self->handle);
    self->handle = NULL;
}
