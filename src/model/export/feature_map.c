/* Reads a feature map, and checks it against a model. */
#include <errno.h>
#include <stdio.h>

#include "model/export/export.h"

enum { MAX_MAP_MIB = 256 };

static const char *const type_names[] = {[MAPPED_INDICATOR] = "i",
                                         [MAPPED_QUANTITY] = "q",
                                         [MAPPED_INTEGER] = "int",
                                         [MAPPED_FLOAT] = "float",
                                         [MAPPED_CATEGORY] = "c"};

#define MAP_FAULT(format, ...) FAIL(GBT_ERROR_DATA, "%s:%d: " format, path, line, __VA_ARGS__)

/* The name is all between the first and the last word, so it may hold spaces. */
static gbt_status read_line(span text, const char *path, int32_t line, feature_map *result) {
    span index = {text.begin, text.begin}, type = {text.end, text.end};
    while (index.end < text.end && !is_space(*index.end))
        index.end++;
    while (type.begin > index.end && !is_space(type.begin[-1]))
        type.begin--;
    span name = span_trim((span){index.end, type.begin});
    int64_t due = result->names.count;
    if (span_length(name) == 0)
        return MAP_FAULT("'%.*s' is not an index, a name and a type, as in '0 age int'",
                         SHOWN(text));
    if (span_whole_number(index) != due)
        return MAP_FAULT("the index is '%.*s' where %lld is due; list the features in order from 0",
                         SHOWN(index), (long long)due);
    mapped_type found = 0;
    while (found < COUNT_OF(type_names) && !span_is_word(type, type_names[found]))
        found++;
    if (found == COUNT_OF(type_names))
        return MAP_FAULT("the type is '%.*s'; use i, q, int, float or c", SHOWN(type));
    TRY(RESERVE(result->features, result->capacity, due + 1));
    result->features[due] = (mapped_feature){found, line};
    return string_list_add(&result->names, name.begin, span_length(name));
}

static gbt_status read_lines(span rest, const char *path, feature_map *result) {
    if (span_length(rest) >= 3 && memcmp(rest.begin, "\xEF\xBB\xBF", 3) == 0)
        rest.begin += 3;
    for (int32_t line = 1; rest.begin < rest.end; line++) {
        span text = span_trim(span_take_line(&rest));
        if (find_invalid_text(text) < text.end)
            return MAP_FAULT("%s", "this is not UTF-8 text; save the feature map as UTF-8");
        if (span_length(text) > 0 && *text.begin != '#')
            TRY(read_line(text, path, line, result));
    }
    return GBT_OK;
}

static gbt_status read_stream(FILE *stream, const char *path, byte_buffer *text) {
    char chunk[BUFSIZ];
    for (size_t size; (size = fread(chunk, 1, sizeof chunk, stream)) > 0;) {
        buffer_append(text, chunk, size);
        if (text->status != GBT_OK || memchr(chunk, '\0', size))
            break; /* read_lines refuses the NUL */
        if (text->size > (int64_t)MAX_MAP_MIB << 20)
            return FAIL(GBT_ERROR_DATA, "%s: a feature map's limit is %d MiB; is this one?", path,
                        MAX_MAP_MIB);
    }
    if (ferror(stream))
        return FAIL(GBT_ERROR_IO, "can't read the feature map %s: %s", path, strerror(errno));
    buffer_append(text, (char[TEXT_PADDING]){'\n'}, TEXT_PADDING);
    return text->status;
}

static gbt_status check_types(const feature_map *self, const char *path, const tree *each) {
    for (const tree_node *node = each->nodes; node < each->nodes + each->node_count; node++) {
        if (!node->left || node->feature >= self->names.count)
            continue;
        int32_t line = self->features[node->feature].line;
        if (node->categorical != (self->features[node->feature].type == MAPPED_CATEGORY))
            return MAP_FAULT("the model splits %.80s as %s", self->names.items[node->feature],
                             node->categorical ? "categories; give it the type c"
                                               : "a number; give it the type i, q, int or float");
    }
    return GBT_OK;
}

gbt_status feature_map_read(const char *path, const model *described, feature_map *result) {
    FILE *stream = fopen(path, "rbe");
    if (!stream)
        return FAIL(GBT_ERROR_IO, "can't read the feature map %s: %s", path, strerror(errno));
    byte_buffer text = {0};
    gbt_status status = read_stream(stream, path, &text);
    fclose(stream);
    if (status == GBT_OK)
        status =
            read_lines((span){text.bytes, text.bytes + text.size - TEXT_PADDING}, path, result);
    memory_free(text.bytes);
    for (int64_t t = 0; status == GBT_OK && t < described->tree_count; t++)
        status = check_types(result, path, &described->trees[t]);
    return status;
}

void feature_map_free(feature_map *self) {
    string_list_free(&self->names);
    memory_free(self->features);
    *self = (feature_map){0};
}
