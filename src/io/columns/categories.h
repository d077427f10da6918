/* The names of a categorical feature's levels, and their codes. */
#ifndef GBT_IO_COLUMNS_CATEGORIES_H
#define GBT_IO_COLUMNS_CATEGORIES_H

#include "data/schema.h"
#include "io/columns/cell.h"
#include "io/columns/dictionary.h"

/* Threads take a column's levels in runs of this many. */
enum { LEVEL_RUN = 2048 };

static inline int64_t level_run_end(int64_t run, int64_t levels) {
    return min_i64((run + 1) * LEVEL_RUN, levels);
}

/* Fills the empty `names` with the composed forms of a column's distinct `cells`, in the order of
 * their bytes, and sets each cell's value to its code. Unless `markers` are levels, missing markers
 * get NaN and no name. */
gbt_status levels_define(dictionary *cells, bool markers, int threads, string_list *names);

/* Makes a dictionary for each feature, in which the value of a level's name, trimmed and composed,
 * is its code. The caller frees them even after a failure. */
gbt_status levels_index(const schema *columns, dictionary **indexes);
void levels_free_indexes(dictionary *indexes, int32_t features);

/* For a cell that isn't in `index` as it is written: the code of the same text in another Unicode
 * form, or of the same whole number with or without ".0"; NaN if there is none. */
gbt_status levels_find_alike(const dictionary *index, span text, float *code);

#endif
