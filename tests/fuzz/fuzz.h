/* What a fuzz target defines. It aborts where a parser breaks one of its promises. */
#ifndef GBT_TESTS_FUZZ_FUZZ_H
#define GBT_TESTS_FUZZ_FUZZ_H

#include <stddef.h>
#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* The path of a file in memory that holds these bytes, until the next call. */
const char *fuzz_file(const void *data, size_t size);

#endif
