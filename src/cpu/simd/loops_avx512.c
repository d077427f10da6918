/* The vector loops for AVX-512. */
#define LOOPS_TABLE avx512_loops
#define LOSS_LOOPS_TABLE avx512_loss_loops
#include "cpu/simd/loops_body.h"
#include "cpu/simd/loss_loops_body.h"
