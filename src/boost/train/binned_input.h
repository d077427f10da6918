/* The bins that a table is trained on, and when a table that has only bins can stand in for the
 * values that they were made from. Each check passes any other table. */
#ifndef GBT_BOOST_TRAIN_BINNED_INPUT_H
#define GBT_BOOST_TRAIN_BINNED_INPUT_H

#include "boost/train/gpu_input.h"
#include "model/model.h"

/* table_bin, as the settings say. */
gbt_status bin_table(const table *joined, const params *settings, table *result);

/* Sets `layout` to that of a joined table's bins, or to a new one, which `made` then owns. The
 * caller starts `input` and `made` from {0}, and frees them even after a failure. */
gbt_status layout_for(const table *data, const rank_plan *plan, gpu_input *input, bin_layout *made,
                      bin_layout *layout);

/* Whether the model's trees send its rows as they would the values. Rows of weight zero have no
 * say in the cuts, so with `every_row` there must be none. */
gbt_status check_bins_serve(const table *data, const model *self, bool every_row);

/* Whether any tree that is grown on `layout` will. `name` is the table's, as a validation set. */
gbt_status check_bins_validate(const table *data, const char *name, const bin_layout *layout);

#endif
