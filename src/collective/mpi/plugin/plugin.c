/* The MPI plug-in: the only code that is compiled against an MPI, once for each. */
#include <mpi.h>
#include <stdio.h>

#include "collective/mpi/plugin.h"

typedef struct channel_state {
    MPI_Comm comm, original;
    MPI_Request request;
    bool opening;
} channel_state;

_Static_assert(sizeof(channel_state) <= sizeof(mpi_channel), "a channel has room");

static channel_state *state_of(mpi_channel *channel) {
    return (channel_state *)channel;
}

#ifdef OPEN_MPI
enum { IS_OPEN_MPI = 1 };

static void describe(char *text, size_t size) {
    (void)snprintf(text, size, "Open MPI %d.%d.%d", OMPI_MAJOR_VERSION, OMPI_MINOR_VERSION,
                   OMPI_RELEASE_VERSION);
}
#else
enum { IS_OPEN_MPI = 0 };

static void describe(char *text, size_t size) {
    (void)snprintf(text, size, "MPICH %s", MPICH_VERSION);
}
#endif

static void explain(int error, char *text, size_t size) {
    char reason[MPI_MAX_ERROR_STRING] = "";
    int length;
    MPI_Error_string(error, reason, &length);
    (void)snprintf(text, size, "%s", reason);
}

static mpi_state state(void) {
    int started, finished, level;
    MPI_Initialized(&started);
    MPI_Finalized(&finished);
    if (!started || finished)
        return finished ? FINISHED : NOT_STARTED;
    MPI_Query_thread(&level);
    return level < MPI_THREAD_SERIALIZED ? ONE_THREAD_ONLY : RUNNING;
}

static int start(void) {
    int level;
    return MPI_Init_thread(NULL, NULL, MPI_THREAD_SERIALIZED, &level);
}

/* Until the duplicate exists, errors go to the host's communicators, whose usual handler aborts. */
typedef struct held_handlers {
    MPI_Comm comms[3];
    MPI_Errhandler handlers[3];
} held_handlers;

static held_handlers hold_handlers(MPI_Comm original) {
    held_handlers held = {.comms = {MPI_COMM_WORLD, MPI_COMM_SELF, original}};
    for (int i = 0; i < 3; i++) {
        MPI_Comm_get_errhandler(held.comms[i], &held.handlers[i]);
        MPI_Comm_set_errhandler(held.comms[i], MPI_ERRORS_RETURN);
    }
    return held;
}

static void restore_handlers(held_handlers *held) {
    for (int i = 2; i >= 0; i--) {
        MPI_Comm_set_errhandler(held->comms[i], held->handlers[i]);
        MPI_Errhandler_free(&held->handlers[i]);
    }
}

static int finish(void) {
    return MPI_Finalize();
}

// NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker, performance-no-int-to-ptr): `test` completes
// each request, and MPI_IN_PLACE is a number

static int open_channel(mpi_channel *channel, const void *comm, int *rank, int *size) {
    channel_state *self = state_of(channel);
    MPI_Comm given = comm ? *(const MPI_Comm *)comm : MPI_COMM_WORLD;
    int two_groups = 0;
    if (given == MPI_COMM_NULL || MPI_Comm_test_inter(given, &two_groups) || two_groups)
        return MPI_ERR_COMM;
    MPI_Comm_rank(given, rank);
    MPI_Comm_size(given, size);
    self->opening = true;
    self->original = given;
    held_handlers held = hold_handlers(given);
    const int error = MPI_Comm_idup(given, &self->comm, &self->request);
    restore_handlers(&held);
    return error;
}

static int sum(mpi_channel *channel, void *data, int bytes) {
    channel_state *self = state_of(channel);
    return MPI_Iallreduce(MPI_IN_PLACE, data, bytes / 8, MPI_UINT64_T, MPI_SUM, self->comm,
                          &self->request);
}

static int broadcast(mpi_channel *channel, void *data, int bytes, int root) {
    channel_state *self = state_of(channel);
    return MPI_Ibcast(data, bytes, MPI_BYTE, root, self->comm, &self->request);
}

static int gather(mpi_channel *channel, void *all, int bytes) {
    channel_state *self = state_of(channel);
    return MPI_Iallgather(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, all, bytes, MPI_BYTE, self->comm,
                          &self->request);
}

static int trade(mpi_channel *channel, const void *sent, void *received, const int *sizes,
                 const int *offsets) {
    channel_state *self = state_of(channel);
    return MPI_Ialltoallv(sent, sizes, offsets, MPI_BYTE, received, sizes, offsets, MPI_BYTE,
                          self->comm, &self->request);
}

static int test(mpi_channel *channel, bool *done) {
    channel_state *self = state_of(channel);
    held_handlers held;
    const bool opening = self->opening;
    if (opening)
        held = hold_handlers(self->original);
    int flag = 0, error = MPI_Test(&self->request, &flag, MPI_STATUS_IGNORE);
    if (opening)
        restore_handlers(&held);
    *done = flag;
    if (error || !flag || !opening)
        return error;
    self->opening = false;
    return MPI_Comm_set_errhandler(self->comm, MPI_ERRORS_RETURN);
}

static int tell(mpi_channel *channel, int to, int tag, const int *word) {
    channel_state *self = state_of(channel);
    MPI_Request request;
    if (self->opening)
        return 0;
    int error = MPI_Isend(word, 1, MPI_INT, to, tag, self->comm, &request);
    return error ? error : MPI_Request_free(&request);
}

// NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker, performance-no-int-to-ptr)

static int listen_for_word(mpi_channel *channel, int *from, int *tag, int *word) {
    channel_state *self = state_of(channel);
    MPI_Status status;
    int found = 0;
    *from = -1;
    int error =
        self->opening ? 0 : MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, self->comm, &found, &status);
    if (error || !found)
        return error;
    *from = status.MPI_SOURCE;
    *tag = status.MPI_TAG;
    return MPI_Recv(word, 1, MPI_INT, *from, *tag, self->comm, MPI_STATUS_IGNORE);
}

static void close_channel(mpi_channel *channel) {
    MPI_Comm_free(&state_of(channel)->comm);
}

const mpi_plugin gbt_mpi_plugin_1 = {
    .is_open_mpi = IS_OPEN_MPI,
    .describe = describe,
    .explain = explain,
    .state = state,
    .start = start,
    .finish = finish,
    .open = open_channel,
    .sum = sum,
    .broadcast = broadcast,
    .gather = gather,
    .trade = trade,
    .test = test,
    .tell = tell,
    .listen = listen_for_word,
    .close = close_channel,
};
