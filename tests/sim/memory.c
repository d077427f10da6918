/* The arenas of device and pinned memory, and their protection. */
#include "sim/memory.h"

#include <sanitizer/asan_interface.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "base/portable.h"
#include "sim/core.h"

/* An allocation has whole pages to itself, with a margin at each end. The margin also keeps it from
 * being better aligned than CUDA promises. */
enum { ARENAS = PINNED_HOST + 1, PAGE = 4096, MARGIN = 256, HUGE_PAGE = 2 << 20 };
static const size_t arena_bytes = (size_t)1 << 34;

typedef struct device_arena {
    sim_allocation *first;
    size_t used;
    size_t extent; /* what was ever allocated lies below it; whole huge pages protect fastest */
} device_arena;

static device_arena arenas[ARENAS];
static char *base;
static size_t reserved;              /* bytes from `base`; zero before the first allocation */
static sim_allocation **page_owners; /* [reserved / PAGE] */
static int exposed = NO_DEVICE;
static int64_t live_allocations;
static struct sigaction earlier_action;

static char *arena_start(int owner) {
    return base + (size_t)owner * arena_bytes;
}

static size_t round_up(size_t bytes, size_t unit) {
    return (bytes + unit - 1) / unit * unit;
}

static size_t footprint(size_t bytes) {
    return round_up(MARGIN + bytes + MARGIN, PAGE);
}

int sim_owner(const void *address) {
    uintptr_t offset = (uintptr_t)address - (uintptr_t)base;
    return offset < reserved ? (int)(offset / arena_bytes) : NO_DEVICE;
}

sim_allocation *sim_allocation_near(const void *address) {
    uintptr_t offset = (uintptr_t)address - (uintptr_t)base;
    return offset < reserved ? page_owners[offset / PAGE] : NULL;
}

bool sim_owns(int owner, const void *address, size_t bytes) {
    const sim_allocation *block = sim_allocation_near(address);
    return block && block->owner == owner && sim_holds(block, address, bytes);
}

static void protect(char *start, size_t bytes, int access) {
    if (mprotect(start, bytes, access) != 0)
        sim_fault("mprotect failed on %zu bytes", bytes);
}

void sim_expose(int device) {
    if (device == exposed)
        return;
    if (exposed != NO_DEVICE)
        protect(arena_start(exposed), arenas[exposed].extent, PROT_NONE);
    if (device != NO_DEVICE)
        protect(arena_start(device), arenas[device].extent, PROT_READ | PROT_WRITE);
    exposed = device;
}

static void on_segmentation_fault(int number, siginfo_t *info, void *context) {
    (void)context;
    int owner = sim_owner(info->si_addr);
    if (owner != NO_DEVICE && owner != PINNED_HOST)
        sim_fault("the host, or another device, touched the memory of device %d at %p", owner,
                  info->si_addr);
    sigaction(number, &earlier_action, NULL); /* the instruction faults again, and goes there */
}

static void reserve_arenas(void) {
    char *pages = sim_reserve(ARENAS * arena_bytes + HUGE_PAGE);
    base = pages + (round_up((uintptr_t)pages, HUGE_PAGE) - (uintptr_t)pages);
    reserved = ARENAS * arena_bytes;
    (void)madvise(base, reserved, MADV_HUGEPAGE);
    protect(base, PINNED_HOST * arena_bytes, PROT_NONE);
    page_owners = sim_reserve(reserved / PAGE * sizeof(sim_allocation *));
    struct sigaction action = {.sa_sigaction = on_segmentation_fault, .sa_flags = SA_SIGINFO};
    sigaction(SIGSEGV, &action, &earlier_action);
}

static void assign_pages(const sim_allocation *block, sim_allocation *owner) {
    size_t first = (size_t)(block->start - base) / PAGE;
    for (size_t page = 0; page < footprint(block->size) / PAGE; page++)
        page_owners[first + page] = owner;
}

/* Finds the lowest gap of `bytes`, and returns the link where its allocation belongs. */
static sim_allocation **find_gap(int owner, size_t bytes, char **gap) {
    sim_allocation **link = &arenas[owner].first;
    *gap = arena_start(owner);
    for (; *link && (size_t)((*link)->start - MARGIN - *gap) < bytes; link = &(*link)->next)
        *gap = (*link)->start - MARGIN + footprint((*link)->size);
    return link;
}

size_t sim_memory_left(int owner) {
    size_t total = owner == PINNED_HOST ? arena_bytes : (size_t)sim.memory;
    return total > arenas[owner].used ? total - arenas[owner].used : 0;
}

void *sim_memory_take(int owner, size_t bytes) {
    if (!reserved)
        reserve_arenas();
    if (bytes > sim_memory_left(owner))
        return NULL;
    char *gap;
    sim_allocation **link = find_gap(owner, footprint(bytes), &gap);
    size_t end = (size_t)(gap - arena_start(owner)) + footprint(bytes);
    if (end > arena_bytes)
        return NULL;
    sim_allocation *block = sim_allocate(sizeof *block);
    *block = (sim_allocation){.start = gap + MARGIN, .size = bytes, .owner = owner, .next = *link};
    *link = block;
    assign_pages(block, block);
    live_allocations++;
    arenas[owner].used += bytes;

    sim_expose(NO_DEVICE);
    if (end > arenas[owner].extent)
        arenas[owner].extent = round_up(end, HUGE_PAGE);
    sim_expose(owner == PINNED_HOST ? NO_DEVICE : owner);
    ASAN_POISON_MEMORY_REGION(gap, footprint(bytes));
    ASAN_UNPOISON_MEMORY_REGION(block->start, bytes);
    return memset(block->start, SIM_POISON, bytes);
}

void sim_memory_return(sim_allocation *block) {
    sim_allocation **link = &arenas[block->owner].first;
    while (*link != block)
        link = &(*link)->next;
    *link = block->next;
    assign_pages(block, NULL);
    live_allocations--;
    arenas[block->owner].used -= block->size;
    ASAN_POISON_MEMORY_REGION(block->start, block->size);
    free(block->sectors);
    free(block);
}

int64_t sim_live_allocations(void) {
    SIM_LOCKED;
    return live_allocations;
}
