/* The CUDA backend, and what it finds on this machine. */
#ifndef GBT_GPU_BACKEND_H
#define GBT_GPU_BACKEND_H

#include "data/strided.h"
#include "data/survey.h"
#include "data/windows.h"
#include "tree/backend.h"

/* To be used only once gpu_count has succeeded. */
extern const backend_ops gpu_backend;

/* The number of GPUs, at least one; or a failure that says why there is none and what to do. */
gbt_status gpu_count(int32_t *count);

/* Appends a line on the driver, and one on each of `count` GPUs. */
gbt_status gpu_describe(int32_t count, string_list *lines);

/* Finds out where a caller's memory is. Unless it is plain host memory, waits for `stream`, a
 * cudaStream_t; NULL is the default stream of the memory's GPU. */
gbt_status gpu_locate(const void *memory, void *stream, residence *where);

/* Copies between the host and a GPU, and waits. */
gbt_status gpu_move(int32_t ordinal, void *to, const void *from, size_t bytes, bool to_device);

/* Brings a matrix on a GPU, which isn't empty, to the host a window of rows at a time. */
gbt_status gpu_windows(const strided *cells, window_visitor *visit, void *context);

/* The next two give a source whose `cells` are on a GPU; or NULL, if a copy would take over half of
 * the free memory there. The caller frees it even after a failure. The matrix isn't empty. */

/* With `borrow`, packed floats aren't copied. */
gbt_status gpu_adopt_rows(const strided *cells, bool borrow, row_source **made);

typedef struct uploaded_rows {
    row_source *source;
    bool small; /* it leaves training nearly all of the memory */
} uploaded_rows;

/* Copies a dense table's own rows. */
gbt_status gpu_upload_rows(const table *data, int32_t ordinal, int threads, uploaded_rows *made);

/* These take such a source's `cells`. The first does what survey_rows does; the second finds out
 * whether the categorical columns hold only codes. */
gbt_status gpu_survey_rows(const strided *cells, table_survey *survey);
gbt_status gpu_check_codes(const strided *cells, const schema *columns, bool *valid);

#endif
