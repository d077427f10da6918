/* Reads a fuzzer's bytes in two ways, and compares. */
#include "readings.h"

#include <stdio.h>
#include <stdlib.h>

#include "ways.h"

static void read_training(const setting *chosen, table *training) {
    params settings;
    trace outcome;
    const read_request request = request_of(fuzz_file(chosen->training, strlen(chosen->training)),
                                            chosen->training_keys, NULL, &settings);
    trace_reading(&request, (way){0, 1, 1, false, CPU_BASELINE}, &outcome, training);
    if (outcome.status != GBT_OK)
        abort();
    trace_free(&outcome);
    params_free(&settings);
}

void fuzz_readings(const uint8_t *data, size_t size, const setting *settings, size_t count) {
    if (size < 2)
        return;
    const setting *chosen = &settings[data[0] % count];
    const int64_t chunk_bytes[] = {1, 2, 3, 7, 16, 31, 64, 500};
    const int choice = data[1] >> 4; /* threads are slow to start, so most readings have one */
    const way other = {chunk_bytes[data[1] & 7], choice == 15 ? 3 : 1,
                       choice >= 12 ? choice - 10 : 1, data[1] & 8,
                       choice % 2 ? CPU_AVX2 : CPU_AUTO};
    table training = {0};
    if (chosen->training)
        read_training(chosen, &training);
    params keys;
    const read_request request = request_of(fuzz_file(data + 2, size - 2), chosen->keys,
                                            chosen->training ? &training.schema : NULL, &keys);
    trace first, second;
    trace_reading(&request, (way){0, 1, 1, false, CPU_BASELINE}, &first, NULL);
    trace_reading(&request, other, &second, NULL);
    const char *difference = trace_difference(&first, &second);
    if (difference) {
        fprintf(stderr, "%s differ:\n%s\n%s\n", difference, first.said, second.said);
        abort();
    }
    trace_free(&first);
    trace_free(&second);
    params_free(&keys);
    table_free(&training);
}
