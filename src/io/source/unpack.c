/* Passes a stream through zlib or zstd and iconv, a buffer at a time. */
#include "io/source/shards.h"

#include <errno.h>
#include <iconv.h>
#include <unistd.h>
#define ZLIB_CONST
#include <zlib.h>
#define ZSTD_STATIC_LINKING_ONLY /* for its allocator */
#include <zstd.h>
#include <zstd_errors.h>

#include "base/base.h"

enum { BUFFER_BYTES = 1 << 17 };

typedef struct unpacker {
    const char *path;
    file_signature packing;
    z_stream gzip;
    ZSTD_DCtx *zstd;
    bool unfinished; /* within a member or frame */
    bool converts;
    iconv_t converter;
    size_t held; /* bytes at the start of `decoded`: a character that isn't complete */
    spool *copy;
    meter *progress;
    int64_t line_bytes; /* since the last line end */
    bool stopped;
    char raw[BUFFER_BYTES], decoded[BUFFER_BYTES], converted[BUFFER_BYTES];
} unpacker;

static gbt_status append(unpacker *self, const char *text, size_t length) {
    size_t tail = 0;
    while (tail < length && !is_line_end(text[length - 1 - tail]))
        tail++;
    self->line_bytes = (tail < length ? 0 : self->line_bytes) + (int64_t)tail;
    self->stopped |= self->line_bytes > MAX_RECORD + RECORD_SLACK;
    int64_t at = self->copy->size;
    self->copy->size += (int64_t)length;
    return scratch_write(self->copy->descriptor, at, text, (int64_t)length);
}

static gbt_status mark_unconvertible(unpacker *self) {
    self->stopped = true;
    return append(self, "\xFF", 1);
}

/* Takes `length` new bytes of `decoded`. */
static gbt_status convert(unpacker *self, size_t length) {
    if (!self->converts)
        return append(self, self->decoded, length);
    char *in = self->decoded;
    self->held += length;
    for (int error = E2BIG; error == E2BIG;) {
        char *out = self->converted;
        size_t room = BUFFER_BYTES;
        error = iconv(self->converter, &in, &self->held, &out, &room) == (size_t)-1 ? errno : 0;
        TRY(append(self, self->converted, BUFFER_BYTES - room));
        if (error == EILSEQ)
            return mark_unconvertible(self);
    }
    memmove(self->decoded, in, self->held);
    return GBT_OK;
}

static gbt_status refuse_damage(const unpacker *self, const char *reason) {
    return FAIL(GBT_ERROR_DATA,
                "%s: the %s data is damaged, or something else follows it (%s); copy or compress "
                "the file again",
                self->path, self->packing.kind == FILE_GZIP ? "gzip" : "zstd", reason);
}

static gbt_status inflate_some(unpacker *self, ZSTD_inBuffer *in, ZSTD_outBuffer *out,
                               bool *ended) {
    z_stream *stream = &self->gzip;
    stream->next_in = (const Bytef *)in->src + in->pos;
    stream->avail_in = (uInt)(in->size - in->pos);
    stream->next_out = out->dst;
    stream->avail_out = (uInt)out->size;
    int outcome = inflate(stream, Z_NO_FLUSH);
    if (outcome == Z_MEM_ERROR)
        return OUT_OF_MEMORY();
    if (outcome != Z_OK && outcome != Z_STREAM_END && outcome != Z_BUF_ERROR)
        return refuse_damage(self, stream->msg ? stream->msg : zError(outcome));
    in->pos = in->size - stream->avail_in;
    out->pos = out->size - stream->avail_out;
    *ended = outcome == Z_STREAM_END;
    if (*ended)
        (void)inflateReset(stream);
    return GBT_OK;
}

/* Moves as much as fits from `in` to `out`, up to the end of a member or frame. */
static gbt_status decode(unpacker *self, ZSTD_inBuffer *in, ZSTD_outBuffer *out, bool *ended) {
    if (self->packing.kind == FILE_GZIP)
        return inflate_some(self, in, out, ended);
    if (!is_compressed(self->packing)) {
        out->pos = (size_t)min_i64((int64_t)out->size, (int64_t)(in->size - in->pos));
        memcpy(out->dst, (const char *)in->src + in->pos, out->pos);
        in->pos += out->pos;
        *ended = true;
        return GBT_OK;
    }
    size_t outcome = ZSTD_decompressStream(self->zstd, out, in);
    *ended = outcome == 0;
    if (ZSTD_getErrorCode(outcome) == ZSTD_error_memory_allocation)
        return OUT_OF_MEMORY();
    return ZSTD_isError(outcome) ? refuse_damage(self, ZSTD_getErrorName(outcome)) : GBT_OK;
}

static gbt_status take_raw(unpacker *self, size_t length) {
    ZSTD_inBuffer in = {self->raw, length, 0};
    for (bool full = false; (in.pos < in.size || (full && self->unfinished)) && !self->stopped;) {
        ZSTD_outBuffer out = {self->decoded + self->held, BUFFER_BYTES - self->held, 0};
        bool ended = false;
        TRY(decode(self, &in, &out, &ended));
        self->unfinished = !ended;
        full = out.pos == out.size;
        TRY(convert(self, out.pos));
    }
    return GBT_OK;
}

/* Fills `raw`, unless the stream ends first. */
static gbt_status read_raw(unpacker *self, int descriptor, size_t *length) {
    for (*length = 0; *length < BUFFER_BYTES;) {
        ssize_t got = read(descriptor, self->raw + *length, BUFFER_BYTES - *length);
        if (got == 0)
            break;
        if (got < 0 && errno != EINTR)
            return path_unreadable(self->path);
        *length += (size_t)max_i64(got, 0);
    }
    meter_add(self->progress, (int64_t)*length);
    return GBT_OK;
}

static void *allocate_for_zstd(void *unused, size_t size) {
    (void)unused;
    return memory_allocate(1, size);
}

static void *allocate_for_zlib(void *unused, uInt count, uInt size) {
    return allocate_for_zstd(unused, (size_t)count * size);
}

static void release(void *unused, void *block) {
    (void)unused;
    memory_free(block);
}

static gbt_status start_decoder(unpacker *self) {
    enum { GZIP_WRAPPER = 16 };
    if (self->packing.kind == FILE_GZIP) {
        self->gzip = (z_stream){.zalloc = allocate_for_zlib, .zfree = release};
        return inflateInit2(&self->gzip, MAX_WBITS + GZIP_WRAPPER) == Z_OK ? GBT_OK
                                                                           : OUT_OF_MEMORY();
    }
    if (!is_compressed(self->packing))
        return GBT_OK;
    self->zstd = ZSTD_createDCtx_advanced((ZSTD_customMem){allocate_for_zstd, release, NULL});
    if (!self->zstd)
        return OUT_OF_MEMORY();
    (void)ZSTD_DCtx_setParameter(self->zstd, ZSTD_d_windowLogMax, ZSTD_WINDOWLOG_MAX);
    return GBT_OK;
}

gbt_status check_encoding(const char *encoding) {
    iconv_t converter = iconv_open("UTF-8", encoding);
    const bool known = (intptr_t)converter != -1;
    if (known)
        (void)iconv_close(converter);
    if (known && !strchr(encoding, '/')) /* options such as //IGNORE drop characters silently */
        return GBT_OK;
    return FAIL(GBT_ERROR_ARGUMENT,
                "encoding=%s is unknown; give a name such as windows-1252, latin1 or utf-16, as "
                "iconv -l lists them",
                encoding);
}

static gbt_status pass_through(unpacker *self, int descriptor) {
    size_t length;
    TRY(read_raw(self, descriptor, &length));
    self->packing = signature_of((span){self->raw, self->raw + length});
    TRY(start_decoder(self));
    for (;;) {
        TRY(take_raw(self, length));
        if (self->stopped)
            return GBT_OK;
        if (length < BUFFER_BYTES)
            break;
        TRY(read_raw(self, descriptor, &length));
    }
    if (self->unfinished)
        return FAIL(GBT_ERROR_DATA, "%s: the %s data is cut short; copy or compress the file again",
                    self->path, self->packing.kind == FILE_GZIP ? "gzip" : "zstd");
    if (self->held > 0)
        return mark_unconvertible(self);
    /* Some encodings keep a letter back, in case an accent follows. */
    char *out = self->converted;
    size_t room = BUFFER_BYTES;
    if (self->converts)
        (void)iconv(self->converter, NULL, NULL, &out, &room);
    return append(self, self->converted, BUFFER_BYTES - room);
}

gbt_status unpack(const char *path, int descriptor, const char *encoding, spool *copy,
                  meter *progress) {
    unpacker *self = ALLOCATE(unpacker, 1);
    if (!self)
        return OUT_OF_MEMORY();
    memset(self, 0, offsetof(unpacker, raw));
    self->path = path;
    self->copy = copy;
    self->progress = progress;
    if (encoding) {
        self->converter = iconv_open("UTF-8", encoding);
        self->converts = (intptr_t)self->converter != -1;
    }
    gbt_status status =
        encoding && !self->converts ? OUT_OF_MEMORY() : pass_through(self, descriptor);
    if (self->converts)
        (void)iconv_close(self->converter);
    (void)inflateEnd(&self->gzip);
    (void)ZSTD_freeDCtx(self->zstd);
    memory_free(self);
    return status;
}
