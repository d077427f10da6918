/* Rows of bins as they travel to a GPU: their columns, and then any offsets and sparse entries, in
 * one block. Tiles would double the bytes, so the GPU makes those itself. */
#ifndef GBT_GPU_BIN_BLOCK_H
#define GBT_GPU_BIN_BLOCK_H

#include "gpu/runtime/device.h"
#include "tree/backend.h"

typedef struct bin_block {
    int64_t first, rows; /* of the job's matrix */
    int64_t first_entry; /* where their offsets begin */
    int64_t bytes;
    uint8_t *start;
} bin_block;

int64_t block_bytes(const bin_layout *layout, int64_t rows, int64_t entries);

/* Without its `start`. Its rows count as average ones while the matrix is empty. */
bin_block block_of_rows(const training_job *job, int64_t first, int64_t rows);

/* Fills a block that lies on `device`, or in host memory if that is NULL. A job with `floats` has
 * one block, on the device. */
gbt_status block_fill(const training_job *job, const bin_block *block, const gpu *device);

/* The rows of a block whose bytes lie at `start`, with room for their tiles at `tiles`. */
bin_matrix block_matrix(const bin_layout *layout, const bin_block *block, uint8_t *start,
                        uint8_t *tiles);

#endif
