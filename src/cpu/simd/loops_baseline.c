/* The vector loops for any processor. */
#define LOOPS_TABLE baseline_loops
#define LOSS_LOOPS_TABLE baseline_loss_loops
#include "cpu/simd/loops_body.h"
#include "cpu/simd/loss_loops_body.h"
