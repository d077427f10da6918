/* Reads CSV or libsvm files into a table. */
#ifndef GBT_IO_READ_TABLE_H
#define GBT_IO_READ_TABLE_H

#include "data/table.h"
#include "io/source/meter.h"
#include "params/params.h"

/* Takes the next rows, at least one, which last as long as the call. */
typedef gbt_status batch_taker(void *context, const table *batch);

typedef struct read_request {
    const char *path; /* a value of data=, which may end in XGBoost's ?format=csv#cache */
    const params *params;
    /* NULL for a training file, whose content decides the schema. Otherwise columns, categories
     * and classes come from this one, and a dense result has exactly its features, in its order. */
    const schema *like;
    /* Whose rules the labels follow. NULL skips labels, weights and queries, but not base margins.
     */
    const objective *objective;
    int32_t classes; /* for LABELS_CLASSES: their number, or 0 to find it */

    /* With a schema and no objective, this may take the rows. The result then only counts them. */
    batch_taker *on_batch;
    /* If not NULL, this gives the rows, and `path` is only what messages call them. */
    const struct typed_steps *typed;
    void *context; /* of either */
    listener progress;

    /* Neither changes a result, and 0 is the default. Labelled rows whose features would take more
     * bytes than `float_budget` get a source. */
    int64_t chunk_bytes, float_budget;
} read_request;

/* Fills `result` and appends lines to `notes` that say what was understood. The caller frees both,
 * whether or not this succeeds. With workers it is collective: `result` has this rank's rows, and
 * the schema, the notes and any GBT_ERROR_DATA are those of a single reader; a message may end in
 * the rank that met the fault. */
gbt_status read_table(const read_request *request, table *result, string_list *notes);

#endif
