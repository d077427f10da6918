/* The communicators that join the workers of a job, and outlive its calls. */
#ifndef GBT_COLLECTIVE_WORKERS_H
#define GBT_COLLECTIVE_WORKERS_H

#include "collective/collective.h"
#include "gbt/comm.h"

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

/* NULL, unless this process is one of several that mpirun or srun started. */
gbt_status worker_of_launch(const char *mpi_path, double timeout, communicator **worker);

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

#endif
