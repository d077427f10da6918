/* The table of sizes. Its values come from counting and reasoning, not from timing a card. */
#include "gpu/runtime/tuning.h"

#include "gpu/kernels/growth_kernels.h"

#define SIZE(field, least, most)                                                                   \
    { #field, offsetof(gpu_tuning, field), least, most }

const tuned_size tuned_sizes[TUNED_SIZES] = {
    SIZE(route_threads, 128, ROUTE_THREADS),
    SIZE(histogram_threads, HISTOGRAM_THREADS / 2, HISTOGRAM_THREADS),
    SIZE(histogram_waves, 2, 16),
    SIZE(least_share, 128, 8192),
    SIZE(node_cost, 256, 4096),
    SIZE(few_rows, 16, 256),
    SIZE(trees_at_once, 1, 8),
};

gpu_tuning gpu_tuning_override;

gpu_tuning gpu_tuning_for(int shared_bytes) {
    /* A second block adds rows while the first flushes. Registers hold HISTOGRAM_THREADS in all. */
    const int plane_sets = shared_bytes > 2 * (int)sizeof(histogram_planes) ? 2 : 1;
    gpu_tuning tuning = {.route_threads = ROUTE_THREADS / 2,
                         .histogram_threads = HISTOGRAM_THREADS / plane_sets,
                         .histogram_waves = 8,
                         .least_share = 512,
                         .node_cost = 1024,
                         .few_rows = 64,
                         .trees_at_once = 8};
    for (const tuned_size *size = tuned_sizes; size < tuned_sizes + TUNED_SIZES; size++)
        if (*tuned_field(&gpu_tuning_override, size))
            *tuned_field(&tuning, size) = *tuned_field(&gpu_tuning_override, size);
    return tuning;
}
