/* Kernels that run single instructions, and note what each gave and what PTX's manual says. */
#ifndef GBT_PTX_CHECKS_INSTRUCTIONS_H
#define GBT_PTX_CHECKS_INSTRUCTIONS_H

#include "gpu/kernels/kernel.h"

enum { LANES = 32, MOST_FINDINGS = 256 };

typedef struct finding {
    uint64_t got, expected;
    int line; /* of instructions.cu; 0 after the last */
} finding;

/* Each kernel runs on one warp, with 16 bytes of shared memory for each lane. */
typedef struct finding_args {
    finding *findings; /* [LANES][MOST_FINDINGS], zeroed */
    uint64_t *scratch; /* [LANES][2] */
    int error;         /* of approximate quotients, in units in the last place */
} finding_args;

DECLARE_KERNEL(integers, finding_args);
DECLARE_KERNEL(bit_fields, finding_args);
DECLARE_KERNEL(floats, finding_args);
DECLARE_KERNEL(comparisons, finding_args);
DECLARE_KERNEL(conversions, finding_args);
DECLARE_KERNEL(rough_quotients, finding_args);
DECLARE_KERNEL(accesses, finding_args);
DECLARE_KERNEL(atomics, finding_args);
DECLARE_KERNEL(meetings, finding_args);
DECLARE_KERNEL(jumps, finding_args);

/* What only PTX can get wrong. A second thread owns values[2]. */
typedef enum misuse { USED_BYTES, STORE_TO_CONSTANT, CLAMPED_SHUFFLE, TRAP, MISUSES } misuse;

typedef struct misuse_args {
    int *values; /* [4] */
    misuse which;
    bool bug;
} misuse_args;

DECLARE_KERNEL(misuses, misuse_args);

/* It needs most of the registers that a thread of its largest block may have. */
DECLARE_KERNEL(many_registers, finding_args);

#endif
