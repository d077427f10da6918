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

/* -1 if the variable isn't set. */
long launch_number(const char *variable);

/* MPI ends the process if it can't reach the launcher. This fails where that can be foreseen.
 * MPI must be started next. */
gbt_status launch_check(launch started);

/* binding.c: unasked, Open MPI's mpirun binds a process to one core or socket. */

/* As far as this machine can tell: Open MPI 5's options show only where mpirun runs. */
bool binding_was_asked_for(void);

/* Where that leaves CPUs idle, gives the calling thread, and those that it starts, the launcher's
 * own CPUs. If it `shares`, the process then takes only its part of them by default, as a process
 * that joins no job must reckon for itself. */
void binding_undo(bool asked_for, bool shares);

#endif
