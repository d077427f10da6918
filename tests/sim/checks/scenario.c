/* Runs programs with planted bugs, and gives them short forms of CUDA calls. */
#include "sim/checks/scenario.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

/* Returns what the process wrote to stderr. */
static char *run_apart(scenario *program, int variant, bool bug, bool *succeeded) {
    pid_t child = fork();
    ck_assert_int_ge(child, 0);
    if (child == 0) {
        setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
        if (!freopen("stderr", "w", stderr) || setvbuf(stderr, NULL, _IONBF, 0) != 0)
            _exit(EXIT_FAILURE);
        program(variant, bug);
        _exit(EXIT_SUCCESS);
    }
    int status;
    ck_assert_int_eq(waitpid(child, &status, 0), child);
    *succeeded = WIFEXITED(status) && WEXITSTATUS(status) == EXIT_SUCCESS;
    return read_text("stderr", NULL);
}

void assert_caught(scenario *program, int variant, const char *report) {
    bool succeeded;
    char *text = run_apart(program, variant, false, &succeeded);
    ck_assert_msg(succeeded, "the correct twin failed: %.900s", text);
    free(text);
    text = run_apart(program, variant, true, &succeeded);
    ck_assert_msg(!succeeded, "the bug went unnoticed");
    ck_assert_msg(strstr(text, report), "\"%.900s\" lacks \"%s\"", text, report);
    free(text);
}

static void give_up(const char *message) {
    (void)fputs(message, stderr);
    _exit(EXIT_FAILURE);
}

void require(bool right_result) {
    if (!right_result)
        give_up("wrong result");
}

void require_success(cudaError_t error) {
    if (error != cudaSuccess)
        give_up(cudaGetErrorString(error));
}

cudaStream_t new_stream(void) {
    cudaStream_t stream;
    require_success(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    return stream;
}

int *new_values(void) {
    void *values;
    require_success(cudaMalloc(&values, VALUES * sizeof(int)));
    return values;
}

int *new_zeros(cudaStream_t stream) {
    int *values = new_values();
    require_success(cudaMemsetAsync(values, 0, VALUES * sizeof(int), stream));
    return values;
}

void launch(const void *kernel, unsigned blocks, check_args args, cudaStream_t stream) {
    require_success(cudaLaunchKernel(kernel, (dim3){blocks, 1, 1}, (dim3){THREADS, 1, 1},
                                     (void *[]){&args}, THREADS * sizeof(int), stream));
}

void fetch(void *to, const void *from, size_t bytes, cudaStream_t stream) {
    require_success(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToHost, stream));
    require_success(cudaStreamSynchronize(stream));
}

int fetch_first(const int *values, cudaStream_t stream) {
    int first;
    fetch(&first, values, sizeof first, stream);
    return first;
}
