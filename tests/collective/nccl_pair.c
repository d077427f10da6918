/* Two processes, joined by an NCCL id, train on cuda:0 and compare their model with the CPU's. NCCL
 * is told that they are on two machines, and so lets them share the GPU, over the loopback.
 * usage: nccl_pair [SECONDS]    after which a process that waits for the other gives up */
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "collective/scenarios.h"

static bool take_part(int rank, const int *ends, const char *timeout) {
    gbt_params *options = NULL;
    gbt_comm *comm = NULL;
    gbt_nccl_id id;
    setenv("NCCL_HOSTID", rank ? "second" : "first", 1);
    scenarios_prepare(false);
    bool joined = !gbt_params_create(&options) && !gbt_params_set(options, "device", "cuda") &&
                  !gbt_params_set(options, "timeout", timeout) &&
                  (rank ? read(ends[0], &id, sizeof id) == sizeof id
                        : !gbt_comm_make_nccl_id(options, &id) &&
                              write(ends[1], &id, sizeof id) == sizeof id) &&
                  !gbt_comm_create_nccl(options, &id, rank, 2, &comm);
    if (!joined && *gbt_last_error()) /* or else no id came, and rank 0 has said why */
        (void)fprintf(stderr, "rank %d can't join: %s\n", rank, gbt_last_error());
    bool content = joined && play(comm, &(scenario){HAS_ONE_CLASS, ON_PLAIN_CUDA, 0}) &&
                   play(comm, &(scenario){TAKES_PART, ON_PLAIN_CUDA, 0}) &&
                   play(comm, &(scenario){FAILS_LATER, ON_PLAIN_CUDA, 0});
    gbt_comm_free(comm);
    gbt_params_free(options);
    return content;
}

int main(int argc, char **argv) {
    int ends[2], second;
    setenv("NCCL_SOCKET_IFNAME", "lo", 1);
    setenv("NCCL_NET", "Socket", 1);
    unsetenv("NCCL_COMM_ID");
    const pid_t child = pipe(ends) == 0 ? fork() : -1;
    if (child < 0)
        return EXIT_FAILURE;
    close(ends[child == 0]);
    const bool content = take_part(child == 0, ends, argc > 1 ? argv[1] : "120");
    if (child == 0)
        return content ? EXIT_SUCCESS : EXIT_FAILURE;
    close(ends[1]);
    if (wait(&second) != child || second != 0 || !content)
        return EXIT_FAILURE;
    puts("Two processes on NCCL gave the CPU's model, and one's failure reached the other.");
    return EXIT_SUCCESS;
}
