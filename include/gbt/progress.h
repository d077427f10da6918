/* Following the reading of a file. */
#ifndef GBT_PROGRESS_H
#define GBT_PROGRESS_H

#include "gbt/types.h"

GBT_BEGIN_C

/* In their order. The last may come more than once. */
typedef enum gbt_reading_stage {
    GBT_UNPACKING, /* counts the bytes of pipes, and of compressed or encoded files */
    GBT_SCANNING,  /* counts bytes, while rows are found */
    GBT_PARSING,   /* counts lines, which are at least as many as the rows */
} gbt_reading_stage;

/* Runs on the thread that called the reader, often and in the midst of its work: be quick, and call
 * nothing of the library. A stage starts with a `done` of 0, and may end before `done` is seen to
 * reach `total`. That is 0 for a pipe. A member of a job hears of its own part. */
typedef void gbt_progress_callback(void *context, gbt_reading_stage stage, int64_t done,
                                   int64_t total);

/* For the files that are read with `options`. NULL ends it. */
gbt_status gbt_params_set_progress(gbt_params *options, gbt_progress_callback *on_progress,
                                   void *context);

GBT_END_C

#endif
