/* Runs a launch's blocks one at a time, in a seeded order. */
#include "sim/grid.h"

#include <sanitizer/asan_interface.h>
#include <stdarg.h>
#include <stdio.h>

#include "base/float_mode.h"
#include "base/portable.h"
#include "sim/block.h"
#include "sim/core.h"
#include "sim/devices.h"
#include "sim/memory.h"
#include "sim/race.h"
#include "sim/requests.h"
#include "sim/spans.h"
#include "support/support.h"

enum { SHARED_MARGIN = 4096 + 16 }; /* leaves shared memory aligned to 16 bytes and no more */

static alignas(32) char shared_space[SHARED_MARGIN + SIM_MAX_SHARED + SHARED_MARGIN];

sim_position sim_running = {.shared = shared_space + SHARED_MARGIN};

static sim_index index_in(sim_index size, uint64_t number) {
    return (sim_index){(unsigned)(number % size.x), (unsigned)(number / size.x % size.y),
                       (unsigned)(number / size.x / size.y)};
}

void sim_run_grid(const sim_launch *launch) {
    const uint64_t prime = 4294967311U; /* above any grid's size, so its multiples visit all */
    uint64_t blocks = (uint64_t)launch->grid.x * launch->grid.y * launch->grid.z;
    uint64_t random = launch->seed, block = draw(&random);
    bool backwards = draw_below(&random, 2);
    float_mode host_mode = float_mode_enter();
    sim_expose(launch->device);
    sim_running.launch = launch;
    ASAN_POISON_MEMORY_REGION(shared_space, sizeof shared_space);
    ASAN_UNPOISON_MEMORY_REGION(sim_running.shared, launch->shared_bytes);
    race_begin_launch();
    requests_begin_launch();
    spans_begin_launch();
    for (uint64_t done = 0; done < blocks; done++) {
        block = (block + prime) % blocks;
        const uint64_t number = backwards ? blocks - 1 - block : block;
        sim_running.block = index_in(launch->grid, number);
        memset(sim_running.shared, SIM_POISON, launch->shared_bytes);
        race_begin_block();
        block_run(launch->block.x * launch->block.y * launch->block.z, &random);
        spans_end_block(number);
    }
    spans_end_launch();
    sim_running.launch = NULL;
    float_mode_leave(host_mode);
}

void sim_kernel_fault(const char *format, ...) {
    char text[768];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    sim_fault("kernel %s, block (%u, %u), thread %u: %s", sim_running.launch->kernel->name,
              sim_running.block.x, sim_running.block.y, sim_running.thread, text);
}

sim_index sim_thread_index(void) {
    sim_index size = sim_running.launch->block;
    unsigned thread = sim_running.thread;
    return thread < size.x ? (sim_index){thread, 0, 0} : index_in(size, thread);
}

sim_index sim_block_index(void) {
    return sim_running.block;
}

sim_index sim_block_size(void) {
    return sim_running.launch->block;
}

sim_index sim_grid_size(void) {
    return sim_running.launch->grid;
}

void *sim_shared_memory(void) {
    return sim_running.shared;
}
