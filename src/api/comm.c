/* The public functions on communicators. */
#include "api/handles.h"
#include "collective/members.h"

enum { MOST_THREADS = 4096 };

gbt_status gbt_comm_create_threads(const gbt_params *options, gbt_comm *hosts, int64_t count,
                                   gbt_comm **members) {
    NOT_NULL(members);
    REQUIRE(count >= 1 && count <= MOST_THREADS, "count must be from 1 to 4096");
    for (int64_t thread = 0; thread < count; thread++)
        members[thread] = NULL;
    return members_of_threads(hosts, (int32_t)count, settings_of(options)->timeout, members);
}

gbt_status gbt_comm_join_launcher(const gbt_params *options, gbt_comm **comm) {
    CLEAR_RESULT(comm);
    (void)options;
    return GBT_OK;
}

gbt_status gbt_params_set_comm(gbt_params *options, gbt_comm *comm) {
    NOT_NULL(options);
    params *values = &options->values;
    values->hosts = comm;
    if (values->nthread <= 0 || values->nthread == options->shared_threads)
        values->nthread = options->shared_threads = comm ? comm_seat(comm).threads : 0;
    return GBT_OK;
}

gbt_status gbt_comm_agree(gbt_comm *comm, gbt_status status, const char *message) {
    if (status != GBT_OK)
        set_failure_message("%s", message ? message : "no reason was given");
    return comm_conclude(comm, status, "gbt_comm_agree");
}

gbt_status gbt_comm_allgather(gbt_comm *comm, const void *mine, void *all, int64_t bytes) {
    if (bytes < 0 || (bytes > 0 && (!mine || !all)))
        return comm_conclude(
            comm, FAIL(GBT_ERROR_ARGUMENT, "%s: a buffer is NULL, or bytes is negative", __func__),
            __func__);
    if (comm)
        return comm_conclude(comm, comm_allgather(comm, mine, all, (size_t)bytes, __func__),
                             __func__);
    if (bytes > 0)
        memmove(all, mine, (size_t)bytes);
    return GBT_OK;
}

gbt_status gbt_comm_describe(const gbt_comm *comm, gbt_comm_info *info) {
    NOT_NULL(info);
    *info = (gbt_comm_info){.kind = "none", .size = 1, .host_size = 1, .speaks = true};
    if (!comm)
        return GBT_OK;
    const seat place = comm_seat(comm);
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
