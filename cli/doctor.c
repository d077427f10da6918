/* gbt doctor. */
#include <stdio.h>
#include <stdlib.h>

#include "command.h"
#include "self_test.h"

typedef struct checkup {
    gbt_params *params;
    trial baseline[TRIAL_COUNT];
    int failures;
} checkup;

static void print_line(void *context, const char *line) {
    (void)context;
    puts(line);
}

static gbt_status choose(gbt_params *params, const char *device, const char *cpu_level) {
    gbt_status status = gbt_params_set(params, "device", device);
    return status == GBT_OK ? gbt_params_set(params, "cpu_level", cpu_level) : status;
}

/* Runs every case on the devices just chosen, until one goes wrong. */
static void compare(checkup *self, const char *key, const char *value) {
    const char *problem = NULL;
    printf("%s=%s: ", key, value);
    fflush(stdout);
    for (int i = 0; !problem && i < TRIAL_COUNT; i++) {
        trial result = {0};
        problem = trial_run(i, self->params, &result);
        if (!problem)
            problem = trial_difference(&result, &self->baseline[i]);
        if (problem)
            printf("FAILED on the %s case: %s\n", result.name, problem);
        free(result.model);
    }
    if (!problem)
        puts("identical");
    self->failures += problem != NULL;
}

static outcome check_cpu(checkup *self, gbt_devices *baseline) {
    static const char *const levels[] = {"avx2", "avx512"};
    CALL(gbt_params_set(self->params, "workers", NULL));
    CALL(choose(self->params, "cpu", "baseline"));
    CALL(gbt_devices_check(self->params, baseline));
    for (int i = 0; i < TRIAL_COUNT; i++) {
        const char *problem = trial_run(i, self->params, &self->baseline[i]);
        if (problem)
            return COMPLAIN(FAILED, "the %s case failed on the baseline CPU: %s",
                            self->baseline[i].name, problem);
    }
    printf(
        "\nModels, scores, predictions and SHAP values of %d cases, against cpu_level=baseline:\n",
        TRIAL_COUNT);
    for (size_t i = 0; i < sizeof levels / sizeof *levels; i++) {
        gbt_devices devices;
        CALL(choose(self->params, "cpu", levels[i]));
        if (gbt_devices_check(self->params, &devices) == GBT_OK)
            compare(self, "cpu_level", levels[i]);
        else
            printf("cpu_level=%s: skipped: %s\n", levels[i], gbt_last_error());
    }
    return DONE;
}

static outcome check_gpus(checkup *self, int64_t gpus) {
    for (int64_t gpu = 0; gpu < gpus + (gpus > 1); gpu++) {
        char device[32] = "cuda:all";
        if (gpu < gpus)
            snprintf(device, sizeof device, "cuda:%lld", (long long)gpu);
        CALL(choose(self->params, device, NULL));
        compare(self, "device", device);
    }
    if (gpus == 0)
        puts("device=cuda: skipped: there is no usable GPU, for the reason above");
    return DONE;
}

static outcome examine(job *call, checkup *self) {
    int64_t gpus;
    printf("gbt %s\n", gbt_version());
    CALL(gbt_machine_describe(call->params, print_line, NULL, &gpus));
    STEP(check_cpu(self, &call->report.devices));
    STEP(check_gpus(self, gpus));
    fflush(stdout);
    return self->failures ? COMPLAIN(FAILED, "%d of the checks failed", self->failures) : DONE;
}

outcome run_doctor(job *call) {
    checkup self = {.params = call->params};
    outcome result = examine(call, &self);
    for (int i = 0; i < TRIAL_COUNT; i++)
        free(self.baseline[i].model);
    return result;
}
