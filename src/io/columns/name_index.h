/* Finds columns by name: as written, or else without regard to case and Unicode form. */
#ifndef GBT_IO_COLUMNS_NAME_INDEX_H
#define GBT_IO_COLUMNS_NAME_INDEX_H

#include "io/columns/dictionary.h"

/* Start from {0}. A term's line is the first column that has its name. */
typedef struct name_index {
    dictionary exact, folded;
} name_index;

enum { NAME_ABSENT = -1, NAME_REPEATED = -2 };

gbt_status name_index_add(name_index *self, span name, int32_t column);

/* Sets `*column` to the one with that name, or to NAME_ABSENT or NAME_REPEATED. */
gbt_status name_index_find(const name_index *self, span name, int32_t *column);

void name_index_free(name_index *self);

#endif
