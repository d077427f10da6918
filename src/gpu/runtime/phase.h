/* Names phases of the work for profilers, as NVTX ranges. Without a profiler they cost a branch. */
#ifndef GBT_GPU_RUNTIME_PHASE_H
#define GBT_GPU_RUNTIME_PHASE_H

/* Lasts until the enclosing block is left. */
#define PHASE(name) __attribute__((cleanup(phase_end), unused)) const int phase = phase_begin(name)

int phase_begin(const char *name);
void phase_end(const int *begun);

#endif
