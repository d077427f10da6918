/* Hands the accesses and shuffles of translated PTX to the simulator. */
#include "ptx/runtime.h"

#include "sim/devices.h"
#include "sim/grid.h"
#include "sim/race.h"

#define CALLER __builtin_return_address(0)

/* The linker defines these if any module has a constant. */
extern const char constants_start[] __asm__("__start_ptx_constants") __attribute__((weak));
extern const char constants_end[] __asm__("__stop_ptx_constants") __attribute__((weak));

static char *aligned(u64 address, size_t bytes) {
    char *pointer = (char *)address; /* NOLINT(performance-no-int-to-ptr): it was in a register */
    if (address & (bytes - 1))
        sim_kernel_fault("misaligned address %p of %zu bytes", (void *)pointer, bytes);
    return pointer;
}

static bool lies_within(const void *address, size_t bytes, const void *start, size_t size) {
    const uintptr_t offset = (uintptr_t)address - (uintptr_t)start;
    return offset < size && bytes <= size - offset;
}

static void check_read(const void *address, size_t bytes, const void *code) {
    const sim_launch *launch = sim_running.launch;
    const size_t constant_bytes = (uintptr_t)constants_end - (uintptr_t)constants_start;
    if (!lies_within(address, bytes, launch->args, launch->kernel->args_bytes) &&
        !lies_within(address, bytes, constants_start, constant_bytes))
        race_check_read(address, bytes, code);
}

const void *ptx_readable(u64 address, size_t bytes) {
    const char *pointer = aligned(address, bytes);
    check_read(pointer, bytes, CALLER);
    return pointer;
}

const void *ptx_partly_readable(u64 address, size_t bytes, u32 used) {
    const char *pointer = aligned(address, bytes);
    for (size_t first = 0, end; first < bytes; first = end + 1) {
        end = first + (size_t)__builtin_ctzll(~((u64)used >> first));
        if (end > first)
            check_read(pointer + first, end - first, CALLER);
    }
    return pointer;
}

void *ptx_writable(u64 address, size_t bytes) {
    char *pointer = aligned(address, bytes);
    race_check_write(pointer, bytes, CALLER);
    return pointer;
}

void *ptx_updatable(u64 address, size_t bytes) {
    char *pointer = aligned(address, bytes);
    race_check_atomic(pointer, bytes, CALLER);
    return pointer;
}

unsigned ptx_lane(void) {
    return sim_running.thread % SIM_WARP;
}

int ptx_threads(void) {
    const sim_index size = sim_block_size();
    return (int)(size.x * size.y * size.z);
}

/* Bits 8 to 12 of `bounds` mask the number of a lane's group, and the rest of bits 0 to 4 give the
 * last lane that may be read in it, or upwards the first. CUDA's shuffles may read the whole. */
ptx_shuffled ptx_shuffle(sim_warp_operation operation, u32 value, u32 operand, u32 bounds, u32 mask,
                         const char *site) {
    const unsigned width = SIM_WARP - (bounds >> 8) % SIM_WARP, lane = ptx_lane();
    if ((bounds & (width - 1)) != (operation == SIM_SHUFFLE_UP ? 0 : width - 1))
        sim_kernel_fault("the shuffle at %s reads only part of its group of lanes", site);
    /* The lane's number travels with its value. Out of range, a lane gets its own. */
    const u64 got = sim_warp_call(operation, mask, ptx_join(value, lane), operand, width, site);
    const bool wants_own = operation == SIM_SHUFFLE || operand % SIM_WARP == 0;
    return (ptx_shuffled){(u32)got, wants_own || got >> 32 != lane};
}

void ptx_trap(const char *site) {
    sim_kernel_fault("trap at %s", site);
}
