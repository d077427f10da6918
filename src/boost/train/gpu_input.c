/* Sends a table's floats to the GPUs, a shard to each. Memory is allocated and freed there in a
 * turn of its own, as that could deadlock behind another job's collective. */
#include "boost/train/run.h"

#include "data/binned.h"

static worker_plan turn_on(row_shards shards) {
    worker_plan turn = {0};
    for (int32_t s = 0; s < shards.count; s++)
        turn.gpus |= (uint64_t)1 << shards.items[s].cells.where.ordinal % 64;
    return turn;
}

static bool has_dense_floats(const table *data) {
    return !table_is_sparse(data) && !table_bins_of(data) && data->schema.features > 0;
}

static gbt_status sketch_there(table_sketch *sketch) {
    const worker_plan turn = turn_on(sketch->request.resident);
    TRY(turn_take(&turn));
    const gbt_status status = gpu_sketch_rows(sketch);
    turn_end(&turn);
    return status;
}

/* A GPU gets the rows that its ranks will train on. */
static gbt_status upload(gpu_input *self, const rank_plan *plan, int threads) {
    const table *data = self->data;
    uploaded_rows *copy = &self->copy;
    copy->shards.items = ALLOCATE(row_shard, plan->gpus);
    copy->copies = ALLOCATE_ZEROED(row_source *, plan->gpus);
    if (!copy->shards.items || !copy->copies)
        return OUT_OF_MEMORY();
    copy->shards.count = plan->gpus;
    for (int32_t g = 0; g < plan->gpus; g++) {
        const int64_t first = shard_start(data, plan->gpus, g);
        copy->shards.items[g] = (row_shard){
            first - data->rows_before,
            packed_cells(NULL, shard_start(data, plan->gpus, g + 1) - first, data->schema.features,
                         (residence){true, place_rank(plan, g).ordinal})};
    }
    const worker_plan turn = turn_on(copy->shards);
    TRY(turn_take(&turn));
    const gbt_status status = gpu_upload_rows(data, threads, copy);
    turn_end(&turn);
    return status;
}

/* Rows that would mostly come back as the sample aren't sent. */
gbt_status gpu_input_cut(gpu_input *self, const rank_plan *plan, const table *data,
                         cut_request request, table_cuts *cuts) {
    *cuts = (table_cuts){0};
    if (plan->gpus == 0 || !has_dense_floats(data) || table_has_weightless_rows(data))
        return cuts_build(data, request, cuts);
    self->data = data;
    row_shard whole = {0, table_cells(data)};
    if (whole.cells.where.on_gpu)
        request.resident = (row_shards){&whole, 1};
    else if (table_own_rows(data) > 2 * sample_size_for(request.max_bin))
        TRY(upload(self, plan, request.threads));
    if (self->copy.sent)
        request.resident = self->copy.shards;
    request.note_rows = request.resident.count > 0 ? sketch_there : NULL;
    TRY(cuts_build(data, request, cuts));
    if (!self->copy.small)
        gpu_input_free(self);
    return GBT_OK;
}

/* Pages are kept on the host, and a checkpoint's fingerprint is taken from the bins there. */
void gpu_input_offer(const gpu_input *self, const rank_plan *plan, const table *data,
                     training_job *job) {
    if (plan->gpus == 0 || !has_dense_floats(data) || job->page_rows || plan->settings->checkpoint)
        return;
    const row_shard from =
        self->copy.sent && self->data == data
            ? self->copy.shards.items[plan->gpus > 1 ? comm_local_rank(job->comm) : 0]
            : (row_shard){0, table_cells(data)};
    const int64_t first = job->loss.sets[0].first_row - data->rows_before;
    job->floats = data;
    job->resident = strided_slice(from.cells, first - from.first, training_rows(job));
}

void gpu_input_free(gpu_input *self) {
    const uploaded_rows *copy = &self->copy;
    const worker_plan turn = turn_on(copy->shards);
    (void)turn_take(&turn); /* only one among workers can fail */
    for (int32_t s = 0; s < copy->shards.count; s++)
        if (copy->copies[s])
            copy->copies[s]->free(copy->copies[s]);
    turn_end(&turn);
    memory_free(copy->copies);
    memory_free(copy->shards.items);
    *self = (gpu_input){0};
}
