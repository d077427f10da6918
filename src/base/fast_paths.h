/* The fast paths, each of which gives the same bits as a plainer way. So no result shows whether
 * one ran, and each has a switch and a record of its use, for the tests. */
#ifndef GBT_BASE_FAST_PATHS_H
#define GBT_BASE_FAST_PATHS_H

#include <stdbool.h>

#include "base/cpu_level.h"

typedef enum fast_path {
    /* Reading and binning. */
    PATH_VECTOR_TEXT,
    PATH_PLAIN_CELLS,
    PATH_BULK_PAIRS,
    PATH_ARROW_NUMBERS,
    PATH_ARROW_CODES,
    PATH_CODE_TREES,
    PATH_VECTOR_CODES,
    /* Training. */
    PATH_VECTOR_TRAINING,
    PATH_DIRECT_GRADIENTS,
    PATH_SHORT_QUERIES,
    PATH_SUBTRACTION,
    PATH_BUNDLES,
    PATH_PACKED_NODES,
    PATH_COLUMN_SEARCH,
    PATH_UNPOOLED_CATEGORIES,
    PATH_TABULATED_CATEGORIES,
    PATH_THRESHOLD_BOUND,
    PATH_PACKED_BOUND,
    PATH_CATEGORY_BOUND,
    /* Prediction. */
    PATH_LONE_ROWS,
    PATH_GATHERED_INPUTS,
    PATH_CODED_WALK,
    PATH_BITMASK,
    PATH_UNIFORM_ROWS,
    PATH_SHAP_LANES,
    PATH_COUNT
} fast_path;

/* For the whole process. Any thread may call the functions below, but a switch must stay as it is
 * while a job runs. */
extern struct path_state {
    bool off;
    unsigned char ran; /* a bit for each cpu_level whose code has run it */
} path_states[PATH_COUNT];

static inline bool path_is_on(fast_path path) {
    return !__atomic_load_n(&path_states[path].off, __ATOMIC_RELAXED);
}

/* Records that the path ran, and for which instruction set the calling file was compiled. Only the
 * first call writes, so threads don't contend. It belongs beside a loop, not in it. */
static inline void note_path(fast_path path) {
    const unsigned char bit = 1 << COMPILED_CPU_LEVEL;
    if (__builtin_expect(!(__atomic_load_n(&path_states[path].ran, __ATOMIC_RELAXED) & bit), 0))
        __atomic_fetch_or(&path_states[path].ran, bit, __ATOMIC_RELAXED);
}

/* Both at once, as the last of the conditions for a path. */
static inline bool takes_path(fast_path path) {
    const bool on = path_is_on(path);
    if (on)
        note_path(path);
    return on;
}

/* The instruction set for a path's loops: the one asked for, as far as the processor has it. */
cpu_level path_cpu_level(fast_path path, cpu_level asked);

#endif
