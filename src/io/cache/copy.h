/* A mapping of a cache that stays as it is, whatever happens to the file. */
#ifndef GBT_IO_CACHE_COPY_H
#define GBT_IO_CACHE_COPY_H

#include "base/base.h"

typedef struct cache_copy {
    const char *path;
    int original, twin; /* descriptors: of the cache, and -1 or of a temporary file */
    bool in_memory;     /* `bytes` belong to no file, so paging them out would clear them */
    char *bytes; /* [size], of which only those fetched may be read. The caller unmaps them */
    int64_t size;
} cache_copy;

/* A file that nobody may write is mapped as it is. The copy of one above `most_in_memory` bytes is
 * a temporary file. `whole`: all of it will be fetched. The caller closes `self` in any case. */
gbt_status cache_copy_open(cache_copy *self, const char *path, int64_t most_in_memory, bool whole);

/* Thread-safe. The file's last bytes come first, as they give the copy its size. */
gbt_status cache_copy_fetch(const cache_copy *self, int64_t offset, int64_t bytes);

/* Takes them out of the process, unless the copy is in memory. */
void cache_copy_page_out(const cache_copy *self, int64_t offset, int64_t bytes);

/* The mapping stays. */
void cache_copy_close(cache_copy *self);

#endif
