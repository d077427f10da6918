/* The public functions on the library itself and the machine that it runs on. */
#include "api/handles.h"
#include "base/memory_limit.h"
#include "boost/devices/devices.h"

const char *gbt_version(void) {
    return GBT_VERSION;
}

const char *gbt_last_error(void) {
    return failure_message();
}

gbt_status gbt_machine_describe(const gbt_params *options, gbt_line_callback *on_line,
                                void *context, int64_t *gpus) {
    NOT_NULL(on_line);
    NOT_NULL(gpus);
    string_list lines = {0};
    int32_t count = 0;
    gbt_status status = IN_DEFAULT_MODE(machine_describe(settings_of(options), &lines, &count));
    for (int64_t i = 0; status == GBT_OK && i < lines.count; i++)
        on_line(context, lines.items[i]);
    string_list_free(&lines);
    *gpus = count;
    return status;
}

gbt_status gbt_devices_check(const gbt_params *options, gbt_devices *devices) {
    NOT_NULL(devices);
    int32_t ranks;
    TRY(IN_DEFAULT_MODE(machine_count_ranks(settings_of(options), &ranks)));
    *devices = (gbt_devices){settings_of(options)->device.cuda ? "cuda" : "cpu", ranks};
    return GBT_OK;
}

gbt_status gbt_set_allocator(const gbt_allocator *allocator) {
    const gbt_allocator given = allocator ? *allocator : (gbt_allocator){0};
    REQUIRE(!given.allocate == !given.free && !given.device_allocate == !given.device_free &&
                !given.pinned_allocate == !given.pinned_free,
            "each function that allocates needs the one that frees, and the reverse");
    memory_hooks = given;
    return GBT_OK;
}

void gbt_limit_process(const gbt_params *options) {
    const params *settings = settings_of(options);
    memory_set_limit(settings->max_memory, parallel_threads(settings->nthread));
}
