/* The splitter that takes 64 bytes at a time against one that takes them singly. */
#include "fixture.h"
#include "io/csv/csv.h"
#include "support/paths.h"

enum { LENGTH = 600 };

static const char *skip_spaces(const char *at) {
    while (*at == ' ')
        at++;
    return at;
}

/* Where the cell at `at` ends. */
static const char *plain_cell_end(const char *at, const char *end, bool *faulty) {
    at = skip_spaces(at);
    if (*at == '"') {
        for (at++; at < end && (at[0] != '"' || at[1] == '"');)
            at += *at == '"' ? 2 : 1;
        *faulty |= at == end;
        at = at == end ? end : skip_spaces(at + 1);
        *faulty |= *at != ',' && !is_line_end(*at);
    }
    while (*at != ',' && !is_line_end(*at))
        at++;
    return at;
}

static bool splits_plainly(csv_splitter *splitter) {
    const char *at = splitter->rest.begin;
    csv_record record = csv_split(splitter);
    bool faulty = false;
    for (int64_t cell = 0; cell < record.cells; cell++) {
        span raw = csv_raw_cell(splitter, cell);
        const char *end = plain_cell_end(at, splitter->rest.end, &faulty);
        if (raw.begin != at || raw.end != end || (*end == ',') != (cell + 1 < record.cells))
            return false;
        at = end + 1;
    }
    return faulty == (record.stray_line || record.open_line);
}

static bool skips_alike(span text, const char *until) {
    const char *starts[SPARE_STARTS];
    csv_splitter plain = {text, 1, ',', 0, starts};
    while (plain.rest.begin < until)
        (void)csv_split(&plain);
    const text_loops *loops = text_loops_for(CPU_AUTO);
    switch_path(PATH_QUOTE_PARITY, false);
    const char *by_records = loops->skip_records(text, until, ',');
    const bool idle = !path_ran(PATH_QUOTE_PARITY);
    switch_path(PATH_QUOTE_PARITY, true);
    const char *by_parity = loops->skip_records(text, until, ',');
    return idle && path_ran(PATH_QUOTE_PARITY) && by_records == plain.rest.begin &&
           by_parity == plain.rest.begin;
}

START_TEST(random_text_splits_alike) {
    /* The first few make only simple cells. */
    const char *pieces[] = {"\"ab\",", "\"a,b\",", "\"\",", "123,", ",", "\"long enough\",",
                            "x",       "\n",       "\"",    "\"\"", " ", "\r\n"};
    uint64_t seed = 1;
    for (int trial = 0; trial < 5000; trial++) {
        char text[LENGTH + TEXT_PADDING];
        uint32_t calm = draw_below(&seed, 20);
        size_t length = 0;
        memset(text, '\n', sizeof text);
        while (length < LENGTH - 20) {
            uint32_t choice = draw_below(&seed, draw_below(&seed, calm) ? 6 : COUNT_OF(pieces));
            for (const char *c = pieces[choice]; *c; c++)
                text[length++] = *c;
        }
        const char *starts[LENGTH + SPARE_STARTS];
        csv_splitter splitter = {{text, text + length}, 1, ',', LENGTH, starts};
        bool alike = skips_alike(splitter.rest, text + draw_below(&seed, (uint32_t)length));
        while (splitter.rest.begin < splitter.rest.end)
            alike &= splits_plainly(&splitter);
        ck_assert_msg(alike, "trial %d", trial);
    }
}
END_TEST

START_TEST(quoted_cells_lose_their_escapes) {
    static const char *const pieces[][2] = {
        {"\"\"", "\""},
        {"\r\n", "\n"},
        {"\rx", "\nx"},
        {"x\n", "x\n"},
        {"\t", "\t"},
        {",", ","},
        {"some forty bytes with nothing odd in them", "some forty bytes with nothing odd in them"}};
    uint64_t seed = 2;
    for (int trial = 0; trial < 2000; trial++) {
        char text[LENGTH + TEXT_PADDING], meant[LENGTH], *end = stpcpy(text, "\""), *out = meant;
        for (uint32_t n = draw_below(&seed, 12); n > 0; n--) {
            const uint32_t choice = draw_below(&seed, 2) ? draw_below(&seed, 6) : 6;
            end = stpcpy(end, pieces[choice][0]);
            out = stpcpy(out, pieces[choice][1]);
        }
        *end++ = '"';
        memset(end, '\n', TEXT_PADDING);
        const char *starts[1 + SPARE_STARTS];
        csv_splitter splitter = {{text, end}, 1, ',', 1, starts};
        ck_assert_int_eq(csv_split(&splitter).cells, 1);
        ck_assert(span_equal(csv_cell(&splitter, 0), span_trim((span){meant, out})));
    }
}
END_TEST

START_TEST(rows_with_long_quotes_are_skipped_alike) {
    /* The last few put quotes where they don't begin a cell. */
    const char *pieces[] = {"\"a\nb\",", "\"\"\"\r\n,\"\"\"\n", "1,", "2\r\n",
                            "\"\"\r",    "\"a, and more\n\",",  "x",  " ",
                            "\""};
    uint64_t seed = 3;
    for (int trial = 0; trial < 5000; trial++) {
        char text[LENGTH + TEXT_PADDING], *end = text;
        while (end < text + LENGTH - 20)
            end =
                stpcpy(end, pieces[draw_below(&seed, draw_below(&seed, 8) ? 6 : COUNT_OF(pieces))]);
        memset(end, '\n', TEXT_PADDING);
        ck_assert_msg(skips_alike((span){text, end}, end - draw_below(&seed, 200)), "trial %d",
                      trial);
    }
}
END_TEST

void add_tests(TCase *tests) {
    enter_tested_cpu_level();
    tcase_add_test(tests, rows_with_long_quotes_are_skipped_alike);
    tcase_add_test(tests, quoted_cells_lose_their_escapes);
    tcase_add_test(tests, random_text_splits_alike);
}
