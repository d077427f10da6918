/* The machine's devices. */
#ifndef GBT_MACHINE_H
#define GBT_MACHINE_H

#include "gbt/types.h"

GBT_BEGIN_C

typedef void gbt_line_callback(void *context, const char *line);

/* Calls `on_line` with one line each about the CPU, the NVIDIA driver, every GPU, NCCL and MPI. If
 * one of them can't be used, its line says why. To find out, this loads the NCCL and MPI libraries.
 * `gpus` receives the number of usable GPUs. */
gbt_status gbt_machine_describe(const gbt_params *options, gbt_line_callback *on_line,
                                void *context, int64_t *gpus);

typedef struct gbt_devices {
    const char *kind; /* "cpu" or "cuda" */
    int64_t ranks;
} gbt_devices;

/* Gives the kind of device and the number of ranks that the parameters `device` and `workers` ask
 * for. It fails, with the reason, if those devices aren't available. The check is quick. */
gbt_status gbt_devices_check(const gbt_params *options, gbt_devices *devices);

GBT_END_C

#endif
