/* Mistakes in kernels are caught, whatever the order of the threads. */
#include "sim/checks/scenario.h"

/* A build with AddressSanitizer has that in place of the access hooks. */
#ifdef __SANITIZE_ADDRESS__
#define HOOKS_OR_SANITIZER(by_hooks, by_sanitizer) by_sanitizer
#else
#define HOOKS_OR_SANITIZER(by_hooks, by_sanitizer) by_hooks
#endif

enum { SEEDS = 4 };

static const struct {
    void (*kernel)(check_args);
    unsigned blocks;
    const char *report;
} mistakes[] = {
    {count_in_shared, 1, "wrong result"},
    {skip_barrier, 1, "divergent barrier: only 61 of 64 threads"},
    {split_barrier, 1, "divergent barrier: threads wait at"},
    {shuffle_half_warp, 1, "absent lanes"},
    {overrun_global, 1, HOOKS_OR_SANITIZER("overruns its allocation", "use-after-poison")},
    {overrun_by_memset, 1, HOOKS_OR_SANITIZER("overruns its allocation", "use-after-poison")},
    {overrun_shared, 1, HOOKS_OR_SANITIZER("overruns the block's shared", "use-after-poison")},
    {load_vector, 1, "misaligned address"},
#ifndef __SANITIZE_ADDRESS__
    {count_threads, 1, "races with a write in this block"},
    {count_blocks, 2, "races with a write by another block"},
    {count_after_clearing, 1, "races with"},
    {reverse_block, 1, "races with"},
    {swap_lanes, 1, "races with a write in this block"},
    {overwrite_after_reading, 1, "races with a read in this block"},
    {write_bytes_apart, 1, "races with a write in this block"},
#endif
};

static void run_kernel(int variant, bool bug) {
    cudaStream_t stream = new_stream();
    int *values = new_zeros(stream);
    launch((const void *)mistakes[variant].kernel, mistakes[variant].blocks,
           (check_args){values, bug}, stream);
    require(fetch_first(values, stream) == 1);
}

START_TEST(mistake_in_a_kernel) {
    for (sim.seed = 0; sim.seed < SEEDS; sim.seed++)
        assert_caught(run_kernel, _i, mistakes[_i].report);
}
END_TEST

typedef enum wrong_memory { OTHER_DEVICE, FREED, HOST } wrong_memory;

static void pass_pointer(int variant, bool bug) {
    static int on_host[VALUES];
    require_success(cudaSetDevice(1));
    int *elsewhere = new_values();
    require_success(cudaSetDevice(0));
    cudaStream_t stream = new_stream();
    int *values = new_zeros(stream), *freed = new_values();
    require_success(cudaFree(freed));
    int *wrong[] = {[OTHER_DEVICE] = elsewhere, [FREED] = freed, [HOST] = on_host};
    launch((const void *)increment, 1, (check_args){bug ? wrong[variant] : values, false}, stream);
    require_success(cudaStreamSynchronize(stream));
}

START_TEST(pointer_to_the_wrong_memory) {
    assert_caught(pass_pointer, OTHER_DEVICE, "another device");
    assert_caught(pass_pointer, FREED, HOOKS_OR_SANITIZER("not allocated", "use-after-poison"));
#ifndef __SANITIZE_ADDRESS__
    assert_caught(pass_pointer, HOST, "host pointer");
#endif
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, mistake_in_a_kernel, 0, COUNT_OF(mistakes));
    tcase_add_test(tests, pointer_to_the_wrong_memory);
}
