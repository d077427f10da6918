/* The queries of one rank's rows, with all about them that stays the same from round to round. */
#ifndef GBT_LOSS_QUERIES_H
#define GBT_LOSS_QUERIES_H

#include "base/memory.h"
#include "data/table.h"
#include "loss/ordered_rows.h"

/* Rows and queries count from the rank's first. A query's rows also have places, from its start to
 * its end: their order by score, or by label. */
typedef struct query_index {
    int32_t count;           /* 0 if the queries aren't used */
    int32_t longest;         /* rows */
    const int32_t *start;    /* [count + 1] */
    const int32_t *query_of; /* [rows] */
    const int32_t *by_label; /* [rows]: each query's rows, the most relevant first */
    const float *gains;      /* [rows]: what NDCG makes of the labels */
    const double *discounts; /* [longest]: 1 / log2(2 + rank) */
} query_index;

/* The first row of the query nearest to `row`; `row` itself if the table has no queries. */
int64_t nearest_query_start(const table *data, int64_t row);

/* Indexes the rows from `first` to `end`, which are whole queries, in `memory`. */
gbt_status query_index_build(const table *data, int64_t first, int64_t end, bool exponential_gain,
                             arena *memory, query_index *result);

#endif
