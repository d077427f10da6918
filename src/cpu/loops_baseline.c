/* The vector loops for any processor. */
#define LOOPS_TABLE baseline_loops
#define LOSS_LOOPS_TABLE baseline_loss_loops
#include "cpu/loops_body.h"
#include "cpu/loss_loops_body.h"
