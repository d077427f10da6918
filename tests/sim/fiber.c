/* The making of fibers. */
#include "sim/fiber.h"

#include <sys/mman.h>
#include <unistd.h>

#include "sim/core.h"

static fiber *newest;

static void start_fiber(fiber_transfer transfer) {
    void (*body)(void) = newest->body;
    newest->body = NULL;
    fiber_arrive(newest, transfer);
    body();
}

void fiber_create(fiber *self, void (*body)(void)) {
    static size_t created;
    size_t guard = (size_t)sysconf(_SC_PAGESIZE);
    char *pages = sim_reserve(guard + FIBER_STACK_BYTES);
    (void)mprotect(pages, guard, PROT_NONE);
    /* Stacks that all ended at the same place in a page would share a few cache sets. */
    size_t usable = FIBER_STACK_BYTES - created++ % 8 * 320;
    *self = (fiber){.context = make_fcontext(pages + guard + usable, usable, start_fiber),
                    .stack = pages + guard,
                    .stack_bytes = FIBER_STACK_BYTES,
                    .body = body};
    newest = self;
}
