/* Datasets and predictions from Apache Arrow's C data and stream interfaces. */
#ifndef GBT_ARROW_H
#define GBT_ARROW_H

#include "gbt/types.h"

GBT_BEGIN_C

/* Arrow's specification fixes these structs and the names of their include guards, so that every
 * project can declare them. */
#ifndef ARROW_C_DATA_INTERFACE
#define ARROW_C_DATA_INTERFACE

#define ARROW_FLAG_DICTIONARY_ORDERED 1
#define ARROW_FLAG_NULLABLE 2
#define ARROW_FLAG_MAP_KEYS_SORTED 4

struct ArrowSchema {
    const char *format, *name, *metadata;
    int64_t flags, n_children;
    struct ArrowSchema **children, *dictionary;
    void (*release)(struct ArrowSchema *);
    void *private_data;
};

struct ArrowArray {
    int64_t length, null_count, offset, n_buffers, n_children;
    const void **buffers;
    struct ArrowArray **children, *dictionary;
    void (*release)(struct ArrowArray *);
    void *private_data;
};
#endif

#ifndef ARROW_C_STREAM_INTERFACE
#define ARROW_C_STREAM_INTERFACE

struct ArrowArrayStream {
    int (*get_schema)(struct ArrowArrayStream *, struct ArrowSchema *);
    int (*get_next)(struct ArrowArrayStream *, struct ArrowArray *);
    const char *(*get_last_error)(struct ArrowArrayStream *);
    void (*release)(struct ArrowArrayStream *);
    void *private_data;
};
#endif

/* A table in host memory: either one struct array (a record batch) with its schema, or a stream of
 * them. The caller releases whichever of `schema`, `array` and `stream` it gave. A dataset reads
 * `array` without copying it, so keep that until the dataset is freed. A stream is read to its end,
 * and the dataset keeps the stream's batches and later releases them. */
typedef struct gbt_arrow {
    const struct ArrowSchema *schema;
    const struct ArrowArray *array;
    struct ArrowArrayStream *stream;
} gbt_arrow;

/* These do for an Arrow table what gbt_dataset_read, gbt_dataset_read_like and gbt_dataset_read_for
 * do for a CSV file with a header. The same parameters choose its columns, and categories and
 * classes get the same codes. Columns of strings, booleans and dictionaries are categorical. With a
 * communicator these calls are collective, and each worker gives its own rows, or none. */
gbt_status gbt_dataset_from_arrow(const gbt_arrow *rows, const gbt_params *options,
                                  gbt_dataset **dataset);
gbt_status gbt_dataset_from_arrow_like(const gbt_arrow *rows, const gbt_params *options,
                                       const gbt_dataset *training, gbt_dataset **dataset);
gbt_status gbt_dataset_from_arrow_for(const gbt_arrow *rows, const gbt_params *options,
                                      const gbt_model *booster, bool labelled,
                                      gbt_dataset **dataset);

/* Like gbt_predict, for one record batch, whose columns and categories are matched by name. */
gbt_status gbt_predict_arrow(const gbt_model *booster, const gbt_params *options,
                             const struct ArrowSchema *type, const struct ArrowArray *array,
                             float *result, int64_t capacity);

GBT_END_C

#endif
