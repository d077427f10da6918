/* The operations on host memory. Ranks read and write each other's buffers directly. */
#include "base/portable.h"
#include "collective/communicator.h"

enum { CHUNK = 2048 }; /* values summed at a time, which stay in the first-level cache */

static void add_values(uint64_t *restrict sums, const uint64_t *restrict values, int64_t count) {
    for (int64_t i = 0; i < count; i++)
        sums[i] += values[i];
}

static void sum_part(const team_call *calls, int32_t ranks, int32_t part, int32_t parts) {
    int64_t total = (int64_t)(calls[0].bytes / sizeof(uint64_t));
    int64_t end = share_start(total, parts, part + 1);
    for (int64_t first = share_start(total, parts, part); first < end; first += CHUNK) {
        int64_t count = min_i64(CHUNK, end - first);
        uint64_t *sums = (uint64_t *)calls[0].output + first;
        for (int32_t rank = 1; rank < ranks; rank++)
            add_values(sums, (const uint64_t *)calls[rank].output + first, count);
        for (int32_t rank = 1; rank < ranks; rank++)
            memcpy((uint64_t *)calls[rank].output + first, sums, (size_t)count * sizeof *sums);
    }
}

static void copy_unless_in_place(void *to, const void *from, size_t bytes) {
    if (to != from)
        memcpy(to, from, bytes);
}

static void gather_part(const team_call *calls, int32_t ranks, int32_t part, int32_t parts) {
    size_t bytes = calls[0].bytes;
    for (int32_t to = part; to < ranks; to += parts)
        for (int32_t from = 0; from < ranks; from++)
            copy_unless_in_place((char *)calls[to].output + (size_t)from * bytes, calls[from].input,
                                 bytes);
}

static void broadcast_part(const team_call *calls, int32_t ranks, int32_t part, int32_t parts) {
    for (int32_t to = part; to < ranks; to += parts)
        copy_unless_in_place(calls[to].output, calls[0].output, calls[0].bytes);
}

gbt_status comm_allreduce_host(communicator *comm, int64_t *values, int64_t count,
                               const char *step) {
    size_t bytes = (size_t)count * sizeof *values;
    return team_meet(comm->group, comm->rank, (team_call){sum_part, NULL, values, bytes, step});
}

gbt_status comm_allgather(communicator *comm, const void *mine, void *all, size_t bytes,
                          const char *step) {
    return team_meet(comm->group, comm->rank, (team_call){gather_part, mine, all, bytes, step});
}

gbt_status comm_broadcast(communicator *comm, void *data, size_t bytes, const char *step) {
    return team_meet(comm->group, comm->rank, (team_call){broadcast_part, NULL, data, bytes, step});
}
