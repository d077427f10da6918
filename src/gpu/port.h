/* A GPU as the collective sees it. */
#ifndef GBT_GPU_PORT_H
#define GBT_GPU_PORT_H

#include "collective/members.h"

struct gpu;

device_link gpu_link(struct gpu *device);

/* To be used only once gpu_count has succeeded. */
extern const device_port gpu_port;

#endif
