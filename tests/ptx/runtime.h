/* All that translated PTX includes: its way to the simulator's memory, threads and checks. */
#ifndef GBT_PTX_RUNTIME_H
#define GBT_PTX_RUNTIME_H

#include "ptx/arithmetic.h"
#include "sim/intrinsics.h"

/* What a register holds until it is written. */
#define PTX_POISON (0x0101010101010101U * SIM_POISON)

/* A module's variables may only be read. They share a section, by which a load knows them. */
#define PTX_CONSTANT __attribute__((section("ptx_constants"))) static const

/* Addresses of shared memory have 32 bits. As on sm_90, the driver has the first kilobyte. */
enum { PTX_SHARED_BASE = 1024 };

PORTABLE u64 ptx_from_shared(u64 address) {
    return (u64)sim_shared_memory() + (u32)address - PTX_SHARED_BASE;
}

PORTABLE u64 ptx_to_shared(u64 address) {
    return address - (u64)sim_shared_memory() + PTX_SHARED_BASE;
}

/* Each faults unless the running thread may make this access, counts it, and returns the address.
 * `used` has a bit for each byte whose value matters: the others may race or lie outside. */
const void *ptx_readable(u64 address, size_t bytes);
const void *ptx_partly_readable(u64 address, size_t bytes, u32 used);
void *ptx_writable(u64 address, size_t bytes);
void *ptx_updatable(u64 address, size_t bytes);

unsigned ptx_lane(void);
int ptx_threads(void); /* of the block */

typedef struct ptx_shuffled {
    u32 value;
    bool in_range; /* of the source lane */
} ptx_shuffled;

/* With shfl.sync's operands. */
ptx_shuffled ptx_shuffle(sim_warp_operation operation, u32 value, u32 operand, u32 bounds, u32 mask,
                         const char *site);

_Noreturn void ptx_trap(const char *site);

#endif
