/* What gcc's -fsanitize=thread and -fsanitize=alignment make kernels call. They are linked to these
 * functions in place of the sanitizers' own libraries. */
#include <string.h>

#include "sim/grid.h"
#include "sim/race.h"

#define CALLER __builtin_return_address(0)

/* Declares and begins a function whose symbol is a name that C reserves. */
#define HOOK(name, symbol, ...)                                                                    \
    void name(__VA_ARGS__) __asm__(symbol);                                                        \
    void name(__VA_ARGS__)

#define ACCESS_HOOKS(bytes)                                                                        \
    HOOK(hook_read##bytes, "__tsan_read" #bytes, const void *address) {                            \
        race_check_read(address, bytes, CALLER);                                                   \
    }                                                                                              \
    HOOK(hook_write##bytes, "__tsan_write" #bytes, const void *address) {                          \
        race_check_write(address, bytes, CALLER);                                                  \
    }

ACCESS_HOOKS(1)
ACCESS_HOOKS(2)
ACCESS_HOOKS(4)
ACCESS_HOOKS(8)
ACCESS_HOOKS(16)

HOOK(hook_read_range, "__tsan_read_range", const void *address, size_t bytes) {
    race_check_read(address, bytes, CALLER);
}

HOOK(hook_write_range, "__tsan_write_range", const void *address, size_t bytes) {
    race_check_write(address, bytes, CALLER);
}

/* Each instrumented file calls this at start-up. There is nothing to prepare. */
HOOK(hook_start, "__tsan_init", void) {
}

void *sim_checked_memcpy(void *to, const void *from, size_t bytes) {
    if (bytes) {
        race_check_read(from, bytes, CALLER);
        race_check_write(to, bytes, CALLER);
    }
    return memcpy(to, from, bytes);
}

void *sim_checked_memset(void *to, int filler, size_t bytes) {
    if (bytes)
        race_check_write(to, bytes, CALLER);
    return memset(to, filler, bytes);
}

typedef struct source_place {
    const char *file;
    unsigned line;
} source_place;

HOOK(hook_misaligned, "__ubsan_handle_type_mismatch_v1_abort", const source_place *place,
     const void *address) {
    sim_kernel_fault("misaligned address %p at %s:%u", address, place->file, place->line);
}
