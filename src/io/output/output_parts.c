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

static gbt_status relay_parts(output_file *self, communicator *cluster, byte_buffer *slice) {
    const int32_t own = worker_rank(cluster);
    for (int32_t from = 1; from < worker_count(cluster); from++) {
        int64_t size = own == from ? lseek(self->descriptor, 0, SEEK_CUR) : 0;
        TRY(RESERVE(slice->bytes, slice->capacity, SLICE_BYTES));
        TRY(comm_broadcast_from(cluster, from, &size, sizeof size, step));
        for (int64_t done = 0; done < size; done += SLICE_BYTES) {
            const int64_t bytes = min_i64(SLICE_BYTES, size - done);
            if (own == from)
                TRY(scratch_read(self->descriptor, done, slice->bytes, bytes));
            TRY(comm_broadcast_from(cluster, from, slice->bytes, (size_t)bytes, step));
            if (own == 0)
                TRY(output_file_write(self, slice->bytes, (size_t)bytes));
        }
    }
    return own > 0 ? output_file_commit(self) : GBT_OK;
}

/* Rank 0 commits last, once it knows that every part is whole. */
gbt_status output_parts_commit(output_file *self, communicator *cluster) {
    byte_buffer slice = {0};
    const gbt_status status = relay_parts(self, cluster, &slice);
    memory_free(slice.bytes);
    TRY(status);
    TRY(comm_conclude(cluster, GBT_OK, step));
    return worker_rank(cluster) == 0 ? output_file_commit(self) : GBT_OK;
}
