/* The vector loops for AVX-512. */
#define LOOPS_TABLE avx512_loops
#include "cpu/loops_body.h"
