/* Each instruction set's loops over text against the plain ones. */
#include <stdio.h>

#include "base/number.h"
#include "fixture.h"
#include "io/source/text_loops.h"
#include "support/paths.h"

enum { CELLS = 1021, LONGEST = 36 };

typedef struct drawn_cells {
    char text[CELLS * (LONGEST + 1) + TEXT_PADDING];
    const char *starts[CELLS + 1 + CELL_GROUP];
} drawn_cells;

/* A decimal of up to `longest` bytes: now and then damaged, or just between two floats. */
static int draw_number(uint64_t *seed, uint32_t longest, char *text) {
    int length = (int)draw_below(seed, longest + 1);
    for (int i = 0; i < length; i++)
        text[i] = (char)('0' + draw_below(seed, 10));
    if (length > 0 && draw_below(seed, 4))
        text[draw_below(seed, (uint32_t)length)] = '.';
    if (length > 0 && draw_below(seed, 3) == 0)
        text[0] = '-';
    if (length >= 4 && draw_below(seed, 4) == 0) {
        text[length - 4] = "eE"[draw_below(seed, 2)];
        text[length - 3] = "-+"[draw_below(seed, 2)];
        text[length - 2] = "00012"[draw_below(seed, 5)];
    }
    if (length > 0 && draw_below(seed, 8) == 0)
        text[draw_below(seed, (uint32_t)length)] =
            (char)(draw_below(seed, 2) ? 1 + draw_below(seed, 255) : (uint32_t)'.');
    const float low = 1 + 8 * draw_unit(seed);
    if (length > 15 && draw_below(seed, 4) == 0)
        length = snprintf(text, LONGEST + 1, "%.*f", length - 2,
                          (low + (double)nextafterf(low, 10)) / 2);
    return length;
}

static cell_list draw_cells(uint64_t *seed, uint32_t longest, drawn_cells *self) {
    memset(self->text, '7', sizeof self->text); /* what follows a cell must not matter */
    char *at = self->text;
    for (int i = 0; i <= CELLS; i++) {
        self->starts[i] = at;
        at += i < CELLS ? draw_number(seed, longest, at) + 1 : 0;
    }
    pad_places(self->starts, CELLS + 1, self->text);
    return (cell_list){self->starts, self->starts + 1, CELLS};
}

static bool is_exact(span cell, char mark, float found) {
    float plain;
    if (isnan(found)) /* only what is long, or next to a tie, may be left */
        return !parse_plain(cell, mark, &plain) || span_length(cell) > 7;
    return parse_float(cell.begin, cell.end, mark, &plain) == cell.end && found == plain &&
           !signbit(found) == !signbit(plain);
}

START_TEST(numbers_are_exact_and_few_are_left) {
    static drawn_cells drawn;
    uint64_t seed = 1;
    int64_t plain = 0, taken = 0;
    for (int trial = 0; trial < 200; trial++) {
        const cell_list cells = draw_cells(&seed, trial % 2 ? 8 : LONGEST, &drawn);
        const char mark = trial % 10 < 8 ? '.' : ",\0"[trial / 10 % 2];
        float found[CELLS + CELL_GROUP], value;
        text_loops_for(CPU_AUTO)->parse_numbers(cells, mark, found);
        for (int i = 0; i < CELLS; i++) {
            const span cell = {cells.begins[i], cells.nexts[i] - 1};
            if (!is_exact(cell, mark, found[i]))
                ck_abort_msg("\"%.*s\" was read as %.9g", SHOWN(cell), found[i]);
            plain += parse_plain(cell, mark, &value);
            taken += !isnan(found[i]);
        }
    }
    ck_assert_int_gt(taken, plain * 9 / 10);
}
END_TEST

START_TEST(vectors_take_exponents) {
    char text[2 * TEXT_PADDING] = "-8.692932128906250000e-01,1.5E+01,";
    const char *starts[3 + CELL_GROUP] = {text, text + 26, text + 34};
    const text_loops *loops = text_loops_for(CPU_AUTO);
    float found[CELL_GROUP];
    pad_places(starts, 3, text);
    loops->parse_numbers((cell_list){starts, starts + 1, 2}, '.', found);

    assert_floats(found, 2, FLOATS(-0.869293212890625F, 15));
}
END_TEST

START_TEST(indices_are_only_digits) {
    static drawn_cells drawn;
    uint64_t seed = 2;
    const cell_list cells = draw_cells(&seed, 10, &drawn);
    const text_loops *loops = text_loops_for(CPU_AUTO);
    int32_t found[CELLS + CELL_GROUP];

    loops->parse_indices(cells, found);
    for (int i = 0; i < CELLS; i++) {
        const span cell = {cells.begins[i], cells.nexts[i] - 1};
        ck_assert_int_eq(found[i], span_length(cell) > 8 ? -1 : span_whole_number(cell));
    }
}
END_TEST

/* read_file compares the instruction sets. Most lines are plain, and some are longer than one run
 * of pairs.
 */
START_TEST(libsvm_lines_read_alike) {
    static const char *const oddities[] = {"  ", "\t", "e2",   " # 5:1\n1", "\r\n0", "9999999999",
                                           ":",  " 7", " 0:1", " :1",       "x",     " 99999:"};
    static char text[1 << 16];
    uint64_t seed = (uint64_t)_i;
    const uint32_t kinds = _i % 2 ? COUNT_OF(oddities) : 6;
    char *at = text;
    for (int line = 0; line < 6; line++) {
        at += sprintf(at, "%d", line);
        for (uint32_t n = draw_below(&seed, line % 2 ? 600 : 20), index = 0; n > 0; n--) {
            at += sprintf(at, " %u:%.*f", index += 1 + draw_below(&seed, 9),
                          (int)draw_below(&seed, 5), 20 * draw_unit(&seed) - 5);
            if (draw_below(&seed, 300) == 0)
                at += sprintf(at, "%s", oddities[draw_below(&seed, kinds)]);
        }
        at += sprintf(at, "\n");
    }
    const outcome *result = attempt(text, "format=libsvm", NULL);
    ck_assert_msg(result->status == GBT_OK || kinds > 6, "%s", result->said);
}
END_TEST

/* The first four need no vectors. A pattern is repeated after the start. */
static const struct {
    fast_path path;
    const char *start, *pattern;
    int count;
} quick_files[] = {
    {PATH_PLAIN_CELLS, "y,a,b,c\n", "1,2.5,,x\n0,-@,NA,y\n", 3},
    {PATH_WRAPPED_NUMBERS, "y,a,b\n", "\"1\",\"2.5\", -@\n", 3},
    {PATH_WARMED_SEARCH, "y,a\n", "1,x@y\n0,x@y\n", 9000},
    {PATH_UTF8_RUNS, "y,a\n", "@,\xD0\xB6\xE2\x82\xAC\n", 200},
    {PATH_VECTOR_TEXT, "y,a,b\n", "1,2.@,1e-03\n0,-1,123456789.25\n", 3},
    {PATH_BULK_PAIRS, "", "1 1:1 2:2 3:3 4:4 5:5 6:6 7:7 8:8 9:@ 10:0.5 11:-2\n", 3},
};

START_TEST(fast_paths_run_and_change_nothing) {
    const fast_path path = quick_files[_i].path;
    write_text("d",
               repeat(quick_files[_i].start, quick_files[_i].pattern, quick_files[_i].count, ""));
    switch_path(path, false);
    const outcome *plain = read_once("d", "", NULL);
    ASSERT_IDLE(path);
    switch_path(path, true);
    const outcome *quick = read_once("d", "", NULL);
    ASSERT_RAN_WITH(path, path == PATH_VECTOR_TEXT ? cpu_best_level() : CPU_BASELINE);
    ck_assert(plain->status == GBT_OK && quick->status == GBT_OK);
    ck_assert_str_eq(quick->said, plain->said);
    const feature_rows rows = table_rows(&plain->data);
    assert_values(&quick->data, rows.values, (size_t)row_offset(&rows, rows.count));
}
END_TEST

void add_tests(TCase *tests) {
    enter_tested_cpu_level();
    const bool vectors = cpu_best_level() > CPU_BASELINE;
    tcase_add_test(tests, numbers_are_exact_and_few_are_left);
    tcase_add_loop_test(tests, fast_paths_run_and_change_nothing, 0,
                        vectors ? COUNT_OF(quick_files) : 4);
    if (!vectors)
        return;
    tcase_add_test(tests, vectors_take_exponents);
    tcase_add_test(tests, indices_are_only_digits);
    tcase_add_loop_test(tests, libsvm_lines_read_alike, 0, 40);
}
