/* Jobs that one worker spoils, or that are odd but sound, through the public API alone. */
#ifndef GBT_TESTS_COLLECTIVE_SCENARIOS_H
#define GBT_TESTS_COLLECTIVE_SCENARIOS_H

#include "gbt/gbt.h"

/* What rank 1 does. */
typedef enum plot {
    TAKES_PART,
    HAS_NO_ROWS,
    HAS_ONE_CLASS, /* and the job scatters its histograms */
    FAILS_AT_ONCE,
    FAILS_LATER,
    RUNS_OUT_OF_MEMORY,
    READS_A_BAD_LINE,
    HAS_A_BAD_LABEL,
    HAS_OTHER_KEYS,
    HAS_OTHER_COLUMNS,
    TAKES_ANOTHER_STEP,
    PLOTS_WITH_AN_END,
    STALLS = PLOTS_WITH_AN_END, /* until the file "released" exists, which the others write */
    DIES,
} plot;

typedef enum hardware {
    ON_CPU,        /* with two workers on every other worker */
    ON_OWN_GPU,    /* cuda:RANK, and for rank 1 also cuda:3 */
    ON_PLAIN_CUDA, /* among threads, all share one GPU */
} hardware;

typedef struct scenario {
    plot what;
    hardware where;
    int64_t allocations; /* that succeed, for RUNS_OUT_OF_MEMORY */
} scenario;

/* Call it once, before any worker plays: it writes files into the current folder. */
void scenarios_prepare(bool writes_files);

/* A worker_main: plays a scenario, and checks the model or the message that this worker gets. */
bool play(gbt_comm *comm, const void *scene);

/* Whether the latest RUNS_OUT_OF_MEMORY got as far as a refusal. */
bool memory_ran_out(void);

#endif
