/* Copies the annotations of chosen rows, and gives them a source that filters the table's. */
#include "data/selection.h"

#include "base/memory.h"

typedef struct selection {
    row_source source;
    const table *whole;
    const int64_t *whole_start; /* [blocks + 1]: the blocks, in the rows of `whole` */
    uint64_t *chosen;           /* a bit for each of its own rows */
    arena memory;
} selection;

static bool is_chosen(const selection *self, int64_t row) {
    return self->chosen[row / 64] >> row % 64 & 1;
}

static void free_inner_buffer(void *buffer) {
    row_buffer_free(buffer);
    memory_free(buffer);
}

static gbt_status load_whole(const selection *self, int64_t block, row_buffer *buffer,
                             feature_rows *rows) {
    const row_source *inner = self->whole->source;
    const int64_t *start = self->whole_start + block;
    if (!inner) {
        *rows = rows_slice(table_rows(self->whole), start[0], start[1] - start[0]);
        return GBT_OK;
    }
    if (!buffer->state) {
        buffer->state = ALLOCATE_ZEROED(row_buffer, 1);
        buffer->free_state = free_inner_buffer;
    }
    return buffer->state ? inner->load(inner, block, buffer->state, rows) : OUT_OF_MEMORY();
}

static gbt_status load_chosen(const row_source *source, int64_t block, row_buffer *buffer,
                              feature_rows *rows) {
    const selection *self = (const selection *)source;
    feature_rows all;
    TRY(load_whole(self, block, buffer, &all));
    TRY(row_buffer_reserve(buffer, all.count, row_offset(&all, all.count) - row_offset(&all, 0),
                           source->sparse));
    int64_t count = 0, entries = 0;
    for (int64_t row = 0; row < all.count; row++) {
        if (!is_chosen(self, self->whole_start[block] + row))
            continue;
        const int64_t first = row_offset(&all, row), length = row_offset(&all, row + 1) - first;
        if (length > 0)
            memcpy(buffer->values + entries, all.values + first, (size_t)length * sizeof(float));
        if (length > 0 && source->sparse)
            memcpy(buffer->index + entries, all.index + first, (size_t)length * sizeof(int32_t));
        if (source->sparse)
            buffer->row_start[count] = entries;
        entries += length;
        count++;
    }
    if (source->sparse)
        buffer->row_start[count] = entries;
    *rows = (feature_rows){count, all.width, buffer->values, buffer->row_start, buffer->index};
    return GBT_OK;
}

static void free_selection(row_source *source) {
    arena_free(&((selection *)source)->memory);
    memory_free(source);
}

/* The source's blocks, or even ones for held rows. NULL if memory ran out. */
static const int64_t *blocks_of(const table *whole, arena *memory, int64_t *blocks) {
    if (whole->source) {
        *blocks = whole->source->blocks;
        return whole->source->block_start;
    }
    const feature_rows rows = table_rows(whole);
    *blocks = divide_up(max_i64(row_offset(&rows, rows.count), rows.count), BLOCK_VALUES);
    int64_t *start = ARENA_ARRAY(memory, int64_t, *blocks + 1);
    for (int64_t b = 0; start && b <= *blocks; b++)
        start[b] = share_start(rows.count, max_i64(*blocks, 1), b);
    return start;
}

/* `marks` begin at the table's own rows. */
static gbt_status select_features(const table *whole, const uint8_t *marks, uint8_t wanted,
                                  table *part) {
    selection *self = ALLOCATE(selection, 1);
    if (!self)
        return OUT_OF_MEMORY();
    *self = (selection){{load_chosen, free_selection, .sparse = table_is_sparse(whole)},
                        .whole = whole};
    part->source = &self->source;
    self->whole_start = blocks_of(whole, &self->memory, &self->source.blocks);
    self->chosen = ARENA_ZEROED(&self->memory, uint64_t, divide_up(table_own_rows(whole), 64));
    int64_t *start = ARENA_ZEROED(&self->memory, int64_t, self->source.blocks + 1);
    if (self->memory.failed)
        return OUT_OF_MEMORY();
    for (int64_t b = 0, count = 0; b < self->source.blocks; start[++b] = count)
        for (int64_t row = self->whole_start[b]; row < self->whole_start[b + 1]; row++) {
            self->chosen[row / 64] |= (uint64_t)(marks[row] == wanted) << row % 64;
            count += marks[row] == wanted;
        }
    self->source.block_start = start;
    return GBT_OK;
}

static int64_t count_marks(const uint8_t *marks, uint8_t wanted, int64_t first, int64_t end) {
    int64_t count = 0;
    for (int64_t row = first; row < end; row++)
        count += marks[row] == wanted;
    return count;
}

static void copy_annotations(const table *whole, int64_t from, table *part, int64_t to) {
    for (int32_t c = 0; part->labels && c < part->label_columns; c++)
        part->labels[c * part->rows + to] = whole->labels[c * whole->rows + from];
    if (part->weights)
        part->weights[to] = whole->weights[from];
    for (int32_t c = 0; part->base_margins && c < part->margin_columns; c++)
        part->base_margins[to * part->margin_columns + c] =
            whole->base_margins[from * whole->margin_columns + c];
}

static void select_queries(const table *whole, const uint8_t *marks, uint8_t wanted, table *part) {
    int64_t rows = part->query_start[0] = 0;
    for (int64_t q = 0; q < whole->queries; q++) {
        rows += count_marks(marks, wanted, whole->query_start[q], whole->query_start[q + 1]);
        if (rows > part->query_start[part->queries])
            part->query_start[++part->queries] = rows;
    }
}

gbt_status table_select(const table *whole, const uint8_t *marks, uint8_t wanted, table *part) {
    const int64_t rows = whole->rows;
    *part = (table){.rows = count_marks(marks, wanted, 0, rows),
                    .rows_before = count_marks(marks, wanted, 0, whole->rows_before),
                    .rows_after = count_marks(marks, wanted, rows - whole->rows_after, rows)};
    TRY(table_allocate_like(whole, part));
    for (int64_t from = 0, to = 0; from < rows; from++)
        if (marks[from] == wanted)
            copy_annotations(whole, from, part, to++);
    if (part->query_start)
        select_queries(whole, marks, wanted, part);
    return select_features(whole, marks + whole->rows_before, wanted, part);
}
