/* Finds stray and racing accesses, whatever order the threads happened to run in.
 *
 * A clock ticks at each launch, block, __syncthreads and __syncwarp. Each word of memory has a
 * stamp (time and thread) for its last write, its reads and its atomics. An access races with an
 * earlier one of a conflicting kind unless a tick that joined their threads lies between them. */
#include "sim/race.h"

#include <sys/auxv.h>
#include <sys/mman.h>

#include "sim/core.h"
#include "sim/fiber.h"
#include "sim/grid.h"
#include "sim/requests.h"
#include "sim/warp.h"

#define HOT __attribute__((always_inline)) static inline

/* From the top: time, two bits of scope, ten of thread. */
typedef uint64_t stamp;

enum {
    THREAD_BITS = SIM_MAX_THREADS - 1,
    ONE_THREAD = 0 << 10,
    SEVERAL_LANES = 1 << 10, /* of the stamped thread's warp */
    SEVERAL_WARPS = 2 << 10,
    BY_BYTES = 3 << 10, /* as a write: each byte has its own history, from index `stamps[READ]` */
    SCOPE_BITS = 3 << 10,
    TICK = 1 << 12,
    WORD = 4,
};

typedef struct history {
    stamp stamps[3]; /* [access_kind] */
} history;

/* Each launch takes histories from the start of the pool. They never need clearing: what earlier
 * launches left there is older than this one, and so is an index, as the clock starts above it. */
static const size_t pool_capacity = (size_t)1 << 31;
static history *pool;
static size_t pool_used;
static history shared_history[SIM_MAX_SHARED / WORD];

static stamp now = (stamp)1 << 32, launch_began, block_began, block_synced;
static stamp warp_synced[SIM_MAX_THREADS / SIM_WARP];
static stamp lanes_synced[SIM_MAX_THREADS][SIM_WARP]; /* by a __syncwarp of part of the warp */

void race_begin_launch(void) {
    if (!pool) {
        pool = sim_reserve(pool_capacity * sizeof *pool);
        (void)madvise(pool, pool_capacity * sizeof *pool, MADV_HUGEPAGE);
    }
    pool_used = 0;
    launch_began = now += TICK;
}

void race_begin_block(void) {
    block_began = block_synced = now += TICK;
}

void race_sync_block(void) {
    block_synced = now += TICK;
}

void race_sync_lanes(unsigned mask) {
    unsigned warp = sim_running.thread / SIM_WARP;
    now += TICK;
    if (mask == ~0U) {
        warp_synced[warp] = now;
        return;
    }
    FOR_EACH_LANE(lane, mask) {
        for (unsigned other = 0; other < SIM_WARP; other++)
            if (mask >> other & 1)
                lanes_synced[warp * SIM_WARP + lane][other] = now;
    }
}

static history *take_histories(size_t count) {
    if (count > pool_capacity - pool_used)
        sim_kernel_fault("the launch touches more memory than the race detector can follow");
    pool_used += count;
    return pool + pool_used - count;
}

__attribute__((cold)) _Noreturn static void report(access use, const char *problem) {
    static const char *const names[] = {"read", "write", "atomic"};
    uintptr_t program = getauxval(AT_PHDR) / 4096 * 4096; /* the headers are in its first page */
    sim_kernel_fault("%s of %zu bytes at %p %s (addr2line -ie PROGRAM %#zx)", names[use.kind],
                     use.bytes, use.address, problem, (size_t)((uintptr_t)use.code - program - 1));
}

__attribute__((cold)) _Noreturn static void report_race(access use, access_kind kind, stamp other) {
    static const char *const problems[2][3] = {
        {"races with a read in this block", "races with a write in this block",
         "races with an atomic in this block"},
        {"races with a read by another block", "races with a write by another block",
         "races with an atomic by another block"},
    };
    report(use, problems[other < block_began][kind]);
}

__attribute__((cold)) _Noreturn static void report_stray(access use) {
    int owner = sim_owner(use.address);
    if ((uintptr_t)use.address - (uintptr_t)sim_running.shared + 4096 < SIM_MAX_SHARED + 2 * 4096)
        report(use, "overruns the block's shared memory");
    if (owner == NO_DEVICE)
        report(use, "goes through a host pointer, or a wild one");
    if (owner != PINNED_HOST && owner != sim_running.launch->device)
        report(use, "goes to the memory of another device");
    report(use, sim_allocation_near(use.address) ? "overruns its allocation"
                                                 : "goes to memory that is not allocated");
}

HOT bool in_my_warp(stamp earlier) {
    return (earlier & SCOPE_BITS) != SEVERAL_WARPS &&
           (earlier & THREAD_BITS) / SIM_WARP == sim_running.thread / SIM_WARP;
}

/* Whether all that a stamp stands for is ordered before the running thread's present. The memory's
 * life began at `birth`. */
HOT bool precedes(stamp earlier, stamp birth) {
    unsigned me = sim_running.thread;
    if (earlier < birth)
        return true;
    if (earlier < block_synced)
        return earlier >= block_began;
    if ((earlier & (TICK - 1)) == me)
        return true;
    return in_my_warp(earlier) &&
           (earlier < warp_synced[me / SIM_WARP] || earlier < lanes_synced[me][earlier % SIM_WARP]);
}

HOT void check_history(history *past, access use, stamp birth) {
#pragma GCC unroll 3
    for (access_kind kind = READ; kind <= ATOMIC; kind++)
        if ((kind != use.kind || kind == WRITE) && !precedes(past->stamps[kind], birth))
            report_race(use, kind, past->stamps[kind]);
    /* Reads may overlap, and so may atomics. Another block's stamp is kept: nothing can follow it.
     */
    stamp *last = &past->stamps[use.kind];
    if (use.kind == WRITE || precedes(*last, birth))
        *last = now | ONE_THREAD | sim_running.thread;
    else if (*last >= block_began)
        *last = now | (in_my_warp(*last) ? SEVERAL_LANES : SEVERAL_WARPS) | sim_running.thread;
}

HOT bool is_split(const history *word, stamp birth) {
    return (word->stamps[WRITE] & SCOPE_BITS) == BY_BYTES && word->stamps[WRITE] >= birth;
}

HOT history *bytes_of(history *word, stamp birth) {
    if (!is_split(word, birth)) {
        history *bytes = take_histories(WORD);
        for (int i = 0; i < WORD; i++)
            bytes[i] = *word;
        *word = (history){{[READ] = (stamp)(bytes - pool), [WRITE] = now | BY_BYTES}};
    }
    return pool + word->stamps[READ];
}

HOT void check_range(history *words, size_t offset, access use, stamp birth) {
    for (size_t end = offset + use.bytes; offset < end;) {
        history *word = &words[offset / WORD];
        if (offset % WORD == 0 && end - offset >= WORD && !is_split(word, birth)) {
            check_history(word, use, birth);
            offset += WORD;
        } else {
            check_history(bytes_of(word, birth) + offset % WORD, use, birth);
            offset++;
        }
    }
}

HOT void check(access use) {
    uintptr_t address = (uintptr_t)use.address, offset = address - (uintptr_t)sim_running.shared;
    if (use.kind != ATOMIC && address - (uintptr_t)sim_running.stack < FIBER_STACK_BYTES)
        return;
    if (offset < SIM_MAX_SHARED && offset + use.bytes <= sim_running.launch->shared_bytes) {
        check_range(shared_history, offset, use, block_began);
        if (sim.count)
            requests_note(use, NULL);
        return;
    }
    sim_allocation *block = sim_allocation_near(use.address);
    if (!block || !sim_holds(block, use.address, use.bytes) ||
        (block->owner != sim_running.launch->device && block->owner != PINNED_HOST))
        report_stray(use);
    if (block->history_of != launch_began) {
        block->history = take_histories(block->size / WORD + 1);
        block->history_of = launch_began;
    }
    check_range(block->history, address - (uintptr_t)block->start, use, launch_began);
    if (sim.count)
        requests_note(use, block);
}

void race_check_read(const void *address, size_t bytes, const void *code) {
    check((access){READ, address, bytes, code});
}

void race_check_write(const void *address, size_t bytes, const void *code) {
    check((access){WRITE, address, bytes, code});
}

void race_check_atomic(const void *address, size_t bytes, const void *code) {
    access use = {ATOMIC, address, bytes, code};
    if ((uintptr_t)address & (bytes - 1))
        report(use, "is misaligned");
    check(use);
}
