/* Undoes the binding to CPUs that Open MPI's mpirun makes unasked. */
#include "collective/mpi/loader.h"

#include <stdio.h>
#include <stdlib.h>
#include <strings.h>
#include <unistd.h>

#include "base/threads.h"

static FILE *open_about(pid_t process, const char *name) {
    char path[64];
    (void)snprintf(path, sizeof path, "/proc/%d/%s", process, name);
    return fopen(path, "re");
}

/* 0 if it can't be found. */
static pid_t parent_of(pid_t process) {
    char text[256] = "";
    FILE *file = open_about(process, "stat");
    if (file) {
        text[fread(text, 1, sizeof text - 1, file)] = '\0';
        (void)fclose(file);
    }
    const char *name_end = strrchr(text, ')'); /* then a letter for the state, and the parent */
    return name_end && strlen(name_end) > 4 ? (pid_t)strtol(name_end + 4, NULL, 10) : 0;
}

typedef bool word_test(const char *word, const char *previous);

/* `name` is cmdline or environ. */
static bool has_word(pid_t process, const char *name, word_test *test) {
    FILE *file = open_about(process, name);
    if (!file)
        return false;
    char *words[2] = {NULL, NULL};
    size_t sizes[2] = {0, 0};
    bool found = false;
    for (int at = 0; !found && getdelim(&words[at], &sizes[at], '\0', file) > 0; at = !at)
        found = test(words[at], words[!at] ? words[!at] : "");
    free(words[0]);
    free(words[1]);
    (void)fclose(file);
    return found;
}

static bool starts_with(const char *text, const char *start) {
    return strncasecmp(text, start, strlen(start)) == 0;
}

static bool marks_a_rank(const char *entry, const char *previous) {
    (void)previous;
    return starts_with(entry, "OMPI_COMM_WORLD_LOCAL_SIZE=") ||
           starts_with(entry, "MPI_LOCALNRANKS=");
}

/* mpirun or its daemon, above any scripts. 0 if one of those has moved this process itself. */
static pid_t find_launcher(void) {
    pid_t process = getppid();
    for (cpu_set_t cpus; has_word(process, "environ", marks_a_rank); process = parent_of(process))
        if (sched_getaffinity(process, sizeof cpus, &cpus) != 0 ||
            !CPU_EQUAL(&cpus, affinity_cpus()))
            return 0;
    return process;
}

/* One that only counts the processes of each machine doesn't. */
static bool mapping_chooses_cpus(const char *policy) {
    if (starts_with(policy, "ppr:"))
        policy += strspn(policy, "pr:0123456789");
    return strcasestr(policy, "pe=") || strcasestr(policy, "pe-list") ||
           !(starts_with(policy, "node") || starts_with(policy, "slot") || *policy == ':');
}

static bool option_binds(const char *word, const char *previous) {
    static const char *const options[] = {"bind-to",   "cpu-set",  "cpu-list",
                                          "cpus-per-", "rankfile", "rf"};
    const char *name = word + strspn(word, "-");
    for (size_t i = 0; name > word && i < COUNT_OF(options); i++)
        if (starts_with(name, options[i]))
            return true;
    if (strcmp(basename(word), "taskset") == 0 || strcmp(basename(word), "numactl") == 0)
        return true;
    if (name > word && starts_with(name, "map-by="))
        return mapping_chooses_cpus(name + strlen("map-by="));
    return strcmp(previous + strspn(previous, "-"), "map-by") == 0 && mapping_chooses_cpus(word);
}

static bool variable_binds(const char *entry) {
    static const char *const requests[] = {"_binding_policy=", "_cpu_set=",        "_cpu_list=",
                                           "_cpus_per_rank=",  "_rank_file_path=", "_rankfile="};
    if (!starts_with(entry, "OMPI_MCA_") && !starts_with(entry, "PRTE_MCA_"))
        return false;
    for (size_t i = 0; i < COUNT_OF(requests); i++)
        if (strstr(entry, requests[i]))
            return true;
    return strstr(entry, "_mapping_policy=") && mapping_chooses_cpus(strchr(entry, '=') + 1);
}

/* Open MPI 4 passes its options on as variables. Open MPI 5 doesn't. */
bool binding_was_asked_for(void) {
    for (char **entry = environ; *entry; entry++)
        if (variable_binds(*entry))
            return true;
    return secure_getenv("PRTE_LAUNCHED") && has_word(find_launcher(), "cmdline", option_binds);
}

void binding_undo(bool asked_for, bool shares) {
    const long of_open_mpi = launch_number("OMPI_COMM_WORLD_LOCAL_SIZE");
    const long neighbours = of_open_mpi > 0 ? of_open_mpi : launch_number("MPI_LOCALNRANKS");
    const pid_t launcher = neighbours > 0 ? find_launcher() : 0;
    cpu_set_t own = *affinity_cpus(), all;
    if (launcher == 0 || sched_getaffinity(launcher, sizeof all, &all) != 0)
        return;
    if (!asked_for &&
        (secure_getenv("OMPI_MCA_orte_bound_at_launch") || secure_getenv("PRTE_LAUNCHED")) &&
        CPU_COUNT(&own) * neighbours < CPU_COUNT(&all))
        own = all;
    const int64_t sharers = divide_up(CPU_COUNT(&own) * neighbours, CPU_COUNT(&all));
    affinity_move(&own, shares ? (int)min_i64(sharers, neighbours) : 1);
}
