/* Recognises launchers, and finds the MPI plug-in with dlopen. */
#include "collective/mpi_loader.h"

#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/portable.h"
#include "collective/members.h"

typedef enum flavour { OPEN_MPI, MPICH, FLAVOURS } flavour;

static const char *const plugin_names[] = {"libgbt-openmpi.so", "libgbt-mpich.so"};

/* The first that is set counts, as mpirun's processes may inherit Slurm's. SLURM_NTASKS is no
 * sign: a batch script has it too. */
static const struct {
    const char *variable;
    bool is_size;
    flavour speaks;
} launchers[] = {
    {"OMPI_COMM_WORLD_SIZE", true, OPEN_MPI},
    {"PMI_SIZE", true, MPICH},
    {"PMI_PORT", false, MPICH},
    {"SLURM_STEP_NUM_TASKS", true, OPEN_MPI},
    {"PMIX_RANK", false, OPEN_MPI},
};

static size_t find_launcher(void) {
    size_t i = 0;
    while (i < COUNT_OF(launchers) && !secure_getenv(launchers[i].variable))
        i++;
    return i;
}

launch launch_find(void) {
    const size_t i = find_launcher();
    const char *value = i < COUNT_OF(launchers) ? secure_getenv(launchers[i].variable) : NULL;
    if (!value)
        return (launch){NULL, 1};
    return (launch){launchers[i].variable, launchers[i].is_size ? strtol(value, NULL, 10) : 0};
}

void launch_unbind(void) {
    static const char *const requests[] = {"OMPI_MCA_hwloc_base_binding_policy",
                                           "OMPI_MCA_hwloc_base_cpu_set",
                                           "OMPI_MCA_hwloc_base_cpu_list",
                                           "OMPI_MCA_rmaps_base_mapping_policy",
                                           "OMPI_MCA_rmaps_base_cpus_per_rank",
                                           "OMPI_MCA_rmaps_rank_file_path",
                                           "OMPI_MCA_orte_rankfile"};
    for (size_t i = 0; i < COUNT_OF(requests); i++)
        if (secure_getenv(requests[i]))
            return;
    const char *neighbours = secure_getenv("OMPI_COMM_WORLD_LOCAL_SIZE");
    cpu_set_t own, all;
    if (neighbours && secure_getenv("OMPI_MCA_orte_bound_at_launch") &&
        sched_getaffinity(0, sizeof own, &own) == 0 &&
        sched_getaffinity(getppid(), sizeof all, &all) == 0 &&
        CPU_COUNT(&own) * strtol(neighbours, NULL, 10) < CPU_COUNT(&all))
        (void)sched_setaffinity(0, sizeof all, &all);
}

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

static flavour flavour_of(void *library) {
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
static flavour loaded_flavour(void) {
    if (dlsym(RTLD_DEFAULT, "MPI_Initialized"))
        return flavour_of(RTLD_DEFAULT);
    file_list list = {0};
    dl_iterate_phdr(note_mpi_file, &list);
    flavour found = FLAVOURS;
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

static gbt_status find_plugin(const char *mpi_path, flavour wanted, const mpi_plugin **plugin) {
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
        "gbt's MPI plug-in can't be loaded (%s). Install libopenmpi-dev or libmpich-dev and "
        "build gbt again, or set mpi_path= to the plug-in",
        failure_message());
}

gbt_status mpi_load(const char *mpi_path, const mpi_plugin **plugin) {
    const flavour loaded = loaded_flavour();
    const size_t launcher = find_launcher();
    const flavour wanted = loaded != FLAVOURS               ? loaded
                           : launcher < COUNT_OF(launchers) ? launchers[launcher].speaks
                                                            : OPEN_MPI;
    if (find_plugin(mpi_path, wanted, plugin) == GBT_OK) {
        if (loaded == FLAVOURS || (*plugin)->is_open_mpi == (loaded == OPEN_MPI))
            return GBT_OK;
        set_failure_message("it was built for another MPI than this program's");
        return refuse();
    }
    /* srun serves either. */
    if (loaded == FLAVOURS && secure_getenv("SLURM_STEP_NUM_TASKS") &&
        !secure_getenv(launchers[0].variable) &&
        find_plugin(mpi_path, wanted == MPICH ? OPEN_MPI : MPICH, plugin) == GBT_OK)
        return GBT_OK;
    return refuse();
}

gbt_status mpi_describe(const char *mpi_path, char *text, size_t size) {
    const mpi_plugin *plugins[FLAVOURS] = {0};
    char names[FLAVOURS][64] = {""};
    for (int each = FLAVOURS - 1; each >= 0; each--)
        if (find_plugin(mpi_path, (flavour)each, &plugins[each]) == GBT_OK &&
            (each == MPICH || plugins[each] != plugins[MPICH]))
            plugins[each]->describe(names[each], sizeof *names);
    (void)snprintf(text, size, "%s%s%s", names[OPEN_MPI],
                   *names[OPEN_MPI] && *names[MPICH] ? ", " : "", names[MPICH]);
    return *text ? GBT_OK : refuse();
}
