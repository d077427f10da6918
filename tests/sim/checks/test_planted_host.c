/* Mistakes in the host's use of memory, streams and launches are caught. */
#include "sim/checks/scenario.h"

static int *new_pinned(int value) {
    void *block;
    require_success(cudaMallocHost(&block, sizeof(int)));
    *(int *)block = value;
    return block;
}

static void read_on_the_host(int variant, bool bug) {
    (void)variant;
    cudaStream_t stream = new_stream();
    int *values = new_zeros(stream);
    require_success(cudaStreamSynchronize(stream));
    require((bug ? values[0] : fetch_first(values, stream)) == 0);
}

static void skip_clearing(int variant, bool bug) {
    (void)variant;
    cudaStream_t stream = new_stream();
    require_success(cudaFree(new_zeros(stream))); /* hardware would hand these zeros out again */
    require(fetch_first(bug ? new_values() : new_zeros(stream), stream) == 0);
}

static void use_before_sync(int variant, bool bug) {
    (void)variant;
    cudaStream_t stream = new_stream();
    int *result = new_pinned(-1), *values = new_zeros(stream);
    require_success(cudaMemcpyAsync(result, values, sizeof(int), cudaMemcpyDeviceToHost, stream));
    while (cudaStreamQuery(stream) == cudaErrorNotReady && !bug)
        continue;
    require(*result == 0);
}

static void reuse_pinned_source(int variant, bool bug) {
    (void)variant;
    cudaStream_t stream = new_stream();
    int *source = new_pinned(1), *values = new_values();
    require_success(cudaMemcpyAsync(values, source, sizeof(int), cudaMemcpyHostToDevice, stream));
    if (!bug)
        require_success(cudaStreamSynchronize(stream));
    *source = 2;
    require(fetch_first(values, stream) == 1);
}

static cudaEvent_t record(cudaStream_t stream) {
    cudaEvent_t event;
    require_success(cudaEventCreateWithFlags(&event, cudaEventDisableTiming));
    require_success(cudaEventRecord(event, stream));
    return event;
}

static void skip_event_wait(int variant, bool bug) {
    (void)variant;
    cudaStream_t producer = new_stream(), consumer = new_stream();
    int *values = new_zeros(producer);
    if (!bug)
        require_success(cudaStreamWaitEvent(consumer, record(producer), 0));
    require(fetch_first(values, consumer) == 0);
}

/* Right only if the copy happens to start late, as it does when streams wait. */
static void count_on_a_late_start(int variant, bool bug) {
    (void)variant;
    sim.eager = 1;
    cudaStream_t stream = new_stream();
    int *source = new_pinned(bug ? 0 : 1), *values = new_values();
    require_success(cudaMemcpyAsync(values, source, sizeof(int), cudaMemcpyHostToDevice, stream));
    if (bug)
        *source = 1;
    require(fetch_first(values, stream) == 1);
}

/* A second stream refills a buffer that the first has yet to work on. */
static void refill_too_early(int variant, bool bug) {
    (void)variant;
    sim.eager_copies = 1;
    cudaStream_t worker = new_stream(), copier = new_stream();
    int *values = new_zeros(worker);
    if (!bug)
        require_success(cudaStreamWaitEvent(copier, record(worker), 0));
    require_success(
        cudaMemcpyAsync(values, new_pinned(1), sizeof(int), cudaMemcpyHostToDevice, copier));
    require_success(cudaStreamWaitEvent(worker, record(copier), 0));
    require(fetch_first(values, worker) == 1);
}

static void copy_too_much(int variant, bool bug) {
    (void)variant;
    int copy[VALUES + 1];
    fetch(copy, new_values(), sizeof(int) * (size_t)(VALUES + bug), new_stream());
}

static void free_twice(int variant, bool bug) {
    (void)variant;
    int *values = new_values();
    require_success(cudaFree(values));
    require_success(cudaFree(bug ? values : NULL));
}

/* Pool memory is ready, and is taken back, in the order of its stream. */
static void outrun_the_pool(int variant, bool bug) {
    cudaStream_t owner = new_stream(), other = new_stream();
    void *values;
    require_success(cudaMallocAsync(&values, sizeof(int), owner));
    if (!bug || variant == 1)
        require_success(cudaStreamSynchronize(owner));
    require_success(cudaMemsetAsync(values, 0, sizeof(int), other));
    if (variant == 0) {
        require_success(cudaStreamSynchronize(other));
        require(fetch_first(values, owner) == 0);
    }
    if (!bug)
        require_success(cudaStreamWaitEvent(owner, record(other), 0));
    require_success(cudaFreeAsync(values, owner));
    require_success(cudaStreamSynchronize(owner));
    require_success(cudaStreamSynchronize(other));
}

START_TEST(pool_memory_outside_its_stream) {
    assert_caught(outrun_the_pool, _i, _i ? "after its memory was freed" : "wrong result");
}
END_TEST

static void use_foreign_stream(int variant, bool bug) {
    (void)variant;
    cudaStream_t foreign = new_stream();
    require_success(cudaSetDevice(1));
    launch((const void *)increment, 1, (check_args){new_values(), false},
           bug ? foreign : new_stream());
}

/* Opting in holds for one device only. */
static void skip_opt_in(int variant, bool bug) {
    (void)variant;
    const int bytes = (48 << 10) + 1;
    const void *kernel = (const void *)increment;
    require_success(cudaSetDevice(bug ? 0 : 1));
    require_success(
        cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes));
    require_success(cudaSetDevice(1));
    check_args args = {new_values(), false};
    require_success(cudaLaunchKernel(kernel, (dim3){1, 1, 1}, (dim3){THREADS, 1, 1},
                                     (void *[]){&args}, (size_t)bytes, new_stream()));
}

static void ignore_failed_allocation(int variant, bool bug) {
    (void)variant;
    sim.memory = 1000;
    void *values = NULL;
    if (cudaMalloc(&values, 1001) == cudaErrorMemoryAllocation && !bug)
        return;
    require_success(cudaMemsetAsync(values, 0, 1001, new_stream()));
}

static const struct {
    scenario *program;
    const char *report;
} mistakes[] = {
    {read_on_the_host, "touched the memory of device 0"},
    {skip_clearing, "wrong result"},
    {use_before_sync, "wrong result"},
    {reuse_pinned_source, "wrong result"},
    {skip_event_wait, "wrong result"},
    {count_on_a_late_start, "wrong result"},
    {refill_too_early, "wrong result"},
    {copy_too_much, "invalid argument"},
    {free_twice, "freed already"},
    {use_foreign_stream, "invalid resource handle"},
    {skip_opt_in, "invalid argument"},
    {ignore_failed_allocation, "invalid argument"},
};

START_TEST(mistake_on_the_host) {
    assert_caught(mistakes[_i].program, 0, mistakes[_i].report);
}
END_TEST

/* Each has a shape at a limit, and one just beyond it. */
static const struct {
    void (*kernel)(check_args);
    dim3 grids[2], blocks[2];
    const char *report;
} shapes[] = {
    {sum_by_shuffles, {{1, 1, 1}, {1, 1, 1}}, {{1024, 1, 1}, {1025, 1, 1}}, "configuration"},
    {sum_by_shuffles, {{1, 1, 1}, {1, 1, 1}}, {{32, 32, 1}, {32, 33, 1}}, "configuration"},
    {increment, {{1, 1, 1}, {0, 1, 1}}, {{1, 1, 1}, {1, 1, 1}}, "configuration"},
    {increment, {{1, 65535, 1}, {1, 65536, 1}}, {{1, 1, 1}, {1, 1, 1}}, "configuration"},
    {increment, {{1, 1, 1}, {1, 1, 1}}, {{THREADS, 1, 1}, {THREADS + 1, 1, 1}}, "invalid argument"},
};

static void launch_shape(int variant, bool bug) {
    check_args args = {new_values(), false};
    require_success(cudaLaunchKernel((const void *)shapes[variant].kernel,
                                     shapes[variant].grids[bug], shapes[variant].blocks[bug],
                                     (void *[]){&args}, 0, new_stream()));
}

START_TEST(launch_beyond_a_limit) {
    assert_caught(launch_shape, _i, shapes[_i].report);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, mistake_on_the_host, 0, COUNT_OF(mistakes));
    tcase_add_loop_test(tests, pool_memory_outside_its_stream, 0, 2);
    tcase_add_loop_test(tests, launch_beyond_a_limit, 0, COUNT_OF(shapes));
}
