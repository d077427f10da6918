/* How many cores this process may keep busy. */
#ifndef GBT_BASE_CORES_H
#define GBT_BASE_CORES_H

/* OMP_NUM_THREADS if it is set, else the lower of the calling thread's affinity and the quota. */
int usable_cores(void);

/* The lowest CPU quota of this process's cgroups and their ancestors, of version 1 or 2, rounded
 * up to whole cores; INT_MAX if there is none. /proc and /sys are looked for under `root`. */
int quota_cores(const char *root);

#endif
