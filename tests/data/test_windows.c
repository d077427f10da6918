/* Rows from a source with many small and empty blocks, directly and through selections and bins. */
#include "base/base.h"
#include "data/binned.h"
#include "data/table.h"
#include "support/support.h"

enum { BLOCKS = 700, WIDTH = 3 };

static int64_t starts[BLOCKS + 1];

/* The middle column is rare. */
static float value_at(int64_t row, int32_t column) {
    return column == 1 && row % 9 ? NAN : (float)(row % (column ? 200 : 300));
}

static gbt_status load(const row_source *self, int64_t block, row_buffer *to, feature_rows *rows) {
    const int64_t count = starts[block + 1] - starts[block];
    TRY(row_buffer_reserve(to, count, count * WIDTH, self->sparse));
    int64_t at = 0;
    for (int64_t i = 0; i <= count; i++) {
        if (self->sparse)
            to->row_start[i] = at;
        for (int32_t column = 0; i < count && column < WIDTH; column++) {
            to->values[at] = value_at(starts[block] + i, column);
            if (self->sparse)
                to->index[at] = column;
            at += !self->sparse || !isnan(to->values[at]);
        }
    }
    *rows = (feature_rows){count, WIDTH, to->values, to->row_start, to->index};
    return GBT_OK;
}

static table make_table(row_source *source, bool sparse) {
    uint64_t state = 1;
    for (int b = 0; b < BLOCKS; b++)
        starts[b + 1] = starts[b] + (b > 200 && b < 400 ? 0 : draw_below(&state, 5));
    *source = (row_source){.load = load, .sparse = sparse, .blocks = BLOCKS, .block_start = starts};
    return (table){.rows = starts[BLOCKS], .source = source, .schema.features = WIDTH};
}

typedef struct visits {
    int64_t next, step, count;
} visits;

static gbt_status check_rows(void *context, int64_t first, feature_rows rows) {
    visits *self = context;
    ck_assert_int_eq(first, self->next);
    for (int64_t i = 0; i < rows.count; i++)
        for (int32_t column = 0; column < WIDTH; column++)
            ck_assert_uint_eq(float_bits(row_value(&rows, i, column)),
                              float_bits(value_at((first + i) * self->step, column)));
    self->next += rows.count;
    self->count++;
    return GBT_OK;
}

/* Row r of `data` is row r * step of the source. Returns the number of windows. */
static int64_t assert_rows(const table *data, int64_t step) {
    visits seen = {3, step, 0};
    ck_assert_int_eq(table_windows(data, 3, data->rows - 1, 2, check_rows, &seen), GBT_OK);
    ck_assert_int_eq(seen.next, data->rows - 1);
    row_buffer room = {0};
    feature_rows rows;
    ck_assert_int_eq(table_hold(data, 5, data->rows, 2, &room, &rows), GBT_OK);
    ck_assert_int_eq(rows.count, data->rows - 5);
    check_rows(&(visits){5, step, 0}, 5, rows);
    row_buffer_free(&room);
    return seen.count;
}

START_TEST(every_view_has_the_rows) {
    row_source source;
    table data = make_table(&source, _i % 2), binned = {0}, part;
    ck_assert_int_gt(assert_rows(&data, 1), 2);
    const cut_request request = {.max_bin = 512, .threads = 2, .max_memory = _i / 2};
    ck_assert_int_eq(table_bin(&data, request, NULL, &binned), GBT_OK);
    ck_assert_int_eq(table_bins_of(&binned)->matrix.paged, _i / 2);
    assert_rows(&binned, 1);
    uint8_t marks[5 * BLOCKS];
    for (int row = 0; row < 5 * BLOCKS; row++)
        marks[row] = (uint8_t)(row % 4);
    for (const table *whole = &data; whole; whole = whole == &data ? &binned : NULL) {
        ck_assert_int_eq(table_select(whole, marks, 0, &part), GBT_OK);
        assert_rows(&part, 4);
        table_free(&part);
    }
    table_free(&binned);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, every_view_has_the_rows, 0, 4);
}
