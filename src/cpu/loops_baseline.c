/* The vector loops for any processor. */
#define LOOPS_TABLE baseline_loops
#include "cpu/loops_body.h"
