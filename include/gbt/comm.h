/* Jobs of several processes or threads, each of which holds a part of the rows.
 *
 * Every worker of a job gets a gbt_comm, attaches it to its parameters, and then makes the same
 * calls in the same order. The model is that of one process with all workers' rows, in the order of
 * their ranks. One thread at a time uses a gbt_comm.
 *
 * When a worker fails, the others' calls return GBT_ERROR_COLLECTIVE and a message that names it.
 * The communicator is then good only for gbt_comm_describe and gbt_comm_free.
 *
 * Of `options`, making a communicator reads timeout, mpi_path, nccl_path and device. */
#ifndef GBT_COMM_H
#define GBT_COMM_H

#include "gbt/types.h"

GBT_BEGIN_C

/* Fills `workers` with `count` communicators, one for each of the caller's threads. With `cluster`,
 * which may be NULL, the threads of all its workers form one job: each of them makes this call, and
 * uses `cluster` again only after freeing what it made. */
gbt_status gbt_comm_create_threads(const gbt_params *options, gbt_comm *cluster, int64_t count,
                                   gbt_comm **workers);

/* Joins the processes that mpirun or srun started, starting MPI unless it runs; freeing `comm` then
 * ends MPI for good. `comm` receives NULL if there are no others. It fails if there are, and they
 * can't be reached. Open MPI's default binding of this thread is undone if it leaves CPUs idle. */
gbt_status gbt_comm_join_launcher(const gbt_params *options, gbt_comm **comm);

/* Joins the ranks of the caller's own MPI_Comm, given by its address. MPI must be running, with
 * MPI_THREAD_SERIALIZED or more, until gbt_comm_free. gbt's messages use a duplicate. */
gbt_status gbt_comm_create_mpi(const gbt_params *options, const void *mpi_comm, gbt_comm **comm);

/* The bytes of an ncclUniqueId. */
typedef struct gbt_nccl_id {
    char bytes[128];
} gbt_nccl_id;

/* One worker makes an id, and the caller passes it to the others. Each id serves one communicator,
 * whose every exchange goes through NCCL, on the first GPU of the worker's `device`. */
gbt_status gbt_comm_make_nccl_id(const gbt_params *options, gbt_nccl_id *id);
gbt_status gbt_comm_create_nccl(const gbt_params *options, const gbt_nccl_id *id, int64_t rank,
                                int64_t size, gbt_comm **comm);

/* The caller's own collectives, on host memory. Each returns 0, or else fails the job; it must
 * return within `timeout` seconds, as the library can't interrupt it. A worker's calls come one at
 * a time, but on any thread. */
typedef struct gbt_comm_callbacks {
    int64_t rank, size;
    void *context;
    /* Replaces `values` by their sums over all ranks, wrapping on overflow. */
    int (*allreduce)(void *context, int64_t *values, int64_t count, double timeout);
    /* `all` is [size][bytes], and doesn't overlap `mine`. */
    int (*allgather)(void *context, const void *mine, void *all, int64_t bytes, double timeout);
    int (*broadcast)(void *context, void *data, int64_t bytes, int64_t root, double timeout);
} gbt_comm_callbacks;

gbt_status gbt_comm_create_callbacks(const gbt_params *options, const gbt_comm_callbacks *callbacks,
                                     gbt_comm **comm);

/* Makes calls with `options` collective; NULL undoes that. `comm` must outlive their use. Call it
 * after setting the keys: an unset nthread becomes the worker's share of the CPUs, and `comm` takes
 * over a shorter timeout. */
gbt_status gbt_params_set_comm(gbt_params *options, gbt_comm *comm);

/* Collective: shares the outcome of the caller's own work. A failure is returned as it is, with
 * `message`, and ends the others' calls. A success is returned if all had one. `comm` may be NULL.
 */
gbt_status gbt_comm_agree(gbt_comm *comm, gbt_status status, const char *message);

/* Collective: `all` receives the `bytes` of every worker's `mine`, in the order of their ranks.
 * `comm` may be NULL. */
gbt_status gbt_comm_allgather(gbt_comm *comm, const void *mine, void *all, int64_t bytes);

/* Collective: compares digests of `count` parts, of `sizes` bytes each, which lie back to back.
 * `rank` receives the first worker whose parts aren't rank 0's, or 0 if all agree, and `part` its
 * first that differs. `comm` may be NULL. */
gbt_status gbt_comm_compare(gbt_comm *comm, const void *bytes, const int64_t *sizes, int64_t count,
                            int64_t *rank, int64_t *part);

typedef struct gbt_comm_info {
    const char *kind; /* "threads", "MPI", "NCCL", "callbacks", or "none" */
    int64_t rank, size;
    int64_t host_rank, host_size; /* among the workers on this machine */
    int64_t calls, bytes;         /* of this worker's exchanges so far, as a rank of a ring sends */
    double seconds;               /* spent in them */
    bool speaks; /* should report a failure: it is rank 0, or has lost touch with the others */
} gbt_comm_info;

/* A NULL `comm` is rank 0 of 1. */
gbt_status gbt_comm_describe(const gbt_comm *comm, gbt_comm_info *info);

/* Every worker frees its own. Over MPI or NCCL that waits for the others, at most for the timeout.
 */
void gbt_comm_free(gbt_comm *comm);

GBT_END_C

#endif
