/* The simulated intrinsics give what CUDA's do, and threads run in a seeded order. */
#include "sim/checks/scenario.h"

static void assert_lane(const lane_results *got, int me) {
    int lane = me % 32;
    ck_assert(got->down == (lane + 3 < 32 ? me + 3 : me) + 0.5);
    ck_assert_int_eq(got->up, (lane >= 2 ? me - 2 : me) * -((int64_t)1 << 40));
    ck_assert(got->across == (float)(me ^ 5));
    ck_assert_int_eq(got->picked, -(me - lane + 7));
    ck_assert_int_eq(got->in_group, me / 8 * 8 + 1);
    ck_assert_int_eq(got->in_half, me ^ 1);
    ck_assert_uint_eq(got->ballot, 0x22222222U);
    ck_assert_uint_eq(got->alike, 0xFFU << lane / 8 * 8);
    ck_assert_uint_eq(got->bytes, 0x00774422U);
    ck_assert_int_eq(got->voters, 22);
    ck_assert(got->any == (me < 32) && got->all == (me >= 32));
    ck_assert(me == 0 ? got->leading_zeros == 32 : me >> (31 - got->leading_zeros) == 1);
}

START_TEST(warp_intrinsics_and_atomics) {
    sim.seed = _i;
    cudaStream_t stream = new_stream();
    intrinsics_args args = {(void *)new_values(), (void *)new_zeros(stream), new_zeros(stream)};
    require_success(cudaLaunchKernel((const void *)use_intrinsics, (dim3){1, 1, 1},
                                     (dim3){8, THREADS / 8, 1}, (void *[]){&args}, 0, stream));
    lane_results lanes[THREADS];
    fetch(lanes, args.lanes, sizeof lanes, stream);
    for (int me = 0; me < THREADS; me++)
        assert_lane(&lanes[me], me);
    unsigned long long total;
    fetch(&total, args.total, sizeof total, stream);
    ck_assert_uint_eq(total, (uint64_t)8 * THREADS << 32);
    ck_assert_int_eq(fetch_first(args.extremes, stream), 40);
    ck_assert_int_eq(fetch_first(args.extremes + 1, stream), 31);
    ck_assert_int_eq(fetch_first(args.extremes + 2, stream), 40 - (THREADS - 1));
    ck_assert_int_eq(fetch_first(args.extremes + 3, stream), 1);
    ck_assert_int_eq(fetch_first(args.extremes + 4, stream), 1);
}
END_TEST

START_TEST(blocks_of_every_size_cooperate) {
    cudaStream_t stream = new_stream();
    for (unsigned threads = 32; threads <= 1024; threads += 32) {
        check_args args = {new_zeros(stream), false};
        require_success(cudaLaunchKernel((const void *)sum_by_shuffles, (dim3){3, 2, 1},
                                         (dim3){threads, 1, 1}, (void *[]){&args}, 128, stream));
        ck_assert_int_eq(fetch_first(args.values, stream), 6 * threads);
    }
}
END_TEST

enum { WIDTH = 5, HEIGHT = 3, ODD_BLOCK = 45, ORDERED = WIDTH * HEIGHT * ODD_BLOCK };

static void find_order(int64_t seed, int places[ORDERED]) {
    sim.seed = seed;
    cudaStream_t stream = new_stream();
    check_args args = {new_zeros(stream), false};
    require_success(cudaLaunchKernel((const void *)record_order, (dim3){WIDTH, HEIGHT, 1},
                                     (dim3){ODD_BLOCK, 1, 1}, (void *[]){&args}, 0, stream));
    ck_assert_int_eq(fetch_first(args.values, stream), ORDERED);
    fetch(places, args.values + 1, ORDERED * sizeof(int), stream);
}

START_TEST(the_seed_alone_decides_the_order) {
    int first[ORDERED], again[ORDERED], other[ORDERED];
    find_order(1, first);
    find_order(2, other);
    find_order(1, again);
    ck_assert_mem_eq(first, again, sizeof first);
    ck_assert_mem_ne(first, other, sizeof first);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, warp_intrinsics_and_atomics, 0, 4);
    tcase_add_test(tests, blocks_of_every_size_cooperate);
    tcase_add_test(tests, the_seed_alone_decides_the_order);
}
