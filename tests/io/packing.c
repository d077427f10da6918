/* Writes compressed files. */
#include "packing.h"

#include <stdio.h>
#include <stdlib.h>
#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>

#include "support/support.h"

static size_t gzip(char *packed, size_t room, const char *text, size_t size) {
    z_stream stream = {.next_in = (const Bytef *)text,
                       .avail_in = (uInt)size,
                       .next_out = (Bytef *)packed,
                       .avail_out = (uInt)room};
    ck_assert_int_eq(deflateInit2(&stream, 1, Z_DEFLATED, MAX_WBITS + 16, 8, 0), Z_OK);
    ck_assert_int_eq(deflate(&stream, Z_FINISH), Z_STREAM_END);
    ck_assert_int_eq(deflateEnd(&stream), Z_OK);
    return room - stream.avail_out;
}

const char *append_packed(const char *path, packing how, const char *text, size_t size, int times) {
    const size_t room = 2 * size + 256;
    char *packed = malloc(room);
    FILE *out = fopen(path, "ab");
    ck_assert(packed && out);
    if (how != PLAIN)
        size = how == GZIP ? gzip(packed, room, text, size)
                           : ZSTD_compress(packed, room, text, size, 1);
    for (int i = 0; i < times; i++)
        ck_assert_uint_eq(fwrite(how == PLAIN ? text : packed, 1, size, out), size);
    ck_assert_int_eq(fclose(out), 0);
    free(packed);
    return path;
}

const char *write_packed(const char *path, packing how, const char *text) {
    const size_t size = strlen(text);
    append_packed(write_text(path, ""), how, text, size / 2, 1);
    return append_packed(path, how, text + size / 2, size - size / 2, 1);
}
