/* Copies the annotations of chosen rows, and filters or copies their features. */
#include "data/table.h"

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

/* Adds a row to `to`, which has so many `rows` and `entries` so far. Returns its entries. */
static int64_t append_row(const feature_rows *from, int64_t row, row_buffer *to, int64_t rows,
                          int64_t entries) {
    const int64_t first = row_offset(from, row), length = row_offset(from, row + 1) - first;
    if (length > 0)
        memcpy(to->values + entries, from->values + first, (size_t)length * sizeof(float));
    if (length > 0 && to->row_start)
        memcpy(to->index + entries, from->index + first, (size_t)length * sizeof(int32_t));
    if (to->row_start)
        to->row_start[rows + 1] = entries + length;
    return length;
}

static gbt_status load_chosen(const row_source *source, int64_t block, row_buffer *buffer,
                              feature_rows *rows) {
    const selection *self = (const selection *)source;
    feature_rows all;
    TRY(load_whole(self, block, buffer, &all));
    TRY(row_buffer_reserve(buffer, all.count, row_offset(&all, all.count) - row_offset(&all, 0),
                           source->sparse));
    int64_t count = 0, entries = 0;
    if (source->sparse)
        buffer->row_start[0] = 0;
    for (int64_t row = 0; row < all.count; row++)
        if (is_chosen(self, self->whole_start[block] + row))
            entries += append_row(&all, row, buffer, count++, entries);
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

/* `query_start` has room for all of the table's queries, which is enough if none comes twice. */
static gbt_status gather_queries(const table *whole, const int64_t *rows, uint8_t *seen,
                                 table *part) {
    for (int64_t i = 0, last = -1; i < part->rows; i++) {
        const int64_t query = last_at_most_u64((const uint64_t *)whole->query_start,
                                               (int32_t)whole->queries, (uint64_t)rows[i]);
        if (query != last && seen[query]++)
            return FAIL(GBT_ERROR_ARGUMENT,
                        "row %lld is apart from the other rows of its query; put them side by side",
                        (long long)rows[i]);
        if (query != last)
            part->query_start[part->queries++] = i;
        last = query;
    }
    part->query_start[part->queries] = part->rows;
    return GBT_OK;
}

/* `held` has each of the chosen rows once, at its `place`. */
static gbt_status gather_features(const feature_rows *held, const int64_t *place,
                                  const int64_t *rows, bool sparse, table *part) {
    int64_t entries = 0;
    for (int64_t i = 0; i < part->rows; i++)
        entries += row_offset(held, place[rows[i]] + 1) - row_offset(held, place[rows[i]]);
    row_buffer copy = {.values = part->values = ALLOCATE(float, entries)};
    if (sparse) {
        copy.row_start = part->row_start = ALLOCATE_ZEROED(int64_t, part->rows + 1);
        copy.index = part->index = ALLOCATE(int32_t, entries);
    }
    if (!copy.values || (sparse && (!copy.row_start || !copy.index)))
        return OUT_OF_MEMORY();
    for (int64_t i = 0, done = 0; i < part->rows; i++)
        done += append_row(held, place[rows[i]], &copy, i, done);
    return GBT_OK;
}

/* A source gives its rows only in order, so the chosen ones are first held that way. */
static gbt_status gather_rows(const table *whole, const int64_t *rows, int threads, arena *memory,
                              table *part) {
    uint8_t *marks = ARENA_ZEROED(memory, uint8_t, whole->rows);
    uint8_t *seen = ARENA_ZEROED(memory, uint8_t, whole->queries);
    int64_t *place = ARENA_ARRAY(memory, int64_t, whole->rows);
    TRY(memory->failed ? OUT_OF_MEMORY() : table_allocate_like(whole, part));
    for (int64_t i = 0; i < part->rows; i++) {
        marks[rows[i]] = true;
        copy_annotations(whole, rows[i], part, i);
    }
    if (whole->queries)
        TRY(gather_queries(whole, rows, seen, part));
    table distinct = {.schema.features = whole->schema.features};
    for (int64_t row = 0; row < whole->rows; distinct.rows += marks[row++])
        place[row] = distinct.rows;
    row_buffer room = {0};
    feature_rows held;
    gbt_status status = select_features(whole, marks, true, &distinct);
    if (status == GBT_OK)
        status = table_hold(&distinct, 0, distinct.rows, threads, &room, &held);
    if (status == GBT_OK)
        status = gather_features(&held, place, rows, table_is_sparse(whole), part);
    row_buffer_free(&room);
    table_free(&distinct);
    return status;
}

gbt_status table_gather(const table *whole, const int64_t *rows, int64_t count, int threads,
                        table *part) {
    *part = (table){.rows = count};
    for (int64_t i = 0; i < count; i++)
        if (rows[i] < 0 || rows[i] >= whole->rows)
            return FAIL(GBT_ERROR_ARGUMENT, "there is no row %lld among the %lld of the dataset",
                        (long long)rows[i], (long long)whole->rows);
    arena memory = {0};
    const gbt_status status = gather_rows(whole, rows, threads, &memory, part);
    arena_free(&memory);
    return status;
}
