/* Formats blocks of floats in parallel, and writes them in order. */
#include "io/output/output_file.h"

#include "base/number.h"

enum { BLOCK_VALUES = 16384, BLOCK_BYTES = BLOCK_VALUES * NUMBER_TEXT_SIZE };

typedef struct batch {
    const float *values; /* [count] */
    int64_t count, columns;
    int64_t first_block;
    char *text;    /* [threads][BLOCK_BYTES] */
    size_t *sizes; /* [threads] */
} batch;

static void format_block(void *context, int64_t task, int thread) {
    (void)thread;
    const batch *self = context;
    int64_t first = (self->first_block + task) * BLOCK_VALUES;
    int64_t last = min_i64(first + BLOCK_VALUES, self->count), column = first % self->columns;
    char *start = self->text + task * BLOCK_BYTES, *end = start;
    for (int64_t i = first; i < last; i++) {
        end += format_float(self->values[i], end);
        column = column + 1 < self->columns ? column + 1 : 0;
        *end++ = column ? ',' : '\n';
    }
    self->sizes[task] = (size_t)(end - start);
}

gbt_status write_rows(output_file *file, const float *values, int64_t rows, int64_t columns,
                      int threads) {
    threads = parallel_worth(threads, 2e-8 * (double)(rows * columns));
    int64_t blocks = divide_up(rows * columns, BLOCK_VALUES), slots = min_i64(blocks, threads);
    batch self = {.values = values,
                  .count = rows * columns,
                  .columns = columns,
                  .text = memory_allocate(slots, BLOCK_BYTES),
                  .sizes = ALLOCATE(size_t, slots)};
    gbt_status status = self.text && self.sizes ? GBT_OK : OUT_OF_MEMORY();
    for (; status == GBT_OK && self.first_block < blocks; self.first_block += slots) {
        int64_t tasks = min_i64(slots, blocks - self.first_block);
        parallel_for(threads, tasks, format_block, &self);
        for (int64_t task = 0; status == GBT_OK && task < tasks; task++)
            status = output_file_write(file, self.text + task * BLOCK_BYTES, self.sizes[task]);
    }
    memory_free(self.text);
    memory_free(self.sizes);
    return status;
}
