/* One seeded table with a column of every type, as Arrow's record batches and as CSV. */
#ifndef GBT_TESTS_ARROW_TABLES_H
#define GBT_TESTS_ARROW_TABLES_H

#include "gbt/arrow.h"
#include "support/fit.h"

enum { ARROW_COLUMNS = 24 };

/* The keys that give its columns their roles, but for the label. */
#define ARROW_KEYS "weight_column=w ignore_columns=when categorical_columns=code"

/* The batch has an offset, and each column and dictionary another. */
typedef struct test_batch {
    struct ArrowSchema type, types[2 * ARROW_COLUMNS], *type_list[ARROW_COLUMNS];
    struct ArrowArray array, arrays[2 * ARROW_COLUMNS], *array_list[ARROW_COLUMNS];
    const void *buffers[2 * ARROW_COLUMNS + 1][4];
    void *blocks[8 * ARROW_COLUMNS];
    int block_count;
} test_batch;

/* Rows `first` to `end`. Releasing its array frees it. */
test_batch *batch_of(int64_t first, int64_t end);
int batch_column(const char *name);
extern _Atomic int live_batches;

/* A stream of those rows, `step` at a time. A negative step makes it fail after one batch. */
typedef struct test_stream {
    struct ArrowArrayStream base;
    int64_t first, end, step;
} test_stream;

test_stream stream_of(int64_t first, int64_t end, int64_t step);

const char *write_table(const char *path, int64_t first, int64_t end);

#endif
