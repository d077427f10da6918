/* Recognises mpirun and srun by their variables, and finds out whether MPI could start. */
#include "collective/mpi/loader.h"

#include <errno.h>
#include <limits.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* The first that is set counts, as mpirun's processes may inherit Slurm's. SLURM_NTASKS is no
 * sign: a batch script has it too. */
static const struct {
    const char *variable;
    bool is_size;
    mpi_flavour speaks;
} launchers[] = {
    {"OMPI_COMM_WORLD_SIZE", true, OPEN_MPI},
    {"PMI_SIZE", true, MPICH},
    {"PMI_PORT", false, MPICH},
    {"SLURM_STEP_NUM_TASKS", true, OPEN_MPI},
    {"PMIX_RANK", false, OPEN_MPI},
};

long launch_number(const char *variable) {
    const char *text = secure_getenv(variable);
    return text ? strtol(text, NULL, 10) : -1;
}

/* Whether this is a command in the shell of `srun --pty`, whose variables speak of the shell. A job
 * that is started from there inherits them, but then has mpirun's too, or is srun's own task, or
 * runs under a task without a terminal. */
static bool is_in_slurm_shell(void) {
    if (!secure_getenv("SLURM_PTY_PORT") || launch_number("SLURM_PROCID") > 0 ||
        secure_getenv("OMPI_COMM_WORLD_SIZE") || secure_getenv("PRTE_LAUNCHED") ||
        secure_getenv("MPI_LOCALNRANKS"))
        return false;
    const long task = launch_number("SLURM_TASK_PID");
    char path[64], input[16] = "";
    (void)snprintf(path, sizeof path, "/proc/%ld/fd/0", task);
    return task != getpid() &&
           (readlink(path, input, sizeof input - 1) < 0 || strstr(input, "/dev/pt") == input);
}

launch launch_find(void) {
    const bool either =
        secure_getenv("SLURM_STEP_NUM_TASKS") && !secure_getenv(launchers[0].variable);
    for (size_t i = 0; i < COUNT_OF(launchers); i++) {
        const char *variable = launchers[i].variable;
        if (!secure_getenv(variable))
            continue;
        const long size = launchers[i].is_size ? launch_number(variable) : 0;
        return (launch){variable, is_in_slurm_shell() ? 1 : size, launchers[i].speaks, either};
    }
    return (launch){NULL, 1, OPEN_MPI, false};
}

static bool has_pmi_variable(void) {
    for (char **entry = environ; *entry; entry++)
        if (strncmp(*entry, "PMI_", 4) == 0 || strncmp(*entry, "PMIX_RANK=", 10) == 0)
            return true;
    return false;
}

static bool is_connected(int descriptor) {
    struct stat facts;
    struct pollfd hang_up = {descriptor, POLLRDHUP, 0};
    return fstat(descriptor, &facts) == 0 && S_ISSOCK(facts.st_mode) && poll(&hang_up, 1, 0) <= 0;
}

/* Whether the port of PMIx's server is known to be closed. Connecting to it would make the launcher
 * complain. */
static bool pmix_server_is_gone(void) {
    const char *address = secure_getenv("PMIX_SERVER_URI2");
    FILE *sockets = address && strstr(address, ";tcp4://") ? fopen("/proc/net/tcp", "re") : NULL;
    if (!sockets)
        return false;
    char listener[64], line[256];
    (void)snprintf(listener, sizeof listener, ":%04lX 00000000:0000 0A ",
                   strtoul(strrchr(address, ':') + 1, NULL, 10));
    bool listens = false, lists_any = false;
    while (!listens && fgets(line, sizeof line, sockets)) {
        listens = strstr(line, listener);
        lists_any = true;
    }
    (void)fclose(sockets);
    return lists_any && !listens && strstr(address, "//127.");
}

/* Under Open MPI 4 a rank can start MPI once. The first start leaves a mark in the job's temporary
 * folder, which mpirun removes. */
static bool rank_is_used_up(void) {
    const char *folder = secure_getenv("OMPI_MCA_orte_jobfam_session_dir");
    char mark[PATH_MAX];
    return folder &&
           snprintf(mark, sizeof mark, "%s/gbt-%ld-%ld", folder, launch_number("PMIX_NAMESPACE"),
                    launch_number("OMPI_COMM_WORLD_RANK")) < PATH_MAX &&
           mknod(mark, S_IFREG | 0600, 0) != 0 && errno == EEXIST;
}

gbt_status launch_check(launch started) {
    const long descriptor = launch_number("PMI_FD");
    const char *fault = NULL;
    if (strcmp(started.variable, "SLURM_STEP_NUM_TASKS") == 0 && !has_pmi_variable())
        fault = "srun has prepared no MPI; give it --mpi=pmix for Open MPI or --mpi=pmi2 for MPICH";
    else if (started.speaks == MPICH && descriptor >= 0 && !is_connected((int)descriptor))
        fault = "its connection to the launcher is closed; have the launcher start each command";
    else if (started.speaks == OPEN_MPI && pmix_server_is_gone())
        fault = "its launcher has ended; start it with a new one";
    else if (started.speaks == OPEN_MPI && rank_is_used_up())
        fault = "an earlier command has used up its rank; have the launcher start each command";
    return fault ? FAIL(GBT_ERROR_COLLECTIVE,
                        "%s says that this process is one of several, but %s, or set launcher=none "
                        "to run alone",
                        started.variable, fault)
                 : GBT_OK;
}
