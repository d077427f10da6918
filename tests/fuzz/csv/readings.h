/* What the targets for CSV and libsvm share. */
#ifndef GBT_TESTS_FUZZ_READINGS_H
#define GBT_TESTS_FUZZ_READINGS_H

#include "fuzz.h"

/* Keys for reading the bytes, and the text and keys of a training file to read them like, or NULL.
 */
typedef struct setting {
    const char *keys, *training, *training_keys;
} setting;

/* The first byte chooses among `settings`, and the second a way of reading the rest. Aborts unless
 * that way comes to the same as the plain one. */
void fuzz_readings(const uint8_t *data, size_t size, const setting *settings, size_t count);

#endif
