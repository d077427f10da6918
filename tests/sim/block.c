/* Schedules a block's threads. A thread runs until it has to wait, and a warp until all of its
 * lanes do. A thread needs a fiber of its own only from its start to its end, so threads that never
 * wait all run on the same one. */
#include "sim/block.h"

#include <stdbool.h>

#include "sim/fiber.h"
#include "sim/grid.h"
#include "sim/race.h"
#include "sim/requests.h"
#include "sim/spans.h"
#include "sim/warp.h"
#include "support/support.h"

enum { MAX_WARPS = SIM_MAX_THREADS / SIM_WARP };

typedef struct warp_state {
    unsigned ready, calling; /* masks of lanes that can run, and that wait in a warp intrinsic */
    lane_call calls[SIM_WARP];
    const char *sites[SIM_WARP];
} warp_state;

static struct {
    unsigned threads, warp_count, finished, at_barrier;
    const char *barrier_site;
    int votes, voted;                /* at the barrier that is filling, and at the last */
    unsigned order[MAX_WARPS], turn; /* order[turn] is the running warp */
    unsigned lane_flip;              /* 0 to run lanes upwards, 31 downwards */
    unsigned first_lane;
    uint64_t *random;
    warp_state warps[MAX_WARPS];
    fiber *fibers[SIM_MAX_THREADS]; /* NULL unless the thread has started and not ended */
} block;

static fiber host, pool[SIM_MAX_THREADS], *idle[SIM_MAX_THREADS];
static unsigned pool_count, idle_count;

/* Makes every thread ready, in a new order. */
static void release_all(void) {
    for (unsigned warp = 0; warp < block.warp_count; warp++) {
        unsigned lanes = block.threads - warp * SIM_WARP;
        block.warps[warp].ready = lanes >= SIM_WARP ? ~0U : (1U << lanes) - 1;
        unsigned place = draw_below(block.random, warp + 1);
        block.order[warp] = block.order[place];
        block.order[place] = warp;
    }
    block.first_lane = draw_below(block.random, SIM_WARP);
    block.lane_flip = draw_below(block.random, 2) * (SIM_WARP - 1);
    block.turn = block.at_barrier = 0;
    block.voted = block.votes;
    block.votes = 0;
}

static unsigned take_lane(warp_state *warp) {
    unsigned later = warp->ready >> block.first_lane << block.first_lane;
    unsigned choice = later ? later : warp->ready;
    unsigned lane =
        (unsigned)(block.lane_flip ? 31 - __builtin_clz(choice) : __builtin_ctz(choice));
    warp->ready &= ~(1U << lane);
    return lane;
}

/* A warp with no lane ready can be woken only by a barrier, which its callers will never reach. */
static void check_no_lane_calls(unsigned number) {
    const warp_state *warp = &block.warps[number];
    if (!warp->calling)
        return;
    unsigned lane = (unsigned)__builtin_ctz(warp->calling);
    sim_running.thread = number * SIM_WARP + lane;
    sim_kernel_fault("absent lanes: the warp intrinsic at %s has mask %08x, but lanes %08x are in "
                     "one, or their masks or intrinsics differ",
                     warp->sites[lane], warp->calls[lane].mask, warp->calling);
}

/* Moves on to a warp with a ready lane. False if the block has ended. */
static bool change_warp(void) {
    check_no_lane_calls(block.order[block.turn]);
    requests_close();
    if (++block.turn < block.warp_count)
        return true;
    if (block.finished == block.threads)
        return false;
    if (block.at_barrier < block.threads)
        sim_kernel_fault("divergent barrier: only %u of %u threads reach __syncthreads at %s",
                         block.at_barrier, block.threads, block.barrier_site);
    race_sync_block();
    spans_barrier();
    release_all();
    return true;
}

/* Sets sim_running.thread to the next one to run. False if the block has ended. */
static inline bool choose_thread(void) {
    if (!block.warps[block.order[block.turn]].ready && !change_warp())
        return false;
    unsigned warp = block.order[block.turn];
    sim_running.thread = warp * SIM_WARP + take_lane(&block.warps[warp]);
    return true;
}

static void serve_threads(void);

static fiber *take_idle_fiber(void) {
    if (idle_count)
        return idle[--idle_count];
    fiber_create(&pool[pool_count], serve_threads);
    return &pool[pool_count++];
}

/* Inlined, as each return after a switch costs a mispredicted branch. */
__attribute__((always_inline)) static inline void run_next_thread(fiber *from) {
    fiber *to = &host;
    if (choose_thread()) {
        if (!block.fibers[sim_running.thread])
            block.fibers[sim_running.thread] = take_idle_fiber();
        to = block.fibers[sim_running.thread];
        sim_running.stack = to->stack;
    }
    if (to != from)
        fiber_switch(from, to);
}

/* The life of every fiber. */
static void serve_threads(void) {
    for (;;) {
        sim_running.launch->kernel->start(sim_running.launch->args);
        fiber *self = block.fibers[sim_running.thread];
        block.fibers[sim_running.thread] = NULL;
        block.finished++;
        idle[idle_count++] = self;
        run_next_thread(self);
    }
}

void block_run(unsigned threads, uint64_t *random) {
    block.threads = threads;
    block.warp_count = (threads + SIM_WARP - 1) / SIM_WARP;
    block.finished = 0;
    block.random = random;
    release_all();
    run_next_thread(&host);
}

int sim_sync_threads(int vote, const char *site) {
    block.votes += vote;
    if (block.at_barrier++ && site != block.barrier_site && strcmp(site, block.barrier_site) != 0)
        sim_kernel_fault("divergent barrier: threads wait at %s and at %s", block.barrier_site,
                         site);
    block.barrier_site = site;
    run_next_thread(block.fibers[sim_running.thread]);
    return block.voted;
}

static bool all_agree(const warp_state *warp, const lane_call *call) {
    FOR_EACH_LANE(lane, call->mask) {
        if (warp->calls[lane].mask != call->mask || warp->calls[lane].operation != call->operation)
            return false;
    }
    return true;
}

uint64_t sim_warp_call(sim_warp_operation operation, unsigned mask, uint64_t value,
                       unsigned operand, unsigned width, const char *site) {
    unsigned lane = sim_running.thread % SIM_WARP;
    warp_state *warp = &block.warps[sim_running.thread / SIM_WARP];
    lane_call *call = &warp->calls[lane];
    if (!(mask >> lane & 1))
        sim_kernel_fault("the mask %08x at %s leaves out the calling lane", mask, site);
    *call = (lane_call){operation, mask, operand, width, value, 0};
    warp->sites[lane] = site;
    warp->calling |= 1U << lane;
    if ((warp->calling & mask) == mask && all_agree(warp, call)) {
        warp_compute(warp->calls, mask);
        spans_step(1);
        if (mask == ~0U)
            requests_close();
        warp->calling &= ~mask;
        warp->ready |= mask;
    }
    run_next_thread(block.fibers[sim_running.thread]);
    return call->result;
}
