/* One process of test_mpi's jobs. It prints "content" if all that it saw was right.
 * usage: mpi_worker plots | stalls | dies | leaves | lingers | KEY=VALUE ... */
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "collective/collective.h"
#include "collective/exchanges.h"
#include "collective/scenarios.h"

static gbt_comm *world;
static gbt_comm_info me;

/* A failure uses a communicator up, and a process joins MPI once; later joins find it running. */
static bool play_afresh(plot what, hardware where) {
    gbt_comm *comm;
    if (gbt_comm_join_launcher(NULL, &comm) != GBT_OK)
        return false;
    const bool content = play(comm, &(scenario){what, where, 30});
    gbt_comm_free(comm);
    return content;
}

static bool play_all(void) {
    bool content = check_exchanges(world, NULL);
    for (plot what = 0; what < PLOTS_WITH_AN_END; what++) {
        content &= play_afresh(what, ON_CPU);
        content &= play_afresh(what, ON_PLAIN_CUDA);
    }
    return content;
}

static gbt_status train(gbt_params *options) {
    const float x[] = {0, 1}, y[] = {0, 1};
    gbt_dataset *data = NULL;
    gbt_model *model = NULL;
    TRY(gbt_params_set_comm(options, world));
    TRY(gbt_dataset_create(
        &(gbt_arrays){.features = {.rows = 2, .columns = 1, .values = x}, .labels = y}, &data));
    gbt_status status = gbt_train(&(gbt_training){.params = options, .data = data}, &model, NULL);
    gbt_model_free(model);
    gbt_dataset_free(data);
    return status;
}

static gbt_status set_keys(gbt_params *options, char **words) {
    for (; *words; words++) {
        char *value = strchr(*words, '=');
        if (value) {
            *value = '\0';
            TRY(gbt_params_set(options, *words, value + 1));
        }
    }
    return GBT_OK;
}

/* Joins and trains with the keys, and prints what comes of it. */
static void report(gbt_params *options) {
    char plugins[256]; /* this loads every MPI, which must not sway the choice of one */
    (void)mpi_describe(NULL, plugins, sizeof plugins);
    gbt_status status = gbt_comm_join_launcher(options, &world);
    (void)gbt_comm_describe(world, &me);
    if (status == GBT_OK)
        status = train(options);
    cpu_set_t cpus = {0};
    (void)sched_getaffinity(0, sizeof cpus, &cpus);
    printf("On %d CPUs, %d here, %d threads: %s\n", CPU_COUNT(&cpus), (int)me.host_size,
           world ? comm_locality(world).threads : parallel_threads(0),
           status ? gbt_last_error() : "trained");
}

/* The one that lingers is ended by the launcher, once the other has gone. */
static void leave(bool lingers) {
    if (lingers)
        sleep(1000);
    comm_shorten_timeout(world, 0.2);
    gbt_comm_free(world);
    (void)fputs("left\n", stdout);
    exit(EXIT_FAILURE);
}

static bool play_named(const char *name) {
    if (gbt_comm_join_launcher(NULL, &world) || gbt_comm_describe(world, &me))
        return false;
    scenarios_prepare(me.rank == 0);
    if (gbt_comm_agree(world, GBT_OK, NULL) != GBT_OK)
        return false;
    if (strcmp(name, "plots") == 0)
        return play_all();
    if (strcmp(name, "leaves") == 0 || strcmp(name, "lingers") == 0)
        leave(strcmp(name, "lingers") == 0);
    return play(world, &(scenario){strcmp(name, "dies") == 0 ? DIES : STALLS, ON_CPU, 0});
}

int main(int argc, char **argv) {
    gbt_params *options;
    if (argc < 2 || gbt_params_create(&options) != GBT_OK)
        return EXIT_FAILURE;
    if (!strchr(argv[1], '='))
        (void)fputs(play_named(argv[1]) ? "content\n" : "wrong\n", stdout);
    else if (set_keys(options, argv + 1) == GBT_OK)
        report(options);
    (void)fflush(stdout);
    gbt_params_free(options);
    gbt_comm_free(world);
    return EXIT_SUCCESS;
}
