/* Reads Arrow's record batches into typed columns. The job's rows, from 1, stand for lines. */
#ifndef GBT_IO_ARROW_ARROW_H
#define GBT_IO_ARROW_ARROW_H

#include "base/number.h"
#include "io/columns/columns.h"

gbt_status read_arrow(reading *owner);

/* The values are Arrow's format letters, but for string views, whose format is "vu". */
typedef enum arrow_type {
    ARROW_UNSUPPORTED = 0,
    ARROW_NULL = 'n',
    ARROW_BOOL = 'b',
    ARROW_INT8 = 'c',
    ARROW_UINT8 = 'C',
    ARROW_INT16 = 's',
    ARROW_UINT16 = 'S',
    ARROW_INT32 = 'i',
    ARROW_UINT32 = 'I',
    ARROW_INT64 = 'l',
    ARROW_UINT64 = 'L',
    ARROW_HALF = 'e',
    ARROW_FLOAT = 'f',
    ARROW_DOUBLE = 'g',
    ARROW_STRING = 'u',
    ARROW_LARGE_STRING = 'U',
    ARROW_STRING_VIEW = 'v',
} arrow_type;

typedef struct arrow_column {
    int32_t position;
    arrow_type type;       /* of its values */
    arrow_type index_type; /* ARROW_UNSUPPORTED unless it has a dictionary */
    char format[24];       /* the start of its values', for messages */
    char truth[2][6];      /* how its booleans are spelled */
} arrow_column;

arrow_column arrow_column_of(const struct ArrowSchema *type, int32_t position);

/* Whether it has strings, booleans or a dictionary. */
bool arrow_has_text(const arrow_column *self);

/* Whether a batch's array has the buffers and the length that a supported column needs. The
 * functions below rely on that. */
bool arrow_column_fits(const arrow_column *self, const struct ArrowArray *batch);

/* A cell as a CSV file would have it, trimmed, in place or in `digits`; empty if it is null or NaN.
 * Returns false, with an empty text, if an index or an offset points outside its array. */
bool arrow_text(const arrow_column *self, const struct ArrowArray *batch, int64_t row,
                char digits[NUMBER_TEXT_SIZE], span *text);

/* Each writes cells of a column without text, and NaN for a null. The first puts them `stride`
 * floats apart, as a table would hold them. */
void arrow_floats(const arrow_column *self, const struct ArrowArray *batch, int64_t first,
                  int64_t count, float *values, int64_t stride);
void arrow_doubles(const arrow_column *self, const struct ArrowArray *batch, int64_t first,
                   int64_t count, double *values);

/* Within a batch, cells that have the same code are equal, so one can be read for all. Codes come
 * from a dictionary's indices, booleans, small whole numbers and nulls. They are below a limit that
 * allows for up to `most` values, and is 0 for a column that has no codes. */
enum { UNCODED = 0 };
int32_t arrow_code_limit(const arrow_column *self, const struct ArrowArray *batch, int64_t most);
void arrow_codes(const arrow_column *self, const struct ArrowArray *batch, int64_t first,
                 int64_t count, int32_t limit, int32_t *codes);

/* What the codes of one field mean in one chunk. */
typedef struct code_book {
    int32_t limit;
    float *features; /* [limit][yields] */
} code_book;

/* Rows of one batch. */
typedef struct arrow_run {
    const struct ArrowArray *batch;
    int64_t first, count;
    code_book *books; /* [fields]: those of its chunk */
} arrow_run;

/* The batches, which stay where they are, and in the end the table's source. */
typedef struct arrow_rows {
    row_source base;
    arrow_column *columns;
    struct ArrowArray *batches;
    int64_t batch_count, batch_capacity;
    bool owned;                 /* the batches are ours to release */
    arrow_run *chunks, *blocks; /* a chunk is a run of blocks */
    int64_t *block_start;
    code_book *books; /* [book_count] */
    int64_t book_count;
    field_list fields;
} arrow_rows;

typedef struct arrow_reader {
    column_set set;
    arrow_rows *rows; /* NULL once the table has taken them */
} arrow_reader;

/* Takes the request's columns and batches. Collective. */
gbt_status arrow_find_shape(arrow_reader *self);

/* The first feeds a chunk of the arrow_reader `context` to its columns. The second gives its books
 * the categories' final codes. */
chunk_task arrow_parse_chunk, arrow_recode_chunk;

/* The `load` of arrow_rows. */
gbt_status arrow_load(const row_source *source, int64_t block, row_buffer *buffer,
                      feature_rows *rows);

#endif
