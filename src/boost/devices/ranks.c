/* Chooses the backend and places the ranks, and describes the devices that there are. */
#include "boost/devices/devices.h"

#include "cpu/backend.h"
#include "gpu/backend.h"

/* Every process of a launch has the same keys, so its place on its machine chooses its GPU. A
 * process that sees just one may have been given its own; if not, NCCL says so. */
static gbt_status choose_launched_gpu(const device_list *devices, locality place, int32_t present,
                                      rank_plan *plan) {
    if (devices->all && place.host_size > 1)
        return FAIL(GBT_ERROR_ARGUMENT,
                    "with device=cuda:all the %d processes on this machine would each take every "
                    "GPU; use device=cuda, or start one process on each machine",
                    place.host_size);
    if (devices->all || present == 1)
        return GBT_OK;
    plan->first_gpu = place.host_rank;
    if (place.host_size <= present)
        return GBT_OK;
    return FAIL(GBT_ERROR_DEVICE,
                "this machine has %d processes of the job and %d GPUs; start at most one process "
                "for each GPU",
                place.host_size, present);
}

static gbt_status plan_gpus(const params *settings, rank_plan *plan) {
    const device_list *devices = &settings->device;
    int32_t present;
    const locality place = settings->cluster ? comm_locality(settings->cluster) : (locality){0};
    if (place.launched && devices->numbered)
        return FAIL(GBT_ERROR_ARGUMENT,
                    "under mpirun or srun every process would take the same cuda:%d; use "
                    "device=cuda, which gives each its own GPU, and choose GPUs with "
                    "CUDA_VISIBLE_DEVICES",
                    devices->ordinals[0]);
    TRY(gpu_count(&present));
    if (place.launched)
        TRY(choose_launched_gpu(devices, place, present, plan));
    for (int32_t i = 0; i < devices->count; i++)
        if (devices->ordinals[i] >= present)
            return FAIL(GBT_ERROR_DEVICE,
                        "there is no cuda:%d: the GPUs here are numbered 0 to %d, and "
                        "CUDA_VISIBLE_DEVICES may be hiding others",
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
                       .ordinal = plan->first_gpu +
                                  (settings->device.all ? gpu : settings->device.ordinals[gpu]),
                       .sharers = settings->workers,
                       .nccl_path = settings->nccl_path};
}

worker_plan plan_worker(const rank_plan *plan) {
    worker_plan worker = {plan->settings->cluster, plan->ranks, plan->settings->timeout, 0};
    for (int32_t rank = 0; plan->gpus == plan->ranks && rank < plan->ranks; rank++)
        worker.gpus |= (uint64_t)1 << place_rank(plan, rank).ordinal % 64;
    return worker;
}

int32_t count_lanes(const rank_plan *plan, int32_t runs, bool small) {
    const params *settings = plan->settings;
    if (worker_count(settings->cluster) > 1 || settings->workers > 1)
        return 1;
    if (plan->gpus > 0)
        return runs > 1 ? plan->gpus : 1;
    return small ? min_i32(parallel_threads(settings->nthread), runs) : 1;
}

void place_in_lane(const rank_plan *plan, int32_t lanes, int32_t index, params *settings) {
    if (lanes > 1 && plan->gpus > 0)
        settings->device = (device_list){
            .cuda = true, .count = 1, .ordinals = {place_rank(plan, index % lanes).ordinal}};
    else if (lanes > 1)
        settings->nthread = parallel_threads(settings->nthread) / lanes;
    if (lanes > 1)
        settings->cluster = NULL;
}

int64_t shard_start(const table *data, int32_t ranks, int32_t rank) {
    return nearest_query_start(data,
                               data->rows_before + share_start(table_own_rows(data), ranks, rank));
}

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
