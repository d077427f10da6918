/* Writes random tables in random dialects, shards and compressions, and reads them back. The
 * fixture varies chunks, threads, ranks, sources and batches. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "base/number.h"
#include "fixture.h"
#include "packing.h"

enum { MOST_ROWS = 40, MOST_FEATURES = 24, TABLES_PER_SEED = 16, SEEDS = 4 };

#define PICK(seed, items) (items)[draw_below(seed, COUNT_OF(items))]

/* In the order of their bytes. */
static const char *const words[] = {"\"", "5\" pipe", "None",       "a,b;c\td",         "k",
                                    "k1", "one\ntwo", "x\"\n\n\"y", "\xC3\xA9t\xC3\xA9"};

typedef struct random_table {
    int rows, features;
    bool text[MOST_FEATURES];
    float labels[MOST_ROWS];
    long ends[MOST_ROWS + 1]; /* in the file "d": of what precedes the rows, and of each row */
    float values[MOST_ROWS * MOST_FEATURES]; /* in a text column, positions in `words` */
} random_table;

typedef struct dialect {
    uint64_t *seed;
    FILE *out;
    char separator, mark;
    bool header, padded, trailing;
    uint32_t quoting; /* in quarters of the cells */
} dialect;

static float random_number(uint64_t *seed) {
    const float scales[] = {1, 10, 1000, 1e5F, 3e7F, 1e-9F, 1e30F};
    float digits = (float)draw_below(seed, 1U << draw_below(seed, 25));
    return (draw_below(seed, 2) ? digits : -digits) / PICK(seed, scales);
}

/* The first row is full, so that every column has a kind. */
static random_table make_table(uint64_t *seed, bool with_text) {
    random_table made = {.rows = 3 + (int)draw_below(seed, MOST_ROWS - 2),
                         .features = 1 + (int)draw_below(seed, MOST_FEATURES)};
    for (int f = 0; f < made.features; f++)
        made.text[f] = with_text && draw_below(seed, 3) == 0;
    for (int row = 0; row < made.rows; row++) {
        made.labels[row] = random_number(seed);
        for (int f = 0; f < made.features; f++)
            made.values[row * made.features + f] = row > 0 && draw_below(seed, 6) == 0 ? NAN
                                                   : made.text[f]
                                                       ? (float)draw_below(seed, COUNT_OF(words))
                                                       : random_number(seed);
    }
    return made;
}

static void put_line_ends(uint64_t *seed, FILE *out) {
    const char *ends[] = {"\n", "\n", "\r\n", "\r", "\n\n", "\r\n  \r"};
    (void)fputs(PICK(seed, ends), out);
}

static void put_cell(const dialect *style, const char *text, bool last) {
    bool quoted =
        draw_below(style->seed, 4) < style->quoting || strpbrk(text, "\n;\t") || text[0] == '"';
    (void)fputs(style->padded ? " " : "", style->out);
    (void)fputs(quoted ? "\"" : "", style->out);
    for (; *text; text++) {
        if (*text == '"' && quoted)
            (void)fputc('"', style->out);
        (void)fputc(*text, style->out);
    }
    (void)fputs(quoted ? "\"" : "", style->out);
    (void)fputs(style->padded ? "  " : "", style->out);
    if (!last || style->trailing)
        (void)fputc(style->separator, style->out);
    if (last)
        put_line_ends(style->seed, style->out);
}

static void put_cell_number(const dialect *style, float value, bool last) {
    const char *markers[] = {"", "NA", "nan", "?"};
    char text[NUMBER_TEXT_SIZE];
    (void)format_float(value, text);
    char *point = strchr(text, '.');
    if (point)
        *point = style->mark;
    put_cell(style, isnan(value) ? PICK(style->seed, markers) : text, last);
}

static void write_csv(uint64_t *seed, random_table *source) {
    dialect style = {.seed = seed, .out = fopen("d", "wb")};
    ck_assert_ptr_nonnull(style.out);
    style.separator = ",;\t"[draw_below(seed, 3)];
    style.mark = style.separator == ';' && draw_below(seed, 2) ? ',' : '.';
    style.header = draw_below(seed, 2);
    style.padded = draw_below(seed, 4) == 0;
    style.trailing = draw_below(seed, 4) == 0;
    style.quoting = draw_below(seed, 5);
    (void)fputs(draw_below(seed, 4) ? "" : "\xEF\xBB\xBF", style.out);
    (void)fputs(style.header && draw_below(seed, 3) == 0 ? "A title\n" : "", style.out);
    for (int column = 0; style.header && column <= source->features; column++)
        put_cell(&style, (char[]){'c', (char)('a' + column), '\0'}, column == source->features);
    for (int row = 0; row < source->rows; row++) {
        source->ends[row] = ftell(style.out);
        put_cell_number(&style, source->labels[row], false);
        for (int f = 0; f < source->features; f++) {
            float value = source->values[row * source->features + f];
            if (source->text[f])
                put_cell(&style, isnan(value) ? "" : words[(int)value], f + 1 == source->features);
            else
                put_cell_number(&style, value, f + 1 == source->features);
        }
    }
    source->ends[source->rows] = ftell(style.out);
    ck_assert_int_eq(fclose(style.out), 0);
}

static void write_libsvm(uint64_t *seed, random_table *source) {
    const char *gaps[] = {" ", " ", " ", "\t", "  "}, *tails[] = {"", "", " ", " # 1:2"};
    FILE *out = fopen("d", "wb");
    ck_assert_ptr_nonnull(out);
    for (int row = 0; row < source->rows; row++) {
        source->ends[row] = ftell(out);
        (void)fprintf(out, "%.9g", source->labels[row]);
        int first = (int)draw_below(seed, 2 * (uint32_t)source->features);
        for (int i = 0; i < source->features; i++) {
            int f = (min_i32(first, source->features) + i) % source->features;
            char text[NUMBER_TEXT_SIZE];
            (void)format_float(source->values[row * source->features + f], text);
            if (!isnan(source->values[row * source->features + f]))
                (void)fprintf(out, "%s%d:%s", PICK(seed, gaps), f, text);
        }
        (void)fputs(PICK(seed, tails), out);
        put_line_ends(seed, out);
    }
    source->ends[source->rows] = ftell(out);
    ck_assert_int_eq(fclose(out), 0);
}

/* Copies "d" to the folder "p", in shards of which the first has three rows or more. */
static void write_shards(uint64_t *seed, const random_table *source) {
    enum { SHARDS = 5 };
    char *text = read_text("d", NULL);
    const long *ends = source->ends;
    (void)mkdir("p", 0700);
    for (int shard = 0, first = 0, end = 3; shard < SHARDS; shard++, first = end) {
        const char path[] = {'p', '/', (char)('0' + shard), '\0'};
        const packing how = draw_below(seed, 2) ? PLAIN : draw_below(seed, PACKINGS);
        end = shard + 1 < SHARDS ? min_i32(end + (int)draw_below(seed, 12), source->rows)
                                 : source->rows;
        append_packed(write_text(path, ""), how, text, (size_t)ends[0], 1);
        append_packed(path, how, text + ends[first], (size_t)(ends[end] - ends[first]), 1);
    }
    free(text);
}

static float word_position(const char *text) {
    size_t position = 0;
    while (position < COUNT_OF(words) && strcmp(words[position], text) != 0)
        position++;
    return (float)position;
}

static void assert_reads_as(const char *path, const random_table *source) {
    const outcome *result = read_file(path, "", NULL);
    ck_assert_msg(result->status == GBT_OK, "%s", result->said);
    const table *data = &result->data;
    assert_floats(data->labels, data->rows, source->labels, (size_t)source->rows);
    ck_assert_int_eq(data->schema.features, source->features);
    feature_rows rows = table_rows(data);
    float values[MOST_ROWS * MOST_FEATURES];
    int count = source->rows * source->features;
    for (int i = 0; i < count; i++) {
        int f = i % source->features;
        values[i] = row_value(&rows, i / source->features, f);
        if (is_categorical(&data->schema, f) && !isnan(values[i]))
            values[i] = word_position(data->schema.kinds[f].categories.items[(int)values[i]]);
    }
    assert_floats(values, count, source->values, (size_t)count);
    const outcome *later = read_file(path, PREDICTING "label_column=0", &data->schema);
    ck_assert_msg(later->status == GBT_OK, "%s", later->said);
    assert_values(&later->data, data->values, (size_t)row_offset(&rows, rows.count));
}

START_TEST(csv_reads_back) {
    uint64_t seed = (uint64_t)_i;
    for (int i = 0; i < TABLES_PER_SEED; i++) {
        random_table source = make_table(&seed, true);
        write_csv(&seed, &source);
        if (i % 2)
            write_shards(&seed, &source);
        assert_reads_as(i % 2 ? "p" : "d", &source);
    }
}
END_TEST

START_TEST(libsvm_reads_back) {
    uint64_t seed = (uint64_t)_i;
    for (int i = 0; i < TABLES_PER_SEED; i++) {
        random_table source = make_table(&seed, false);
        write_libsvm(&seed, &source);
        if (i % 2)
            write_shards(&seed, &source);
        assert_reads_as(i % 2 ? "p" : "d", &source);
    }
}
END_TEST

/* Ranks' parts and chunks begin anywhere within these queries. */
START_TEST(queries_read_back) {
    uint64_t seed = (uint64_t)_i;
    for (int i = 0; i < TABLES_PER_SEED; i++) {
        random_table source = {.rows = MOST_ROWS};
        float sizes[MOST_ROWS] = {0};
        size_t queries = 1;
        FILE *out = fopen("d", "wb");
        ck_assert_ptr_nonnull(out);
        for (int row = 0; row < MOST_ROWS; source.ends[++row] = ftell(out)) {
            queries += row > 0 && draw_below(&seed, 1 + 2 * (uint32_t)i) == 0;
            sizes[queries - 1]++;
            (void)fprintf(out, i % 2 ? "%d:%zu qid:%zu 0:%d\n" : "%d,%zu,%zu,%d\n", row % 3,
                          queries, 100 - queries, row);
        }
        ck_assert_int_eq(fclose(out), 0);
        write_shards(&seed, &source);
        const char *keys = i % 2 ? RANKING : RANKING "weight_column=1 group_column=2";
        assert_query_sizes(&read_file("p", keys, NULL)->data, sizes, queries);
    }
}
END_TEST

/* Whatever a damaged file comes to, the fixture asserts that every way of reading it agrees. */
START_TEST(damaged_files_have_one_outcome) {
    const char *keys[] = {"", MULTI, BINARY, "weight_column=1", PREDICTING};
    const char damage[] = "\"\"\n\r,;\t:# x-.9\xC3";
    uint64_t seed = (uint64_t)_i;
    for (int i = 0; i < TABLES_PER_SEED; i++) {
        random_table source = make_table(&seed, i % 3 != 0);
        (i % 3 != 0 ? write_csv : write_libsvm)(&seed, &source);
        const outcome *whole = read_once("d", "", NULL);
        size_t size;
        char *text = read_text("d", &size);
        for (uint32_t hits = 1 + draw_below(&seed, 4); hits > 0; hits--)
            text[draw_below(&seed, (uint32_t)size)] = PICK(&seed, damage);
        write_bytes("d", text, size);
        free(text);
        const schema *like = draw_below(&seed, 2) ? &whole->data.schema : NULL;
        const char *said = read_file("d", PICK(&seed, keys), like)->said;
        ck_assert_msg(strncmp(said, "d:", 2) == 0, "%s", said);
    }
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, csv_reads_back, 0, SEEDS);
    tcase_add_loop_test(tests, libsvm_reads_back, 0, SEEDS);
    tcase_add_loop_test(tests, queries_read_back, 0, SEEDS);
    tcase_add_loop_test(tests, damaged_files_have_one_outcome, 0, SEEDS);
}
