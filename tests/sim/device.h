/* CUDA's kernel language in C. The build puts this in front of each .cu file that gcc compiles. */
#ifndef GBT_SIM_DEVICE_H
#define GBT_SIM_DEVICE_H

#include <string.h>

#include "base/maths.h"
#include "sim/intrinsics.h"

#ifdef __SANITIZE_THREAD__
/* The compiler instruments these only where it can make them a plain load and store. */
#define memcpy(to, from, bytes)                                                                    \
    (__builtin_constant_p(bytes) && ((bytes) == 4 || (bytes) == 8)                                 \
         ? memcpy(to, from, bytes)                                                                 \
         : sim_checked_memcpy(to, from, bytes))
#define memset(to, filler, bytes) sim_checked_memset(to, filler, bytes)
#endif

#define KERNEL(kernel_name, args_type, thread_limit)                                               \
    void kernel_name(args_type args);                                                              \
    _Static_assert(sizeof(args_type) <= 4096, "CUDA limits a kernel's arguments to 4 KB");         \
    __attribute__((no_sanitize_thread)) static void start_##kernel_name(const void *args) {        \
        kernel_name(*(const args_type *)args);                                                     \
    }                                                                                              \
    SIM_REGISTER_KERNEL(kernel_name, start_##kernel_name, sizeof(args_type), thread_limit, 0)      \
    void kernel_name(const args_type args)

#define DEVICE static inline
/* NOLINTNEXTLINE(bugprone-macro-parentheses): it is a declaration */
#define SHARED(type, name) type *name = (type *)sim_shared_memory()

#define threadIdx (sim_thread_index())
#define blockIdx (sim_block_index())
#define blockDim (sim_block_size())
#define gridDim (sim_grid_size())

PORTABLE uint64_t sim_same_bits(uint64_t bits) {
    return bits;
}

/* Each of the selector's four low nibbles picks one of the eight bytes. */
PORTABLE unsigned sim_pick_bytes(unsigned low, unsigned high, unsigned selector) {
    const uint64_t bytes = (uint64_t)high << 32 | low;
    unsigned picked = 0;
    for (int i = 0; i < 4; i++)
        picked |= (unsigned)(bytes >> 8 * (selector >> 4 * i & 7) & 255) << 8 * i;
    return picked;
}

/* The volatile member keeps gcc from splitting a vector's load into one for each part. */
#define SIM_VECTOR(name, type, parts, ...)                                                         \
    typedef union name {                                                                           \
        struct {                                                                                   \
            type __VA_ARGS__;                                                                      \
        };                                                                                         \
        alignas((parts) * sizeof(type)) volatile char whole;                                       \
    } name

SIM_VECTOR(int2, int, 2, x, y);
SIM_VECTOR(uint2, unsigned, 2, x, y);
SIM_VECTOR(int4, int, 4, x, y, z, w);
SIM_VECTOR(uint4, unsigned, 4, x, y, z, w);
SIM_VECTOR(float4, float, 4, x, y, z, w);
SIM_VECTOR(longlong2, long long, 2, x, y);

/* Through a variable, as gcc would store a compound literal part by part. */
#define SIM_MAKE(type, ...)                                                                        \
    __extension__({                                                                                \
        type made = {{__VA_ARGS__}};                                                               \
        made;                                                                                      \
    })
#define make_int2(...) SIM_MAKE(int2, __VA_ARGS__)
#define make_uint2(...) SIM_MAKE(uint2, __VA_ARGS__)
#define make_int4(...) SIM_MAKE(int4, __VA_ARGS__)
#define make_uint4(...) SIM_MAKE(uint4, __VA_ARGS__)
#define make_float4(...) SIM_MAKE(float4, __VA_ARGS__)
#define make_longlong2(...) SIM_MAKE(longlong2, __VA_ARGS__)

/* Values travel between lanes as 64 bits. Narrow integers are promoted, as by CUDA's overloads. */
/* clang-format off */
#define SIM_BITS(value)                                                                            \
    _Generic(value, float: float_bits, double: double_bits, default: sim_same_bits)(value)
#define SIM_VALUE_LIKE(value, bits)                                                                \
    ((__typeof__(+(value)))_Generic(value, float: float_from_bits, double: double_from_bits,       \
                                    default: sim_same_bits)(bits))
/* clang-format on */

/* The callers append a default width, which is used if the kernel gave none. */
#define SIM_SHUFFLE_CALL(operation, mask, value, operand, width, ...)                              \
    SIM_VALUE_LIKE(value, sim_warp_call(operation, mask, SIM_BITS(value), (unsigned)(operand),     \
                                        width, SIM_SITE))

#define SIM_SYNC_WARP_CALL(unused, mask, ...)                                                      \
    ((void)sim_warp_call(SIM_SYNC_WARP, mask, 0, 0, 32, SIM_SITE))

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the names are CUDA's */
#define __syncthreads() ((void)sim_sync_threads(0, SIM_SITE))
#define __syncthreads_count(predicate) sim_sync_threads((int)(predicate) != 0, SIM_SITE)
#define __syncthreads_or(predicate) (__syncthreads_count(predicate) != 0)
#define __syncwarp(...) SIM_SYNC_WARP_CALL(0, __VA_OPT__(__VA_ARGS__, ) 0xFFFFFFFFU, 0)
#define __shfl_sync(...) SIM_SHUFFLE_CALL(SIM_SHUFFLE, __VA_ARGS__, 32, 0)
#define __shfl_up_sync(...) SIM_SHUFFLE_CALL(SIM_SHUFFLE_UP, __VA_ARGS__, 32, 0)
#define __shfl_down_sync(...) SIM_SHUFFLE_CALL(SIM_SHUFFLE_DOWN, __VA_ARGS__, 32, 0)
#define __shfl_xor_sync(...) SIM_SHUFFLE_CALL(SIM_SHUFFLE_XOR, __VA_ARGS__, 32, 0)
#define __ballot_sync(mask, predicate)                                                             \
    ((unsigned)sim_warp_call(SIM_BALLOT, mask, (int)(predicate) != 0, 0, 32, SIM_SITE))
#define __any_sync(mask, predicate) (__ballot_sync(mask, predicate) != 0)
#define __all_sync(mask, predicate) (__ballot_sync(mask, !(int)(predicate)) == 0)
#define __match_any_sync(mask, value)                                                              \
    ((unsigned)sim_warp_call(SIM_MATCH_ANY, mask, SIM_BITS(value), 0, 32, SIM_SITE))
#define __popc(bits) __builtin_popcount(bits)
#define __popcll(bits) __builtin_popcountll(bits)
#define __clz(bits) (__builtin_clzll((uint64_t)(unsigned)(bits) << 1 | 1) - 31)
#define __byte_perm(low, high, selector) sim_pick_bytes(low, high, selector)
#define __ldg(address) (*(address))
#define __ffs(bits) __builtin_ffs((int)(bits))
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

/* Only the types that CUDA has: there is no atomicAdd on int64_t. */
/* clang-format off */
#define SIM_ATOMIC(name, address, ...)                                                             \
    _Generic(*(address), int: name##_int, unsigned: name##_unsigned,                               \
             unsigned long long: name##_wide)(address, __VA_ARGS__)
/* clang-format on */
#define atomicAdd(...) SIM_ATOMIC(sim_atomic_add, __VA_ARGS__)
#define atomicOr(...) SIM_ATOMIC(sim_atomic_or, __VA_ARGS__)
#define atomicMin(...) SIM_ATOMIC(sim_atomic_min, __VA_ARGS__)
#define atomicMax(...) SIM_ATOMIC(sim_atomic_max, __VA_ARGS__)
#define atomicExch(...) SIM_ATOMIC(sim_atomic_exchange, __VA_ARGS__)
#define atomicCAS(...) SIM_ATOMIC(sim_atomic_swap_if, __VA_ARGS__)

#endif
