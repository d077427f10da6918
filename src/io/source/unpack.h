/* Copies what can be read only in order, a pipe or a compressed or encoded file, into a scratch
 * file as UTF-8 text. */
#ifndef GBT_IO_SOURCE_UNPACK_H
#define GBT_IO_SOURCE_UNPACK_H

#include "io/source/meter.h"
#include "io/source/text.h"

/* Where the copies go, one after another. */
typedef struct spool {
    int descriptor;
    int64_t size;
} spool;

/* Fails unless iconv can read it. */
gbt_status check_encoding(const char *encoding);

/* Appends the text of `descriptor` to `copy`. `encoding` is checked, or NULL for UTF-8. A fault of
 * the text itself ends the copy, and is left for the reader, which knows the lines: the start of a
 * line that is too long, or the byte 0xFF in place of what the encoding doesn't have. */
gbt_status unpack(const char *path, int descriptor, const char *encoding, spool *copy,
                  meter *progress);

#endif
