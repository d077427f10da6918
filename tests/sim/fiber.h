/* Fibers: stacks that take turns on one host thread, switched by Boost.Context. */
#ifndef GBT_SIM_FIBER_H
#define GBT_SIM_FIBER_H

#include <sanitizer/common_interface_defs.h>
#include <stddef.h>

enum { FIBER_STACK_BYTES = 128 << 10 };

/* A zeroed one stands for the host thread's own stack. */
typedef struct fiber {
    void *context;
    const void *stack;
    size_t stack_bytes;
    void *sanitizer_state;
    void (*body)(void); /* NULL once it has started */
} fiber;

/* Boost.Context's assembly has C linkage, but only a C++ header. */
typedef struct fiber_transfer {
    void *context;
    fiber *from;
} fiber_transfer;

fiber_transfer jump_fcontext(void *to, fiber *from);
fiber_transfer ontop_fcontext(void *to, fiber *from, fiber_transfer (*first)(fiber_transfer));
void *make_fcontext(void *stack_top, size_t bytes, void (*start)(fiber_transfer));

/* The next switch must be to this fiber. It starts `body`, which must never return. */
void fiber_create(fiber *self, void (*body)(void));

static inline void fiber_arrive(const fiber *self, fiber_transfer transfer) {
    transfer.from->context = transfer.context;
#ifdef __SANITIZE_ADDRESS__
    __sanitizer_finish_switch_fiber(self->sanitizer_state, &transfer.from->stack,
                                    &transfer.from->stack_bytes);
#else
    (void)self;
#endif
}

static inline fiber_transfer fiber_pass(fiber_transfer transfer) {
    return transfer;
}

/* Returns when something switches back to `from`. */
static inline void fiber_switch(fiber *from, const fiber *to) {
#ifdef __SANITIZE_ADDRESS__
    __sanitizer_start_switch_fiber(&from->sanitizer_state, to->stack, to->stack_bytes);
#endif
    /* jump_fcontext is called but never returns, which derails the processor's prediction of every
     * later return. ontop_fcontext does return, but can't start a fiber. */
    fiber_arrive(from, to->body ? jump_fcontext(to->context, from)
                                : ontop_fcontext(to->context, from, fiber_pass));
}

#endif
