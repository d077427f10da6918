/* Gathering and comparing what ranks hold. Here a NULL communicator is a job of one rank. */
#ifndef GBT_COLLECTIVE_GATHER_H
#define GBT_COLLECTIVE_GATHER_H

#include "collective/collective.h"

static inline int32_t worker_count(const communicator *cluster) {
    return cluster ? comm_size(cluster) : 1;
}

static inline int32_t worker_rank(const communicator *cluster) {
    return cluster ? comm_rank(cluster) : 0;
}

/* Start from {0}. */
typedef struct gathered {
    char *bytes;    /* the ranks' parts, back to back */
    int64_t *start; /* [ranks + 1]: where each begins */
} gathered;

/* The caller frees `all` even after a failure. */
gbt_status comm_gather_parts(communicator *comm, const void *mine, int64_t bytes, gathered *all,
                             const char *step);
void gathered_free(gathered *self);

typedef struct disagreement {
    int32_t rank; /* the first whose items aren't rank 0's; 0 if all agree */
    int64_t item; /* its first that differs */
} disagreement;

/* Compares the ranks' `count` items of `size` bytes, with the same result on all. Unless `pair` is
 * NULL, it receives rank 0's item and then the one that differs from it. */
gbt_status comm_compare(communicator *comm, const void *items, int64_t count, size_t size,
                        disagreement *found, void *pair, const char *step);

#endif
