/* Jobs of several processes or threads, each of which holds a part of the rows.
 *
 * Every member of a job gets a gbt_comm, attaches it to its parameters, and then makes the same
 * calls in the same order. The model is that of one process with all members' rows, in the order of
 * their ranks. One thread at a time uses a gbt_comm.
 *
 * When a member fails, the others' calls return GBT_ERROR_COLLECTIVE and a message that names it.
 * The communicator is then good only for gbt_comm_describe and gbt_comm_free.
 *
 * Of `options`, making a communicator reads timeout, mpi_path, nccl_path and device. */
#ifndef GBT_COMM_H
#define GBT_COMM_H

#include "gbt/types.h"

GBT_BEGIN_C

/* Fills `members` with `count` communicators, one for each of the caller's threads. With `hosts`,
 * which may be NULL, the threads of all its members form one job: each of them makes this call, and
 * uses `hosts` again only after freeing what it made. */
gbt_status gbt_comm_create_threads(const gbt_params *options, gbt_comm *hosts, int64_t count,
                                   gbt_comm **members);

/* Joins the processes that mpirun or srun started, once in a process's life. `comm` receives NULL
 * if there are no others. It fails if there are, and they can't be reached. */
gbt_status gbt_comm_join_launcher(const gbt_params *options, gbt_comm **comm);

/* Makes calls with `options` collective; NULL undoes that. `comm` must outlive their use. Unless
 * nthread is set, it becomes the member's share of the CPUs. */
gbt_status gbt_params_set_comm(gbt_params *options, gbt_comm *comm);

/* Collective: shares the outcome of the caller's own work. A failure is returned as it is, with
 * `message`, and ends the others' calls. A success is returned if all had one. `comm` may be NULL.
 */
gbt_status gbt_comm_agree(gbt_comm *comm, gbt_status status, const char *message);

/* Collective: `all` receives the `bytes` of every member's `mine`, in the order of their ranks.
 * `comm` may be NULL. */
gbt_status gbt_comm_allgather(gbt_comm *comm, const void *mine, void *all, int64_t bytes);

typedef struct gbt_comm_info {
    const char *kind; /* "threads", "MPI", "NCCL", "callbacks", or "none" */
    int64_t rank, size;
    int64_t host_rank, host_size; /* among the members on this machine */
    int64_t calls, bytes;         /* of this member's exchanges with the others, so far */
    double seconds;               /* spent in them */
    bool speaks; /* should report a failure: it is rank 0, or has lost touch with the others */
} gbt_comm_info;

/* A NULL `comm` is rank 0 of 1. */
gbt_status gbt_comm_describe(const gbt_comm *comm, gbt_comm_info *info);

/* Every member frees its own. Over MPI or NCCL that waits for the others, at most for the timeout.
 */
void gbt_comm_free(gbt_comm *comm);

GBT_END_C

#endif
