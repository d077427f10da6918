/* The public functions on communicators. */
#include "api/handles.h"
#include "boost/devices/devices.h"
#include "gpu/runtime/port.h"

enum { MOST_THREADS = 4096, MOST_WORKERS = 65536 };

gbt_status gbt_comm_create_threads(const gbt_params *options, gbt_comm *cluster, int64_t count,
                                   gbt_comm **workers) {
    NOT_NULL(workers);
    REQUIRE(count >= 1 && count <= MOST_THREADS, "count must be from 1 to 4096");
    for (int64_t thread = 0; thread < count; thread++)
        workers[thread] = NULL;
    return workers_of_threads(cluster, (int32_t)count, settings_of(options)->timeout, workers);
}

gbt_status gbt_comm_join_launcher(const gbt_params *options, gbt_comm **comm) {
    CLEAR_RESULT(comm);
    const params *settings = settings_of(options);
    return worker_of_launch(settings->launcher, settings->mpi_path, settings->timeout, comm);
}

gbt_status gbt_comm_create_mpi(const gbt_params *options, const void *mpi_comm, gbt_comm **comm) {
    CLEAR_RESULT(comm);
    NOT_NULL(mpi_comm);
    const params *settings = settings_of(options);
    return worker_of_mpi(mpi_comm, settings->mpi_path, settings->timeout, comm);
}

static bool is_place(int64_t rank, int64_t size) {
    return rank >= 0 && rank < size && size <= MOST_WORKERS;
}

static const char wrong_place[] = "rank must be from 0 to size - 1, and size at most 65536";

gbt_status gbt_comm_make_nccl_id(const gbt_params *options, gbt_nccl_id *id) {
    NOT_NULL(id);
    return nccl_unique_id(settings_of(options)->nccl_path, id);
}

gbt_status gbt_comm_create_nccl(const gbt_params *options, const gbt_nccl_id *id, int64_t rank,
                                int64_t size, gbt_comm **comm) {
    CLEAR_RESULT(comm);
    NOT_NULL(id);
    REQUIRE(is_place(rank, size), wrong_place);
    const params *settings = settings_of(options);
    REQUIRE(settings->device.cuda, "NCCL needs a GPU: set device, as in cuda:1");
    rank_plan plan;
    TRY(plan_ranks(settings, &plan));
    const nccl_options joining = {*id,           (int32_t)rank,
                                  (int32_t)size, place_rank(&plan, 0).ordinal,
                                  &gpu_port,     settings->nccl_path};
    return worker_of_nccl(&joining, settings->timeout, comm);
}

gbt_status gbt_comm_create_callbacks(const gbt_params *options, const gbt_comm_callbacks *callbacks,
                                     gbt_comm **comm) {
    CLEAR_RESULT(comm);
    NOT_NULL(callbacks);
    REQUIRE(callbacks->allreduce && callbacks->allgather && callbacks->broadcast,
            "all three callbacks are needed");
    REQUIRE(is_place(callbacks->rank, callbacks->size), wrong_place);
    return worker_of_callbacks(callbacks, settings_of(options)->timeout, comm);
}

gbt_status gbt_params_set_comm(gbt_params *options, gbt_comm *comm) {
    NOT_NULL(options);
    params *values = &options->values;
    values->cluster = comm;
    if (comm)
        comm_shorten_timeout(comm, values->timeout);
    if (values->nthread <= 0 || values->nthread == options->shared_threads)
        values->nthread = options->shared_threads = comm ? comm_locality(comm).threads : 0;
    return GBT_OK;
}

gbt_status gbt_comm_agree(gbt_comm *comm, gbt_status status, const char *message) {
    if (status != GBT_OK)
        set_failure_message("%s", message ? message : "no reason was given");
    return comm_conclude(comm, status, "gbt_comm_agree");
}

gbt_status gbt_comm_allgather(gbt_comm *comm, const void *mine, void *all, int64_t bytes) {
    gbt_status status = GBT_OK;
    if (bytes < 0 || (bytes > 0 && (!mine || !all)))
        status = FAIL(GBT_ERROR_ARGUMENT, "%s: a buffer is NULL, or bytes is negative", __func__);
    else if (comm)
        status = comm_allgather(comm, mine, all, (size_t)bytes, __func__);
    else if (bytes > 0)
        memmove(all, mine, (size_t)bytes);
    return comm_conclude(comm, status, __func__);
}

static gbt_status compare_parts(gbt_comm *comm, const char *bytes, const int64_t *sizes,
                                int64_t count, int64_t *rank, int64_t *part) {
    bool valid = bytes && sizes && count >= 0 && rank && part;
    for (int64_t i = 0; valid && i < count; i++)
        valid = sizes[i] >= 0;
    if (!valid)
        return FAIL(GBT_ERROR_ARGUMENT, "gbt_comm_compare: a pointer is NULL, or a size negative");
    uint64_t *digests = ALLOCATE(uint64_t, count);
    if (!digests)
        return OUT_OF_MEMORY();
    for (int64_t i = 0; i < count; bytes += sizes[i++])
        digests[i] = digest_bytes(0, bytes, (size_t)sizes[i]);
    disagreement found;
    const gbt_status status =
        comm_compare(comm, digests, count, sizeof *digests, &found, NULL, "gbt_comm_compare");
    memory_free(digests);
    *rank = found.rank;
    *part = found.item;
    return status;
}

gbt_status gbt_comm_compare(gbt_comm *comm, const void *bytes, const int64_t *sizes, int64_t count,
                            int64_t *rank, int64_t *part) {
    return comm_conclude(comm, compare_parts(comm, bytes, sizes, count, rank, part), __func__);
}

gbt_status gbt_comm_describe(const gbt_comm *comm, gbt_comm_info *info) {
    NOT_NULL(info);
    *info = (gbt_comm_info){.kind = "none", .size = 1, .host_size = 1, .speaks = true};
    if (!comm)
        return GBT_OK;
    const locality place = comm_locality(comm);
    const traffic sent = comm_traffic(comm);
    *info = (gbt_comm_info){
        place.kind,      comm_rank(comm), comm_size(comm),
        place.host_rank, place.host_size, sent.calls,
        sent.bytes,      sent.seconds,    comm_rank(comm) == 0 || comm_is_cut_off(comm)};
    return GBT_OK;
}

void gbt_comm_free(gbt_comm *comm) {
    comm_free(comm);
}
