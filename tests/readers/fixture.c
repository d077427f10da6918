/* Reading a file in every way that must give the same result, and asserting what it is. */
#include "fixture.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "io/reading.h"

static void join(const string_list *list, const char *between, char text[MESSAGE_SIZE]) {
    text[0] = '\0';
    for (int64_t i = 0; i < list->count; i++) {
        size_t used = strlen(text);
        (void)snprintf(text + used, MESSAGE_SIZE - used, "%s%s", i ? between : "", list->items[i]);
    }
}

/* Returns whether the keys ask for labels. */
static bool set_keys(params *settings, const char *keys) {
    char words[256], *rest;
    bool labelled = true;
    (void)snprintf(words, sizeof words, "%s", keys);
    for (char *key = strtok_r(words, " ", &rest); key; key = strtok_r(NULL, " ", &rest)) {
        char *equals = strchr(key, '=');
        labelled &= equals != NULL;
        if (equals) {
            *equals = '\0';
            ck_assert_msg(params_set(settings, key, equals + 1) == GBT_OK, "%s", failure_message());
        }
    }
    return labelled;
}

typedef struct way {
    int64_t chunk_bytes; /* 0: the default */
    int threads;
} way;

static void read_one_way(const char *path, const char *keys, const schema *like, way how,
                         outcome *result) {
    params settings;
    params_init(&settings);
    bool labelled = set_keys(&settings, keys);
    settings.nthread = how.threads;
    read_request request = {path, &settings, like, labelled ? params_objective(&settings) : NULL,
                            settings.num_class};
    string_list notes = {0};
    result->status = how.chunk_bytes
                         ? read_table_in_chunks(&request, how.chunk_bytes, &result->data, &notes)
                         : read_table(&request, &result->data, &notes);
    if (result->status == GBT_OK)
        join(&notes, "\n", result->said);
    else
        (void)snprintf(result->said, sizeof result->said, "%s", failure_message());
    string_list_free(&notes);
    params_free(&settings);
}

static int64_t value_count(const table *data) {
    return data->row_start ? data->row_start[data->rows] : data->rows * data->schema.features;
}

static void assert_same_items(const void *a, const void *b, int64_t count, size_t size) {
    ck_assert(a && b ? memcmp(a, b, (size_t)count * size) == 0 : a == b);
}

static void assert_same_list(const string_list *a, const string_list *b) {
    bool same = a->count == b->count;
    for (int64_t i = 0; same && i < a->count; i++)
        same = strcmp(a->items[i], b->items[i]) == 0;
    ck_assert(same);
}

static void assert_same_table(const table *a, const table *b) {
    ck_assert_int_eq(a->rows, b->rows);
    ck_assert_int_eq(a->schema.features, b->schema.features);
    assert_same_items(a->row_start, b->row_start, a->rows + 1, sizeof(int64_t));
    assert_same_items(a->index, b->index, value_count(a), sizeof(int32_t));
    assert_same_items(a->values, b->values, value_count(a), sizeof(float));
    ck_assert(a->label_columns == b->label_columns && a->margin_columns == b->margin_columns);
    ck_assert_int_eq(a->queries, b->queries);
    assert_same_items(a->labels, b->labels, a->rows * a->label_columns, sizeof(float));
    assert_same_items(a->base_margins, b->base_margins, a->rows * a->margin_columns, sizeof(float));
    assert_same_items(a->query_start, b->query_start, a->queries + 1, sizeof(int64_t));
    assert_same_items(a->weights, b->weights, a->rows, sizeof(float));
    assert_same_list(&a->schema.classes, &b->schema.classes);
    for (int32_t f = 0; a->schema.kinds && f < a->schema.features; f++)
        assert_same_list(&a->schema.kinds[f].levels, &b->schema.kinds[f].levels);
}

const outcome *read_once(const char *path, const char *keys, const schema *like) {
    static outcome recent[16];
    static size_t next;
    outcome *result = &recent[next++ % COUNT_OF(recent)];
    table_free(&result->data);
    read_one_way(path, keys, like, (way){0, 1}, result);
    return result;
}

const outcome *read_file(const char *path, const char *keys, const schema *like) {
    const outcome *result = read_once(path, keys, like);
    struct stat status;
    int64_t scale = stat(path, &status) == 0 ? status.st_size / 2000 + 1 : 1;
    const way ways[] = {{scale, 1}, {7 * scale, 3}, {61 * scale, 2}};
    for (size_t i = 0; i < COUNT_OF(ways); i++) {
        outcome other;
        read_one_way(path, keys, like, ways[i], &other);
        ck_assert_str_eq(other.said, result->said);
        if (result->status == GBT_OK)
            assert_same_table(&result->data, &other.data);
        table_free(&other.data);
    }
    return result;
}

const outcome *attempt(const char *text, const char *keys, const schema *like) {
    return read_file(write_text("d", text), keys, like);
}

const outcome *accepted_like(const outcome *training, const char *text, const char *keys) {
    const outcome *result = attempt(text, keys, training ? &training->data.schema : NULL);
    ck_assert_msg(result->status == GBT_OK, "%s", result->said);
    return result;
}

const outcome *accepted(const char *text, const char *keys) {
    return accepted_like(NULL, text, keys);
}

void assert_refused(const outcome *result, const char *place, const char *part) {
    ck_assert_msg(result->status != GBT_OK, "accepted: %s", result->said);
    ck_assert_msg(strncmp(result->said, place, strlen(place)) == 0, "\"%s\" isn't at \"%s\"",
                  result->said, place);
    ASSERT_CONTAINS(result->said, part);
}

void assert_floats(const float *actual, int64_t count, const float *expected, size_t wanted) {
    ck_assert_ptr_nonnull(actual);
    ck_assert_int_eq(count, (int64_t)wanted);
    for (size_t i = 0; i < wanted; i++) {
        bool same = isnan(expected[i])
                        ? isnan(actual[i])
                        : actual[i] == expected[i] && !signbit(actual[i]) == !signbit(expected[i]);
        if (!same)
            ck_abort_msg("item %zu is %.9g, not %.9g", i, actual[i], expected[i]);
    }
}

void assert_labels(const table *data, const float *expected, size_t wanted) {
    assert_floats(data->labels, data->rows * data->label_columns, expected, wanted);
}

void assert_weights(const table *data, const float *expected, size_t wanted) {
    assert_floats(data->weights, data->rows, expected, wanted);
}

void assert_margins(const table *data, const float *expected, size_t wanted) {
    assert_floats(data->base_margins, data->rows * data->margin_columns, expected, wanted);
}

void assert_query_sizes(const table *data, const float *expected, size_t wanted) {
    ck_assert_int_eq(data->queries, (int64_t)wanted);
    ck_assert_int_eq(data->query_start[0], 0);
    for (size_t i = 0; i < wanted; i++)
        ck_assert_int_eq(data->query_start[i + 1] - data->query_start[i], (int64_t)expected[i]);
}

void assert_values(const table *data, const float *expected, size_t wanted) {
    assert_floats(data->values, value_count(data), expected, wanted);
}

void assert_list(const string_list *list, const char *expected) {
    char text[MESSAGE_SIZE];
    join(list, "|", text);
    ck_assert_str_eq(text, expected);
}

const char *repeat(const char *first, const char *pattern, int count, const char *last) {
    static char *text;
    size_t size;
    free(text);
    FILE *out = open_memstream(&text, &size);
    ck_assert_ptr_nonnull(out);
    (void)fputs(first, out);
    for (int i = 0; i < count; i++)
        for (const char *at = pattern; *at; at++)
            (void)(*at == '@' ? fprintf(out, "%d", i) : fputc(*at, out));
    (void)fputs(last, out);
    ck_assert_int_eq(fclose(out), 0);
    return text;
}
