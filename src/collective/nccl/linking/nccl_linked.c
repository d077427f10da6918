/* GBT_NCCL=shared or static: the linker has found NCCL. */
#include "collective/nccl/loader.h"

// NOLINTNEXTLINE(bugprone-macro-parentheses): `name` is being declared
#define DECLARE(field, name) __typeof__(*(nccl_library){0}.field) name;
#define BIND(field, name) .field = (name),

FOR_EACH_NCCL_FUNCTION(DECLARE)

gbt_status nccl_load(const char *nccl_path, nccl_library *library) {
    *library = (nccl_library){.file = "linked, " GBT_NCCL_MODE, FOR_EACH_NCCL_FUNCTION(BIND)};
    if (nccl_path && *nccl_path)
        return FAIL(GBT_ERROR_DEVICE,
                    "this gbt is linked with its NCCL, and can't take %s; leave nccl_path out, or "
                    "build with -DGBT_NCCL=dlopen",
                    nccl_path);
    if (library->get_version(&library->version) == NCCL_SUCCESS &&
        library->version >= NCCL_OLDEST_VERSION)
        return GBT_OK;
    return FAIL(GBT_ERROR_DEVICE,
                "several GPUs need NCCL %d.%d.%d or later, and this gbt is linked with %d.%d.%d; "
                "update NCCL, or use one GPU",
                VERSION_PARTS(NCCL_OLDEST_VERSION), VERSION_PARTS(library->version));
}
