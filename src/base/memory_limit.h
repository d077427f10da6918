/* A limit on the resident memory of the whole process, which a program may set. memory_allocate
 * then fails where it would pass it, and what is freed goes back to the system. Whoever maps a file
 * counts the part that it touches, or leaves room for it. */
#ifndef GBT_BASE_MEMORY_LIMIT_H
#define GBT_BASE_MEMORY_LIMIT_H

#include "base/base.h"

/* 0 lifts it. No other thread may be in the library. `threads` are those that it will start. */
void memory_set_limit(int64_t bytes, int threads);

/* Each is 0 without a limit: that, the bytes of the blocks that were allocated under it, and those
 * that the process has besides. */
int64_t memory_limit(void);
int64_t memory_taken(void);
int64_t memory_outside(void);

/* What is left of the limit, if that is under `most`; else `most`, which is 0 for no bound. */
int64_t memory_left(int64_t most);

/* Measures the memory outside the blocks again, and adds what is `expected` to join it. */
void memory_note_outside(int64_t expected);

/* A fault in a mapped file may bring in megabytes around it. Under a limit, one within a fence
 * brings in nothing beyond that, unless MOST_FENCES stand already. Each is taken down with the same
 * range. */
enum { MOST_FENCES = 24576, FAULT_BYTES = 2 << 20 };
void memory_fence(const void *start, int64_t bytes, bool up);

/* Count bytes that are in malloc's heap, or else mapped. The first needs a limit, and says whether
 * that has room for them. */
bool memory_take(int64_t bytes, bool in_heap);
void memory_give_back(int64_t bytes, bool in_heap);

#endif
