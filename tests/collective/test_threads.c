/* Thread ranks in host memory: results, failures and timeouts. */
#include <fenv.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "base/portable.h"
#include "collective/collective.h"
#include "support/support.h"

static const double long_timeout = 200;

static const struct job_size {
    int32_t ranks;
    int64_t count;
} sizes[] = {{1, 5},      {2, 0},   {2, 1},    {2, 300001}, {3, 7},
             {5, 100003}, {64, 33}, {1024, 3}, {1024, 700}};

/* Large enough that sums wrap. */
static uint64_t value_of(int32_t rank, int64_t index, int round) {
    return (uint64_t)(rank + 1) * ((uint64_t)(index + round) * 0x9E3779B97F4A7C15U);
}

static gbt_status sum_rounds(communicator *comm, int64_t *values, int64_t count) {
    int32_t triangle = comm_size(comm) * (comm_size(comm) + 1) / 2;
    for (int round = 0; round < 3; round++) {
        for (int64_t i = 0; i < count; i++)
            values[i] = (int64_t)value_of(comm_rank(comm), i, round);
        TRY(comm_allreduce(comm, values, count, "a sum"));
        for (int64_t i = 0; i < count; i++)
            if ((uint64_t)values[i] != value_of(triangle - 1, i, round))
                return FAIL(GBT_ERROR_DATA, "wrong sum at %lld", (long long)i);
    }
    return GBT_OK;
}

static gbt_status sum(void *context, communicator *comm) {
    int64_t count = *(int64_t *)context, *values = calloc((size_t)count + 1, sizeof *values);
    gbt_status status = sum_rounds(comm, values, count);
    free(values);
    return status;
}

START_TEST(sums_reach_every_rank) {
    int64_t count = sizes[_i].count;
    ck_assert_msg(run_ranks(sizes[_i].ranks, long_timeout, sum, &count) == GBT_OK, "%s",
                  failure_message());
}
END_TEST

static gbt_status exchange(communicator *comm, char *mine, char *all, size_t bytes) {
    memset(mine, comm_rank(comm) + 1, bytes);
    TRY(comm_allgather(comm, mine, all, bytes, "a gather"));
    for (size_t i = 0; i < bytes * (size_t)comm_size(comm); i++)
        if (all[i] != (char)(i / bytes + 1))
            return FAIL(GBT_ERROR_DATA, "wrong gather");
    TRY(comm_broadcast(comm, mine, bytes, "a broadcast"));
    return memcmp(mine, all, bytes) == 0 ? GBT_OK : FAIL(GBT_ERROR_DATA, "wrong broadcast");
}

static gbt_status gather_and_broadcast(void *context, communicator *comm) {
    size_t bytes = *(size_t *)context;
    char *mine = malloc(bytes * ((size_t)comm_size(comm) + 1) + 1);
    gbt_status status = exchange(comm, mine, mine + bytes, bytes);
    free(mine);
    return status;
}

START_TEST(gathers_and_broadcasts_reach_every_rank) {
    size_t bytes = (size_t)sizes[_i].count % (sizes[_i].ranks > 100 ? 10 : SIZE_MAX);
    ck_assert_msg(run_ranks(sizes[_i].ranks, long_timeout, gather_and_broadcast, &bytes) == GBT_OK,
                  "%s", failure_message());
}
END_TEST

static gbt_status meet(communicator *comm, const char *step) {
    int64_t value = 1;
    return comm_allreduce(comm, &value, 1, step);
}

static bool names_the_failure(gbt_status status) {
    return status == GBT_ERROR_COLLECTIVE &&
           strcmp(failure_message(), "rank 2 failed: the disk is full") == 0;
}

static gbt_status fail_on_rank_2(void *context, communicator *comm) {
    TRY(meet(comm, "the first step"));
    if (comm_rank(comm) == 2)
        return FAIL(GBT_ERROR_IO, "the disk is full");
    bool pending = names_the_failure(meet(comm, "the second step"));
    gbt_status later = comm_broadcast(comm, NULL, 0, "the third step");
    *(atomic_int *)context += pending && names_the_failure(later);
    return later;
}

START_TEST(a_failure_is_named_on_all_ranks) {
    int32_t ranks = _i ? 200 : 3;
    atomic_int informed = 0;
    ck_assert_int_eq(run_ranks(ranks, long_timeout, fail_on_rank_2, &informed), GBT_ERROR_IO);
    ck_assert_str_eq(failure_message(), "rank 2: the disk is full");
    ck_assert_int_eq(informed, ranks - 1);
}
END_TEST

static gbt_status fail_at_once(void *context, communicator *comm) {
    (void)context, (void)comm;
    return FAIL(GBT_ERROR_DATA, "no rows");
}

START_TEST(a_lone_rank_is_not_named) {
    ck_assert_int_eq(run_ranks(1, long_timeout, fail_at_once, NULL), GBT_ERROR_DATA);
    ck_assert_str_eq(failure_message(), "no rows");
    ck_assert_int_eq(run_ranks(0, long_timeout, fail_at_once, NULL), GBT_ERROR_ARGUMENT);
}
END_TEST

static gbt_status vanish_on_rank_1(void *context, communicator *comm) {
    (void)context;
    return comm_rank(comm) == 1 ? GBT_OK : meet(comm, "the histograms");
}

START_TEST(a_timeout_names_the_step) {
    ck_assert_int_eq(run_ranks(2, 0.01, vanish_on_rank_1, NULL), GBT_ERROR_COLLECTIVE);
    ck_assert_str_eq(failure_message(),
                     "rank 0: timed out after 0.01 seconds in the histograms, waiting for rank 1");
}
END_TEST

static gbt_status disagree(void *context, communicator *comm) {
    int64_t values[10000] = {0};
    bool odd = comm_rank(comm) == 1;
    switch (*(int *)context) {
    case 0:
        return comm_allreduce(comm, values, odd ? 1 : (int64_t)COUNT_OF(values), "a step");
    case 1:
        return meet(comm, odd ? "a step" : "another step");
    default:
        return odd ? meet(comm, "a step") : comm_broadcast(comm, values, sizeof *values, "a step");
    }
}

START_TEST(ranks_that_disagree_fail) {
    ck_assert_int_eq(run_ranks(3, long_timeout, disagree, &_i), GBT_ERROR_COLLECTIVE);
    ASSERT_CONTAINS(failure_message(), "the ranks disagree");
}
END_TEST

static gbt_status check_rounding(void *context, communicator *comm) {
    (void)context, (void)comm;
    volatile float tiny = 1e-20F;
    return 1 + tiny == 1 ? GBT_OK : FAIL(GBT_ERROR_DATA, "rounded up");
}

START_TEST(ranks_round_to_nearest) {
    ck_assert_int_eq(fesetround(FE_UPWARD), 0);
    ck_assert_int_eq(run_ranks(2, long_timeout, check_rounding, NULL), GBT_OK);
    ck_assert_int_eq(check_rounding(NULL, NULL), GBT_ERROR_DATA);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, sums_reach_every_rank, 0, COUNT_OF(sizes));
    tcase_add_loop_test(tests, gathers_and_broadcasts_reach_every_rank, 0, COUNT_OF(sizes));
    tcase_add_loop_test(tests, a_failure_is_named_on_all_ranks, 0, 2);
    tcase_add_test(tests, a_lone_rank_is_not_named);
    tcase_add_test(tests, a_timeout_names_the_step);
    tcase_add_loop_test(tests, ranks_that_disagree_fail, 0, 3);
    tcase_add_test(tests, ranks_round_to_nearest);
}
