/* A host program's allocator that keeps accounts, with device memory from a stream-ordered pool. */
#ifndef GBT_TESTS_ALLOCATOR_H
#define GBT_TESTS_ALLOCATOR_H

#include <stdatomic.h>

/* The call that brings `calls` to `failing_call` fails. `device_calls` includes pinned memory. */
extern atomic_llong calls, failing_call, device_calls, live_blocks, live_bytes, wrong_calls;

void install_allocator(void);

/* Of a folder, such as the process's open files or threads. */
int count_entries(const char *path);

#endif
