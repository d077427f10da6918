/* Rows with their labels, weights and schema: what readers and workers supply. */
#ifndef GBT_DATA_TABLE_H
#define GBT_DATA_TABLE_H

#include "collective/collective.h"
#include "data/rows.h"
#include "data/schema.h"

/* Feature values that aren't held as floats, but made a block of rows at a time when they are
 * needed: from a file, from the caller's arrays, or from bins. */

/* One thread's reusable room for the blocks of one source. Start from {0}. */
typedef struct row_buffer {
    float *values;
    int64_t *row_start;
    int32_t *index;
    int64_t value_room, start_room, index_room; /* their capacities, for RESERVE */
    void *state;                                /* NULL, or what else the source keeps here */
    void (*free_state)(void *state);
} row_buffer;

/* Makes room for that many rows and values, with offsets and indices if `sparse`. */
gbt_status row_buffer_reserve(row_buffer *self, int64_t rows, int64_t values, bool sparse);
/* Makes `rows` none, in a buffer with room for about `count`. */
gbt_status row_buffer_begin(row_buffer *self, int64_t count, int32_t width, bool sparse,
                            feature_rows *rows);
/* Copies `more` behind `rows`, which lie in the buffer or are none, and makes `rows` all of them.
 */
gbt_status row_buffer_append(row_buffer *self, feature_rows *rows, feature_rows more);
void row_buffer_free(row_buffer *self);

/* A block should have about this many values, unless one row has more. */
enum { BLOCK_VALUES = 1 << 16 };

/* The first member of each kind of source. */
typedef struct row_source {
    /* Gives a block's rows as a table would hold them, in `buffer` or in place. Thread-safe, in any
     * order and any number of times. */
    gbt_status (*load)(const struct row_source *self, int64_t block, row_buffer *buffer,
                       feature_rows *rows);
    void (*free)(struct row_source *self);
    bool sparse;
    /* NULL, or told before and after some blocks are loaded, if they lie in a mapped file. */
    void (*advise)(const struct row_source *self, int64_t first, int64_t end, bool before);
    int64_t blocks;
    const int64_t *block_start; /* [blocks + 1] rows, ascending from 0; a block may be empty */
    strided cells; /* {0}, or all the rows where they lie packed, perhaps with infinities */
} row_source;

/* table.c */

/* The starts of blocks that divide so many rows and values evenly; NULL if memory ran out. */
const int64_t *even_blocks(int64_t rows, int64_t values, arena *memory, int64_t *blocks);

/* Every array is owned and comes from memory_allocate. Start from {0}. */
typedef struct table {
    int64_t rows;
    float *values;      /* as in feature_rows, of width schema.features; never infinite */
    int64_t *row_start; /* NULL if dense */
    int32_t *index;
    row_source *source; /* owned; if not NULL, it gives the features in place of those three */
    /* In a table that is joined with other workers', the rows at either end whose features are
     * theirs. The others are its own rows, which is all that the four above count. */
    int64_t rows_before, rows_after;
    /* [label_columns][rows], classes as their codes; NULL if there are none. Each target has a
     * column, and an interval has two, of which only the upper may be infinite. */
    float *labels;
    int32_t label_columns;
    float *weights;      /* [rows], finite and not negative; NULL if all are 1 */
    float *base_margins; /* [rows][margin_columns], finite; NULL if there are none */
    int32_t margin_columns;
    int64_t queries;      /* 0 if the rows aren't grouped */
    int64_t *query_start; /* [queries + 1], strictly ascending */
    schema schema;
    int64_t
        window_limit; /* bytes that going through its features may take at a time; 0: no limit */
} table;

static inline int64_t table_own_rows(const table *self) {
    return self->rows - self->rows_before - self->rows_after;
}

static inline bool table_is_sparse(const table *self) {
    return self->source ? self->source->sparse : self->row_start != NULL;
}

/* Of a table without a source; data/table.h serves any. */
static inline feature_rows table_rows(const table *self) {
    return (feature_rows){table_own_rows(self), self->schema.features, self->values,
                          self->row_start, self->index};
}

/* As a source's `cells`, for any table. */
static inline strided table_cells(const table *self) {
    if (self->source)
        return self->source->cells;
    return packed_cells(self->row_start ? NULL : self->values, table_own_rows(self),
                        self->schema.features, (residence){0});
}

/* For a source that is made of a table's rows: its blocks, as even_blocks gives them, and the rows
 * of one, which are in place or in `buffer`. */
const int64_t *table_blocks(const table *self, arena *memory, int64_t *blocks);
gbt_status table_load_block(const table *self, const int64_t *starts, int64_t block,
                            row_buffer *buffer, feature_rows *rows);

/* Likewise, but leaves the buffer's own arrays free for other rows. */
gbt_status table_load_aside(const table *self, const int64_t *starts, int64_t block,
                            row_buffer *buffer, feature_rows *rows);

/* Gives `part` the schema of `whole`, and room for the annotations of part->rows of its rows. */
gbt_status table_allocate_like(const table *whole, table *part);

/* Copies all but the features of rows `first` to `end`, which are whole queries, into a table that
 * has at most a source. The caller frees `part`, even after a failure. */
gbt_status table_copy_annotations(const table *self, int64_t first, int64_t end, table *part);

void table_free(table *self);

/* weights.c: what a table's weights come to. Each is the same wherever its rows are. */

bool table_has_weightless_rows(const table *self);
double total_weight(const table *self);

/* So many light rows always count for one of the mean weight, in the cuts and in weight_scale. */
enum { LIGHT_ROWS = 16 };

/* What a row of a table without weightless rows may be said to weigh: the mean, or LIGHT_ROWS times
 * the median if a few heavy rows make the mean more than that. */
double weight_scale(const table *self);

/* windows.c: a table's features as floats, whether it holds them or has a source. Rows are counted
 * among the table's own. */

/* Gives rows `first` to `end`: in place, or in `room`, which the caller frees in any case. */
gbt_status table_hold(const table *self, int64_t first, int64_t end, int threads, row_buffer *room,
                      feature_rows *rows);

/* About the most that a window takes. */
int64_t window_bytes(const table *self, int threads);

/* `rows` begin at row `first`, are at least one, and last as long as the call. */
typedef gbt_status window_visitor(void *context, int64_t first, feature_rows rows);

/* Visits rows `first` to `end` in order, on the calling thread: a few million values at a time,
 * or as many as suit `window_limit`. Held rows without a limit come all at once. */
gbt_status table_windows(const table *self, int64_t first, int64_t end, int threads,
                         window_visitor *visit, void *context);

/* selection.c: some of a table's rows, as a table. */

/* Takes the rows whose mark equals `wanted`; a query that loses all its rows vanishes. Features
 * aren't copied, so `whole` must outlive `part`. The caller frees `part`, even after a failure. */
gbt_status table_select(const table *whole, const uint8_t *marks, uint8_t wanted, table *part);

/* Copies the rows with these numbers, of a table that isn't joined with others, in this order. The
 * caller frees `part`, even after a failure. */
gbt_status table_gather(const table *whole, const int64_t *rows, int64_t count, int threads,
                        table *part);

/* rewritten.c: a table with other values. */

/* Makes a block's `rows` lie in the buffer that they were loaded with, so that they can be changed.
 */
gbt_status row_buffer_adopt(row_buffer *self, feature_rows *rows);

typedef gbt_status row_rewriter(const void *context, row_buffer *buffer, feature_rows *rows);

/* Has each block go through `rewrite` when it is loaded. `self` borrows its features, and then also
 * borrows from `context` and `memory`. */
gbt_status table_rewrite(table *self, row_rewriter *rewrite, const void *context, arena *memory);

/* Likewise for rows of another shape, which `remake` builds in the buffer. `given` begin at that
 * one of the table's own rows. */
typedef gbt_status row_remaker(const void *context, int64_t first, feature_rows given,
                               row_buffer *buffer, feature_rows *rows);
gbt_status table_remake(table *self, row_remaker *remake, const void *context, arena *memory);

/* join.c: joins the workers' parts of a table. */

/* Gives every worker the labels, weights, margins and queries of all workers' rows, so that all
 * come to the same decisions by themselves. Features stay where they are. `joined` borrows from
 * `own` and from `memory`, and is never freed. Parts that don't fit together are refused on all
 * workers, with `name` in the message. */
gbt_status table_join(const table *own, communicator *cluster, const char *name, arena *memory,
                      table *joined);

/* row_store.c: a row source for rows that come only once: it holds them up to a limit, and keeps
 * the rest in a temporary file. */

gbt_status row_store_create(bool sparse, int32_t width, int64_t most_held_bytes, row_source **made);

/* Copies the rows, which are of the store's kind and width. */
gbt_status row_store_append(row_source *store, feature_rows rows);

/* Ends the appending; only then does the source have all the rows. */
gbt_status row_store_finish(row_source *store);

/* A table's own rows, divided among GPUs in order. */

typedef struct row_shard {
    int64_t first; /* among the table's own rows */
    strided cells; /* packed, on a GPU; there may be no rows */
} row_shard;

typedef struct row_shards {
    row_shard *items; /* [count] */
    int32_t count;
} row_shards;

#endif
