/* Parses a CSV chunk again, for its features alone and with their final codes. */
#include "io/columns/categories.h"
#include "io/csv/csv.h"
#include "io/csv/records.h"
#include "io/source/chunk_source.h"

typedef struct csv_reloader {
    reloader base;
    const text_loops *loops;
    char separator;
    int32_t width, features;
    number_reader numbers;
    field *fields;     /* [features]; none is FIELD_TEXT */
    dictionary *known; /* [features], or NULL if none is FIELD_KNOWN */
} csv_reloader;

__attribute__((noinline)) static gbt_status reload_cell(const csv_reloader *self,
                                                        const csv_splitter *splitter,
                                                        number_reader *numbers, int32_t feature,
                                                        float *value) {
    const field source = self->fields[feature];
    span text = csv_cell(splitter, source.column);
    *value = NAN;
    if (text.begin == text.end)
        return GBT_OK;
    if (source.kind != FIELD_KNOWN) {
        (void)cell_read_feature(numbers, text, 0, value);
        return GBT_OK;
    }
    const term *found = dictionary_find_padded(&self->known[feature], text);
    if (!found)
        return levels_find_alike(&self->known[feature], text, value);
    *value = found->value;
    return GBT_OK;
}

static gbt_status reload_row(const csv_reloader *self, const csv_records *all,
                             number_reader *numbers, float *restrict values) {
    for (int32_t f = 0; f < self->features; f++) {
        const field source = self->fields[f];
        if (source.kind == FIELD_NUMBER) {
            const bool plain = copy_numbers(all->numbers + source.column, source.run, values + f);
            const char *const *starts = all->splitter.starts + source.column;
            for (int32_t i = 0; !plain && i < source.run; i++) {
                const span raw = {starts[i], starts[i + 1] - 1};
                const bool missing = (int)(raw.begin == raw.end) | is_latest_marker(numbers, raw);
                if ((isnan(values[f + i]) != 0) > missing)
                    TRY(reload_cell(self, &all->splitter, numbers, f + i, &values[f + i]));
            }
            f += source.run - 1;
            continue;
        }
        const span raw = csv_raw_cell(&all->splitter, source.column);
        const term *found = source.kind == FIELD_KNOWN && csv_is_bare(raw)
                                ? dictionary_find_padded(&self->known[f], raw)
                                : NULL;
        if (found)
            values[f] = found->value;
        else
            TRY(reload_cell(self, &all->splitter, numbers, f, &values[f]));
    }
    return GBT_OK;
}

static void warm_levels(const csv_reloader *self, const csv_records *all) {
    for (int32_t f = 0; f < self->features; f += max_i32(self->fields[f].run, 1))
        if (self->fields[f].kind == FIELD_KNOWN)
            csv_records_warm(all, self->fields[f].column, &self->known[f]);
}

static gbt_status reload_chunk(const reloader *format, reload *job) {
    const csv_reloader *self = (const csv_reloader *)format;
    csv_records all = {{job->text, 1, self->separator, self->width, NULL}, .loops = self->loops};
    TRY(csv_records_start(&all, job->scratch, job->scratch_bytes));
    int64_t rows = 0;
    number_reader numbers = self->numbers;
    for (const csv_record *record; (record = csv_next_record(&all, self->numbers.mark));) {
        if (csv_batch_is_new(&all))
            warm_levels(self, &all);
        if (!is_digit(*record->text.begin) && csv_is_blank(&all.splitter, record))
            continue;
        if (record->cells != self->width || rows == job->part->rows)
            return GBT_OK;
        TRY(reload_row(self, &all, &numbers, job->rows->values + rows++ * self->features));
    }
    job->intact = rows == job->part->rows;
    return GBT_OK;
}

static void free_reloader(reloader *format) {
    csv_reloader *self = (csv_reloader *)format;
    levels_free_indexes(self->known, self->features);
    memory_free(self->fields);
    memory_free(self);
}

static gbt_status index_levels(csv_reloader *self, const schema *columns) {
    bool any = false;
    for (field *each = self->fields; each < self->fields + self->features; each++)
        if (each->kind == FIELD_TEXT || each->kind == FIELD_KNOWN) {
            each->kind = FIELD_KNOWN;
            any = true;
        }
    return any ? levels_index(columns, &self->known) : GBT_OK;
}

gbt_status csv_attach_source(csv *self) {
    reading *owner = self->owner;
    csv_reloader *made = ALLOCATE(csv_reloader, 1);
    if (!made)
        return OUT_OF_MEMORY();
    *made = (csv_reloader){.base = {reload_chunk, free_reloader, false},
                           .loops = text_loops_for(owner->params->cpu_level),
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
