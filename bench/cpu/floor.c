/* Prints the seconds that one thread takes for an add to a histogram in the first-level cache, and
 * to copy a file out of the page cache.
 * usage: gbt-floor FILE */
#include <fcntl.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <unistd.h>

#include "base/clock.h"

enum { FEATURES = 8, BINS = 264, ROWS = 1024, PASSES = 10000, TRIES = 5 };

static double time_adds(void) {
    static uint8_t rows[ROWS][FEATURES];
    static int64_t histogram[FEATURES][BINS];
    for (int row = 0; row < ROWS; row++)
        for (int f = 0; f < FEATURES; f++)
            rows[row][f] = (uint8_t)(row * (2 * f + 37));
    const double start = clock_seconds();
    for (int pass = 0; pass < PASSES; pass++) {
        for (int row = 0; row < ROWS; row++)
            for (int f = 0; f < FEATURES; f++)
                histogram[f][rows[row][f]] += row;
        __asm__ volatile("" : : "r"(rows), "r"(histogram) : "memory"); /* keeps every pass */
    }
    return (clock_seconds() - start) / (PASSES * ROWS * FEATURES);
}

static double time_copy(int file) {
    static char block[1 << 17];
    const double start = clock_seconds();
    for (ssize_t at = 0, got; (got = pread(file, block, sizeof block, at)) > 0;)
        at += got;
    return clock_seconds() - start;
}

int main(int argc, char **argv) {
    const int file = argc == 2 ? open(argv[1], O_RDONLY | O_CLOEXEC) : -1;
    if (file < 0) {
        fputs("usage: gbt-floor FILE\n", stderr);
        return 2;
    }
    double add = INFINITY, copy = INFINITY;
    for (int try = 0; try < TRIES; try++) {
        add = fmin(add, time_adds());
        copy = fmin(copy, time_copy(file));
    }
    printf("%g %g\n", add, copy);
    return close(file);
}
