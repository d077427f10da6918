/* Reaching a caller's arrays, which may be on a GPU. */
#ifndef GBT_API_CALLER_MEMORY_H
#define GBT_API_CALLER_MEMORY_H

#include "api/handles.h"
#include "data/strided.h"

typedef struct caller_memory {
    bool on_device; /* if not, everything is on the host, and CUDA is left alone */
    void *stream;
    arena copies; /* to be freed */
} caller_memory;

static inline caller_memory caller_memory_of(const gbt_matrix *features) {
    return (caller_memory){.on_device = features->on_device, .stream = features->stream};
}

/* Finds out where `array`, which may be NULL, is, and waits until it is ready. */
gbt_status caller_locate(const caller_memory *self, const void *array, residence *where);

/* `array` is the address of a pointer. If that leads to a GPU, it is made to lead to a copy. */
gbt_status caller_fetch(caller_memory *self, void *array, int64_t count, size_t size);

#endif
