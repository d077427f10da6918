/* Says what the machine has. */
#include "bench.h"

int count_gpus(void) {
    gbt_params *keys;
    gbt_devices devices;
    check(gbt_params_create(&keys));
    check(gbt_params_set(keys, "device", "cuda:all"));
    check(gbt_devices_check(keys, &devices));
    gbt_params_free(keys);
    return (int)devices.ranks;
}

static void print_line(void *context, const char *line) {
    (void)context;
    puts(line);
}

void describe_machine(void) {
    int64_t gpus;
    check(gbt_machine_describe(options.params, print_line, NULL, &gpus));
    if (gpus == 0)
        give_up("there is no usable GPU");
}
