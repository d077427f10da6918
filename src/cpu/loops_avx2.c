/* The vector loops for AVX2. */
#define LOOPS_TABLE avx2_loops
#include "cpu/loops_body.h"
