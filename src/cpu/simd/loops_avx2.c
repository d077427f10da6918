/* The vector loops for AVX2. */
#define LOOPS_TABLE avx2_loops
#include "cpu/simd/loops_body.h"
