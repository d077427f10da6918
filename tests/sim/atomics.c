/* CUDA's atomics. One simulated thread runs at a time, so plain operations do. */
#include "sim/intrinsics.h"
#include "sim/race.h"

#define ATOMIC(name, type, update)                                                                 \
    type name(__typeof__(type) *address, type value) {                                             \
        race_check_atomic(address, sizeof value, __builtin_return_address(0));                     \
        type old = *address;                                                                       \
        *address = (update);                                                                       \
        return old;                                                                                \
    }

ATOMIC(sim_atomic_add_int, int, (int)((unsigned)old + (unsigned)value))
ATOMIC(sim_atomic_add_unsigned, unsigned, old + value)
ATOMIC(sim_atomic_add_wide, unsigned long long, old + value)
ATOMIC(sim_atomic_or_int, int, old | value)
ATOMIC(sim_atomic_or_unsigned, unsigned, old | value)
ATOMIC(sim_atomic_max_int, int, old > value ? old : value)
ATOMIC(sim_atomic_max_unsigned, unsigned, old > value ? old : value)
