/* Runs the formulas with planted mistakes. Both gcc and nvcc compile it. */
#include "ptx/checks/planted.h"

KERNEL(planted_kernel, planted_args, 1) {
    *args.result = planted_formula(&args);
}
