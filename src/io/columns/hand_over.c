/* Sends the rows that end an earlier rank's query to that rank. They travel as floats, because the
 * text may be in a file that only the sender has unpacked. */
#include "io/columns/reading.h"

typedef struct trade {
    reading *owner;
    int64_t given, kept, taken; /* rows */
    int32_t first, end;         /* the ranks whose given rows this one takes */
} trade;

/* Sends the `given` first of `items`, and sets `*result` to the `kept` next and those taken. */
static gbt_status pass_on(const trade *self, const void *items, size_t size, int64_t given,
                          int64_t kept, void *result) {
    gathered all;
    char *joined = NULL;
    gbt_status status = comm_gather_parts(self->owner->params->cluster, items,
                                          given * (int64_t)size, &all, READING_STEP);
    if (status == GBT_OK) {
        const int64_t own = kept * (int64_t)size;
        const int64_t taken = all.start[self->end] - all.start[self->first];
        joined = ALLOCATE(char, own + taken);
        status = joined ? GBT_OK : OUT_OF_MEMORY();
        if (joined && own > 0)
            memcpy(joined, (const char *)items + (size_t)given * size, (size_t)own);
        if (joined)
            memcpy(joined + own, all.bytes + all.start[self->first], (size_t)taken);
    }
    gathered_free(&all);
    memcpy(result, &joined, sizeof joined);
    return status;
}

/* `array` is the address of a pointer to an item for each row, or to NULL on every rank. */
static gbt_status pass_on_rows(const trade *self, void *array, size_t size) {
    void *old;
    memcpy(&old, array, sizeof old);
    gbt_status status = old ? pass_on(self, old, size, self->given, self->kept, array) : GBT_OK;
    memory_free(old);
    return status;
}

static gbt_status pass_on_labels(const trade *self) {
    table *result = self->owner->result;
    const int64_t rows = self->kept + self->taken;
    float *labels = ALLOCATE(float, rows * result->label_columns);
    gbt_status status = labels ? GBT_OK : OUT_OF_MEMORY();
    for (int32_t c = 0; c < result->label_columns && status == GBT_OK; c++) {
        float *column;
        status = pass_on(self, result->labels + c * result->rows, sizeof(float), self->given,
                         self->kept, &column);
        if (status == GBT_OK)
            memcpy(labels + c * rows, column, (size_t)rows * sizeof(float));
        memory_free(column);
    }
    memory_free(result->labels);
    result->labels = labels;
    return status;
}

/* Sparse rows travel with their lengths. */
static gbt_status pass_on_starts(const trade *self, feature_rows given, table *taken) {
    int64_t *lengths = ALLOCATE(int64_t, given.count), *got = NULL;
    taken->row_start = ALLOCATE_ZEROED(int64_t, taken->rows + 1);
    gbt_status status = lengths && taken->row_start ? GBT_OK : OUT_OF_MEMORY();
    for (int64_t row = 0; row < given.count && status == GBT_OK; row++)
        lengths[row] = given.row_start[row + 1] - given.row_start[row];
    if (status == GBT_OK)
        status = pass_on(self, lengths, sizeof(int64_t), given.count, 0, &got);
    for (int64_t row = 0; row < taken->rows && status == GBT_OK; row++)
        taken->row_start[row + 1] = taken->row_start[row] + got[row];
    memory_free(lengths);
    memory_free(got);
    return status;
}

static gbt_status pass_on_features(const trade *self, row_buffer *room, table *taken) {
    const table *result = self->owner->result;
    feature_rows given;
    TRY(table_hold(result, 0, self->given, self->owner->threads, room, &given));
    const int64_t values = row_offset(&given, given.count);
    *taken = (table){.rows = self->taken, .schema.features = result->schema.features};
    TRY(pass_on(self, given.values, sizeof(float), values, 0, &taken->values));
    if (!table_is_sparse(result))
        return GBT_OK;
    TRY(pass_on(self, given.index, sizeof(int32_t), values, 0, &taken->index));
    return pass_on_starts(self, given, taken);
}

/* The features of one table without its first rows, followed by those of another. */
typedef struct spliced {
    row_source base;
    table own, taken; /* `taken` is the last block */
    int64_t given;
    int64_t block_start[];
} spliced;

static gbt_status load_spliced(const row_source *source, int64_t block, row_buffer *buffer,
                               feature_rows *rows) {
    const spliced *self = (const spliced *)source;
    const row_source *inner = self->own.source;
    const int64_t count = self->block_start[block + 1] - self->block_start[block];
    if (block == source->blocks - 1) {
        *rows = table_rows(&self->taken);
    } else if (inner) {
        TRY(inner->load(inner, block, buffer, rows));
        *rows = rows_slice(*rows, rows->count - count, count);
    } else {
        *rows = rows_slice(table_rows(&self->own), self->given + self->block_start[block], count);
    }
    return GBT_OK;
}

static void free_spliced(row_source *source) {
    spliced *self = (spliced *)source;
    table_free(&self->own);
    table_free(&self->taken);
    memory_free(self);
}

/* Moves the features of `result` and `taken` into a source for `result`, and copies none. */
static gbt_status splice(const trade *self, table *result, table *taken) {
    const row_source *inner = result->source;
    const feature_rows held = table_rows(result);
    const int64_t blocks =
        (inner ? inner->blocks : divide_up(row_offset(&held, held.count) + 1, BLOCK_VALUES)) + 1;
    spliced *made = memory_zeroed(1, sizeof(spliced) + (size_t)(blocks + 1) * sizeof(int64_t));
    if (!made)
        return OUT_OF_MEMORY();
    made->base = (row_source){.load = load_spliced,
                              .free = free_spliced,
                              .sparse = table_is_sparse(result),
                              .blocks = blocks,
                              .block_start = made->block_start};
    for (int64_t b = 1; b < blocks; b++)
        made->block_start[b] = inner ? max_i64(inner->block_start[b] - self->given, 0)
                                     : share_start(self->kept, blocks - 1, b);
    made->block_start[blocks] = self->kept + self->taken;
    made->own = (table){.rows = result->rows,
                        .values = result->values,
                        .row_start = result->row_start,
                        .index = result->index,
                        .source = result->source,
                        .schema.features = result->schema.features};
    made->given = self->given;
    made->taken = *taken;
    *taken = (table){0};
    result->values = NULL;
    result->row_start = NULL;
    result->index = NULL;
    result->source = &made->base;
    result->rows = self->kept + self->taken;
    return GBT_OK;
}

static gbt_status move_rows(const trade *self) {
    reading *owner = self->owner;
    table *result = owner->result, taken = {0};
    TRY(pass_on_labels(self));
    TRY(pass_on_rows(self, &result->weights, sizeof(float)));
    TRY(pass_on_rows(self, &owner->lines, sizeof(int64_t)));
    TRY(pass_on_rows(self, &result->base_margins, (size_t)result->margin_columns * sizeof(float)));
    row_buffer room = {0};
    gbt_status status = pass_on_features(self, &room, &taken);
    row_buffer_free(&room);
    if (status == GBT_OK && self->given + self->taken > 0)
        status = splice(self, result, &taken);
    table_free(&taken);
    return status;
}

/* The first query that begins at `row` or later. */
static int64_t query_from(const reading *self, int64_t row) {
    return row == 0 ? 0 : query_of_row(self, row - 1) + 1;
}

static gbt_status take_own_queries(reading *self) {
    table *result = self->result;
    const int64_t start = first_own_row(self), first = query_from(self, start);
    result->queries = query_from(self, start + result->rows) - first;
    result->query_start = ALLOCATE(int64_t, result->queries + 1);
    if (!result->query_start)
        return OUT_OF_MEMORY();
    for (int64_t query = 0; query <= result->queries; query++)
        result->query_start[query] = self->query_start[first + query] - start;
    return GBT_OK;
}

gbt_status hand_over_queries(reading *self) {
    if (!self->query_start)
        return GBT_OK;
    const int32_t ranks = worker_count(self->params->cluster),
                  own = worker_rank(self->params->cluster);
    int64_t *start = self->rank_start;
    const int64_t old_start = start[own], old_end = start[own + 1];
    bool any = false;
    for (int32_t rank = 1; rank < ranks; rank++) {
        const int64_t border = self->query_start[query_from(self, start[rank])];
        any |= border != start[rank];
        start[rank] = border;
    }
    trade deal = {self, min_i64(start[own], old_end) - old_start, .first = own + 1, .end = own + 1};
    deal.kept = old_end - old_start - deal.given;
    deal.taken = start[own + 1] - start[own] - deal.kept;
    while (deal.taken > 0 && deal.end < ranks && start[deal.end] == start[own + 1])
        deal.end++;
    if (any)
        TRY(move_rows(&deal));
    return take_own_queries(self);
}
