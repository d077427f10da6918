/* Sums and prints the counts. */
#include "sim/counts.h"

#include <string.h>

#include "sim/core.h"
#include "sim/intrinsics.h"

sim_host_counts sim_host;

static void add_counts(sim_kernel_counts *total, const sim_kernel_counts *part) {
    total->launches += part->launches;
    total->global_requests += part->global_requests;
    total->sectors += part->sectors;
    total->sectors_read += part->sectors_read;
    total->sectors_written += part->sectors_written;
    total->global_atomics += part->global_atomics;
    total->shared_requests += part->shared_requests;
    total->bank_conflicts += part->bank_conflicts;
    total->shared_atomics += part->shared_atomics;
    total->atomic_conflicts += part->atomic_conflicts;
    total->work += part->work;
    total->span += part->span;
    total->busy += part->busy;
}

sim_kernel_counts sim_counted(const char *kernel) {
    sim_kernel_counts total = {0};
    for (const sim_kernel *each = sim_kernels; each; each = each->next) {
        if (kernel && strcmp(kernel, each->name) == 0)
            return each->counts;
        add_counts(&total, &each->counts);
    }
    if (kernel)
        sim_fault("there is no kernel named %s", kernel);
    return total;
}

static double share_of(int64_t part, int64_t whole) {
    return whole ? (double)part / (double)whole : 0;
}

double sim_busy_share(sim_kernel_counts counts) {
    return share_of(counts.busy, counts.span * sim.multiprocessors);
}

void sim_reset_counts(void) {
    sim_host = (sim_host_counts){0};
    for (sim_kernel *each = sim_kernels; each; each = each->next)
        each->counts = (sim_kernel_counts){0};
}

static void print_row(FILE *out, const char *name, sim_kernel_counts counts) {
    (void)fprintf(out, "%-26s %8ld %10ld %10ld %10ld %10ld %10ld %10ld %10ld %11ld %10ld", name,
                  counts.launches, counts.global_requests, counts.sectors, counts.sectors_read,
                  counts.sectors_written, counts.global_atomics, counts.shared_requests,
                  counts.bank_conflicts, counts.shared_atomics, counts.atomic_conflicts);
    (void)fprintf(out, " %11ld %10ld %5.1f%% %5.1f%%\n", counts.work, counts.span,
                  100 * share_of(counts.span, sim_counted(NULL).span),
                  100 * sim_busy_share(counts));
}

void sim_print_counts(FILE *out) {
    (void)fprintf(out, "%-26s %8s %-54s %-44s %s\n", "", "", "  global memory", "  shared memory",
                  "  cycles");
    (void)fprintf(out, "%-26s %8s %10s %10s %10s %10s %10s %10s %10s %11s %10s", "kernel",
                  "launches", "requests", "sectors", "read", "written", "atomics", "requests",
                  "conflicts", "atomics", "conflicts");
    (void)fprintf(out, " %11s %10s %6s %6s\n", "work", "span", "share", "busy");
    for (const sim_kernel *each = sim_kernels; each; each = each->next)
        if (each->counts.launches > 0)
            print_row(out, each->name, each->counts);
    print_row(out, "all", sim_counted(NULL));
    const sim_host_counts *host = &sim_host;
    (void)fprintf(out,
                  "%ld waits, of which %ld stalls\n"
                  "%ld copies: %ld bytes to devices, %ld to the host, %ld of them pageable\n"
                  "%ld fills: %ld bytes\n"
                  "%ld collectives: %ld bytes in their buffers, %ld sent, %ld threads started, "
                  "%ld launches beside them\n",
                  host->waits, host->stalls, host->copies, host->bytes_to_device,
                  host->bytes_to_host, host->pageable_bytes, host->fills, host->filled_bytes,
                  host->collectives, host->collective_bytes, host->sent_bytes, host->threads,
                  host->overlapped_launches);
}
