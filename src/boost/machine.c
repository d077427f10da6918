/* Describes the machine, and checks that the requested devices are there. */
#include "boost/machine.h"

#include "base/parallel.h"
#include "boost/ranks.h"
#include "collective/workers.h"
#include "cpu/backend.h"
#include "gpu/backend.h"

static gbt_status describe_library(const char *name, const char *use,
                                   gbt_status (*describe)(const char *, char *, size_t),
                                   const char *path, string_list *lines) {
    char text[MESSAGE_SIZE];
    if (describe(path, text, sizeof text) == GBT_OK)
        return string_list_format(lines, "%s: %s", name, text);
    return string_list_format(lines, "%s (needed for %s only): %s", name, use, failure_message());
}

gbt_status machine_describe(const params *settings, string_list *lines, int32_t *gpus) {
    TRY(string_list_format(lines, "CPU: %s, %d threads", cpu_level_name(cpu_best_level()),
                           parallel_threads(settings->nthread)));
    if (gpu_count(gpus) == GBT_OK)
        TRY(gpu_describe(*gpus, lines));
    else
        TRY(string_list_format(lines, "GPU: none: %s", failure_message()));
    TRY(describe_library("NCCL", "several GPUs", nccl_describe, settings->nccl_path, lines));
    return describe_library("MPI", "several processes", mpi_describe, settings->mpi_path, lines);
}

gbt_status machine_count_ranks(const params *settings, int32_t *ranks) {
    rank_plan plan;
    TRY(plan_ranks(settings, &plan));
    *ranks = plan.ranks;
    return GBT_OK;
}
