/* One collective operation, as every level of a job sees it. */
#ifndef GBT_COLLECTIVE_EXCHANGE_H
#define GBT_COLLECTIVE_EXCHANGE_H

#include <stddef.h>
#include <stdint.h>

typedef enum exchange_kind {
    MEET,      /* only checks that all ranks are well, and in the same step */
    SUM,       /* of int64 */
    BROADCAST, /* from `root` */
    SCATTER,   /* each rank receives the sums of its part */
    GATHER,    /* each rank's part goes to all */
} exchange_kind;

/* All work in place. */
typedef struct exchange {
    exchange_kind kind;
    char *data;
    size_t unit;          /* bytes: of all the data, unless it has parts */
    const int64_t *start; /* [ranks + 1]: the parts, in units; NULL for one each */
    int32_t root;
    const char *step;
    double timeout;
} exchange;

static inline int64_t part_unit(const exchange *call, int64_t rank) {
    return call->start ? call->start[rank] : rank;
}

/* In bytes. */
static inline size_t part_start(const exchange *call, int32_t rank) {
    return (size_t)part_unit(call, rank) * call->unit;
}

static inline size_t exchange_bytes(const exchange *call, int32_t ranks) {
    return call->kind == SCATTER || call->kind == GATHER ? part_start(call, ranks) : call->unit;
}

static inline void add_values(uint64_t *restrict sums, const uint64_t *restrict values,
                              int64_t count) {
    for (int64_t i = 0; i < count; i++)
        sums[i] += values[i];
}

#endif
