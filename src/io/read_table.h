/* Reads a CSV or libsvm file into a table. */
#ifndef GBT_IO_READ_TABLE_H
#define GBT_IO_READ_TABLE_H

#include "data/table.h"
#include "params/params.h"

typedef struct read_request {
    const char *path; /* may end in XGBoost's ?format=csv&label_column=0 */
    const params *params;
    /* NULL for a training file, whose content decides the schema. Otherwise columns, categories
     * and classes come from this one, and a dense result has exactly its features, in its order. */
    const schema *like;
    /* Whose rules the labels follow. NULL skips labels, weights and queries, but not base margins.
     */
    const objective *objective;
    int32_t classes; /* for LABELS_CLASSES: their number, or 0 to find it */
} read_request;

/* Fills `result` and appends lines to `notes` that say what was understood. The caller frees both,
 * whether or not this succeeds. */
gbt_status read_table(const read_request *request, table *result, string_list *notes);

#endif
