/* The machine's devices. */
#ifndef GBT_MACHINE_H
#define GBT_MACHINE_H

#include "gbt/types.h"

GBT_BEGIN_C

typedef void gbt_line_callback(void *context, const char *line);

/* Gives a line each on the CPU, the driver, every GPU, NCCL and MPI, which says why if one is
 * missing. It loads those two libraries to ask them. `gpus` receives the number of usable GPUs. */
gbt_status gbt_machine_describe(const gbt_params *options, gbt_line_callback *on_line,
                                void *context, int64_t *gpus);

typedef struct gbt_devices {
    const char *kind; /* "cpu" or "cuda" */
    int64_t ranks;
} gbt_devices;

/* What `device` and `workers` come to, or why they can't be had. It is cheap. */
gbt_status gbt_devices_check(const gbt_params *options, gbt_devices *devices);

GBT_END_C

#endif
