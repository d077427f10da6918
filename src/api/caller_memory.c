/* Locates a caller's arrays, and copies those on a GPU to the host. */
#include "api/caller.h"

#include "gpu/backend.h"

gbt_status caller_locate(const caller_memory *self, const void *array, residence *where) {
    *where = (residence){0};
    return self->on_device && array ? gpu_locate(array, self->stream, where) : GBT_OK;
}

gbt_status caller_fetch(caller_memory *self, void *array, int64_t count, size_t size) {
    const void *given;
    residence where;
    memcpy(&given, array, sizeof given);
    TRY(caller_locate(self, given, &where));
    if (!where.on_gpu)
        return GBT_OK;
    void *copy = arena_allocate(&self->copies, count, size, false);
    if (!copy)
        return OUT_OF_MEMORY();
    memcpy(array, &copy, sizeof copy);
    return gpu_move(where.ordinal, copy, given, (size_t)count * size, false);
}
