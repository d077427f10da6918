/* Finds the MPI plug-in with dlopen. */
#include "collective/mpi/loader.h"

#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "collective/collective.h"

static const char *const plugin_names[] = {"libgbt-openmpi.so", "libgbt-mpich.so"};

typedef struct file_list {
    const char *files[16];
    size_t count;
} file_list;

static int note_mpi_file(struct dl_phdr_info *object, size_t size, void *context) {
    (void)size;
    file_list *list = context;
    if (strstr(object->dlpi_name, "/libmpi"))
        list->files[list->count++] = object->dlpi_name;
    return list->count == COUNT_OF(list->files);
}

static mpi_flavour flavour_of(void *library) {
    return dlsym(library, "ompi_mpi_comm_world") ? OPEN_MPI : MPICH;
}

static bool is_started(void *library) {
    int (*initialized)(int *), started = 0;
    void *address = dlsym(library, "MPI_Initialized");
    memcpy(&initialized, &address, sizeof address);
    return address && initialized(&started) == 0 && started;
}

/* That of the MPI which the program is linked with, or else of one that is running, such as a
 * Python module's; FLAVOURS if there is neither. */
static mpi_flavour loaded_flavour(void) {
    if (dlsym(RTLD_DEFAULT, "MPI_Initialized"))
        return flavour_of(RTLD_DEFAULT);
    file_list list = {0};
    dl_iterate_phdr(note_mpi_file, &list);
    mpi_flavour found = FLAVOURS;
    for (size_t i = 0; i < list.count && found == FLAVOURS; i++) {
        void *library = dlopen(list.files[i], RTLD_LAZY | RTLD_NOLOAD);
        if (!library)
            continue;
        found = is_started(library) ? flavour_of(library) : FLAVOURS;
        dlclose(library);
    }
    return found;
}

static gbt_status open_plugin(const char *file, const mpi_plugin **plugin) {
    void *library = dlopen(file, RTLD_NOW | RTLD_LOCAL);
    if (!library)
        return FAIL(GBT_ERROR_COLLECTIVE, "%s", dlerror());
    *plugin = dlsym(library, MPI_PLUGIN_SYMBOL);
    return *plugin ? GBT_OK : FAIL(GBT_ERROR_COLLECTIVE, "%s is not this gbt's plug-in", file);
}

/* That of libgbt.so, or of the program that holds this code. */
static void find_own_folder(char *folder) {
    Dl_info place;
    struct link_map *object = NULL;
    (void)dladdr1(plugin_names, &place, (void **)&object, RTLD_DL_LINKMAP);
    if (!realpath(object && *object->l_name ? object->l_name : "/proc/self/exe", folder))
        *folder = '\0';
    char *slash = strrchr(folder, '/');
    if (slash)
        *slash = '\0';
}

static gbt_status find_plugin(const char *mpi_path, mpi_flavour wanted, const mpi_plugin **plugin) {
    /* A build folder, an installed library's, and an installed program's. */
    static const char *const places[] = {"", "gbt/", GBT_PLUGINS_FROM_PROGRAM "/"};
    char own[PATH_MAX], file[2 * PATH_MAX];
    struct stat facts;
    const bool given = mpi_path && *mpi_path;
    if (given && (stat(mpi_path, &facts) != 0 || !S_ISDIR(facts.st_mode))) {
        (void)snprintf(file, sizeof file, "%s%s", strchr(mpi_path, '/') ? "" : "./", mpi_path);
        return open_plugin(file, plugin);
    }
    find_own_folder(own);
    const char *folder = given ? mpi_path : own;
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        (void)snprintf(file, sizeof file, "%s/%s%s", folder, places[i], plugin_names[wanted]);
        if (access(file, F_OK) == 0)
            return open_plugin(file, plugin);
    }
    /* The flags for linking libgbt.a put the plug-ins' folder on the program's run path. */
    if (!given)
        return open_plugin(plugin_names[wanted], plugin);
    return FAIL(GBT_ERROR_COLLECTIVE, "there is no %s in %s", plugin_names[wanted], folder);
}

static gbt_status refuse(void) {
    return FAIL(
        GBT_ERROR_COLLECTIVE,
        "gbt's MPI plug-in can't be loaded (%s). Install the package gbt-openmpi or gbt-mpich, "
        "or build gbt again with libopenmpi-dev or libmpich-dev, or set mpi_path= to the plug-in",
        failure_message());
}

gbt_status mpi_load(const char *mpi_path, const mpi_plugin **plugin) {
    const mpi_flavour loaded = loaded_flavour();
    const launch started = launch_find();
    const mpi_flavour wanted = loaded != FLAVOURS ? loaded : started.speaks;
    if (find_plugin(mpi_path, wanted, plugin) == GBT_OK) {
        if (loaded == FLAVOURS || (*plugin)->is_open_mpi == (loaded == OPEN_MPI))
            return GBT_OK;
        set_failure_message("it was built for another MPI than this program's");
        return refuse();
    }
    if (loaded == FLAVOURS && started.serves_either &&
        find_plugin(mpi_path, wanted == MPICH ? OPEN_MPI : MPICH, plugin) == GBT_OK)
        return GBT_OK;
    return refuse();
}

gbt_status mpi_describe(const char *mpi_path, char *text, size_t size) {
    const mpi_plugin *plugins[FLAVOURS] = {0};
    char names[FLAVOURS][64] = {""};
    for (int each = FLAVOURS - 1; each >= 0; each--)
        if (find_plugin(mpi_path, (mpi_flavour)each, &plugins[each]) == GBT_OK &&
            (each == MPICH || plugins[each] != plugins[MPICH]))
            plugins[each]->describe(names[each], sizeof *names);
    (void)snprintf(text, size, "%s%s%s", names[OPEN_MPI],
                   *names[OPEN_MPI] && *names[MPICH] ? ", " : "", names[MPICH]);
    return *text ? GBT_OK : refuse();
}
