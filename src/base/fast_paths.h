/* The fast paths, each of which gives the same bits as a plainer way. So no result shows whether
 * one ran, and each has a switch and a record of its use, for the tests. */
#ifndef GBT_BASE_FAST_PATHS_H
#define GBT_BASE_FAST_PATHS_H

#include <stdbool.h>

#include "base/cpu_level.h"

typedef enum fast_path {
    /* Reading and binning. */
    PATH_VECTOR_TEXT,
    PATH_QUOTE_PARITY,
    PATH_PLAIN_CELLS,
    PATH_BULK_PAIRS,
    PATH_WRAPPED_NUMBERS,
    PATH_WARMED_SEARCH,
    PATH_UTF8_RUNS,
    PATH_ARROW_NUMBERS,
    PATH_ARROW_CODES,
    PATH_FEATURE_TABLE,
    PATH_TURNED_FOURS,
    PATH_CODE_TREES,
    PATH_VECTOR_CODES,
    /* Training. */
    PATH_VECTOR_TRAINING,
    PATH_DIRECT_GRADIENTS,
    PATH_SHORT_QUERIES,
    PATH_SUBTRACTION,
    PATH_BUNDLES,
    PATH_WIDE_ROWS,
    PATH_PACKED_NODES,
    PATH_COLUMN_SEARCH,
    PATH_UNPOOLED_CATEGORIES,
    PATH_TABULATED_CATEGORIES,
    PATH_THRESHOLD_BOUND,
    PATH_PACKED_BOUND,
    PATH_CATEGORY_BOUND,
    PATH_DROPOUT_SEARCH,
    /* Prediction. */
    PATH_LONE_ROWS,
    PATH_GATHERED_INPUTS,
    PATH_CODED_WALK,
    PATH_BITMASK,
    PATH_UNIFORM_ROWS,
    PATH_SHAP_LANES,
    PATH_FLOAT_TEXT,
    PATH_COUNT
} fast_path;

/* For the whole process: a bit for each cpu_level whose code has run the path, and PATH_OFF. Any
 * thread may call the functions below, but a switch must stay as it is while a job runs. */
enum { PATH_OFF = 1 << CPU_AUTO };
extern __attribute__((visibility("hidden"))) unsigned char path_states[PATH_COUNT];

static inline bool path_is_on(fast_path path) {
    return !(__atomic_load_n(&path_states[path], __ATOMIC_RELAXED) & PATH_OFF);
}

/* Records that the path ran, and for which instruction set the calling file was compiled. Only the
 * first call writes, so threads don't contend. It belongs beside a loop, not in it. */
static inline void note_path(fast_path path) {
    const unsigned char bit = 1 << COMPILED_CPU_LEVEL;
    if (__builtin_expect(!(__atomic_load_n(&path_states[path], __ATOMIC_RELAXED) & bit), 0))
        __atomic_fetch_or(&path_states[path], bit, __ATOMIC_RELAXED);
}

/* Both at once, as the last of the conditions for a path. From the second call on it is one test.
 */
static inline bool takes_path(fast_path path) {
    const unsigned char state = __atomic_load_n(&path_states[path], __ATOMIC_RELAXED);
    if (__builtin_expect(state & 1 << COMPILED_CPU_LEVEL, 1))
        return true;
    if (!(state & PATH_OFF))
        note_path(path);
    return !(state & PATH_OFF);
}

/* The instruction set for a path's loops: the one asked for, as far as the processor has it. */
cpu_level path_cpu_level(fast_path path, cpu_level asked);

#endif
