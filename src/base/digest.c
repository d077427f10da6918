/* Checksums. */
#include "base/digest.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

uint64_t digest_bytes(uint64_t so_far, const void *bytes, size_t size) {
    return XXH3_64bits_withSeed(bytes ? bytes : "", bytes ? size : 0, so_far);
}
