/* Which MPI a process needs, and where the plug-in for it is. */
#ifndef GBT_COLLECTIVE_MPI_LOADER_H
#define GBT_COLLECTIVE_MPI_LOADER_H

#include "base/status.h"
#include "collective/mpi/plugin.h"

/* Takes the plug-in for the MPI that is loaded already, or else for the launcher's. `mpi_path`, if
 * it is given, is the plug-in or its folder. It is never unloaded. */
gbt_status mpi_load(const char *mpi_path, const mpi_plugin **plugin);

#endif
