/* Gathers parts of different sizes, and compares the ranks' items. */
#include "collective/communicator.h"

gbt_status comm_gather_parts(communicator *comm, const void *mine, int64_t bytes, gathered *all,
                             const char *step) {
    const int32_t ranks = worker_count(comm);
    *all = (gathered){.start = ALLOCATE_ZEROED(int64_t, ranks + 1)};
    if (!all->start)
        return OUT_OF_MEMORY();
    TRY(comm_allgather(comm, &bytes, all->start + 1, sizeof bytes, step));
    for (int32_t rank = 0; rank < ranks; rank++)
        all->start[rank + 1] += all->start[rank];
    all->bytes = ALLOCATE(char, all->start[ranks]);
    if (!all->bytes)
        return OUT_OF_MEMORY();
    if (bytes > 0)
        memcpy(all->bytes + all->start[worker_rank(comm)], mine, (size_t)bytes);
    return comm_exchange(comm,
                         (exchange){GATHER, all->bytes, 1, .start = all->start, .step = step});
}

void gathered_free(gathered *self) {
    memory_free(self->bytes);
    memory_free(self->start);
    *self = (gathered){0};
}

gbt_status comm_compare(communicator *comm, const void *items, int64_t count, size_t size,
                        disagreement *found, void *pair, const char *step) {
    const int64_t total = count * worker_count(comm);
    *found = (disagreement){0};
    if (total == count)
        return GBT_OK;
    char *all = memory_allocate(total, size);
    const gbt_status status =
        all ? comm_allgather(comm, items, all, (size_t)count * size, step) : OUT_OF_MEMORY();
    for (int64_t at = count; status == GBT_OK && found->rank == 0 && at < total; at++) {
        const char *first = all + (size_t)(at % count) * size, *other = all + (size_t)at * size;
        if (memcmp(first, other, size) != 0)
            *found = (disagreement){(int32_t)(at / count), at % count};
        if (found->rank > 0 && pair)
            memcpy(mempcpy(pair, first, size), other, size);
    }
    memory_free(all);
    return status;
}
