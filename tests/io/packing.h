/* Writes compressed files. */
#ifndef GBT_TESTS_IO_PACKING_H
#define GBT_TESTS_IO_PACKING_H

#include <stddef.h>

typedef enum packing { PLAIN, GZIP, ZSTD, PACKINGS } packing;

/* Appends one member or frame to the file, `times` over, and returns `path`. */
const char *append_packed(const char *path, packing how, const char *text, size_t size, int times);

/* Replaces the file by one of two members or frames, which meet in the middle of `text`. */
const char *write_packed(const char *path, packing how, const char *text);

#endif
