/* Sends a table's floats to a GPU. Memory is allocated and freed there in a turn of its own, as
 * that could deadlock behind another job's collective. */
#include "boost/gpu_input.h"

#include "collective/turns.h"
#include "data/binned.h"
#include "gpu/backend.h"

static member_plan turn_on(int32_t ordinal) {
    return (member_plan){.gpus = (uint64_t)1 << ordinal % 64};
}

static bool has_dense_floats(const table *data) {
    return !table_is_sparse(data) && !table_bins_of(data) && data->schema.features > 0;
}

static gbt_status survey_there(table_survey *survey) {
    const strided *cells = &survey->request.resident;
    const member_plan turn = turn_on(cells->where.ordinal);
    TRY(turn_take(&turn));
    const gbt_status status = gpu_survey_rows(cells, survey);
    turn_end(&turn);
    return status;
}

static gbt_status upload(gpu_input *self, int32_t ordinal, int threads, bool *small) {
    uploaded_rows made;
    self->turn = turn_on(ordinal);
    TRY(turn_take(&self->turn));
    const gbt_status status = gpu_upload_rows(self->data, ordinal, threads, &made);
    turn_end(&self->turn);
    self->copy = made.source;
    *small = made.small;
    return status;
}

/* Rows that would mostly come back as the sample aren't sent. */
gbt_status gpu_input_cut(gpu_input *self, const rank_plan *plan, const table *data,
                         cut_request request, table_cuts *cuts) {
    *cuts = (table_cuts){0};
    if (plan->gpus == 0 || !has_dense_floats(data) || table_has_weightless_rows(data))
        return cuts_build(data, request, cuts);
    self->data = data;
    bool small = false;
    if (!table_cells(data).where.on_gpu &&
        table_own_rows(data) > 2 * sample_size_for(request.max_bin))
        TRY(upload(self, place_rank(plan, 0).ordinal, request.threads, &small));
    request.resident = self->copy ? self->copy->cells : table_cells(data);
    request.note_rows = request.resident.where.on_gpu ? survey_there : NULL;
    TRY(cuts_build(data, request, cuts));
    if (!small)
        gpu_input_free(self);
    return GBT_OK;
}

/* Pages are kept on the host, and a checkpoint's fingerprint is taken from the bins there. */
void gpu_input_offer(const gpu_input *self, const rank_plan *plan, const table *data,
                     training_job *job) {
    if (plan->gpus == 0 || !has_dense_floats(data) || job->page_rows || plan->settings->checkpoint)
        return;
    job->floats = data;
    job->resident = self->copy && self->data == data ? self->copy->cells : table_cells(data);
}

void gpu_input_free(gpu_input *self) {
    if (self->copy) {
        (void)turn_take(&self->turn); /* only one among hosts can fail */
        self->copy->free(self->copy);
        turn_end(&self->turn);
    }
    *self = (gpu_input){0};
}
