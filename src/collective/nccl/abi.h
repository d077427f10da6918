/* The part of NCCL's binary interface that we use, so that building needs no nccl.h. */
#ifndef GBT_COLLECTIVE_NCCL_ABI_H
#define GBT_COLLECTIVE_NCCL_ABI_H

#include <stddef.h>

/* Versions are 10000 x major + 100 x minor + patch. */
enum { NCCL_OLDEST_VERSION = 22304, NCCL_TYPE_INT64 = 4, NCCL_OPERATION_SUM = 0 };

#define NCCL_CONFIG_MAGIC 0xCAFEBEEFU

typedef enum nccl_result {
    NCCL_SUCCESS = 0,
    NCCL_SYSTEM_ERROR = 2,
    NCCL_INVALID_ARGUMENT = 4,
    NCCL_INVALID_USAGE = 5,
    NCCL_IN_PROGRESS = 7,
} nccl_result;

typedef struct nccl_comm nccl_comm;

typedef struct nccl_id {
    char bytes[128];
} nccl_id;

/* As in the oldest version; later ones read `size` bytes and default the rest. INT_MIN leaves a
 * choice to NCCL. `traffic_class` came later, but lies in what was padding, so it must be set. */
typedef struct nccl_config {
    size_t size;
    unsigned magic, version;
    int blocking, cluster_size, min_blocks, max_blocks;
    const char *network;
    int split_share, traffic_class;
} nccl_config;

typedef nccl_result nccl_get_version(int *version);
typedef nccl_result nccl_get_unique_id(nccl_id *id);
typedef nccl_result nccl_init_rank(nccl_comm **comm, int ranks, nccl_id id, int rank,
                                   nccl_config *config);
typedef nccl_result nccl_all_reduce(const void *from, void *to, size_t count, int type,
                                    int operation, nccl_comm *comm, void *stream);
typedef nccl_all_reduce nccl_reduce_scatter; /* `count` is that of one rank's block */
typedef nccl_result nccl_all_gather(const void *from, void *to, size_t count, int type,
                                    nccl_comm *comm, void *stream);
typedef nccl_result nccl_get_async_error(nccl_comm *comm, nccl_result *state);
typedef nccl_result nccl_end(nccl_comm *comm); /* finalize, destroy and abort */
typedef const char *nccl_get_error_string(nccl_result result);
typedef const char *nccl_get_last_error(nccl_comm *comm);

#endif
