/* The files of one input, as texts that can be read at any offset and from any thread. */
#ifndef GBT_IO_SOURCE_SHARDS_H
#define GBT_IO_SOURCE_SHARDS_H

#include "io/source/meter.h"
#include "io/source/paths.h"
#include "io/source/stamp.h"

/* A scratch file, to which what can be read only in order is copied as UTF-8: a pipe, or a
 * compressed or encoded file. */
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

typedef struct shard {
    const char *path;
    char *side[SIDE_KINDS]; /* NULL where there is none */
    bool stream;            /* it can be read only once, and by rank 0 */
    int64_t file_size;      /* 0 for a stream */
    file_stamp stamp;

    /* Its text, once it is open. */
    bool spooled;
    int descriptor; /* -1: it is opened for each read */
    int64_t base, size;
} shard;

enum { MAX_SHARDS = 1 << 22, MOST_SPOOLS = 32 };

/* Bytes are copied, not mapped, so a file that shrinks is an error and never a signal. */
typedef struct shard_set {
    shard *items; /* [count] */
    int32_t count;
    string_list paths;
    int folder; /* what relative paths start from, wherever the process goes later */
    spool spools[MOST_SPOOLS];
    bool has_checksums; /* whoever reads them from now on checks their bytes */
} shard_set;

/* Lists the files that `path` names, and opens none. The caller frees `*made` in any case. */
gbt_status shards_list(const char *path, shard_set **made);
void shards_free(shard_set *self);

/* Whether a shard can only be read whole. `encoding` is NULL for UTF-8. */
gbt_status shards_are_packed(const shard_set *self, int32_t which, const char *encoding,
                             bool *packed);

/* Opens those from `first` to `end`, and copies the packed ones to scratch files. */
gbt_status shards_open(shard_set *self, int32_t first, int32_t end, const char *encoding,
                       int threads, meter *progress);

/* Reads `length` bytes from `offset`, and pads them. Fails if the file isn't as it was listed. */
gbt_status shards_read(const shard_set *self, int32_t which, int64_t offset, int64_t length,
                       byte_buffer *buffer);

/* The shard as messages call it. */
const char *shard_name(const shard *self);

/* The failure for a file that isn't what it was a moment ago. */
gbt_status shard_changed(const shard *self);

#endif
