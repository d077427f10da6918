/* Checks a caller's matrix, and brings it into the form of data/rows.h. */
#ifndef GBT_API_MATRIX_H
#define GBT_API_MATRIX_H

#include "api/handles.h"

/* `ordered` says whether the matrix can be used in place. */
gbt_status matrix_check(const gbt_matrix *self, bool *ordered);

/* Copies a checked matrix into an empty table: rows in order, infinities clamped. The caller frees
 * `result`, whether or not this succeeds. */
gbt_status matrix_copy(const gbt_matrix *self, table *result);

#endif
