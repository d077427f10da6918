/* The CUDA backend, and what it finds on this machine. */
#ifndef GBT_GPU_BACKEND_H
#define GBT_GPU_BACKEND_H

#include "data/cuts.h"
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

/* Copies `count` rows of a matrix of doubles on a GPU to `values`, unless floats hold them all. */
gbt_status gpu_gather_doubles(const strided *cells, const int64_t *rows, int64_t count,
                              double *values, bool *copied);

/* Gives a source whose `cells` are on the GPU of a matrix, which isn't empty; or NULL, if a copy
 * would take over half of the free memory there. With `borrow`, packed floats aren't copied. The
 * caller frees the source even after a failure. */
gbt_status gpu_adopt_rows(const strided *cells, bool borrow, row_source **made);

typedef struct uploaded_rows {
    row_shards shards;
    row_source **copies; /* [shards.count], each NULL or the owner of a shard's values */
    bool sent;           /* or else a shard would take over half of its GPU's free memory */
    bool small;          /* they were, and leave training nearly all of the memory */
} uploaded_rows;

/* Copies a dense table's own rows to all the shards' GPUs at once. The caller gives the shards but
 * for their values, and frees the copies even after a failure. */
gbt_status gpu_upload_rows(const table *data, int threads, uploaded_rows *made);

/* Does what sketch_rows does, on the GPUs that have the request's `resident` rows. */
gbt_status gpu_sketch_rows(table_sketch *sketch);

/* Finds out whether the categorical columns of packed rows on a GPU hold only codes. */
gbt_status gpu_check_codes(const strided *cells, const schema *columns, bool *valid);

#endif
