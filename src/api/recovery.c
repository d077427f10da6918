/* The public functions on recoveries. */
#include "api/handles.h"
#include "boost/checkpoint/checkpoint.h"

gbt_status gbt_recovery_create(const char *folder, gbt_recovery **handle) {
    CLEAR_RESULT(handle);
    recovery *made = ALLOCATE(recovery, 1);
    const gbt_status status = made ? recovery_init(made, folder) : OUT_OF_MEMORY();
    if (status == GBT_OK)
        *handle = made;
    else
        gbt_recovery_free(made);
    return status;
}

void gbt_recovery_free(gbt_recovery *handle) {
    if (handle)
        recovery_free(handle);
    memory_free(handle);
}

gbt_status gbt_recovery_describe(gbt_recovery *handle, gbt_recovery_facts *facts) {
    NOT_NULL(handle);
    NOT_NULL(facts);
    recovery_describe(handle, facts);
    return GBT_OK;
}

gbt_status gbt_recovery_save(gbt_recovery *handle, const char *path, int64_t *rounds) {
    NOT_NULL(handle);
    NOT_NULL(path);
    NOT_NULL(rounds);
    return IN_DEFAULT_MODE(recovery_save(handle, path, rounds));
}

gbt_status gbt_recovery_remove_checkpoints(gbt_recovery *handle) {
    NOT_NULL(handle);
    recovery_remove_checkpoints(handle);
    return GBT_OK;
}
