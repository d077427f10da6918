/* Asks the host program's OpenMP runtime, if it has one, what it was told about threads. */
#include "base/threads.h"

#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>

#define FOR_EACH_CALL(X)                                                                           \
    X(int, omp_get_max_threads, (void))                                                            \
    X(int, omp_get_active_level, (void))                                                           \
    X(int, omp_get_max_active_levels, (void))                                                      \
    X(int, omp_get_num_places, (void))                                                             \
    X(int, omp_get_place_num_procs, (int))                                                         \
    X(void, omp_get_place_proc_ids, (int, int *))

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are parts of declarations
#define DECLARE_WEAK(result, name, parameters) result name parameters __attribute__((weak));
#define DECLARE_POINTER(result, name, parameters) result(*name) parameters;
// NOLINTEND(bugprone-macro-parentheses)
#define LOOK_UP(result, name, parameters)                                                          \
    found.name = library ? (__typeof__(found.name))dlsym(library, #name) : (name);                 \
    found.exists &= found.name != NULL;

FOR_EACH_CALL(DECLARE_WEAK)

typedef struct runtime {
    FOR_EACH_CALL(DECLARE_POINTER)
    bool exists;
} runtime;

/* Without a `library`, the one that the program is linked with. */
static runtime runtime_of(void *library) {
    runtime found = {.exists = true};
    FOR_EACH_CALL(LOOK_UP)
    return found;
}

static int note_libgomp(struct dl_phdr_info *object, size_t size, void *path) {
    (void)size;
    return strstr(object->dlpi_name, "/libgomp") &&
           snprintf(path, PATH_MAX, "%s", object->dlpi_name) > 0;
}

/* The linked one, or else the first libgomp that a module has loaded, under whatever name a Python
 * wheel gave it. Other runtimes start when they are called, and may refuse to beside a second. */
static const runtime *host_runtime(bool looks_again) {
    static _Thread_local runtime own;
    static _Thread_local bool looked;
    if (own.exists || (looked && !looks_again))
        return &own;
    looked = true;
    own = runtime_of(NULL);
    char path[PATH_MAX];
    if (!own.exists && dl_iterate_phdr(note_libgomp, path))
        own = runtime_of(dlopen(path, RTLD_LAZY | RTLD_NOLOAD)); /* which keeps it loaded */
    return &own;
}

int openmp_max_threads(void) {
    const runtime *host = host_runtime(false);
    return host->exists ? host->omp_get_max_threads() : 0;
}

bool openmp_is_nested(void) {
    const runtime *host = host_runtime(false);
    const int level = host->exists ? host->omp_get_active_level() : 0;
    return level > 0 && level >= host->omp_get_max_active_levels();
}

static cpu_set_t cpus_of_place(const runtime *host, int place) {
    int ids[CPU_SETSIZE];
    const int count = host->omp_get_place_num_procs(place);
    cpu_set_t cpus;
    CPU_ZERO(&cpus);
    if (count > CPU_SETSIZE)
        return cpus;
    host->omp_get_place_proc_ids(place, ids);
    for (int i = 0; i < count; i++)
        CPU_SET(ids[i], &cpus);
    return cpus;
}

bool openmp_widen(cpu_set_t *cpus) {
    if (!getenv("OMP_PROC_BIND") && !getenv("OMP_PLACES") && !getenv("GOMP_CPU_AFFINITY") &&
        !getenv("KMP_AFFINITY"))
        return false;
    const runtime *host = host_runtime(true);
    const int places = host->exists ? host->omp_get_num_places() : 0;
    /* LLVM's runtime may have pinned the thread just now. */
    (void)sched_getaffinity(0, sizeof *cpus, cpus);
    cpu_set_t all;
    CPU_ZERO(&all);
    bool is_place = false;
    for (int place = 0; place < places; place++) {
        const cpu_set_t part = cpus_of_place(host, place);
        is_place |= CPU_EQUAL(&part, cpus);
        CPU_OR(&all, &all, &part);
    }
    if (!is_place || CPU_EQUAL(&all, cpus))
        return false;
    *cpus = all;
    return true;
}
