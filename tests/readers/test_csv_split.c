/* The splitter that takes 64 bytes at a time against one that takes them singly. */
#include "fixture.h"
#include "io/csv_split.h"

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
        bool alike = true;
        while (splitter.rest.begin < splitter.rest.end)
            alike &= splits_plainly(&splitter);
        ck_assert_msg(alike, "trial %d", trial);
    }
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, random_text_splits_alike);
}
