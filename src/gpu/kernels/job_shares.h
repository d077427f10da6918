/* How blocks divide a batch's rows. The jobs lie end to end, each as long as its rows plus the cost
 * of a node, and each block takes an even share of that line, however uneven the nodes are. */
#ifndef GBT_GPU_KERNELS_JOB_SHARES_H
#define GBT_GPU_KERNELS_JOB_SHARES_H

#include "gpu/kernels/row_places.h"

/* What is left of a block's share. */
typedef struct job_share {
    int32_t job, jobs; /* the next one to look at; those of the batch */
    int64_t from, to;  /* the share, counted from that job's start */
} job_share;

typedef struct share_space {
    scan_space scan;
    job_share found;
} share_space;

/* Some rows of one job. */
typedef struct row_run {
    const int32_t *list; /* NULL if the rows count up from `first` */
    int32_t first, count;
    int32_t slot;
    bool whole; /* see batch_slots */
} row_run;

DEVICE int32_t row_in_run(const row_run *run, int32_t i) {
    return run->list ? run->list[run->first + i] : run->first + i;
}

DEVICE int64_t job_length(const histogram_args *args, int32_t job) {
    const int32_t node = built_node(args->state, &args->places, &args->slots.batch, job);
    return (int64_t)args->node_cost + args->places.regions[node].listed;
}

/* A thread's run of the jobs, and where that lies on the line. */
typedef struct job_line {
    int32_t first, jobs;
    int64_t before, own, total;
} job_line;

/* Each block scans the jobs for itself, which spares a launch. */
DEVICE job_line scan_jobs(const histogram_args *args, share_space *space) {
    const int32_t jobs = jobs_in_level(args->state, &args->slots.batch);
    const int32_t each = (jobs + (int32_t)blockDim.x - 1) / (int32_t)blockDim.x;
    job_line line = {each * (int32_t)threadIdx.x, jobs, 0, 0, 0};
    for (int32_t job = line.first; job < min_i32(line.first + each, jobs); job++)
        line.own += job_length(args, job);
    line.before = block_scan(line.own, &line.total, &space->scan);
    return line;
}

/* `space` is free again afterwards. */
DEVICE job_share find_share(const histogram_args *args, const job_line *line, int32_t share,
                            int32_t shares, share_space *space) {
    const int64_t length = max_i64(divide_up(line->total, shares), args->least_share);
    job_share found = {line->first, line->jobs, share * length - line->before, 0};
    if (share * length >= line->total)
        return found;
    if (found.from >= 0 && found.from < line->own) {
        for (; found.from >= job_length(args, found.job); found.job++)
            found.from -= job_length(args, found.job);
        found.to = found.from + length;
        space->found = found;
    }
    __syncthreads();
    found = space->found;
    __syncthreads();
    return found;
}

/* Gives the share's part of its next job, which may have no rows; false if there is none. With
 * `keeps_whole`, a whole job belongs to the share that it starts in. */
DEVICE bool next_run(const histogram_args *args, job_share *share, bool keeps_whole, row_run *run) {
    if (share->to <= 0 || share->job == share->jobs)
        return false;
    const row_places *places = &args->places;
    const int32_t node = built_node(args->state, places, &args->slots.batch, share->job);
    const int32_t rows = places->regions[node].listed;
    int64_t first = max_i64(share->from - args->node_cost, 0);
    int64_t end = max_i64(min_i64(share->to - args->node_cost, rows), first);
    run->whole = false;
    if (keeps_whole && is_whole(&args->slots, places, node)) {
        run->whole = share->from <= 0;
        first = 0;
        end = run->whole ? rows : 0;
    }
    const int32_t start = min_i32(list_place(places, node, 0), list_place(places, node, rows - 1));
    run->list = node > 0 || places->root_listed ? places->lists : NULL;
    run->first = start + (int32_t)first;
    run->count = (int32_t)(end - first);
    run->slot = args->slots.batch.first_slot + share->job++;
    share->from -= (int64_t)args->node_cost + rows;
    share->to -= (int64_t)args->node_cost + rows;
    return true;
}

#endif
