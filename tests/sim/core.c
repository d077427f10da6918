/* The simulator's lock, fault reports and memory for its own use. */
#include "sim/core.h"

#include <errno.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "base/clock.h"
#include "sim/control.h"
#include "sim/memory.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t progressed = PTHREAD_COND_INITIALIZER;
static uint64_t progress;

int sim_lock(void) {
    return pthread_mutex_lock(&lock);
}

void sim_unlock(const int *held) {
    (void)held;
    sim_expose(NO_DEVICE);
    pthread_mutex_unlock(&lock);
}

void sim_await_progress(const char *call) {
    double end = clock_seconds() + 1e-3 * (double)sim.patience_ms;
    struct timespec deadline = {(time_t)end, (long)(1e9 * (end - (double)(time_t)end))};
    uint64_t seen = progress;
    sim_expose(NO_DEVICE);
    while (progress == seen)
        if (pthread_cond_clockwait(&progressed, &lock, CLOCK_MONOTONIC, &deadline) == ETIMEDOUT &&
            progress == seen)
            sim_fault("deadlock: %s waits for a collective that another rank never joins", call);
}

void sim_pause(void) {
    sim_unlock(NULL);
    nanosleep(&(struct timespec){.tv_nsec = 200000}, NULL);
    (void)sim_lock();
}

void sim_note_progress(void) {
    progress++;
    pthread_cond_broadcast(&progressed);
}

void sim_fault(const char *format, ...) {
    char text[1024];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    (void)fprintf(stderr, "simulator: %s\n", text);
    abort();
}

void *sim_allocate(size_t bytes) {
    void *block = calloc(1, bytes);
    if (!block)
        sim_fault("the host has no room for %zu more bytes", bytes);
    return block;
}

void *sim_reserve(size_t bytes) {
    void *pages = mmap(NULL, bytes, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (pages == MAP_FAILED)
        sim_fault("can't reserve %zu bytes of address space", bytes);
    (void)madvise(pages, bytes, MADV_DONTDUMP);
    return pages;
}
