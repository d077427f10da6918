/* Looks in a training file for features and labels that floats can't hold. */
#include "io/columns/reading.h"

gbt_status precision_aim(reading *self, int64_t lines, int32_t width) {
    if (!searches_knots(self) || self->knots.stage == KNOTS_SETTLED)
        return GBT_OK;
    TRY(share_sums(self->params->cluster, &lines, 1));
    knot_search_aim(&self->knots, self->knots.stage == KNOTS_SCREENING ? lines : job_rows(self),
                    width);
    for (int t = 0; t < self->threads; t++)
        self->per_thread[t].sample.size = 0;
    return GBT_OK;
}

void sample_text(reading *self, const chunk *part, int32_t feature, span text) {
    double value;
    if (cell_classify(text, self->style, &value) == CELL_NUMBER)
        sample_number(self, part, feature, value);
}

void sample_number(reading *self, const chunk *part, int32_t feature, double value) {
    byte_buffer *sample = &self->per_thread[part->thread].sample;
    if (feature >= 0)
        knot_search_note(&self->knots, feature, value, sample);
    else if (self->knots.stage == KNOTS_SCREENING && reads_labels_of(self, LABELS_REAL))
        put_items(sample, &(sampled_cell){value, feature}, 1, sizeof(sampled_cell));
}

/* Refuses labels that rounding moves by a good part of their range. */
static gbt_status check_label(const reading *self, const byte_buffer *sample, int32_t which) {
    enum { STEPS = 4096 };
    double low = INFINITY, high = -INFINITY, moved = 0;
    const sampled_cell *cells = (const void *)sample->bytes;
    for (int64_t i = 0; i < sample->size / (int64_t)sizeof *cells; i++) {
        if (cells[i].feature != sampled_label(which))
            continue;
        low = fmin(low, cells[i].value);
        high = fmax(high, cells[i].value);
        moved = fmax(moved, fabs(cells[i].value - (float)cells[i].value));
    }
    if (low > high || !cells_differ(low, high) || moved * STEPS <= high - low)
        return GBT_OK;
    return FAIL(GBT_ERROR_DATA,
                "%s: the labels lie from %.16g to %.16g, and differ in more digits than a 32-bit "
                "float has; subtract %.16g from them, and add it to the predictions",
                self->file.path, low, high, low);
}

static gbt_status take_cells(void *context, byte_reader *bytes) {
    const int64_t size = bytes->end - bytes->at;
    put_items(context, take_items(bytes, size, 1), size, 1);
    return GBT_OK;
}

gbt_status share_sample(communicator *cluster, byte_buffer *sample) {
    byte_buffer mine = {.status = sample->status};
    if (worker_count(cluster) > 1 && sample->size > 0)
        put_items(&mine, sample->bytes, sample->size, 1);
    return share_bytes(cluster, &mine, take_cells, sample);
}

gbt_status precision_judge(reading *self, int32_t features, bool *again) {
    *again = false;
    if (self->knots.bar == 0 || self->file.fault_line != INT64_MAX)
        return GBT_OK;
    byte_buffer *all = &self->per_thread[0].sample;
    for (int t = 1; t < self->threads; t++) {
        const byte_buffer *own = &self->per_thread[t].sample;
        TRY(own->status);
        if (own->size > 0)
            put_items(all, own->bytes, own->size, 1);
    }
    TRY(share_sample(self->params->cluster, all));
    for (int32_t which = 0; which < self->result->label_columns && !self->request->like; which++)
        TRY(check_label(self, all, which));
    TRY(knot_search_judge(&self->knots, all, features));
    *again = self->knots.stage != KNOTS_SETTLED || self->knots.added;
    return GBT_OK;
}
