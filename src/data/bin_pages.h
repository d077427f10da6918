/* Tells the kernel which parts of a mapped matrix are wanted next, and which are done with. */
#ifndef GBT_DATA_BIN_PAGES_H
#define GBT_DATA_BIN_PAGES_H

#include "data/bin_matrix.h"

static inline int64_t padded(int64_t rows) {
    return divide_up(rows, ROW_PADDING) * ROW_PADDING;
}

typedef enum page_advice {
    PAGES_FETCH,   /* starts reading them from the disk */
    PAGES_RELEASE, /* takes them out of the process; the kernel keeps them as long as it has room */
} page_advice;

/* Applies to the rows of a view: to their `tiles`, and to the column or the entries of each feature
 * that `features` flags, or of all if that is NULL. Does nothing unless the matrix is paged. */
void bin_pages_advise(const bin_layout *layout, const bin_matrix *rows, bool tiles,
                      const bool *features, page_advice advice);

/* Asks for huge pages for a paged matrix's tiles, before they are written: rows are fetched from
 * all over them. Each tile then rounds up what is resident, so many tiles go without. */
void bin_pages_prefer_huge(const bin_layout *layout, const bin_matrix *matrix);

#endif
