/* What a reader is asked for. */
#ifndef GBT_IO_COLUMNS_REQUEST_H
#define GBT_IO_COLUMNS_REQUEST_H

#include "data/table.h"
#include "gbt/arrow.h"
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
    bool adds_knots; /* to those of `like`, as the rows may go on to train its model */
    /* Whose rules the labels follow. NULL skips labels, weights and queries, but not base margins.
     */
    const objective *objective;
    int32_t classes; /* for LABELS_CLASSES: their number, or 0 to find it */
    /* The objective is only the default, so a training file's text labels may be classes. */
    bool open_objective;

    /* With a schema and no objective, this may take the rows. The result then only counts them. */
    batch_taker *on_batch;
    void *context;
    const gbt_arrow
        *arrow; /* if not NULL, it has the rows, and `path` is what messages call them */
    listener progress;

    /* Neither changes a result, and 0 is the default. Labelled rows whose features would take more
     * bytes than `float_budget` get a source. */
    int64_t chunk_bytes, float_budget;
} read_request;

static inline bool request_finds_classes(const read_request *self) {
    return self->open_objective && self->objective && !self->like;
}

/* Whose rules the labels followed, in the reading that gave the schema `found`. */
const objective *request_objective_of(const read_request *self, const schema *found);

#endif
