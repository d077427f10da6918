/* Reading a file in every way that must give the same result, and asserting what it is. */
#include "fixture.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "support/paths.h"
#include "ways.h"

static int64_t value_count(const table *data) {
    return data->row_start ? data->row_start[data->rows] : data->rows * data->schema.features;
}

static const outcome *read_in_ways(const char *path, const char *keys, const schema *like,
                                   const way *ways, size_t count) {
    static outcome recent[16];
    static size_t next;
    outcome *result = &recent[next++ % COUNT_OF(recent)];
    table_free(&result->data);
    params settings;
    const read_request request = request_of(path, keys, like, &settings);
    trace plain, other;
    trace_reading(&request, (way){0, 1, 1, false, CPU_AUTO}, &plain, &result->data);
    result->status = plain.status;
    memcpy(result->said, plain.said, sizeof plain.said);
    for (size_t i = 0; i < count; i++) {
        switch_path(PATH_PLAIN_CELLS, ways[i].level != CPU_BASELINE);
        trace_reading(&request, ways[i], &other, NULL);
        switch_path(PATH_PLAIN_CELLS, true);
        const char *difference = trace_difference(&plain, &other);
        ck_assert_msg(!difference, "%s differ in way %zu: %s\n%s", difference, i, plain.said,
                      other.said);
        trace_free(&other);
    }
    trace_free(&plain);
    params_free(&settings);
    return result;
}

const outcome *read_once(const char *path, const char *keys, const schema *like) {
    return read_in_ways(path, keys, like, NULL, 0);
}

const outcome *read_file(const char *path, const char *keys, const schema *like) {
    struct stat status;
    int64_t scale =
        stat(path, &status) == 0 && S_ISREG(status.st_mode) ? status.st_size / 2000 + 1 : 1;
    const way ways[] = {{scale, 1, 1, true, CPU_AUTO},
                        {7 * scale, 3, 1, false, CPU_BASELINE},
                        {61 * scale, 2, 2, false, CPU_AVX2},
                        {5 * scale, 1, 5, true, CPU_AVX2}};
    return read_in_ways(path, keys, like, ways, COUNT_OF(ways));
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
    join_texts(list, "|", text);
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
