/* Deals a table's rows into the folds of cross-validation. */
#ifndef GBT_BOOST_FOLDS_H
#define GBT_BOOST_FOLDS_H

#include "data/table.h"
#include "params/params.h"

enum { NO_FOLD = UINT16_MAX }; /* of a row of weight zero */

/* Fills folds[rows] at random from the seed. Queries stay whole, and otherwise each class is spread
 * evenly. The folds' counts of queries or rows differ by one at most. The labels must be checked.
 */
gbt_status folds_deal(const table *data, const params *settings, uint16_t *folds);

#endif
