/* The sizes of blocks and shares of work, which follow from a device's properties. None of them
 * changes a result. Grids follow from gpu_resident_blocks. */
#ifndef GBT_GPU_RUNTIME_TUNING_H
#define GBT_GPU_RUNTIME_TUNING_H

#include <stddef.h>

typedef struct gpu_tuning {
    int route_threads;     /* a block claims places in the lists for all its rows at once */
    int histogram_threads; /* of a block, which has one set of planes */
    int histogram_waves;   /* of such blocks, when tiles don't fill one wave evenly */
    int least_share;       /* rows that are worth a block's planes */
    int node_cost;         /* rows that take as long as clearing and flushing a node's bins */
    int few_rows;          /* up to so many of a node go straight to global memory */
    int trees_at_once;     /* of a round, each on a stream of its own */
} gpu_tuning;

/* Every value from `least` up to `most` that doubling reaches is valid on every device. */
typedef struct tuned_size {
    const char *name;
    size_t offset; /* of its field */
    int least, most;
} tuned_size;

enum { TUNED_SIZES = sizeof(gpu_tuning) / sizeof(int) };

extern const tuned_size tuned_sizes[TUNED_SIZES];

static inline int *tuned_field(gpu_tuning *tuning, const tuned_size *size) {
    return (int *)((char *)tuning + size->offset);
}

/* For benchmarks and tests: a field that isn't 0 replaces the device's own on GPUs that are opened
 * afterwards. Change it only while no other thread opens one. */
extern gpu_tuning gpu_tuning_override;

/* For a device with so much shared memory in a multiprocessor. */
gpu_tuning gpu_tuning_for(int shared_bytes);

#endif
