/* Writes the binned cache, front to back. */
#define XXH_INLINE_ALL
#include <xxhash.h>

#include "data/missing.h"
#include "io/cache/cache.h"
#include "io/cache/format.h"
#include "io/output/output_file.h"

typedef struct cache_writer {
    XXH3_state_t checksum; /* of the description so far */
    output_file file;
    int64_t size;            /* of the body so far */
    char *stretch;           /* [CACHE_STRETCH]: its latest bytes */
    byte_buffer description; /* which begins with the checksums of the stretches before */
} cache_writer;

static gbt_status end_stretch(cache_writer *self, size_t bytes) {
    put_number(&self->description, (int64_t)digest_bytes(0, self->stretch, bytes));
    return output_file_write(&self->file, self->stretch, bytes);
}

static gbt_status append(void *context, const void *piece, int64_t count) {
    cache_writer *self = context;
    const char *bytes = piece;
    while (count > 0) {
        const int64_t used = self->size % CACHE_STRETCH;
        const int64_t part = min_i64(count, CACHE_STRETCH - used);
        memcpy(self->stretch + used, bytes, (size_t)part);
        bytes += part;
        count -= part;
        self->size += part;
        if (used + part == CACHE_STRETCH)
            TRY(end_stretch(self, CACHE_STRETCH));
    }
    return GBT_OK;
}

static gbt_status append_at(cache_writer *self, int64_t offset, const void *bytes, int64_t count) {
    static const char zeros[CACHE_ALIGNMENT];
    while (self->size < offset)
        TRY(append(self, zeros, min_i64(offset - self->size, CACHE_ALIGNMENT)));
    return append(self, bytes, count);
}

static gbt_status append_bins(cache_writer *self, int64_t offset, const bin_matrix *matrix,
                              const void *bytes, int64_t count) {
    TRY(append_at(self, offset, NULL, 0));
    return bin_pages_read(matrix, bytes, count, append, self);
}

static gbt_status write_body(cache_writer *self, const table *binned, const cache_shape *shape) {
    const bin_layout *layout = &table_bins_of(binned)->layout;
    const bin_matrix *matrix = &table_bins_of(binned)->matrix;
    const int64_t rows = shape->rows, floats = rows * (int64_t)sizeof(float);
    int64_t start[SECTION_COUNT + 1];
    cache_place_sections(shape, layout, start);
    cache_head head = {.version = has_missing_rule(&binned->schema) ? CACHE_VERSION : 1};
    memcpy(head.magic, CACHE_MAGIC, sizeof head.magic);
    TRY(append_at(self, 0, &head, sizeof head));
    TRY(append_at(self, start[SECTION_LABELS], binned->labels, floats * shape->label_columns));
    TRY(append_at(self, start[SECTION_WEIGHTS], binned->weights, floats * shape->weight_columns));
    TRY(append_at(self, start[SECTION_MARGINS], binned->base_margins,
                  floats * shape->margin_columns));
    for (const bin_tile *tile = layout->tiles; tile < layout->tiles + layout->tile_count; tile++)
        TRY(append_bins(self, start[SECTION_TILES] + tile->offset * padded(rows), matrix,
                        tile_cells(matrix, tile), rows * tile->stride));
    for (const binned_feature *feature = layout->features;
         feature < layout->features + layout->tiled_features; feature++)
        TRY(append_bins(self, start[SECTION_COLUMNS] + feature->column_offset * padded(rows),
                        matrix, column_cells(matrix, feature), rows * feature->cell_bytes));
    TRY(append_bins(self, start[SECTION_ROW_START], matrix, matrix->row_start,
                    matrix->row_start ? (rows + 1) * 8 : 0));
    TRY(append_bins(self, start[SECTION_ENTRIES], matrix, matrix->entries, shape->entries * 4));
    TRY(append_at(self, start[SECTION_COUNT], NULL, 0));
    const int64_t rest = self->size % CACHE_STRETCH;
    return rest > 0 ? end_stretch(self, (size_t)rest) : GBT_OK;
}

static void put_origin(const read_request *origin, byte_buffer *out) {
    put_text(out, origin->objective ? origin->objective->name : NULL);
    put_number(out, origin->classes);
    for (const param *key = param_table; key < param_table + param_count; key++) {
        const char *value = column_key_value(origin->params, key);
        if (value && *value) {
            put_text(out, key->name);
            put_text(out, value);
        }
    }
    put_text(out, NULL);
}

static void put_cuts(const table_cuts *cuts, byte_buffer *out) {
    put_number(out, cuts->rows);
    put_number(out, cuts->sparse);
    put_number(out, cuts->max_bin);
    put_number(out, cuts->count);
    for (int32_t f = 0; f < cuts->count; f++) {
        const feature_cuts *feature = &cuts->features[f];
        put_number(out, feature->id);
        put_number(out, feature->present);
        put_number(out, feature->bins);
        put_items(out, feature->edges, feature->bins, sizeof(float));
        buffer_drain(out);
    }
}

static gbt_status write_description(void *context, const void *bytes, size_t size) {
    cache_writer *self = context;
    (void)XXH3_64bits_update(&self->checksum, bytes, size);
    return output_file_write(&self->file, bytes, size);
}

static gbt_status write_file(cache_writer *self, const table *binned, const read_request *origin,
                             const string_list *notes) {
    byte_buffer *description = &self->description;
    const table_bins *bins = table_bins_of(binned);
    const cache_shape shape = {
        binned->rows, binned->labels ? binned->label_columns : 0, binned->weights != NULL,
        binned->base_margins ? binned->margin_columns : 0, bin_matrix_entries(&bins->matrix)};
    TRY(write_body(self, binned, &shape));
    (void)XXH3_64bits_reset(&self->checksum);
    description->sink = write_description;
    description->context = self;
    put_items(description, &shape, 1, sizeof shape);
    put_number(description, binned->queries);
    put_items(description, binned->query_start, binned->queries, sizeof(int64_t));
    schema_put(&binned->schema, description);
    put_cuts(&bins->cuts, description);
    put_texts(description, notes);
    put_origin(origin, description);
    if (has_missing_rule(&binned->schema))
        missing_put(&binned->schema.missing, description);
    buffer_flush(description);
    TRY(description->status);
    const cache_tail tail = {self->size, XXH3_64bits_digest(&self->checksum)};
    TRY(output_file_write(&self->file, &tail, sizeof tail));
    return output_file_commit(&self->file);
}

gbt_status cache_write(const table *binned, const read_request *origin, const string_list *notes,
                       const char *path) {
    cache_writer self = {.stretch = ALLOCATE(char, CACHE_STRETCH)};
    if (!self.stretch)
        return OUT_OF_MEMORY();
    gbt_status status = output_file_open(&self.file, path);
    if (status == GBT_OK)
        status = write_file(&self, binned, origin, notes);
    output_file_close(&self.file);
    memory_free(self.description.bytes);
    memory_free(self.stretch);
    return status;
}
