/* Small CUDA programs with a mistake that can be switched on, and how tests run them. */
#ifndef GBT_SIM_CHECKS_SCENARIO_H
#define GBT_SIM_CHECKS_SCENARIO_H

#include <cuda_runtime_api.h>

#include "sim/checks/kernels.h"
#include "sim/control.h"
#include "support/support.h"

typedef void scenario(int variant, bool bug);

/* Runs the program twice, each time in a process of its own. Without the bug it must succeed; with
 * it, it must fail and say `report`. */
void assert_caught(scenario *program, int variant, const char *report);

/* These end the process with a message. */
void require(bool right_result);
void require_success(cudaError_t error);

cudaStream_t new_stream(void);

/* [VALUES], on the current device. The second queues its clearing. */
int *new_values(void);
int *new_zeros(cudaStream_t stream);

/* With THREADS threads to a block, and an int of shared memory for each. */
void launch(const void *kernel, unsigned blocks, check_args args, cudaStream_t stream);

/* Waits for the stream. */
void fetch(void *to, const void *from, size_t bytes, cudaStream_t stream);
int fetch_first(const int *values, cudaStream_t stream);

#endif
