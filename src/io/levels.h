/* The names of a categorical feature's levels, and their codes. */
#ifndef GBT_IO_LEVELS_H
#define GBT_IO_LEVELS_H

#include "data/schema.h"
#include "io/cell.h"
#include "io/dictionary.h"

/* Fills `names` with the composed forms of a column's distinct `cells`, in the order of their
 * bytes, and sets each cell's value to its code. If the column has no other text, missing markers
 * get NaN and no name, and `missing` counts them. */
gbt_status levels_define(dictionary *cells, bool either_mark, string_list *names, int64_t *missing);

/* Makes a dictionary for each feature, in which the value of a level's name, trimmed and composed,
 * is its code. The caller frees them even after a failure. */
gbt_status levels_index(const schema *columns, dictionary **indexes);
void levels_free_indexes(dictionary *indexes, int32_t features);

/* For a cell that isn't in `index` as it is written: the code of the same text in another Unicode
 * form, or of the same whole number with or without ".0"; NaN if there is none. */
gbt_status levels_find_alike(const dictionary *index, span text, float *code);

/* What most of these distinct texts are, if they stand for quantities: "dates" or "formatted
 * numbers". Otherwise NULL. */
const char *levels_quantity(const dictionary *cells);

/* The most of these distinct texts that are numbers with one and the same currency or unit. */
gbt_status levels_count_amounts(const dictionary *cells, int64_t *most);

/* Finds two names that differ only in case, width or a final full stop. Both positions are -1 if
 * there are none. */
gbt_status levels_find_twins(const string_list *names, int64_t twins[2]);

#endif
