/* The vector loops for any processor. */
#define LOOPS_TABLE baseline_loops
#include "cpu/simd/loops_body.h"
