/* Brings the workers' parts of an output to rank 0. */
#include "io/output/output_file.h"

#include <unistd.h>

enum { SLICE_BYTES = 4 << 20 };

static const char step[] = "gathering the output";

gbt_status output_parts_open(output_file *self, const char *path, const communicator *cluster) {
    if (worker_rank(cluster) == 0)
        return output_file_open(self, path);
    *self = (output_file){.name = "its part of the output to a temporary file in TMPDIR"};
    return scratch_open(&self->descriptor);
}

static gbt_status relay_part(output_file *self, communicator *cluster, int32_t from, char *slice) {
    const int32_t own = comm_rank(cluster);
    int64_t size = own == from ? lseek(self->descriptor, 0, SEEK_CUR) : 0;
    TRY(comm_broadcast_from(cluster, from, &size, sizeof size, step));
    for (int64_t done = 0; done < size; done += SLICE_BYTES) {
        const int64_t bytes = min_i64(SLICE_BYTES, size - done);
        if (own == from)
            TRY(scratch_read(self->descriptor, done, slice, bytes));
        TRY(comm_broadcast_from(cluster, from, slice, (size_t)bytes, step));
        if (own == 0)
            TRY(output_file_write(self, slice, (size_t)bytes));
    }
    return GBT_OK;
}

static gbt_status relay_parts(output_file *self, communicator *cluster) {
    char *slice = ALLOCATE(char, SLICE_BYTES);
    gbt_status status = slice ? GBT_OK : OUT_OF_MEMORY();
    for (int32_t from = 1; status == GBT_OK && from < comm_size(cluster); from++)
        status = relay_part(self, cluster, from, slice);
    memory_free(slice);
    return status;
}

/* Rank 0 commits last, once it knows that every part is whole. */
gbt_status output_parts_commit(output_file *self, communicator *cluster) {
    if (worker_count(cluster) > 1)
        TRY(relay_parts(self, cluster));
    if (worker_rank(cluster) > 0)
        TRY(output_file_commit(self));
    TRY(comm_conclude(cluster, GBT_OK, step));
    return worker_rank(cluster) == 0 ? output_file_commit(self) : GBT_OK;
}
