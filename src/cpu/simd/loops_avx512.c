/* The vector loops for AVX-512. */
#define LOOPS_TABLE avx512_loops
#include "cpu/simd/loops_body.h"
