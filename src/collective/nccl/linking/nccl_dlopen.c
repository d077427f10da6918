/* GBT_NCCL=dlopen: finds NCCL with dlopen, and says what was tried if it can't. */
#include <dlfcn.h>
#include <glob.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "collective/nccl/loader.h"

#define LIBRARY_NAME "libnccl.so.2"

/* Where pip installs: the value of `variable`, if one is named, followed by `folder`. */
static const struct {
    const char *variable, *folder;
} python_prefixes[] = {
    {"VIRTUAL_ENV", ""},  {"CONDA_PREFIX", ""}, {"HOME", "/.local"},
    {NULL, "/usr/local"}, {NULL, "/usr"},
};

typedef struct nccl_search {
    nccl_library *library;
    char tried[MESSAGE_SIZE / 2]; /* why each candidate was refused */
} nccl_search;

/* Sets a pointer to a function. One that the library lacks becomes `missing`, unless another is. */
static void bind_symbol(void *handle, const char *name, void *pointer, const char **missing) {
    void *address = dlsym(handle, name);
    memcpy(pointer, &address, sizeof address);
    if (!address && !*missing)
        *missing = name;
}

#define BIND(field, name) bind_symbol(handle, #name, &library->field, &missing);

static gbt_status open_library(const char *file, nccl_library *library) {
    *library = (nccl_library){0};
    void *handle = dlopen(file, RTLD_NOW | RTLD_LOCAL);
    struct link_map *loaded;
    if (!handle || dlinfo(handle, RTLD_DI_LINKMAP, &loaded) != 0)
        return FAIL(GBT_ERROR_DEVICE, "%s", dlerror());
    library->file = loaded->l_name;
    const char *missing = NULL;
    FOR_EACH_NCCL_FUNCTION(BIND)
    if (!library->get_version || library->get_version(&library->version) != NCCL_SUCCESS)
        return FAIL(GBT_ERROR_DEVICE, "%s is not NCCL", library->file);
    if (library->version < NCCL_OLDEST_VERSION)
        return FAIL(GBT_ERROR_DEVICE, "%s is version %d.%d.%d", library->file,
                    VERSION_PARTS(library->version));
    return missing ? FAIL(GBT_ERROR_DEVICE, "%s lacks %s", library->file, missing) : GBT_OK;
}

static void note_refusal(nccl_search *search, const char *reason) {
    size_t used = strlen(search->tried);
    (void)snprintf(search->tried + used, sizeof search->tried - used, "%s%s", used ? "; " : "",
                   reason);
}

static bool try_file(nccl_search *search, const char *file) {
    if (open_library(file, search->library) == GBT_OK)
        return true;
    note_refusal(search, failure_message());
    return false;
}

static bool try_given_path(nccl_search *search, const char *path) {
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISDIR(status.st_mode))
        return try_file(search, path);
    char file[PATH_MAX + sizeof LIBRARY_NAME];
    (void)snprintf(file, sizeof file, "%s/" LIBRARY_NAME, path);
    return try_file(search, file);
}

static bool try_python_prefix(nccl_search *search, const char *root, const char *folder) {
    char pattern[PATH_MAX];
    (void)snprintf(pattern, sizeof pattern,
                   "%s%s/lib/python3*/*-packages/nvidia/nccl/lib/" LIBRARY_NAME, root, folder);
    glob_t files = {0};
    bool found = false;
    if (glob(pattern, 0, NULL, &files) == 0)
        for (size_t i = 0; i < files.gl_pathc && !found; i++)
            found = try_file(search, files.gl_pathv[i]);
    globfree(&files);
    return found;
}

static bool try_usual_places(nccl_search *search) {
    /* Given a bare name, dlopen prefers a copy that is loaded already, such as PyTorch's. */
    if (try_file(search, LIBRARY_NAME))
        return true;
    for (size_t i = 0; i < COUNT_OF(python_prefixes); i++) {
        const char *variable = python_prefixes[i].variable;
        const char *root = variable ? secure_getenv(variable) : "";
        if (root && try_python_prefix(search, root, python_prefixes[i].folder))
            return true;
    }
    note_refusal(search, "no usable copy in pip's site-packages/nvidia/nccl/lib");
    return false;
}

gbt_status nccl_load(const char *nccl_path, nccl_library *library) {
    nccl_search search = {.library = library};
    if (nccl_path && *nccl_path ? try_given_path(&search, nccl_path) : try_usual_places(&search))
        return GBT_OK;
    return FAIL(GBT_ERROR_DEVICE,
                "several GPUs need NCCL %d.%d.%d or later, which was not found (%s). Install "
                "libnccl2 or pip's nvidia-nccl package, set nccl_path= to a " LIBRARY_NAME
                ", or use one GPU",
                VERSION_PARTS(NCCL_OLDEST_VERSION), search.tried);
}
