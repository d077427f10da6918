/* Following the reading of a file. */
#ifndef GBT_PROGRESS_H
#define GBT_PROGRESS_H

#include "gbt/types.h"

GBT_BEGIN_C

/* The stages of reading, in the order in which they happen. GBT_PARSING may happen more than
 * once. */
typedef enum gbt_reading_stage {
    /* Counts the bytes of pipes, and of files that are compressed or aren't UTF-8. */
    GBT_UNPACKING,
    GBT_SCANNING, /* counts bytes, while rows are found */
    GBT_PARSING,  /* counts lines, which are at least as many as the rows */
} gbt_reading_stage;

/* Is called often, on the thread that is reading the file, so it should be quick. It must not call
 * the library. A stage starts with a `done` of 0, and may end without a call in which `done` equals
 * `total`. `total` is 0 for a pipe, whose size is unknown. On a worker, the counts cover only its
 * own part of the data. */
typedef void gbt_progress_callback(void *context, gbt_reading_stage stage, int64_t done,
                                   int64_t total);

/* Sets the callback for the files that are read with `options`. NULL removes it. */
gbt_status gbt_params_set_progress(gbt_params *options, gbt_progress_callback *on_progress,
                                   void *context);

GBT_END_C

#endif
