/* Knows a model's file by its content, and loads it. */
#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>

#include "io/source/paths.h"
#include "io/source/stamp.h"
#include "model/json/parts.h"

enum { MAX_MODEL_GIB = 8, OLD_HEADER_SIZE = 256 };

static bool starts_with(span text, const char *start) {
    return span_length(text) >= strlen(start) && memcmp(text.begin, start, strlen(start)) == 0;
}

static bool is_ubjson(span text) {
    return starts_with(text, "{") && span_length(text) > 1 && text.begin[1] &&
           strchr("iUIlL$#", text.begin[1]);
}

static span without_order_mark(span text) {
    return (span){text.begin + (starts_with(text, "\xEF\xBB\xBF") ? 3 : 0), text.end};
}

/* It may lack its signature, but names its booster after a length of 64 bits. */
static bool is_old_binary(span text) {
    const size_t size = (size_t)min_i64(text.end - text.begin, OLD_HEADER_SIZE);
    return starts_with(text, "binf") || memmem(text.begin, size, "\0\0gbtree", 8) ||
           memmem(text.begin, size, "\0\0gblinear", 10) || memmem(text.begin, size, "\0\0dart", 6);
}

/* `text` is the start of a file that has at least `size` bytes. */
static gbt_status check_start(span text, int64_t size) {
    if (size > (int64_t)MAX_MODEL_GIB << 30)
        return UNSUPPORTED("it is larger than the limit of %d GiB; train fewer or smaller trees",
                           MAX_MODEL_GIB);
    if (is_ubjson(text))
        return GBT_OK;
    text = without_order_mark(text);
    if (is_old_binary(text))
        return FAIL(GBT_ERROR_MODEL,
                    "this is XGBoost's old binary format; have an XGBoost before 3.1 load it and "
                    "save it under a name that ends in .json");
    const file_signature file = signature_of(text);
    if (file.as_model)
        return FAIL(GBT_ERROR_MODEL, "this is %s; %s", file.what, file.as_model);
    while (text.begin < text.end && (is_space(*text.begin) || is_line_end(*text.begin)))
        text.begin++;
    if (text.begin < text.end && *text.begin != '{')
        return FAIL(GBT_ERROR_MODEL, "this is neither JSON nor UBJSON, so it is not a model; name "
                                     "a file that gbt or XGBoost's save_model wrote");
    return GBT_OK;
}

/* Frees `owned`, which is NULL or holds `text`, as soon as it can. */
static gbt_status parse_model(span text, char *owned, model *result) {
    byte_buffer converted = {0};
    doc_value root;
    const bool binary = is_ubjson(text);
    gbt_status status = binary ? ubjson_parse(text, &root)
                               : json_parse(without_order_mark(text), &converted, &root);
    memory_free(binary ? NULL : owned);
    if (status == GBT_OK)
        status = read_model(&root, result);
    doc_value_free(&root);
    memory_free(binary ? owned : converted.bytes);
    return status;
}

gbt_status model_from_json(const char *text, int64_t size, model *result) {
    *result = (model){0};
    TRY(check_start((span){text, text + min_i64(size, BUFSIZ)}, size));
    return parse_model((span){text, text + size}, NULL, result);
}

/* The first read is short, so that a file of another kind is refused at once. */
static gbt_status read_stream(FILE *stream, byte_buffer *held) {
    struct stat facts = {0};
    const int64_t expected = fstat(fileno(stream), &facts) == 0 ? facts.st_size : 0;
    for (int64_t more = BUFSIZ; !feof(stream); more = max_i64(expected - held->size + 1, BUFSIZ)) {
        if (!buffer_reserve(held, more))
            return held->status;
        held->size += (int64_t)fread(held->bytes + held->size, 1, (size_t)more, stream);
        if (ferror(stream))
            return FAIL(GBT_ERROR_IO, "%s", strerror(errno));
        TRY(check_start((span){held->bytes, held->bytes + min_i64(held->size, BUFSIZ)},
                        max_i64(expected, held->size)));
    }
    if (S_ISREG(facts.st_mode) && !stamp_holds(stamp_of(&facts), fileno(stream), false))
        return FAIL(GBT_ERROR_IO, FILE_CHANGED);
    return GBT_OK;
}

gbt_status model_load(const char *path, model *result) {
    *result = (model){0};
    FILE *stream = fopen(path, "rbe");
    if (!stream)
        return FAIL(GBT_ERROR_IO, "can't read the model %s: %s", path, strerror(errno));
    byte_buffer held = {0};
    gbt_status status = read_stream(stream, &held);
    fclose(stream);
    if (status == GBT_OK)
        status = parse_model((span){held.bytes, held.bytes + held.size}, held.bytes, result);
    else
        memory_free(held.bytes);
    return status == GBT_OK ? GBT_OK : FAIL(status, "%s: %s", path, failure_message());
}
