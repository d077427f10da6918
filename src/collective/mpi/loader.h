/* Finding the launcher, and the plug-in for its MPI. */
#ifndef GBT_COLLECTIVE_MPI_LOADER_H
#define GBT_COLLECTIVE_MPI_LOADER_H

#include <stdbool.h>

#include "base/base.h"
#include "collective/mpi/plugin.h"

/* loader.c: which MPI a process needs, and where the plug-in for it is. */

/* Takes the plug-in for the MPI that is loaded already, or else for the launcher's. `mpi_path`, if
 * it is given, is the plug-in or its folder. It is never unloaded. */
gbt_status mpi_load(const char *mpi_path, const mpi_plugin **plugin);

/* launcher.c: the launcher that started this process, if any did. */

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
