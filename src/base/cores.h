/* The cores and the memory that this process's cgroups, of version 1 or 2, and their ancestors
 * allow it. /proc and /sys are looked for under `root`, which is "" but in tests. */
#ifndef GBT_BASE_CORES_H
#define GBT_BASE_CORES_H

#include <stdint.h>

/* The lowest CPU quota, rounded up to whole cores; INT_MAX if there is none. */
int quota_cores(const char *root);

/* The lowest limit in bytes; INT64_MAX, or nearly, if there is none. */
int64_t quota_memory(const char *root);

/* That, or the machine's memory if it is less. */
int64_t usable_memory(void);

#endif
