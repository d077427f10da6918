/* Whether the processes that a launcher started form one job. */
#ifndef GBT_COLLECTIVE_LAUNCHER_USE_H
#define GBT_COLLECTIVE_LAUNCHER_USE_H

typedef enum launcher_use { LAUNCHER_AUTO, LAUNCHER_NONE, LAUNCHER_MPI } launcher_use;

#endif
