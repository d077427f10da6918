/* Chooses the backend and places the ranks. */
#include "boost/ranks.h"

#include "base/parallel.h"
#include "cpu/backend.h"
#include "gpu/backend.h"

static gbt_status plan_gpus(const params *settings, rank_plan *plan) {
    const device_list *devices = &settings->device;
    int32_t present;
    TRY(gpu_count(&present));
    for (int32_t i = 0; i < devices->count; i++)
        if (devices->ordinals[i] >= present)
            return FAIL(
                GBT_ERROR_DEVICE,
                "there is no cuda:%d: the GPUs here are numbered 0 to %d; `gbt doctor` lists "
                "them, and CUDA_VISIBLE_DEVICES may be hiding others",
                devices->ordinals[i], present - 1);
    plan->ops = &gpu_backend;
    plan->gpus = devices->all ? present : devices->count;
    if (plan->gpus == 1)
        return GBT_OK;
    if (settings->workers > 1)
        return FAIL(GBT_ERROR_ARGUMENT,
                    "workers=%d can't be combined with several GPUs, which get one rank each; "
                    "leave workers out",
                    settings->workers);
    plan->ranks = plan->gpus;
    return GBT_OK;
}

gbt_status plan_ranks(const params *settings, rank_plan *plan) {
    *plan = (rank_plan){.settings = settings, .ops = &cpu_backend, .ranks = settings->workers};
    if (settings->cpu_level > cpu_best_level())
        return FAIL(GBT_ERROR_DEVICE, "cpu_level=%s is beyond this processor, whose best is %s",
                    cpu_level_name(settings->cpu_level), cpu_level_name(cpu_best_level()));
    return settings->device.cuda ? plan_gpus(settings, plan) : GBT_OK;
}

placement place_rank(const rank_plan *plan, int32_t rank) {
    const params *settings = plan->settings;
    int32_t gpu = plan->gpus > 1 ? rank : 0;
    return (placement){.threads = max_i32(1, parallel_threads(settings->nthread) / plan->ranks),
                       .cpu_level = settings->cpu_level,
                       .ordinal = settings->device.all ? gpu : settings->device.ordinals[gpu],
                       .sharers = settings->workers,
                       .nccl_path = settings->nccl_path};
}

member_plan plan_member(const rank_plan *plan) {
    member_plan member = {plan->settings->hosts, plan->ranks, plan->settings->timeout, 0};
    for (int32_t rank = 0; plan->gpus == plan->ranks && rank < plan->ranks; rank++)
        member.gpus |= (uint64_t)1 << place_rank(plan, rank).ordinal % 64;
    return member;
}

feature_rows rows_of_rank(feature_rows all, const communicator *comm, int64_t *first) {
    *first = share_start(all.count, comm_local_size(comm), comm_local_rank(comm));
    return rows_slice(all, *first,
                      share_start(all.count, comm_local_size(comm), comm_local_rank(comm) + 1) -
                          *first);
}
