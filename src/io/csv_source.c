/* Parses a CSV chunk again, for its features alone and with their final codes. */
#include "io/chunk_source.h"
#include "io/csv.h"
#include "io/levels.h"

typedef struct csv_reloader {
    reloader base;
    char separator;
    int32_t width, features;
    number_reader numbers;
    field *fields;     /* [features]; none is FIELD_TEXT */
    dictionary *known; /* [features], or NULL if none is FIELD_KNOWN */
} csv_reloader;

__attribute__((noinline)) static gbt_status
reload_cell(const csv_reloader *self, const csv_splitter *splitter, int32_t feature, float *value) {
    const field source = self->fields[feature];
    span text = csv_cell(splitter, source.column);
    *value = NAN;
    if (text.begin == text.end)
        return GBT_OK;
    if (source.kind != FIELD_KNOWN) {
        number_reader numbers = self->numbers;
        (void)cell_read_feature(&numbers, text, 0, value);
        return GBT_OK;
    }
    const term *found = dictionary_find_padded(&self->known[feature], text);
    if (!found)
        return levels_find_alike(&self->known[feature], text, value);
    *value = found->value;
    return GBT_OK;
}

static gbt_status reload_row(const csv_reloader *self, const csv_splitter *shared,
                             float *restrict values) {
    const field *fields = self->fields;
    const csv_splitter splitter = *shared;
    const char mark = self->numbers.mark;
    for (int32_t f = 0, features = self->features; f < features; f++) {
        span raw = csv_raw_cell(&splitter, fields[f].column);
        if (fields[f].kind != FIELD_KNOWN) {
            if (parse_plain(raw, mark, &values[f]))
                continue;
        } else if (csv_is_bare(raw)) {
            const term *found = dictionary_find_padded(&self->known[f], raw);
            if (found) {
                values[f] = found->value;
                continue;
            }
        }
        TRY(reload_cell(self, shared, f, &values[f]));
    }
    return GBT_OK;
}

static gbt_status reload_chunk(const reloader *format, reload *job) {
    const csv_reloader *self = (const csv_reloader *)format;
    TRY(RESERVE(*job->scratch, *job->scratch_bytes,
                (self->width + SPARE_STARTS) * (int64_t)sizeof(char *)));
    csv_splitter splitter = {job->text, 1, self->separator, self->width,
                             (const char **)*job->scratch};
    int64_t rows = 0;
    while (splitter.rest.begin < splitter.rest.end) {
        csv_record record = csv_split(&splitter);
        if (!is_digit(*record.text.begin) && csv_is_blank(&splitter, &record))
            continue;
        if (record.cells != self->width || rows == job->part->rows)
            return GBT_OK;
        TRY(reload_row(self, &splitter, job->rows->values + rows++ * self->features));
    }
    job->intact = rows == job->part->rows;
    return GBT_OK;
}

static void free_reloader(reloader *format) {
    csv_reloader *self = (csv_reloader *)format;
    for (int32_t f = 0; self->known && f < self->features; f++)
        dictionary_free(&self->known[f]);
    memory_free(self->known);
    memory_free(self->fields);
    memory_free(self);
}

static gbt_status index_levels(csv_reloader *self, const schema *columns) {
    for (int32_t f = 0; f < self->features; f++) {
        if (self->fields[f].kind != FIELD_TEXT && self->fields[f].kind != FIELD_KNOWN)
            continue;
        if (!self->known)
            self->known = ALLOCATE_ZEROED(dictionary, self->features);
        if (!self->known)
            return OUT_OF_MEMORY();
        self->fields[f].kind = FIELD_KNOWN;
        TRY(levels_index(&columns->kinds[f].levels, &self->known[f]));
    }
    return GBT_OK;
}

gbt_status csv_attach_source(csv *self) {
    reading *owner = self->owner;
    csv_reloader *made = ALLOCATE(csv_reloader, 1);
    if (!made)
        return OUT_OF_MEMORY();
    *made = (csv_reloader){.base = {reload_chunk, free_reloader, false},
                           .separator = self->separator,
                           .width = self->width,
                           .features = self->features,
                           .numbers = number_reader_start(owner->either_mark),
                           .fields = memory_copy(self->fields, self->features, sizeof(field))};
    made->numbers.mark = self->mark;
    gbt_status status = made->fields ? index_levels(made, &owner->result->schema) : OUT_OF_MEMORY();
    if (status == GBT_OK)
        return chunk_source_attach(owner, &made->base);
    free_reloader(&made->base);
    return status;
}
