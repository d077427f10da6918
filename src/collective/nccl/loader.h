/* NCCL's functions. One file of linking/ supplies them, as GBT_NCCL chooses. */
#ifndef GBT_COLLECTIVE_NCCL_LOADER_H
#define GBT_COLLECTIVE_NCCL_LOADER_H

#include "base/base.h"
#include "collective/nccl/abi.h"

/* The library is never unloaded, so these stay valid and need no clean-up. */
typedef struct nccl_library {
    int version;
    const char *file;
    nccl_get_version *get_version;
    nccl_get_unique_id *get_unique_id;
    nccl_init_rank *init_rank;
    nccl_all_reduce *all_reduce;
    nccl_reduce_scatter *reduce_scatter;
    nccl_all_gather *all_gather;
    nccl_get_async_error *get_async_error;
    nccl_end *finalize, *destroy, *abort;
    nccl_get_error_string *get_error_string;
    nccl_get_last_error *get_last_error;
} nccl_library;

#define FOR_EACH_NCCL_FUNCTION(X)                                                                  \
    X(get_version, ncclGetVersion)                                                                 \
    X(get_unique_id, ncclGetUniqueId)                                                              \
    X(init_rank, ncclCommInitRankConfig)                                                           \
    X(all_reduce, ncclAllReduce)                                                                   \
    X(reduce_scatter, ncclReduceScatter)                                                           \
    X(all_gather, ncclAllGather)                                                                   \
    X(get_async_error, ncclCommGetAsyncError)                                                      \
    X(finalize, ncclCommFinalize)                                                                  \
    X(destroy, ncclCommDestroy)                                                                    \
    X(abort, ncclCommAbort)                                                                        \
    X(get_error_string, ncclGetErrorString)                                                        \
    X(get_last_error, ncclGetLastError)

/* The arguments for "%d.%d.%d". */
#define VERSION_PARTS(version) (version) / 10000, (version) / 100 % 100, (version) % 100

/* Where NCCL isn't linked, takes `nccl_path` (the library or its folder) and nothing else, unless
 * it is NULL or empty. Then it takes the first usable one of: a copy already loaded, the system's,
 * and pip's. Thread-safe. */
gbt_status nccl_load(const char *nccl_path, nccl_library *library);

#endif
