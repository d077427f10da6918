/* Sums and faults over all the ranks that read one input. */
#include "io/source/input.h"

gbt_status share_sums(communicator *cluster, int64_t *values, int64_t count) {
    return worker_count(cluster) > 1 ? comm_allreduce(cluster, values, count, READING_STEP)
                                     : GBT_OK;
}

gbt_status share_rows_before(communicator *cluster, int64_t own, int64_t *before) {
    int64_t *counts = ALLOCATE_ZEROED(int64_t, worker_count(cluster));
    if (!counts)
        return OUT_OF_MEMORY();
    for (int32_t later = worker_rank(cluster) + 1; later < worker_count(cluster); later++)
        counts[later] = own;
    gbt_status status = share_sums(cluster, counts, worker_count(cluster));
    *before = counts[worker_rank(cluster)];
    memory_free(counts);
    return status;
}

gbt_status share_bytes(communicator *cluster, byte_buffer *mine, bytes_taker *take, void *context) {
    gathered all = {0};
    gbt_status status = mine->status;
    const int32_t ranks = worker_count(cluster);
    if (status == GBT_OK && ranks > 1)
        status = comm_gather_parts(cluster, mine->bytes, mine->size, &all, READING_STEP);
    memory_free(mine->bytes);
    for (int32_t rank = 0; all.start && rank < ranks && status == GBT_OK; rank++) {
        if (rank == worker_rank(cluster))
            continue;
        byte_reader part = {all.bytes + all.start[rank], all.bytes + all.start[rank + 1], false};
        while (part.at < part.end && !part.failed && status == GBT_OK)
            status = take(context, &part);
    }
    gathered_free(&all);
    return status;
}

gbt_status share_least(communicator *cluster, int64_t *values, int64_t count) {
    gathered all;
    const gbt_status status =
        comm_gather_parts(cluster, values, count * (int64_t)sizeof *values, &all, READING_STEP);
    for (int64_t i = 0; status == GBT_OK && i < count * worker_count(cluster); i++)
        values[i % count] = min_i64(values[i % count], ((const int64_t *)all.bytes)[i]);
    gathered_free(&all);
    return status;
}

static gbt_status take_fault(void *context, byte_reader *bytes) {
    int64_t line = take_number(bytes, 0, INT64_MAX);
    input_fault(context, line, "%s", take_text(bytes));
    return GBT_OK;
}

gbt_status share_fault(communicator *cluster, input *file) {
    byte_buffer mine = {0};
    if (file->fault_line != INT64_MAX) {
        put_number(&mine, file->fault_line);
        put_text(&mine, file->fault);
    }
    return share_bytes(cluster, &mine, take_fault, file);
}

gbt_status share_refusal(communicator *cluster, gbt_status status) {
    if (worker_count(cluster) == 1 || (status != GBT_OK && status != GBT_ERROR_DATA))
        return status;
    input first; /* with ranks for lines */
    input_init(&first, "", NULL);
    if (status != GBT_OK)
        input_fault(&first, worker_rank(cluster), "%s", failure_message());
    TRY(share_fault(cluster, &first));
    if (first.fault_line == INT64_MAX)
        return GBT_OK;
    return FAIL(GBT_ERROR_DATA, "%s (worker %d)", first.fault, (int)first.fault_line);
}
