/* Checksums, which are XXH3 and so the same in every release. */
#ifndef GBT_BASE_DIGEST_H
#define GBT_BASE_DIGEST_H

#include <stddef.h>
#include <stdint.h>

/* `so_far` is 0, or the digest of what came before. */
uint64_t digest_bytes(uint64_t so_far, const void *bytes, size_t size);

#endif
