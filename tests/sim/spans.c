/* A multiprocessor is bound by the work of all its warps, or by a chain of steps that wait for each
 * other, whichever takes longer. */
#include "sim/spans.h"

#include <stdlib.h>

#include "base/portable.h"
#include "sim/core.h"
#include "sim/devices.h"
#include "sim/grid.h"

typedef struct block_cost {
    int64_t work;  /* cycles of the multiprocessor */
    int64_t chain; /* steps: of the longest warp between each two barriers, summed */
} block_cost;

typedef struct multiprocessor_load {
    int64_t work, chains, longest_chain;
} multiprocessor_load;

static block_cost *blocks; /* [block_count]; NULL if the launch isn't counted */
static int64_t block_count;
static block_cost running;
static int64_t warp_steps[SIM_MAX_THREADS / SIM_WARP]; /* since the last barrier */

void spans_begin_launch(void) {
    const sim_index grid = sim_running.launch->grid;
    block_count = (int64_t)grid.x * grid.y * grid.z;
    blocks = sim.count ? sim_allocate((size_t)block_count * sizeof *blocks) : NULL;
}

void spans_step(int64_t cycles) {
    if (!blocks)
        return;
    warp_steps[sim_running.thread / SIM_WARP]++;
    running.work += cycles;
}

static void wait_for_warps(void) {
    int64_t longest = 0;
    for (size_t warp = 0; warp < COUNT_OF(warp_steps); warp++) {
        longest = max_i64(longest, warp_steps[warp]);
        warp_steps[warp] = 0;
    }
    running.chain += longest;
}

void spans_barrier(void) {
    if (!blocks)
        return;
    const sim_index size = sim_running.launch->block;
    wait_for_warps();
    running.chain++;
    running.work += divide_up((int64_t)size.x * size.y * size.z, SIM_WARP);
}

void spans_end_block(uint64_t number) {
    if (!blocks)
        return;
    wait_for_warps();
    blocks[number] = running;
    running = (block_cost){0};
}

/* Only the chains of resident blocks overlap. */
static int64_t busy_cycles(const multiprocessor_load *load) {
    const int64_t in_turns = divide_up(load->chains, sim_running.launch->resident_blocks);
    return max_i64(load->work, SIM_STEP_CYCLES * max_i64(load->longest_chain, in_turns));
}

/* Blocks are dealt in turn until the multiprocessors are full, and then to the first to finish. */
static multiprocessor_load *place_of(int64_t block, multiprocessor_load *loads) {
    if (block < sim.multiprocessors * sim_running.launch->resident_blocks)
        return &loads[block % sim.multiprocessors];
    multiprocessor_load *first = loads;
    for (multiprocessor_load *load = loads; load < loads + sim.multiprocessors; load++)
        first = busy_cycles(load) < busy_cycles(first) ? load : first;
    return first;
}

void spans_end_launch(void) {
    if (!blocks)
        return;
    multiprocessor_load *loads = sim_allocate((size_t)sim.multiprocessors * sizeof *loads);
    for (int64_t block = 0; block < block_count; block++) {
        multiprocessor_load *load = place_of(block, loads);
        load->work += blocks[block].work;
        load->chains += blocks[block].chain;
        load->longest_chain = max_i64(load->longest_chain, blocks[block].chain);
    }
    sim_kernel_counts *counts = &sim_running.launch->kernel->counts;
    int64_t span = 0;
    for (const multiprocessor_load *load = loads; load < loads + sim.multiprocessors; load++) {
        span = max_i64(span, busy_cycles(load));
        counts->work += load->work;
        counts->busy += busy_cycles(load);
    }
    counts->span += span;
    free(loads);
    free(blocks);
    blocks = NULL;
}
