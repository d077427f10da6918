/* How the ranks of one job talk: through host memory among threads, over a transport among
 * processes, and through NCCL among GPUs. Every rank makes the same calls in the same order. `step`
 * names a call in messages. After a failure every call on the job's communicators fails.
 * A NULL communicator is a job of one rank to every exchange, and to comm_conclude. */
#ifndef GBT_COLLECTIVE_COLLECTIVE_H
#define GBT_COLLECTIVE_COLLECTIVE_H

#include "base/base.h"
#include "collective/launcher_use.h"
#include "gbt/comm.h"

/* One rank's handle, used by that rank's thread alone. */
typedef struct communicator communicator;

typedef gbt_status rank_main(void *context, communicator *comm);

/* Runs `run` once for each of `ranks` ranks, rank 0 on the calling thread, in IEEE's default float
 * mode. When one returns a failure, the others' pending and later calls fail too, and the result is
 * the first failure, led by "rank N: " if there are several ranks. A rank waits for the others at
 * most `timeout` seconds. */
gbt_status run_ranks(int32_t ranks, double timeout, rank_main *run, void *context);

/* One worker's share of a job. */
typedef struct worker_plan {
    communicator *cluster; /* joins the workers; NULL if there is one */
    int32_t ranks;
    double timeout;
    uint64_t gpus; /* a bit for each ordinal, if each rank has a GPU of its own; else 0 */
} worker_plan;

/* Ranks that outlive a call: threads that sleep until they are all given a task. A sleeping rank
 * waits for no other, so `timeout` doesn't run between tasks. One thread at a time may use them.
 * The ranks of all workers, in the workers' order, form one job. */
typedef struct rank_threads rank_threads;

typedef struct rank_threads_plan {
    worker_plan worker;
    bool caller_leads; /* rank 0's tasks run on whichever thread gives them */
    /* NULL, or a rank's last act. Returns `outcome`, its result so far, or else its own. */
    gbt_status (*farewell)(void *context, communicator *comm, gbt_status outcome);
    void *context; /* the farewell's */
} rank_threads_plan;

/* With workers, all three calls are collective. A failure, which is reported as by run_ranks, stops
 * the ranks. `*threads` is NULL once they have stopped, and stopping them again does nothing. */
gbt_status rank_threads_start(rank_threads **threads, const rank_threads_plan *plan);
gbt_status rank_threads_run(rank_threads **threads, rank_main *task, void *context);
gbt_status rank_threads_stop(rank_threads **threads);

/* In the whole job, and among the worker's own threads. */
int32_t comm_rank(const communicator *comm);
int32_t comm_size(const communicator *comm);
int32_t comm_local_rank(const communicator *comm);
int32_t comm_local_size(const communicator *comm);

/* Ends a collective call. A failure is made known to the others, wherever they wait, and returned
 * with its message intact. A success waits for the others, and is returned if all had one.
 * Conclude a failure before any clean-up that is itself collective. */
gbt_status comm_conclude(communicator *comm, gbt_status status, const char *step);

/* A rank's exchanges so far. A job of one rank has none. */
typedef struct traffic {
    int64_t calls;
    int64_t bytes; /* that a rank of a ring sends: (size - 1) / size of a buffer, twice for a sum */
    double seconds; /* that the thread spent in them; NCCL's sums run on behind its back */
} traffic;

traffic comm_traffic(const communicator *comm);

/* In host memory. `all` is [size][bytes]. comm_broadcast sends rank 0's. */
gbt_status comm_allgather(communicator *comm, const void *mine, void *all, size_t bytes,
                          const char *step);
gbt_status comm_broadcast(communicator *comm, void *data, size_t bytes, const char *step);
gbt_status comm_broadcast_from(communicator *comm, int32_t root, void *data, size_t bytes,
                               const char *step);

/* Makes `flag` true on all ranks if it is on any. */
gbt_status comm_any(communicator *comm, bool *flag, const char *step);

/* The next three work in place, in host memory or on the attached device, where they take their
 * place in the order of the stream. Sums wrap on overflow. */

/* Replaces `values` by their sums over all ranks. */
gbt_status comm_allreduce(communicator *comm, int64_t *values, int64_t count, const char *step);

/* `blocks` is [size][count]. Block r receives its sums on rank r; the others become undefined. */
gbt_status comm_reduce_scatter(communicator *comm, int64_t *blocks, int64_t count,
                               const char *step);

/* `blocks` is [size][count]. Rank r's block r goes to all. */
gbt_status comm_allgather_blocks(communicator *comm, int64_t *blocks, int64_t count,
                                 const char *step);

/* All that the collective knows of a device. Its owner chooses the stream for each exchange. */
typedef struct device_link_ops {
    gbt_status (*enter)(int32_t ordinal); /* makes it current on this thread */
    /* Copies between host and device memory in the order of that stream, and waits for it. */
    gbt_status (*copy)(void *context, void *to, const void *from, size_t bytes, bool to_device);
    /* Gives that stream, a cudaStream_t, whose later work follows the latest mark. */
    gbt_status (*follow_mark)(void *context, void **stream);
    gbt_status (*mark)(void *context); /* the end of that stream's work so far */
    gbt_status (*await_mark)(void *context);
} device_link_ops;

typedef struct device_link {
    const device_link_ops *ops;
    void *context;
    int32_t ordinal;
} device_link;

/* From here on those three take device memory. With `use_nccl` and several ranks they go
 * through NCCL, which needs a GPU of its own for each rank, current on its thread; without, through
 * host memory. Allocate device memory before this and free it after comm_detach_device. */
gbt_status comm_attach_device(communicator *comm, const device_link *link, bool use_nccl,
                              const char *nccl_path);

/* Whether the job has several ranks, and no worker lacks GPUs of its own. */
bool comm_may_use_nccl(const communicator *comm);

/* NCCL's exchanges are only queued: the ranks meet only for the first of each size. If a
 * rank fails or time runs out, they are aborted, which ends any wait for the device and leaves any
 * values behind. So check the device after each such wait. */
gbt_status comm_check_device(communicator *comm);

/* Waits for the queued exchanges, but not for later work. `timeout` runs until this is called. */
gbt_status comm_wait_device(communicator *comm);

/* Call this before NCCL's exchanges that follow work which can fail on one rank alone, and before
 * their results are kept. Where only an exchange on the host carries word of a failure, the ranks
 * meet for one. */
gbt_status comm_confirm(communicator *comm, const char *step);

/* Ends the use of the device; does nothing if none is attached. `outcome` is the rank's own result
 * so far: a failure is announced to the others and NCCL is aborted, so that no stream stays
 * blocked. Returns `outcome` with its message intact, or else the result of the shutdown. */
gbt_status comm_detach_device(communicator *comm, gbt_status outcome);

/* Loads NCCL as comm_attach_device would, and writes its version and file into `text`. The
 * failure says what was tried and what to do. `nccl_path` may be NULL. */
gbt_status nccl_describe(const char *nccl_path, char *text, size_t size);

/* gather.c: gathering and comparing what ranks hold. */

static inline int32_t worker_count(const communicator *cluster) {
    return cluster ? comm_size(cluster) : 1;
}

static inline int32_t worker_rank(const communicator *cluster) {
    return cluster ? comm_rank(cluster) : 0;
}

/* Start from {0}. */
typedef struct gathered {
    char *bytes;    /* the ranks' parts, back to back */
    int64_t *start; /* [ranks + 1]: where each begins */
} gathered;

/* The caller frees `all` even after a failure. */
gbt_status comm_gather_parts(communicator *comm, const void *mine, int64_t bytes, gathered *all,
                             const char *step);
void gathered_free(gathered *self);

typedef struct disagreement {
    int32_t rank; /* the first whose items aren't rank 0's; 0 if all agree */
    int64_t item; /* its first that differs */
} disagreement;

/* Compares the ranks' `count` items of `size` bytes, with the same result on all. Unless `pair` is
 * NULL, it receives rank 0's item and then the one that differs from it. */
gbt_status comm_compare(communicator *comm, const void *items, int64_t count, size_t size,
                        disagreement *found, void *pair, const char *step);

/* The communicators that join the workers of a job, and outlive its calls. */

/* Where a worker is. */
typedef struct locality {
    const char *kind;             /* of its communicator */
    bool launched;                /* by mpirun or srun, which leave the choice of a GPU to us */
    bool on_gpu;                  /* its communicator runs on a GPU */
    int32_t host_rank, host_size; /* among the workers on its machine */
    int32_t threads;              /* its share of the CPUs that it may run on */
} locality;

locality comm_locality(const communicator *comm);

/* Takes over `timeout`, if it is shorter than the worker's own. */
void comm_shorten_timeout(communicator *comm, double timeout);

/* Whether the job has failed without all workers hearing of it. */
bool comm_is_cut_off(const communicator *comm);

/* Makes `count` workers for threads of this process; with `cluster`, which they borrow, this is
 * collective, and they join the threads of its other workers. */
gbt_status workers_of_threads(communicator *cluster, int32_t count, double timeout,
                              communicator **workers);

/* The rest make one worker, and are collective. `mpi_path` and `nccl_path` may be NULL. */

/* NULL, unless this process joins others that mpirun or srun started. */
gbt_status worker_of_launch(launcher_use use, const char *mpi_path, double timeout,
                            communicator **worker);

/* `mpi_comm` points to an MPI_Comm. */
gbt_status worker_of_mpi(const void *mpi_comm, const char *mpi_path, double timeout,
                         communicator **worker);

gbt_status worker_of_callbacks(const gbt_comm_callbacks *callbacks, double timeout,
                               communicator **worker);

/* How a transport gets a stream and `bytes` of memory on a GPU, which becomes current on the
 * thread. If `link->context` is set, close it even after a failure. */
typedef struct device_port {
    gbt_status (*open)(int32_t ordinal, size_t bytes, device_link *link, char **memory);
    void (*close)(void *context);
} device_port;

typedef struct nccl_options {
    gbt_nccl_id id;
    int32_t rank, size, ordinal;
    const device_port *port;
    const char *nccl_path;
} nccl_options;

gbt_status nccl_unique_id(const char *nccl_path, gbt_nccl_id *id);
gbt_status worker_of_nccl(const nccl_options *options, double timeout, communicator **worker);

/* Loads the plug-ins for MPI, without starting it, and writes what they are for into `text`. */
gbt_status mpi_describe(const char *mpi_path, char *text, size_t size);

/* Frees a worker, which may be NULL. Others that still wait for it fail. */
void comm_free(communicator *comm);

/* turns.c: jobs of one process that share GPUs take turns: NCCL deadlocks if two jobs' calls reach
 * the GPUs in different orders. Between its turns a job has no collective pending. */

/* Collective over the plan's workers. It waits for other jobs without a timeout: theirs ends them.
 */
gbt_status turn_take(const worker_plan *plan);
void turn_end(const worker_plan *plan);

#endif
