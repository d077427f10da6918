/* The transport of an MPI communicator. MPI has no timeouts, and its requests can't be taken back,
 * so every call is polled, and works on memory that can be abandoned. */
#include <stdio.h>
#include <string.h>

#include "collective/communicator.h"
#include "collective/mpi/loader.h"

enum { NOBODY = -1 };

/* What ranks tell each other beside their exchanges. GAVE_UP's word is the rank that was missed. */
typedef enum signal_tag { ALARM, ROLL_CALL, PRESENT, GAVE_UP } signal_tag;

typedef struct mpi_transport {
    transport base;
    const mpi_plugin *mpi;
    mpi_channel channel;
    helper_thread *keeper; /* the thread that started MPI, if gbt did */
    bool *present;         /* [size]: since this rank's roll call */
    int *layout;           /* [2][size]: the bytes and offsets of a trade */
    bool alarmed;
    bool signalled; /* signals may be under way, so the channel is never freed for another use */
    int quitter, missed;
} mpi_transport;

static gbt_status check(const mpi_transport *self, int error, const char *step) {
    if (error == 0)
        return GBT_OK;
    char reason[MESSAGE_SIZE / 2];
    self->mpi->explain(error, reason, sizeof reason);
    return FAIL(GBT_ERROR_COLLECTIVE, "MPI failed in %s: %s", step, reason);
}

static void tell(mpi_transport *self, int to, signal_tag tag) {
    static const int nothing = 0;
    self->signalled = true;
    (void)self->mpi->tell(&self->channel, to, (int)tag, tag == GAVE_UP ? &self->missed : &nothing);
}

static void tell_all(mpi_transport *self, signal_tag tag) {
    for (int rank = 0; rank < self->base.size; rank++)
        if (rank != self->base.rank)
            tell(self, rank, tag);
}

static void hear_signals(mpi_transport *self) {
    for (int from, tag, word;
         self->mpi->listen(&self->channel, &from, &tag, &word) == 0 && from != NOBODY;) {
        self->present[from] = self->signalled = true;
        self->alarmed |= tag == ALARM || tag == GAVE_UP;
        if (tag == ROLL_CALL)
            tell(self, from, PRESENT);
        if (tag == GAVE_UP && self->quitter == NOBODY) {
            self->quitter = from;
            self->missed = word;
        }
    }
}

static gbt_status give_up(mpi_transport *self, const exchange *call, bool called_roll) {
    if (self->quitter != NOBODY) {
        set_failure_message("worker %d timed out in %s", self->quitter, call->step);
    } else {
        for (int rank = self->base.size - 1; called_roll && rank >= 0; rank--)
            if (!self->present[rank] && rank != self->base.rank)
                self->missed = rank;
        tell_all(self, GAVE_UP);
        set_failure_message(TIMED_OUT, call->timeout, call->step);
    }
    if (self->missed == NOBODY)
        return GBT_ERROR_COLLECTIVE;
    return FAIL(GBT_ERROR_COLLECTIVE, "%s, waiting for worker %d", failure_message(), self->missed);
}

/* Waits for the request that `error` began. Near the end it asks who is there, to know who isn't.
 */
static gbt_status await(mpi_transport *self, int error, const exchange *call) {
    const double start = clock_seconds(), listening = 1e-3, roll_call = 0.75 * call->timeout;
    for (bool done = false, called_roll = false;;) {
        TRY(check(self, error ? error : self->mpi->test(&self->channel, &done), call->step));
        if (done)
            return GBT_OK;
        const double waited = clock_seconds() - start;
        if (waited > listening)
            hear_signals(self);
        if (self->quitter != NOBODY || waited > call->timeout)
            return give_up(self, call, called_roll && self->base.buffer);
        if (!called_roll && waited > roll_call) {
            called_roll = true;
            memset(self->present, 0, (size_t)self->base.size * sizeof *self->present);
            tell_all(self, ROLL_CALL);
        }
        rest(call->unit < LONG_PART ? waited
                                    : waited / 64); /* data moves only while it is polled */
    }
}

static int begin_transfer(mpi_transport *self, const exchange *call) {
    const transport *base = &self->base;
    const int bytes = (int)call->unit;
    if (call->kind == BROADCAST)
        return self->mpi->broadcast(&self->channel, call->data, bytes, call->root);
    if (call->kind != SCATTER)
        return (call->kind == SUM ? self->mpi->sum : self->mpi->gather)(&self->channel, call->data,
                                                                        bytes);
    int *sizes = self->layout, *offsets = sizes + base->size;
    for (int rank = 0; rank < base->size; rank++) {
        sizes[rank] = rank == base->rank ? 0 : bytes;
        offsets[rank] = rank * bytes;
    }
    return self->mpi->trade(&self->channel, call->data, base->buffer + transport_room(base->size),
                            sizes, offsets);
}

static gbt_status transfer(transport *base, const exchange *call) {
    mpi_transport *self = (mpi_transport *)base;
    return await(self, begin_transfer(self, call), call);
}

static void raise_alarm(transport *base) {
    tell_all((mpi_transport *)base, ALARM);
}

static bool hears_alarm(transport *base) {
    mpi_transport *self = (mpi_transport *)base;
    hear_signals(self);
    return self->alarmed;
}

static gbt_status start_mpi(void *context) {
    const mpi_transport *self = context;
    return check(self, self->mpi->start(), "its start");
}

static gbt_status finish_mpi(void *context) {
    const mpi_transport *self = context;
    return check(self, self->mpi->finish(), "its shutdown");
}

/* With a transport that is cut MPI's shutdown would hang. Without that shutdown, the launcher ends
 * the other processes when this one exits. */
static bool close_transport(transport *base, double timeout) {
    mpi_transport *self = (mpi_transport *)base;
    const bool cut = base->state == TRANSPORT_CUT;
    if (!cut) {
        hear_signals(self);
        if (!self->signalled)
            self->mpi->close(&self->channel);
        if (self->keeper)
            (void)helper_thread_run(self->keeper, finish_mpi, self, timeout, "the shutdown of MPI");
    }
    if (!helper_thread_stop(self->keeper) || (cut && self->base.size > 0))
        return false;
    memory_free(self->present);
    memory_free(self->layout);
    memory_free(self);
    return true;
}

static gbt_status check_running(const mpi_plugin *mpi) {
    const mpi_state state = mpi->state();
    if (state == ONE_THREAD_ONLY)
        return FAIL(GBT_ERROR_ARGUMENT,
                    "gbt calls MPI from several threads, one at a time; start it "
                    "with MPI_Init_thread and MPI_THREAD_SERIALIZED");
    if (state == RUNNING)
        return GBT_OK;
    return FAIL(GBT_ERROR_ARGUMENT, "%s",
                state == FINISHED ? "MPI has been shut down, and can't start again in this process"
                                  : "MPI isn't running; call MPI_Init_thread first, and use a "
                                    "plug-in that was built for the same MPI");
}

static gbt_status open_channel(mpi_transport *self, const void *mpi_comm, double timeout) {
    if (!mpi_comm && self->mpi->state() == NOT_STARTED) {
        TRY(helper_thread_start(&self->keeper));
        TRY(helper_thread_run(self->keeper, start_mpi, self, timeout,
                              "the start of MPI, which waits for all of the job's processes"));
    }
    TRY(check_running(self->mpi));
    const exchange call = {MEET, .step = "joining the job", .timeout = timeout};
    TRY(check(self, self->mpi->open(&self->channel, mpi_comm, &self->base.rank, &self->base.size),
              call.step));
    self->present = ALLOCATE_ZEROED(bool, self->base.size);
    self->layout = ALLOCATE(int, 2 * (int64_t)self->base.size);
    return self->present && self->layout ? await(self, 0, &call) : OUT_OF_MEMORY();
}

/* A NULL `mpi_comm` is the launcher's world. */
static gbt_status join(const mpi_plugin *mpi, const void *mpi_comm, double timeout,
                       communicator **worker) {
    static const transport_ops ops = {.kind = "MPI",
                                      .trades = true,
                                      .parts_together = true,
                                      .transfer = transfer,
                                      .raise_alarm = raise_alarm,
                                      .hears_alarm = hears_alarm,
                                      .close = close_transport};
    mpi_transport *self = ALLOCATE(mpi_transport, 1);
    if (!self)
        return OUT_OF_MEMORY();
    *self = (mpi_transport){
        .base = {&ops, .state = TRANSPORT_CUT}, .mpi = mpi, .quitter = NOBODY, .missed = NOBODY};
    gbt_status status = open_channel(self, mpi_comm, timeout);
    if (status == GBT_OK)
        return worker_of_transport(&self->base, timeout, worker);
    (void)close_transport(&self->base, timeout);
    return status;
}

gbt_status worker_of_mpi(const void *mpi_comm, const char *mpi_path, double timeout,
                         communicator **worker) {
    const mpi_plugin *mpi;
    TRY(mpi_load(mpi_path, &mpi));
    return join(mpi, mpi_comm, timeout, worker);
}

static gbt_status check_size(const mpi_plugin *mpi, launch started, int32_t size) {
    if (started.size <= 1 || started.size == size)
        return GBT_OK;
    char name[64];
    mpi->describe(name, sizeof name);
    return FAIL(
        GBT_ERROR_COLLECTIVE,
        "%s says that the job has %ld processes, but %s has joined %d; use that MPI's own "
        "mpirun, give srun --mpi=pmix for Open MPI or --mpi=pmi2 for MPICH, or set mpi_path=",
        started.variable, started.size, name, size);
}

static gbt_status take_cpus(communicator *worker) {
    bool asked_for = binding_was_asked_for();
    TRY(comm_any(worker, &asked_for, "joining the job"));
    binding_undo(asked_for, false);
    return comm_locate(worker);
}

gbt_status worker_of_launch(launcher_use use, const char *mpi_path, double timeout,
                            communicator **worker) {
    const launch started = launch_find();
    const mpi_plugin *mpi;
    if (use == LAUNCHER_NONE || (use == LAUNCHER_AUTO && started.size == 1)) {
        if (started.variable)
            binding_undo(binding_was_asked_for(), true);
        return GBT_OK;
    }
    if (mpi_load(mpi_path, &mpi) != GBT_OK)
        return FAIL(GBT_ERROR_COLLECTIVE,
                    "%s says that this process is one of several, which would each make their own "
                    "model, as %s",
                    use == LAUNCHER_MPI ? "launcher=mpi" : started.variable, failure_message());
    if (use == LAUNCHER_AUTO && mpi->state() == NOT_STARTED)
        TRY(launch_check(started));
    TRY(join(mpi, NULL, timeout, worker));
    (*worker)->place.launched = true;
    gbt_status status = check_size(mpi, started, (*worker)->size);
    if (status == GBT_OK)
        status = comm_conclude(*worker, take_cpus(*worker), "joining the job");
    if (status != GBT_OK) {
        comm_free(*worker);
        *worker = NULL;
    }
    return status;
}
