/* The launcher that started this process, if any did. */
#ifndef GBT_COLLECTIVE_MPI_LAUNCHER_H
#define GBT_COLLECTIVE_MPI_LAUNCHER_H

#include <stdbool.h>

typedef enum mpi_flavour { OPEN_MPI, MPICH, FLAVOURS } mpi_flavour;

/* What the environment says. */
typedef struct launch {
    const char *variable; /* that shows a launcher; NULL if there is none */
    long size;            /* 0 if it doesn't say */
    mpi_flavour speaks;
    bool serves_either; /* as srun does */
} launch;

launch launch_find(void);

/* Unasked, Open MPI's mpirun binds a process to one core or socket. Where that leaves CPUs idle,
 * this gives the calling thread, and those that it starts, the launcher's own CPUs. */
void launch_unbind(void);

#endif
