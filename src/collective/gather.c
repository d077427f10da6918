/* Gathers parts of different sizes, a slice of each at a time. */
#include "collective/gather.h"

#include "base/memory.h"
#include "base/portable.h"

enum { ROUND_BYTES = 8 << 20 }; /* of all ranks' slices */

static gbt_status gather_slices(communicator *comm, const char *mine, int64_t longest,
                                const gathered *all, const char *step) {
    const int32_t ranks = comm_size(comm), own = comm_rank(comm);
    const int64_t *start = all->start, slice = min_i64(longest, divide_up(ROUND_BYTES, ranks));
    char *slices = ALLOCATE_ZEROED(char, slice *(ranks + 1));
    if (!slices)
        return OUT_OF_MEMORY();
    char *sent = slices + slice * ranks;
    gbt_status status = GBT_OK;
    for (int64_t done = 0; done < longest && status == GBT_OK; done += slice) {
        const int64_t left = start[own + 1] - start[own] - done;
        if (left > 0)
            memcpy(sent, mine + done, (size_t)min_i64(slice, left));
        status = comm_allgather(comm, sent, slices, (size_t)slice, step);
        for (int32_t rank = 0; status == GBT_OK && rank < ranks; rank++)
            if (start[rank] + done < start[rank + 1])
                memcpy(all->bytes + start[rank] + done, slices + rank * slice,
                       (size_t)min_i64(slice, start[rank + 1] - start[rank] - done));
    }
    memory_free(slices);
    return status;
}

gbt_status comm_gather_parts(communicator *comm, const void *mine, int64_t bytes, gathered *all,
                             const char *step) {
    const int32_t ranks = host_count(comm);
    *all = (gathered){.start = ALLOCATE_ZEROED(int64_t, ranks + 1)};
    if (!all->start)
        return OUT_OF_MEMORY();
    if (ranks == 1) {
        all->start[1] = bytes;
        all->bytes = memory_copy(mine, bytes, 1);
        return all->bytes ? GBT_OK : OUT_OF_MEMORY();
    }
    TRY(comm_allgather(comm, &bytes, all->start + 1, sizeof bytes, step));
    int64_t longest = 0;
    for (int32_t rank = 0; rank < ranks; rank++) {
        longest = max_i64(longest, all->start[rank + 1]);
        all->start[rank + 1] += all->start[rank];
    }
    all->bytes = ALLOCATE(char, all->start[ranks]);
    return all->bytes ? gather_slices(comm, mine, longest, all, step) : OUT_OF_MEMORY();
}

void gathered_free(gathered *self) {
    memory_free(self->bytes);
    memory_free(self->start);
    *self = (gathered){0};
}
