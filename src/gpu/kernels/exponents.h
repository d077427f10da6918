/* How a block works out gradients, counts them in shared memory, and adds that to the exponent
 * histogram. */
#ifndef GBT_GPU_KERNELS_EXPONENTS_H
#define GBT_GPU_KERNELS_EXPONENTS_H

#include "gpu/kernels/cooperate.h"
#include "loss/row_gradients.h"

/* A thread takes ROWS_AT_ONCE rows that are a block apart, so that their loads overlap:
 * for (uint32_t first = first_row_of_thread(); first < rows; first += rows_of_grid()) */
DEVICE uint32_t first_row_of_thread(void) {
    return blockIdx.x * blockDim.x * ROWS_AT_ONCE + threadIdx.x;
}

DEVICE uint32_t rows_of_grid(void) {
    return gridDim.x * blockDim.x * ROWS_AT_ONCE;
}

/* What row_gradient reads for an objective of one margin, loaded before any of it is needed. */
typedef struct loaded_rows {
    float margins[ROWS_AT_ONCE], labels[ROWS_AT_ONCE], weights[ROWS_AT_ONCE];
} loaded_rows;

DEVICE loaded_rows load_rows(const scored_rows *rows, uint32_t first, uint32_t end, int32_t output,
                             bool with_labels) {
    loaded_rows loaded;
#pragma unroll
    for (int i = 0; i < ROWS_AT_ONCE; i++) {
        const uint32_t row = first + i * blockDim.x;
        loaded.margins[i] = row < end ? row_margin(rows, row, output) : 0;
        loaded.labels[i] = row < end && with_labels ? row_label(rows, row, output) : 0;
        loaded.weights[i] = row < end && with_labels ? row_weight(rows->weights, row) : 0;
    }
    return loaded;
}

DEVICE gradient loaded_gradient(const scored_rows *rows, const loaded_rows *loaded, int i) {
    return weighted(canonical_gradient(rows->objective, loaded->margins[i], loaded->labels[i]),
                    loaded->weights[i]);
}

/* As row_gradient. Those of rows past the end mean nothing. */
DEVICE void find_gradients(const scored_rows *rows, uint32_t first, int32_t output,
                           gradient *values) {
    if (rows->gradients || has_classes(rows->objective)) {
#pragma unroll
        for (int i = 0; i < ROWS_AT_ONCE; i++)
            values[i] =
                row_gradient(rows, min_i64(first + i * blockDim.x, rows->count - 1), output);
        return;
    }
    const loaded_rows loaded = load_rows(rows, first, (uint32_t)rows->count, output, true);
#pragma unroll
    for (int i = 0; i < ROWS_AT_ONCE; i++)
        values[i] = loaded_gradient(rows, &loaded, i);
}

DEVICE void clear_counts(uint32_t *counts, unsigned words) {
    for (unsigned i = threadIdx.x; i < words; i += blockDim.x)
        counts[i] = 0;
    __syncthreads();
}

DEVICE void count_exponents(uint32_t *counts, gradient value) {
    atomicAdd(&counts[exponent_of(value.g)], 1U);
    atomicAdd(&counts[EXPONENTS + exponent_of(value.h)], 1U);
}

DEVICE void add_counts(int64_t *exponents, const uint32_t *counts, unsigned words) {
    __syncthreads();
    for (unsigned i = threadIdx.x; i < words; i += blockDim.x)
        if (counts[i])
            atomic_add_i64(&exponents[i], counts[i]);
}

#endif
