/* Describes the machine, and checks that the requested devices are there. */
#include "boost/machine.h"

#include "base/parallel.h"
#include "boost/ranks.h"
#include "cpu/backend.h"
#include "gpu/backend.h"

gbt_status machine_describe(const params *settings, string_list *lines, int32_t *gpus) {
    TRY(string_list_format(lines, "CPU: %s, %d threads", cpu_level_name(cpu_best_level()),
                           parallel_threads(settings->nthread)));
    if (gpu_count(gpus) == GBT_OK)
        TRY(gpu_describe(*gpus, lines));
    else
        TRY(string_list_format(lines, "GPU: none: %s", failure_message()));
    char nccl[MESSAGE_SIZE];
    if (nccl_describe(settings->nccl_path, nccl, sizeof nccl) == GBT_OK)
        return string_list_format(lines, "NCCL: %s", nccl);
    return string_list_format(lines, "NCCL (needed for several GPUs only): %s", failure_message());
}

gbt_status machine_count_ranks(const params *settings, int32_t *ranks) {
    rank_plan plan;
    TRY(plan_ranks(settings, &plan));
    *ranks = plan.ranks;
    return GBT_OK;
}
