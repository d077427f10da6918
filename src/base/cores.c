/* Reads cgroups' limits. */
#include "base/base.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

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

/* One group's limit, or INT64_MAX. */
typedef int64_t limit_reader(const char *folder, bool unified);

static int64_t read_cores(const char *folder, bool unified) {
    long long numbers[3]; /* the quota, then its period */
    read_numbers(folder, unified ? "cpu.max" : "cpu.cfs_quota_us", numbers);
    if (!unified)
        read_numbers(folder, "cpu.cfs_period_us", numbers + 1);
    return numbers[0] > 0 && numbers[1] > 0 ? (numbers[0] - 1) / numbers[1] + 1 : INT64_MAX;
}

static int64_t read_bytes(const char *folder, const char *name) {
    long long numbers[2];
    read_numbers(folder, name, numbers);
    return numbers[0] > 0 ? numbers[0] : INT64_MAX;
}

/* Above memory.high a process isn't killed, but it is slowed almost to a halt. */
static int64_t read_memory(const char *folder, bool unified) {
    return unified ? min_i64(read_bytes(folder, "memory.max"), read_bytes(folder, "memory.high"))
                   : read_bytes(folder, "memory.limit_in_bytes");
}

/* `controller` is empty for version 2. A container sees its own group at the mount point, whatever
 * its path is said to be. */
static int64_t lowest_above(const char *root, const char *controller, const char *group,
                            limit_reader *reader) {
    char folder[PATH_ROOM];
    (void)snprintf(folder, sizeof folder, "%s/sys/fs/cgroup/%s%s", root, controller, group);
    char *below = folder + strlen(folder) - strlen(group);
    int64_t lowest = reader(folder, !*controller);
    for (char *slash; (slash = strrchr(below, '/'));) {
        *slash = '\0';
        lowest = min_i64(lowest, reader(folder, !*controller));
    }
    return lowest;
}

static int64_t lowest_limit(const char *root, const char *controller, limit_reader *reader) {
    char line[PATH_MAX];
    (void)snprintf(line, sizeof line, "%s/proc/self/cgroup", root);
    FILE *file = fopen(line, "re");
    if (!file)
        return INT64_MAX;
    int64_t lowest = INT64_MAX;
    while (fgets(line, sizeof line, file)) { /* number:controllers:group */
        char *group = line;
        line[strcspn(line, "\n")] = '\0';
        (void)strsep(&group, ":");
        char *listed = strsep(&group, ":");
        for (const char *name; group && (name = strsep(&listed, ","));)
            if (!*name || strcmp(name, controller) == 0)
                lowest = min_i64(lowest, lowest_above(root, name, group, reader));
    }
    (void)fclose(file);
    return lowest;
}

int quota_cores(const char *root) {
    return (int)min_i64(lowest_limit(root, "cpu", read_cores), INT_MAX);
}

int64_t quota_memory(const char *root) {
    return lowest_limit(root, "memory", read_memory);
}

int64_t usable_memory(void) {
    return min_i64(quota_memory(""), (int64_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
}
