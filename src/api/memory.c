/* The public function that replaces the allocator. */
#include "api/handles.h"

gbt_status gbt_set_allocator(const gbt_allocator *allocator) {
    const gbt_allocator given = allocator ? *allocator : (gbt_allocator){0};
    REQUIRE(!given.allocate == !given.free && !given.device_allocate == !given.device_free &&
                !given.pinned_allocate == !given.pinned_free,
            "each function that allocates needs the one that frees, and the reverse");
    memory_hooks = given;
    return GBT_OK;
}
