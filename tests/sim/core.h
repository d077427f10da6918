/* What all parts of the simulator share: one lock, fault reports and memory for their own use. */
#ifndef GBT_SIM_CORE_H
#define GBT_SIM_CORE_H

#include <stddef.h>

/* Every CUDA and NCCL call holds the lock, also while it runs kernels. Releasing it hides device
 * memory from the host again. */
int sim_lock(void);
void sim_unlock(const int *held);

/* Holds the lock until the enclosing block is left. */
#define SIM_LOCKED __attribute__((cleanup(sim_unlock), unused)) const int held = sim_lock()

/* Lends the lock to other threads until one of them calls sim_note_progress. If none does, that is
 * a deadlock in `call`. */
void sim_await_progress(const char *call);
void sim_note_progress(void);

/* Lends it for a moment, in a wait that may rightly never end. */
void sim_pause(void);

/* Reports a mistake in the simulated program, and aborts. */
_Noreturn void sim_fault(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Zeroed memory for free(). Never NULL. */
void *sim_allocate(size_t bytes);

/* Zeroed pages that cost nothing until they are touched, and are never returned. Never NULL. */
void *sim_reserve(size_t bytes);

#endif
