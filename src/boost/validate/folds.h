/* Deals a table's rows into the folds of cross-validation. */
#ifndef GBT_BOOST_VALIDATE_FOLDS_H
#define GBT_BOOST_VALIDATE_FOLDS_H

#include "data/table.h"
#include "params/params.h"

enum { NO_FOLD = UINT16_MAX }; /* of a row of weight zero */

/* Rows are held out in units: by the query, or one by one if there are none. */
static inline int64_t unit_count(const table *data) {
    return data->queries ? data->queries : data->rows;
}

static inline int64_t unit_start(const table *data, int64_t unit) {
    return data->queries ? data->query_start[unit] : unit;
}

/* Fills folds[rows] at random from the seed. Queries stay whole, and otherwise each class is spread
 * evenly. The folds' counts of queries or rows differ by one at most. The labels must be checked.
 */
gbt_status folds_deal(const table *data, const params *settings, uint16_t *folds);

#endif
