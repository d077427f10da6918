/* What a caller says about the columns of its arrays: their names, and which hold categories. */
#ifndef GBT_API_COLUMNS_H
#define GBT_API_COLUMNS_H

#include "api/handles.h"

/* The caller frees `result`, which starts empty, whether or not this succeeds. */
gbt_status columns_copy(const gbt_arrays *arrays, schema *result);

/* A window_visitor that checks the codes in the categorical columns of the schema `context`. */
gbt_status columns_check_codes(void *context, int64_t first, feature_rows rows);

#endif
