/* Makes blocks of features from Arrow's batches, which stay where they are. */
#include "io/arrow/arrow.h"
#include "io/columns/categories.h"

static bool has_names(field source) {
    return source.kind == FIELD_TEXT || source.kind == FIELD_KNOWN;
}

static gbt_status load_cell(const arrow_rows *self, int32_t feature, span text, float *value) {
    if (!has_names(self->fields[feature])) {
        if (parse_float(text.begin, text.end, '.', value) != text.end)
            *value = NAN; /* a marker, since the reading refused any other text */
        *value = clamp_finite(*value);
        return GBT_OK;
    }
    const term *found = dictionary_find(&self->known[feature], text);
    *value = found ? found->value : NAN;
    return found || text.begin == text.end ? GBT_OK
                                           : levels_find_alike(&self->known[feature], text, value);
}

static gbt_status load(const row_source *source, int64_t block, row_buffer *buffer,
                       feature_rows *rows) {
    const arrow_rows *self = (const arrow_rows *)source;
    const struct ArrowArray *batch = &self->batches[self->blocks[block].batch];
    const int64_t first = self->blocks[block].first, width = self->features;
    const int64_t count = self->block_start[block + 1] - self->block_start[block];
    TRY(row_buffer_reserve(buffer, count, count * width, false));
    for (int32_t f = 0; f < width; f++) {
        const arrow_column *column = &self->columns[self->fields[f].column];
        if (!arrow_has_text(column) && !has_names(self->fields[f])) {
            arrow_numbers(column, batch, first, count, buffer->values + f, width);
            continue;
        }
        for (int64_t row = 0; row < count; row++) {
            char digits[NUMBER_TEXT_SIZE];
            span text;
            (void)arrow_text(column, batch, first + row, digits, &text);
            TRY(load_cell(self, f, text, &buffer->values[row * width + f]));
        }
    }
    *rows = (feature_rows){count, self->features, buffer->values, NULL, NULL};
    return GBT_OK;
}

void arrow_rows_free(arrow_rows *self) {
    if (!self)
        return;
    for (int64_t b = 0; self->owned && b < self->batch_count; b++)
        self->batches[b].release(&self->batches[b]);
    levels_free_indexes(self->known, self->features);
    memory_free(self->fields);
    memory_free(self->block_start);
    memory_free(self->blocks);
    memory_free(self->batches);
    memory_free(self->columns);
    memory_free(self);
}

static void free_source(row_source *source) {
    arrow_rows_free((arrow_rows *)source);
}

gbt_status arrow_attach_source(csv *file) {
    arrow_rows *self = arrow_input_of(file)->rows;
    table *result = file->owner->result;
    self->features = file->features;
    self->fields = memory_copy(file->fields, file->features, sizeof(field));
    if (!self->fields)
        return OUT_OF_MEMORY();
    TRY(levels_index(&result->schema, &self->known));
    self->base.load = load;
    self->base.free = free_source;
    self->base.block_start = self->block_start;
    result->source = &self->base;
    arrow_input_of(file)->rows = NULL;
    return GBT_OK;
}
