/* CUDA's atomics. One simulated thread runs at a time, so plain operations do. */
#include "sim/intrinsics.h"
#include "sim/race.h"

#define ATOMIC(name, type, update, ...)                                                            \
    type name(__typeof__(type) *address, __VA_OPT__(type __VA_ARGS__, ) type value) {              \
        race_check_atomic(address, sizeof value, __builtin_return_address(0));                     \
        type old = *address;                                                                       \
        *address = (type)(update);                                                                 \
        return old;                                                                                \
    }

#define ATOMICS(name, ...)                                                                         \
    ATOMIC(name##_int, int, __VA_ARGS__)                                                           \
    ATOMIC(name##_unsigned, unsigned, __VA_ARGS__)                                                 \
    ATOMIC(name##_wide, unsigned long long, __VA_ARGS__)

ATOMICS(sim_atomic_add, (uint64_t)old + (uint64_t)value)
ATOMICS(sim_atomic_or, old | value)
ATOMICS(sim_atomic_min, old < value ? old : value)
ATOMICS(sim_atomic_max, old > value ? old : value)
ATOMICS(sim_atomic_exchange, value)
ATOMICS(sim_atomic_swap_if, old == expected ? value : old, expected)
