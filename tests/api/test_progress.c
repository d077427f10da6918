/* Following the reading of a file. */
#include <gbt/gbt.h>
#include <pthread.h>
#include <stdio.h>

#include "support/support.h"

enum { ROWS = 400000, ROW_BYTES = 4, STAGES = GBT_PARSING + 1 };

typedef struct record {
    pthread_t thread;
    gbt_reading_stage stage;
    int64_t done[STAGES], total[STAGES], calls[STAGES];
    bool disorderly;
} record;

static void note(void *context, gbt_reading_stage stage, int64_t done, int64_t total) {
    record *self = context;
    self->disorderly |= !pthread_equal(self->thread, pthread_self()) || stage < self->stage ||
                        done < self->done[stage] || done > total ||
                        (self->calls[stage] == 0) != (done == 0);
    self->stage = stage;
    self->done[stage] = done;
    self->total[stage] = total;
    self->calls[stage]++;
}

START_TEST(each_stage_counts_up_to_its_total_on_the_callers_thread) {
    FILE *file = fopen("d.csv", "w");
    ck_assert_ptr_nonnull(file);
    for (int row = 0; row < ROWS; row++)
        fputs("1,2\n", file);
    ck_assert_int_eq(fclose(file), 0);
    record seen = {.thread = pthread_self()};
    gbt_params *options;
    gbt_dataset *data;
    ck_assert(gbt_params_create(&options) == GBT_OK &&
              gbt_params_set(options, "nthread", _i ? "3" : "1") == GBT_OK &&
              gbt_params_set(options, "encoding", "latin1") == GBT_OK &&
              gbt_params_set_progress(options, note, &seen) == GBT_OK);
    ck_assert_int_eq(gbt_dataset_read("d.csv", options, &data), GBT_OK);
    ck_assert(!seen.disorderly);
    for (int stage = 0; stage < STAGES; stage++) {
        ck_assert_int_eq(seen.total[stage], stage == GBT_PARSING ? ROWS : ROWS * ROW_BYTES);
        ck_assert(_i || (seen.done[stage] == seen.total[stage] && seen.calls[stage] > 10));
    }
    gbt_dataset_free(data);
    gbt_params_free(options);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, each_stage_counts_up_to_its_total_on_the_callers_thread, 0, 2);
}
