/* Moves a model's document between files and memory. */
#include "io/model_file.h"

#include <errno.h>
#include <stdio.h>

#include "base/memory.h"
#include "io/model_read.h"
#include "io/output_file.h"

enum { CHUNK_SIZE = 1 << 16 };

static gbt_status check_name(const char *path) {
    const char *suffix = strrchr(path, '.');
    if (suffix && strcmp(suffix, ".ubj") == 0)
        return FAIL(GBT_ERROR_ARGUMENT,
                    "can't write %s: gbt doesn't implement UBJSON yet; end the name in .json",
                    path);
    return GBT_OK;
}

gbt_status model_check_save(const char *path) {
    TRY(check_name(path));
    return output_file_check(path);
}

static gbt_status write_file(output_file *file, const char *path, const char *text, int64_t size) {
    TRY(output_file_open(file, path));
    TRY(output_file_write(file, text, (size_t)size));
    return output_file_commit(file);
}

gbt_status model_save(const model *self, const char *path) {
    char *text;
    int64_t size;
    TRY(check_name(path));
    TRY(model_to_json(self, &text, &size));
    output_file file;
    gbt_status status = write_file(&file, path, text, size);
    output_file_close(&file);
    memory_free(text);
    return status;
}

/* The document is parsed in chunks, so that a file of another kind is refused at once. */
typedef struct parser {
    json_tokener *tokener;
    json_object *document; /* NULL until it is complete */
    int64_t offset;
} parser;

static size_t leading_space(const char *text, size_t size) {
    size_t count = 0;
    while (count < size && text[count] && strchr(" \t\r\n", text[count]))
        count++;
    return count;
}

static gbt_status check_start(const char *text, size_t size) {
    size_t space = leading_space(text, size);
    if (size > 1 && text[0] == '{' && text[1] && strchr("iUIlL$#", text[1]))
        return FAIL(GBT_ERROR_MODEL, "this is UBJSON, which gbt doesn't implement yet; have "
                                     "XGBoost save the model under a name that ends in .json");
    if (space < size && text[space] != '{')
        return FAIL(GBT_ERROR_MODEL,
                    "this is not a JSON model; if it is in XGBoost's old binary format, have "
                    "an XGBoost before 3.1 load it and save it under a name that ends in .json");
    return GBT_OK;
}

static gbt_status parse_chunk(parser *self, const char *text, size_t size) {
    size_t used = 0;
    if (self->offset == 0)
        TRY(check_start(text, size));
    if (!self->document) {
        self->document = json_tokener_parse_ex(self->tokener, text, (int)size);
        used = json_tokener_get_parse_end(self->tokener);
        enum json_tokener_error error = json_tokener_get_error(self->tokener);
        if (!self->document && error != json_tokener_continue)
            return DAMAGED("%s at byte %lld", json_tokener_error_desc(error),
                           (long long)(self->offset + used));
    }
    if (self->document && used + leading_space(text + used, size - used) < size)
        return DAMAGED("%s", "there is more text after its end");
    self->offset += (int64_t)size;
    return GBT_OK;
}

static gbt_status parse_text(parser *self, const char *text, int64_t size) {
    while (self->offset < size)
        TRY(parse_chunk(self, text + self->offset, min_i64(size - self->offset, CHUNK_SIZE)));
    return GBT_OK;
}

static gbt_status parse_stream(parser *self, FILE *stream) {
    char chunk[BUFSIZ];
    for (size_t size; (size = fread(chunk, 1, sizeof chunk, stream)) > 0;)
        TRY(parse_chunk(self, chunk, size));
    return ferror(stream) ? FAIL(GBT_ERROR_IO, "%s", strerror(errno)) : GBT_OK;
}

/* Reads from `stream`, or from `text` if that is NULL. */
static gbt_status read_model(FILE *stream, const char *text, int64_t size, model *result) {
    parser self = {.tokener = json_tokener_new()};
    if (!self.tokener)
        return OUT_OF_MEMORY();
    gbt_status status = stream ? parse_stream(&self, stream) : parse_text(&self, text, size);
    if (status == GBT_OK)
        status = self.document
                     ? read_document(self.document, result)
                     : DAMAGED("it is cut short after %lld bytes", (long long)self.offset);
    json_object_put(self.document);
    json_tokener_free(self.tokener);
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
