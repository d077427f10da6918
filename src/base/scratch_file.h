/* Temporary files that have no name, so that nothing is left of them however the process ends. */
#ifndef GBT_BASE_SCRATCH_FILE_H
#define GBT_BASE_SCRATCH_FILE_H

#include <stdint.h>

#include "base/status.h"

/* Makes one in TMPDIR, or else in /var/tmp, which unlike /tmp is rarely memory. The caller closes
 * `descriptor`, which is -1 after a failure. */
gbt_status scratch_open(int *descriptor);

/* Each moves all `bytes` at `offset`, and is thread-safe. */
gbt_status scratch_write(int descriptor, int64_t offset, const void *from, int64_t bytes);
gbt_status scratch_read(int descriptor, int64_t offset, void *to, int64_t bytes);

/* Maps a new one of `bytes` zeros, above none, for munmap. Its disk space is taken at once. */
gbt_status scratch_map(int64_t bytes, void **mapping);

#endif
