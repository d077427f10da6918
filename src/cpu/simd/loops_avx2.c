/* The vector loops for AVX2. */
#define LOOPS_TABLE avx2_loops
#define LOSS_LOOPS_TABLE avx2_loss_loops
#include "cpu/simd/loops_body.h"
#include "cpu/simd/loss_loops_body.h"
