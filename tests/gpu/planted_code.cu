/* Stands in for the histogram kernel, with the faults that machine_code.sh looks for. */
#include "gpu/kernels/kernel.h"

typedef struct planted_args {
    float *values;
    double *sums;
    int count;
} planted_args;

KERNEL(histogram_kernel, planted_args, 256) {
    SHARED(double, sum);
    float indexed[64];
    for (int i = 0; i < args.count; i++)
        indexed[i] = __expf(args.values[i]);
    float value = indexed[threadIdx.x];
    asm("mul.ftz.f32 %0, %0, %0; add.f32 %0, %0, %0;" : "+f"(value));
    /* Only some architectures have this one. */
#if __CUDA_ARCH__ <= 900
    value = fmaf(value, value, 1);
#endif
    atomicAdd(sum, value);
    __syncthreads();
    args.sums[threadIdx.x] = *sum;
}
