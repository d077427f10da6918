/* Checked allocation, growing arrays and arenas. */
#include "base/memory_limit.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(start, bytes)
#define ASAN_UNPOISON_MEMORY_REGION(start, bytes)
#endif

enum {
    HUGE_PAGE = 2 << 20,
    LEAST_MAPPED =
        64 << 10, /* under a limit, as malloc would keep such blocks once they are freed */
};

gbt_allocator memory_hooks;

/* Lies just below each block, and says how to give it back. */
typedef struct receipt {
    alignas(CACHE_LINE) void *start;
    size_t bytes;
    void (*release)(void *context, void *start, size_t bytes); /* NULL for free() */
    void *context;
    int64_t counted; /* against the process's limit */
    bool in_file;
} receipt;

static receipt receipt_of(const void *block) {
    ASAN_UNPOISON_MEMORY_REGION((const receipt *)block - 1, sizeof(receipt));
    return ((const receipt *)block)[-1];
}

static void unmap(void *context, void *start, size_t bytes) {
    (void)context;
    (void)munmap(start, bytes);
}

/* Fills in a receipt that has its size. */
static bool obtain(receipt *taken) {
    if (memory_hooks.allocate)
        return (taken->start = memory_hooks.allocate(taken->context, taken->bytes));
    if (taken->release != unmap)
        return posix_memalign(&taken->start, CACHE_LINE, taken->bytes) == 0;
    taken->start =
        mmap(NULL, taken->bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return taken->start != MAP_FAILED;
}

void *memory_allocate(int64_t count, size_t size) {
    size_t bytes;
    if (count < 0 || __builtin_mul_overflow(count, size, &bytes) || bytes > PTRDIFF_MAX / 2)
        return NULL;
    bool huge = bytes >= HUGE_PAGE && !memory_hooks.allocate;
    size_t alignment = huge ? HUGE_PAGE : CACHE_LINE;
    receipt taken = {NULL, alignment + (bytes ? bytes : 1), memory_hooks.free, memory_hooks.context,
                     .counted = 0};
    if (memory_limit()) {
        const bool mapped = bytes >= LEAST_MAPPED && !memory_hooks.allocate;
        taken.release = mapped ? unmap : taken.release;
        taken.counted = (int64_t)bytes + (mapped ? getpagesize() : 2 * CACHE_LINE);
        if (!memory_take(taken.counted, !taken.release))
            return NULL;
    }
    if (!obtain(&taken)) {
        memory_give_back(taken.counted, false);
        return NULL;
    }
    receipt *block =
        (receipt *)((char *)taken.start + (alignment - (uintptr_t)taken.start % alignment));
    block[-1] = taken;
    ASAN_POISON_MEMORY_REGION(block - 1, sizeof *block);
    if (huge)
        (void)madvise(block, bytes, MADV_HUGEPAGE);
    return block;
}

void *memory_map(int descriptor, size_t lead, size_t bytes) {
    char *start = mmap(NULL, lead + bytes, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
    if (start == MAP_FAILED)
        return NULL;
    ((receipt *)(start + lead))[-1] = (receipt){start, lead + bytes, unmap, .in_file = true};
    return start + lead;
}

void memory_advise(const void *start, int64_t bytes, int advice) {
    const size_t before = (uintptr_t)start % (size_t)getpagesize();
    if (bytes > 0)
        (void)madvise((char *)start - before, before + (size_t)bytes, advice);
}

void memory_page_out(const void *start, int64_t bytes) {
    memory_advise(start, bytes, MADV_DONTNEED);
}

void memory_set_aside(const void *block) {
    const receipt taken = receipt_of(block);
    ASAN_POISON_MEMORY_REGION((const receipt *)block - 1, taken.in_file ? 0 : sizeof taken);
    if (taken.in_file)
        memory_page_out(taken.start, (int64_t)taken.bytes);
}

void memory_expect_gaps(void *block, size_t bytes) {
    if (block && bytes >= HUGE_PAGE && !memory_hooks.allocate)
        (void)madvise(block, bytes, MADV_NOHUGEPAGE);
}

void *memory_zeroed(int64_t count, size_t size) {
    void *block = memory_allocate(count, size);
    return block ? memset(block, 0, (size_t)count * size) : NULL;
}

void memory_free(void *block) {
    if (!block)
        return;
    const receipt taken = receipt_of(block);
    if (taken.release)
        taken.release(taken.context, taken.start, taken.bytes);
    else
        free(taken.start);
    if (taken.counted)
        memory_give_back(taken.counted, !taken.release);
}

void *memory_copy(const void *items, int64_t count, size_t size) {
    void *block = memory_allocate(count, size);
    return block && count > 0 ? memcpy(block, items, (size_t)count * size) : block;
}

gbt_status memory_reserve(void *array, int64_t *capacity, int64_t needed, size_t size) {
    if (needed <= *capacity)
        return GBT_OK;
    int64_t larger = max_i64(needed, max_i64(2 * *capacity, 8));
    void *old, *block = memory_allocate(larger, size);
    if (!block)
        return OUT_OF_MEMORY();
    memcpy(&old, array, sizeof old);
    if (old)
        memcpy(block, old, (size_t)*capacity * size);
    memory_free(old);
    memcpy(array, &block, sizeof block);
    *capacity = larger;
    return GBT_OK;
}

void *arena_allocate(arena *owner, int64_t count, size_t size, bool zeroed) {
    void *block = NULL;
    int64_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes) ||
        __builtin_add_overflow(owner->asked, bytes, &owner->asked))
        owner->asked = INT64_MAX;
    if (!owner->failed && RESERVE(owner->blocks, owner->capacity, owner->count + 1) == GBT_OK)
        block = zeroed ? memory_zeroed(count, size) : memory_allocate(count, size);
    if (block)
        owner->blocks[owner->count++] = block;
    else
        owner->failed = true;
    return block;
}

void arena_free(arena *owner) {
    for (int64_t i = 0; i < owner->count; i++)
        memory_free(owner->blocks[i]);
    memory_free(owner->blocks);
    *owner = (arena){0};
}
