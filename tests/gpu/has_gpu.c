/* Asks for a GPU in a child, since CUDA doesn't survive the fork that starts each test. */
#include "gpu/has_gpu.h"

#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "gbt/gbt.h"

void skip_without_gpu(void) {
    int status = 1;
    pid_t child = fork();
    if (child == 0) {
        gbt_params *params;
        gbt_devices devices;
        int failed = gbt_params_create(&params) || gbt_params_set(params, "device", "cuda") ||
                     gbt_devices_check(params, &devices);
        if (failed)
            (void)fprintf(stderr, "skipped: %s\n", gbt_last_error());
        _exit(failed);
    }
    if (waitpid(child, &status, 0) != child || status != 0)
        _exit(77);
}
