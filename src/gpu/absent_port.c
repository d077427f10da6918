/* Takes the port's place in a build without CUDA. */
#include "gpu/runtime/port.h"

const device_port gpu_port = {0};
