/* A GPU as the collective sees it. */
#ifndef GBT_GPU_RUNTIME_PORT_H
#define GBT_GPU_RUNTIME_PORT_H

#include "collective/collective.h"

/* It must stay where it is while a communicator has its link. */
typedef struct gpu_link {
    const struct gpu *device; /* whose stream collectives go on; may change between them */
    void *mark, *marked;      /* the event after the latest, and the stream that it went on */
} gpu_link;

gbt_status gpu_link_open(gpu_link *self, struct gpu *device, device_link *link);

/* To be used only once gpu_count has succeeded. */
extern const device_port gpu_port;

#endif
