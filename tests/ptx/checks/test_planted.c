/* A comparison with the CPU catches these mistakes on nvcc's PTX, and none in gcc's build. */
#include "ptx/checks/planted.h"
#include "sim/checks/scenario.h"

static bool agrees_with_cpu(mistake which, bool bug) {
    static volatile float unknown_to_the_compiler = 3;
    cudaStream_t stream = new_stream();
    planted_args args = {(void *)new_values(), unknown_to_the_compiler, which, bug};
    require_success(cudaLaunchKernel((const void *)planted_kernel, (dim3){1, 1, 1}, (dim3){1, 1, 1},
                                     (void *[]){&args}, 0, stream));
    uint64_t result;
    fetch(&result, args.result, sizeof result, stream);
    return result == planted_formula(&args);
}

START_TEST(only_ptx_shows_the_mistake) {
    ck_assert(agrees_with_cpu((mistake)_i, false));
    ck_assert_int_eq(agrees_with_cpu((mistake)_i, true), !ON_PTX);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, only_ptx_shows_the_mistake, 0, MISTAKES);
}
