/* Reading a file in every way that must give the same result, and asserting what it is. */
#ifndef GBT_TESTS_IO_FIXTURE_H
#define GBT_TESTS_IO_FIXTURE_H

#include <math.h>

#include "base/portable.h"
#include "io/read_table.h"
#include "support/support.h"

#define BINARY "objective=binary:logistic "
#define MULTI "objective=multi:softprob "
#define RANKING "objective=rank:ndcg "
#define OPEN "open "
#define PREDICTING "predicting "

typedef struct outcome {
    gbt_status status;
    table data;
    char said[MESSAGE_SIZE]; /* the notes, one a line, or else the failure message */
} outcome;

/* `keys` are key=value words, or PREDICTING. Reads with several chunk sizes, threads and ranks,
 * through a source and in batches, and asserts that all agree. An outcome lasts for the next 15
 * reads. */
const outcome *read_file(const char *path, const char *keys, const schema *like);

/* Reads just once, as a pipe needs. */
const outcome *read_once(const char *path, const char *keys, const schema *like);

/* Each writes `text` to the file "d" and reads that. The first two assert success. */
const outcome *accepted(const char *text, const char *keys);
const outcome *accepted_like(const outcome *training, const char *text, const char *keys);
const outcome *attempt(const char *text, const char *keys, const schema *like);

/* Asserts a failure whose message begins with `place` and contains `part`. */
void assert_refused(const outcome *result, const char *place, const char *part);

typedef struct refusal {
    const char *text, *keys, *place, *part;
} refusal;

/* Asserts equal bits, except that any NaN equals any other. */
void assert_floats(const float *actual, int64_t count, const float *expected, size_t wanted);

#define FLOATS(...) (const float[]){__VA_ARGS__}, sizeof((float[]){__VA_ARGS__}) / sizeof(float)
#define ASSERT_LABELS(result, ...) assert_labels(&(result)->data, FLOATS(__VA_ARGS__))
#define ASSERT_WEIGHTS(result, ...) assert_weights(&(result)->data, FLOATS(__VA_ARGS__))
#define ASSERT_MARGINS(result, ...) assert_margins(&(result)->data, FLOATS(__VA_ARGS__))
#define ASSERT_QUERY_SIZES(result, ...) assert_query_sizes(&(result)->data, FLOATS(__VA_ARGS__))
#define ASSERT_VALUES(result, ...) assert_values(&(result)->data, FLOATS(__VA_ARGS__))

void assert_labels(const table *data, const float *expected, size_t wanted);
void assert_weights(const table *data, const float *expected, size_t wanted);
void assert_margins(const table *data, const float *expected, size_t wanted);
void assert_query_sizes(const table *data, const float *expected, size_t wanted);
void assert_values(const table *data, const float *expected, size_t wanted);

/* `expected` has the items with '|' between them. */
void assert_list(const string_list *list, const char *expected);

/* `first`, then `pattern` for each number from 0 to count - 1, which replaces every '@' in it,
 * then `last`. Lasts until the next call. */
const char *repeat(const char *first, const char *pattern, int count, const char *last);

#endif
