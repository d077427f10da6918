/* Counts the library's blocks against a limit for the whole process. */
#include "base/memory_limit.h"

#include <malloc.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    MEBIBYTE = 1 << 20,
    CODE_BYTES = 3 * MEBIBYTE, /* of the program and its libraries, that may yet be read in */
    THREAD_BYTES = 128 << 10,  /* of its stack, and of its own part of malloc's heap */
    IDLE_SHARE = 64,           /* one part in so many may lie freed in the heap */
};

static int64_t limit; /* 0: none */
static _Atomic int64_t taken, outside, idle, refused;

/* A sanitizer's own memory would dwarf any limit. */
static int64_t resident_bytes(void) {
    char text[128] = "";
#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
    FILE *file = fopen("/proc/self/statm", "re");
    if (file) {
        text[fread(text, 1, sizeof text - 1, file)] = '\0';
        (void)fclose(file);
    }
#endif
    return strtoll(text + strcspn(text, " "), NULL, 10) * getpagesize();
}

static void trim_heap(void) {
    idle = 0;
#ifdef __GLIBC__
    (void)malloc_trim(0);
#endif
}

void memory_note_outside(int64_t expected) {
    if (!limit)
        return;
    trim_heap();
    /* In whole mebibytes, so that two runs rarely differ in what they refuse. */
    const int64_t found = divide_up(resident_bytes() - taken + expected, MEBIBYTE) * MEBIBYTE;
    for (int64_t known = outside;
         known < found && !atomic_compare_exchange_weak(&outside, &known, found);)
        ;
}

void memory_set_limit(int64_t bytes, int threads) {
    limit = bytes;
    outside = refused = 0;
    memory_note_outside(CODE_BYTES + (int64_t)threads * THREAD_BYTES);
}

int64_t memory_limit(void) {
    return limit;
}

int64_t memory_taken(void) {
    return limit ? taken : 0;
}

int64_t memory_outside(void) {
    return outside;
}

int64_t memory_left(int64_t most) {
    return limit ? max_i64(1, min_i64(most ? most : limit, limit - outside - taken)) : most;
}

/* A fault stays within one of the kernel's areas, and a range with a flag of its own is one. A
 * process may have 65,530 of them, and each fence makes two. */
void memory_fence(const void *start, int64_t bytes, bool up) {
    static _Atomic int fences;
    if (limit && (atomic_fetch_add(&fences, up ? 1 : -1) < MOST_FENCES || !up))
        memory_advise(start, bytes, up ? MADV_DONTDUMP : MADV_DODUMP);
}

bool memory_take(int64_t bytes, bool in_heap) {
    const int64_t all = atomic_fetch_add(&taken, bytes) + bytes + outside;
    if (all > limit) {
        taken -= bytes;
        refused = all;
        return false;
    }
    if (in_heap && idle > 0) /* which it is likely to reuse */
        idle -= bytes;
    return true;
}

void memory_give_back(int64_t bytes, bool in_heap) {
    taken -= bytes;
    if (in_heap && limit && atomic_fetch_add(&idle, bytes) > limit / IDLE_SHARE)
        trim_heap();
}

void note_out_of_memory(void) {
    if (!refused)
        set_failure_message("out of memory");
    else
        set_failure_message(
            "out of memory: max_memory is %.4gM, and this job needs at least %lldM; "
            "raise that, or use less data",
            (double)limit / MEBIBYTE, (long long)divide_up(refused, MEBIBYTE));
}
