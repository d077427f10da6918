/* Jobs of several workers. A worker is a process or a thread that holds a part of the rows.
 *
 * Every worker gets a gbt_comm, its communicator, and attaches it to its parameters. All workers
 * must then make the same calls in the same order; such calls are "collective". In this header, a
 * worker's "rank" is its number in the job, from 0. The model is the same as if one process had
 * trained on all workers' rows, in the order of their ranks. Only one thread at a time may use a
 * gbt_comm.
 *
 * When a worker fails, the others' calls return GBT_ERROR_COLLECTIVE and a message that names it.
 * After that, only gbt_comm_describe and gbt_comm_free may be called on the communicator.
 *
 * The calls that make a communicator use only timeout, mpi_path, nccl_path and device from
 * `options`. */
#ifndef GBT_COMM_H
#define GBT_COMM_H

#include "gbt/types.h"

GBT_BEGIN_C

/* Fills `workers` with `count` communicators, one for each of the caller's threads. `cluster` is
 * NULL, or a communicator that connects several processes. In that case each process makes this
 * call, and the threads of all of them form one job. A process may use `cluster` again only after
 * it has freed the communicators that this call made. */
gbt_status gbt_comm_create_threads(const gbt_params *options, gbt_comm *cluster, int64_t count,
                                   gbt_comm **workers);

/* Joins the processes that mpirun or srun started. If MPI isn't running yet, this starts it, and
 * freeing `comm` then shuts MPI down, after which the process can't start it again. `comm` receives
 * NULL if this is the only process. The call fails if there are others and they can't be reached.
 * With launcher=none it joins nothing, and the default number of threads becomes this process's
 * share of the CPUs. If Open MPI's default binding of this thread to cores leaves CPUs idle, it is
 * undone. */
gbt_status gbt_comm_join_launcher(const gbt_params *options, gbt_comm **comm);

/* Joins the processes of the caller's own MPI_Comm, given by its address. MPI must be running, with
 * MPI_THREAD_SERIALIZED or more, until gbt_comm_free. gbt sends its messages on a duplicate of the
 * MPI_Comm, so they can't mix with the caller's. */
gbt_status gbt_comm_create_mpi(const gbt_params *options, const void *mpi_comm, gbt_comm **comm);

/* The bytes of an ncclUniqueId. */
typedef struct gbt_nccl_id {
    char bytes[128];
} gbt_nccl_id;

/* One worker makes an id, and the caller passes it to the others. Every worker then creates its
 * communicator with that id. Make a new id for each job. All exchanges of such a communicator go
 * through NCCL, on the first GPU of the worker's `device` parameter. */
gbt_status gbt_comm_make_nccl_id(const gbt_params *options, gbt_nccl_id *id);
gbt_status gbt_comm_create_nccl(const gbt_params *options, const gbt_nccl_id *id, int64_t rank,
                                int64_t size, gbt_comm **comm);

/* The caller's own functions for exchanging host memory among the workers. Each returns 0 for
 * success; any other result makes the job fail. It must return within `timeout` seconds, as the
 * library can't interrupt it. On one worker they are called one at a time, but from any thread. */
typedef struct gbt_comm_callbacks {
    int64_t rank, size;
    void *context;
    /* Replaces `values` by their sums over all workers. A sum that overflows must wrap around,
     * modulo 2^64. */
    int (*allreduce)(void *context, int64_t *values, int64_t count, double timeout);
    /* `all` is [size][bytes], and doesn't overlap `mine`. */
    int (*allgather)(void *context, const void *mine, void *all, int64_t bytes, double timeout);
    int (*broadcast)(void *context, void *data, int64_t bytes, int64_t root, double timeout);
} gbt_comm_callbacks;

gbt_status gbt_comm_create_callbacks(const gbt_params *options, const gbt_comm_callbacks *callbacks,
                                     gbt_comm **comm);

/* Attaches `comm`, which makes the calls that take `options` collective. NULL detaches it. Keep
 * `comm` for as long as `options` is used with it. Call this after setting the parameters, because
 * it reads two of them: an unset nthread becomes the worker's share of the CPUs, and if timeout is
 * shorter than the communicator's, it becomes the communicator's timeout. */
gbt_status gbt_params_set_comm(gbt_params *options, gbt_comm *comm);

/* Collective: tells the other workers whether the caller's own work succeeded. A worker that passes
 * a failure in `status` gets that status back, with `message` as its last error, and the call fails
 * on the others too. It returns GBT_OK only if every worker passed GBT_OK. `comm` may be NULL. */
gbt_status gbt_comm_agree(gbt_comm *comm, gbt_status status, const char *message);

/* Collective: `all` receives the `bytes` of every worker's `mine`, in the order of their ranks.
 * `comm` may be NULL. */
gbt_status gbt_comm_allgather(gbt_comm *comm, const void *mine, void *all, int64_t bytes);

/* Collective: checks, by comparing hashes, that all workers hold the same bytes. `bytes` has
 * `count` parts, one after another, and part i has `sizes[i]` bytes. `rank` receives the first
 * worker whose parts differ from those of rank 0, or 0 if all agree. `part` receives the index of
 * that worker's first part that differs. `comm` may be NULL. */
gbt_status gbt_comm_compare(gbt_comm *comm, const void *bytes, const int64_t *sizes, int64_t count,
                            int64_t *rank, int64_t *part);

typedef struct gbt_comm_info {
    const char *kind; /* "threads", "MPI", "NCCL", "callbacks", or "none" */
    int64_t rank, size;
    /* The same, counting only the workers on this machine. */
    int64_t host_rank, host_size;
    /* This worker's exchanges so far, and the bytes that it would have sent if they all used the
     * ring algorithm. */
    int64_t calls, bytes;
    double seconds; /* spent in those exchanges */
    /* Whether this worker should print a failure's message, so that not all of them do. It is true
     * on rank 0, and on a worker that has lost contact with the others. */
    bool speaks;
} gbt_comm_info;

/* A NULL `comm` is described as a job of one worker: rank 0, and size 1. */
gbt_status gbt_comm_describe(const gbt_comm *comm, gbt_comm_info *info);

/* Every worker frees its own communicator. Over MPI or NCCL this waits for the others, at most for
 * the timeout. */
void gbt_comm_free(gbt_comm *comm);

GBT_END_C

#endif
