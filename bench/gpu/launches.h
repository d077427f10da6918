/* Times kernels from outside the library: the linker sends its launches here. */
#ifndef GBT_BENCH_GPU_LAUNCHES_H
#define GBT_BENCH_GPU_LAUNCHES_H

#include <stdint.h>

typedef struct kernel_time {
    const char *name;
    const void *address;
    int64_t launches;
    double seconds;
} kernel_time;

void launches_start(void);

/* Gives the kernels that ran since, slowest first, up to one with no launches. All of them must
 * have finished. */
const kernel_time *launches_stop(void);

#endif
