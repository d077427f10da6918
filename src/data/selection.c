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

static gbt_status load_chosen(const row_source *source, int64_t block, row_buffer *buffer,
                              feature_rows *rows) {
    const selection *self = (const selection *)source;
    feature_rows all;
    TRY(table_load_aside(self->whole, self->whole_start, block, buffer, &all));
    TRY(row_buffer_begin(buffer, all.count, all.width, source->sparse, rows));
    for (int64_t row = 0, end = 0; row < all.count; row = ++end) {
        while (end < all.count && is_chosen(self, self->whole_start[block] + end))
            end++;
        if (end > row)
            TRY(row_buffer_append(buffer, rows, rows_slice(all, row, end - row)));
    }
    return GBT_OK;
}

static void advise_whole(const row_source *source, int64_t first, int64_t end, bool before) {
    const row_source *inner = ((const selection *)source)->whole->source;
    if (inner && inner->advise)
        inner->advise(inner, first, end, before);
}

static void free_selection(row_source *source) {
    arena_free(&((selection *)source)->memory);
    memory_free(source);
}

/* `marks` begin at the table's own rows. */
static gbt_status select_features(const table *whole, const uint8_t *marks, uint8_t wanted,
                                  table *part) {
    selection *self = ALLOCATE(selection, 1);
    if (!self)
        return OUT_OF_MEMORY();
    *self = (selection){
        {load_chosen, free_selection, .sparse = table_is_sparse(whole), .advise = advise_whole},
        .whole = whole};
    part->source = &self->source;
    self->whole_start = table_blocks(whole, &self->memory, &self->source.blocks);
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

gbt_status table_select(const table *whole, const uint8_t *marks, uint8_t wanted, table *part) {
    const int64_t rows = whole->rows;
    *part = (table){.rows = count_marks(marks, wanted, 0, rows),
                    .rows_before = count_marks(marks, wanted, 0, whole->rows_before),
                    .rows_after = count_marks(marks, wanted, rows - whole->rows_after, rows)};
    TRY(table_allocate_like(whole, part));
    for (int64_t from = 0, to = 0, next_query = 0; from < rows; from++) {
        if (marks[from] != wanted)
            continue;
        if (whole->queries && from >= whole->query_start[next_query])
            part->query_start[part->queries++] = to;
        while (whole->queries && from >= whole->query_start[next_query])
            next_query++;
        copy_annotations(whole, from, part, to++);
    }
    if (whole->queries)
        part->query_start[part->queries] = part->rows;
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
static gbt_status gather_features(feature_rows held, const int64_t *place, const int64_t *rows,
                                  table *part) {
    row_buffer copy = {0};
    feature_rows copied;
    gbt_status status = row_buffer_begin(&copy, part->rows, held.width, held.row_start, &copied);
    for (int64_t i = 0; status == GBT_OK && i < part->rows; i++)
        status = row_buffer_append(&copy, &copied, rows_slice(held, place[rows[i]], 1));
    part->values = copy.values;
    part->row_start = copy.row_start;
    part->index = copy.index;
    return status;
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
        status = gather_features(held, place, rows, part);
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
