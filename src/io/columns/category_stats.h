/* What a column's distinct texts are, and whether they are likely to be meant as categories. */
#ifndef GBT_IO_COLUMNS_CATEGORY_STATS_H
#define GBT_IO_COLUMNS_CATEGORY_STATS_H

#include "io/columns/categories.h"

typedef struct category_stats {
    int64_t cells[CELL_TYPES];      /* sightings, by type */
    int64_t levels, dates, amounts; /* distinct texts: all, and those that look so */
    term first, first_text;         /* the earliest, and of CELL_TEXT; without a count if none */
} category_stats;

gbt_status category_stats_take(const dictionary *cells, bool either_mark, int threads,
                               category_stats *result);

/* What most of the texts are, if they stand for quantities: "dates" or "formatted numbers".
 * Otherwise NULL. */
const char *category_stats_quantity(const category_stats *self);

/* The most of these distinct texts that are numbers with one and the same currency or unit. */
gbt_status levels_count_amounts(const dictionary *cells, int64_t *most);

/* Finds the first name that differs from an earlier one only in case, width or a final full stop.
 * Both positions are -1 if there is none. */
gbt_status levels_find_twins(const string_list *names, int threads, int64_t twins[2]);

#endif
