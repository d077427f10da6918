/* Knows a model's file by its content, and parses it. */
#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>

#include "base/memory.h"
#include "io/source/paths.h"
#include "model/json/json.h"
#include "model/json/read.h"
#include "model/model_file.h"

enum { CHUNK_SIZE = 1 << 16, OLD_HEADER_SIZE = 256 };

/* A file comes in chunks, so that one of another kind is refused at once. */
typedef struct parser {
    json_parser json; /* whose root serves UBJSON too */
    bool binary;
    byte_buffer held; /* all of a UBJSON file */
    int64_t offset;
} parser;

static bool starts_with(const char *text, size_t size, const char *start) {
    return size >= strlen(start) && memcmp(text, start, strlen(start)) == 0;
}

/* It may lack its signature, but names its booster after a length of 64 bits. */
static bool is_old_binary(const char *text, size_t size) {
    size = size < OLD_HEADER_SIZE ? size : OLD_HEADER_SIZE;
    return starts_with(text, size, "binf") || memmem(text, size, "\0\0gbtree", 8) ||
           memmem(text, size, "\0\0gblinear", 10) || memmem(text, size, "\0\0dart", 6);
}

static gbt_status check_start(const char *text, size_t size) {
    if (is_old_binary(text, size))
        return FAIL(GBT_ERROR_MODEL,
                    "this is XGBoost's old binary format; have an XGBoost before 3.1 load it and "
                    "save it under a name that ends in .json");
    const file_signature file = signature_of((span){text, text + size});
    if (file.as_model)
        return FAIL(GBT_ERROR_MODEL, "this is %s; %s", file.what, file.as_model);
    size_t space = json_space(text, size);
    if (space < size && text[space] != '{')
        return FAIL(GBT_ERROR_MODEL, "this is neither JSON nor UBJSON, so it is not a model; name "
                                     "a file that gbt or XGBoost's save_model wrote");
    return GBT_OK;
}

static gbt_status check_size(int64_t size) {
    if (size > (int64_t)MAX_MODEL_GIB << 30)
        return UNSUPPORTED("it is larger than the limit of %d GiB; train fewer or smaller trees",
                           MAX_MODEL_GIB);
    return GBT_OK;
}

static gbt_status parse_chunk(parser *self, const char *text, size_t size) {
    if (self->offset == 0) {
        self->binary = size > 1 && text[0] == '{' && text[1] && strchr("iUIlL$#", text[1]);
        self->offset = starts_with(text, size, "\xEF\xBB\xBF") ? 3 : 0;
        text += self->offset, size -= (size_t)self->offset;
        if (!self->binary)
            TRY(check_start(text, size));
    }
    if (self->binary)
        buffer_append(&self->held, text, size);
    else
        TRY(json_parser_feed(&self->json, text, size, self->offset));
    TRY(self->held.status);
    self->offset += (int64_t)size;
    return check_size(self->offset);
}

static gbt_status parse_text(parser *self, const char *text, int64_t size) {
    TRY(check_size(size));
    while (self->offset < size)
        TRY(parse_chunk(self, text + self->offset, min_i64(size - self->offset, CHUNK_SIZE)));
    return GBT_OK;
}

/* Reads up to `size` more bytes of UBJSON straight into their place. */
static gbt_status hold_bytes(parser *self, FILE *stream, size_t size) {
    byte_buffer *held = &self->held;
    if (buffer_reserve(held, size))
        self->offset = held->size += (int64_t)fread(held->bytes + held->size, 1, size, stream);
    return held->status;
}

static gbt_status parse_stream(parser *self, FILE *stream) {
    struct stat facts;
    const int64_t expected = fstat(fileno(stream), &facts) == 0 ? facts.st_size : 0;
    TRY(check_size(expected));
    char chunk[BUFSIZ];
    for (size_t size; (size = fread(chunk, 1, sizeof chunk, stream)) > 0;) {
        TRY(parse_chunk(self, chunk, size));
        if (self->binary && self->offset < expected)
            TRY(hold_bytes(self, stream, (size_t)(expected - self->offset)));
    }
    return ferror(stream) ? FAIL(GBT_ERROR_IO, "%s", strerror(errno)) : GBT_OK;
}

/* Reads from `stream`, or from `text` if that is NULL. */
static gbt_status read_model(FILE *stream, const char *text, int64_t size, model *result) {
    parser self = {0};
    json_object **root = &self.json.root;
    gbt_status status = json_parser_open(&self.json);
    if (status == GBT_OK)
        status = stream ? parse_stream(&self, stream) : parse_text(&self, text, size);
    if (status == GBT_OK)
        status = self.binary ? ubjson_parse(self.held.bytes, self.held.size, root)
                             : json_parser_finish(&self.json);
    if (status == GBT_OK)
        status = *root ? read_document(*root, self.json.trees, result) : CUT_SHORT(self.offset);
    json_parser_close(&self.json);
    memory_free(self.held.bytes);
    return status;
}

gbt_status model_from_json(const char *text, int64_t size, model *result) {
    *result = (model){0};
    return read_model(NULL, text, size, result);
}

gbt_status model_load(const char *path, model *result) {
    *result = (model){0};
    FILE *stream = fopen(path, "rbe");
    if (!stream)
        return FAIL(GBT_ERROR_IO, "can't read the model %s: %s", path, strerror(errno));
    gbt_status status = read_model(stream, NULL, 0, result);
    fclose(stream);
    return status == GBT_OK ? GBT_OK : FAIL(status, "%s: %s", path, failure_message());
}
