/* Recognises mpirun and srun by their variables. */
#include "collective/mpi/loader.h"

#include <sched.h>
#include <stdlib.h>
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

launch launch_find(void) {
    const bool either =
        secure_getenv("SLURM_STEP_NUM_TASKS") && !secure_getenv(launchers[0].variable);
    for (size_t i = 0; i < COUNT_OF(launchers); i++) {
        const char *value = secure_getenv(launchers[i].variable);
        if (value)
            return (launch){launchers[i].variable,
                            launchers[i].is_size ? strtol(value, NULL, 10) : 0, launchers[i].speaks,
                            either};
    }
    return (launch){NULL, 1, OPEN_MPI, false};
}

void launch_unbind(void) {
    static const char *const requests[] = {"OMPI_MCA_hwloc_base_binding_policy",
                                           "OMPI_MCA_hwloc_base_cpu_set",
                                           "OMPI_MCA_hwloc_base_cpu_list",
                                           "OMPI_MCA_rmaps_base_mapping_policy",
                                           "OMPI_MCA_rmaps_base_cpus_per_rank",
                                           "OMPI_MCA_rmaps_rank_file_path",
                                           "OMPI_MCA_orte_rankfile"};
    for (size_t i = 0; i < COUNT_OF(requests); i++)
        if (secure_getenv(requests[i]))
            return;
    const char *neighbours = secure_getenv("OMPI_COMM_WORLD_LOCAL_SIZE");
    cpu_set_t own, all;
    if (neighbours && secure_getenv("OMPI_MCA_orte_bound_at_launch") &&
        sched_getaffinity(0, sizeof own, &own) == 0 &&
        sched_getaffinity(getppid(), sizeof all, &all) == 0 &&
        CPU_COUNT(&own) * strtol(neighbours, NULL, 10) < CPU_COUNT(&all))
        (void)sched_setaffinity(0, sizeof all, &all);
}
