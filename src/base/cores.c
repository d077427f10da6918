/* Reads the affinity mask, cgroup quotas and OMP_NUM_THREADS. */
#include "base/cores.h"

#include <limits.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/portable.h"

enum { PATH_ROOM = 2 * PATH_MAX };

/* A file's first two numbers; 0 for one that is absent or says "max". */
static void read_numbers(const char *folder, const char *name, long long numbers[2]) {
    char path[PATH_ROOM + 32], text[64] = "", *rest;
    (void)snprintf(path, sizeof path, "%s/%s", folder, name);
    FILE *file = fopen(path, "re");
    if (file) {
        text[fread(text, 1, sizeof text - 1, file)] = '\0';
        (void)fclose(file);
    }
    numbers[0] = strtoll(text, &rest, 10);
    numbers[1] = strtoll(rest, NULL, 10);
}

static int group_quota(const char *folder, bool unified) {
    long long numbers[3]; /* the quota, then its period */
    read_numbers(folder, unified ? "cpu.max" : "cpu.cfs_quota_us", numbers);
    if (!unified)
        read_numbers(folder, "cpu.cfs_period_us", numbers + 1);
    if (numbers[0] <= 0 || numbers[1] <= 0)
        return INT_MAX;
    return (int)min_i64((numbers[0] - 1) / numbers[1] + 1, INT_MAX);
}

/* A container sees its own group at the mount point, whatever its path is said to be. */
static int lowest_quota(const char *root, const char *group, bool unified) {
    char folder[PATH_ROOM];
    size_t mount = strlen(root) + strlen(unified ? "/sys/fs/cgroup" : "/sys/fs/cgroup/cpu");
    (void)snprintf(folder, sizeof folder, "%s/sys/fs/cgroup%s%s", root, unified ? "" : "/cpu",
                   group);
    int lowest = group_quota(folder, unified);
    for (char *slash; (slash = strrchr(folder + mount, '/'));) {
        *slash = '\0';
        lowest = min_i32(lowest, group_quota(folder, unified));
    }
    return lowest;
}

static bool lists_cpu(char *controllers) {
    for (const char *name; (name = strsep(&controllers, ","));)
        if (strcmp(name, "cpu") == 0)
            return true;
    return false;
}

int quota_cores(const char *root) {
    char line[PATH_MAX];
    (void)snprintf(line, sizeof line, "%s/proc/self/cgroup", root);
    FILE *file = fopen(line, "re");
    if (!file)
        return INT_MAX;
    int lowest = INT_MAX;
    while (fgets(line, sizeof line, file)) { /* number:controllers:group */
        char *group = line;
        line[strcspn(line, "\n")] = '\0';
        (void)strsep(&group, ":");
        char *controllers = strsep(&group, ":");
        if (group && (!*controllers || lists_cpu(controllers)))
            lowest = min_i32(lowest, lowest_quota(root, group, !*controllers));
    }
    (void)fclose(file);
    return lowest;
}

int usable_cores(void) {
    const char *named = getenv("OMP_NUM_THREADS");
    long asked = named ? strtol(named, NULL, 10) : 0; /* the first, if it lists nested levels */
    if (asked > 0)
        return (int)min_i64(asked, INT_MAX);
    cpu_set_t allowed[8]; /* the kernel's limit is 8,192 */
    if (sched_getaffinity(0, sizeof allowed, allowed) != 0)
        return 1;
    return min_i32(CPU_COUNT_S(sizeof allowed, allowed), quota_cores(""));
}
