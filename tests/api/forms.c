/* Lays the same rows out in many ways. */
#include "api/forms.h"

#include <stdlib.h>

static void *blocks[4096];
static int block_count;

static void *zeros(int64_t count, size_t size) {
    return blocks[block_count++] = calloc((size_t)count + 1, size);
}

void *on_host(const void *from, size_t bytes) {
    return memcpy(blocks[block_count++] = malloc(bytes + !bytes), from, bytes);
}

void forms_free(void) {
    while (block_count > 0)
        free(blocks[--block_count]);
}

/* Doubles that aren't floats, some of them too large for one. */
static double cell(int64_t row, int64_t column) {
    uint64_t state = (uint64_t)(row * COLUMNS + column) * 0x9E3779B97F4A7C15U;
    uint32_t kind = draw_below(&state, 60);
    if (kind < 20)
        return NAN;
    if (column == CATEGORICAL_COLUMN)
        return draw_below(&state, 5);
    return kind == 20 ? 1e300 : kind == 21 ? -INFINITY : draw(&state) / 3e9;
}

static void put(char *items, bool wide, int64_t at, double value) {
    if (wide)
        ((double *)(void *)items)[at] = value;
    else
        ((float *)(void *)items)[at] = (float)value;
}

static void set_values(gbt_matrix *self, bool wide, const void *first) {
    self->values = wide ? NULL : first;
    self->values64 = wide ? first : NULL;
}

static void lay_out_dense(gbt_matrix *self, int form, placer *place) {
    const int64_t rows = self->rows;
    const int64_t steps[DENSE_FORMS][2] = {{COLUMNS, 1},   {COLUMNS, 1},      {1, rows},
                                           {1, rows + 3},  {-COLUMNS - 1, 1}, {2 * COLUMNS, -2},
                                           {-2, -2 * rows}};
    const bool wide = form % 2;
    const int64_t down = steps[form][0], across = steps[form][1], size = wide ? 8 : 4;
    const int64_t first =
        (down < 0 ? -down * (rows - 1) : 0) + (across < 0 ? -across * (COLUMNS - 1) : 0);
    const int64_t count = llabs(down) * (rows - 1) + llabs(across) * (COLUMNS - 1) + 1;
    char *items = zeros(count, (size_t)size);
    for (int64_t row = 0; row < rows; row++)
        for (int64_t column = 0; column < COLUMNS; column++)
            put(items, wide, first + row * down + column * across, cell(row, column));
    set_values(self, wide, (char *)place(items, (size_t)(count * size)) + first * size);
    self->row_stride = form > 1 ? down * size : 0;
    self->column_stride = form > 1 ? across * size : 0;
}

static void *place_integers(const int64_t *items, int64_t count, bool wide, placer *place) {
    int32_t *narrow = zeros(count, sizeof *narrow);
    for (int64_t i = 0; i < count; i++)
        narrow[i] = (int32_t)items[i];
    return wide ? place(items, (size_t)count * 8) : place(narrow, (size_t)count * 4);
}

/* CSR and then CSC: in the plainest types, in the others, and out of order. */
static void lay_out_sparse(gbt_matrix *self, int form, placer *place) {
    const bool by_column = form >= 3, others = form % 3 == 1, backwards = form % 3 == 2;
    const int64_t lines = by_column ? COLUMNS : self->rows,
                  across = by_column ? self->rows : COLUMNS;
    int64_t *start = zeros(lines + 1, 8), *index = zeros(lines * across, 8), count = 0;
    char *values = zeros(lines * across, 8);
    for (int64_t line = 0; line < lines; start[++line] = count)
        for (int64_t i = 0; i < across; i++) {
            index[count] = backwards ? across - 1 - i : i;
            double value = by_column ? cell(index[count], line) : cell(line, index[count]);
            if (!isnan(value))
                put(values, others, count++, value);
        }
    set_values(self, others, place(values, (size_t)count * (others ? 8 : 4)));
    const void *offsets = place_integers(start, lines + 1, !others, place);
    if (others) {
        *(by_column ? &self->column_start32 : &self->row_start32) = offsets;
        self->index64 = place_integers(index, count, true, place);
    } else {
        *(by_column ? &self->column_start : &self->row_start) = offsets;
        self->index = place_integers(index, count, false, place);
    }
}

gbt_arrays form_of(int form, int64_t rows, placer *place) {
    static const int32_t categorical[] = {CATEGORICAL_COLUMN};
    gbt_arrays arrays = {.features = {.rows = rows, .columns = COLUMNS},
                         .categorical = categorical,
                         .categorical_count = 1};
    if (form < DENSE_FORMS)
        lay_out_dense(&arrays.features, form, place);
    else
        lay_out_sparse(&arrays.features, form - DENSE_FORMS, place);
    float *facts = zeros(2 * rows, sizeof *facts);
    for (int64_t row = 0; row < rows; row++) {
        for (int64_t column = 0; column < COLUMNS; column += 2)
            facts[row] += cell(row, column) > 0.7;
        facts[rows + row] = (float)(1 + row % 3);
    }
    arrays.labels = place(facts, (size_t)rows * sizeof *facts);
    arrays.weights = place(facts + rows, (size_t)rows * sizeof *facts);
    return arrays;
}

gbt_status give_once(void *context, gbt_arrays *batch, bool *done) {
    gbt_arrays *left = context;
    *batch = *left;
    *done = !left->labels;
    left->labels = NULL;
    return GBT_OK;
}

char *train_on(gbt_dataset *data, const char *keys) {
    gbt_params *params = params_from("num_round=3 max_depth=4 nthread=2", keys);
    gbt_model *model;
    ASSERT_OK(gbt_train(&(gbt_training){.params = params, .data = data}, &model, NULL));
    gbt_params_free(params);
    gbt_dataset_free(data);
    return take_json(model);
}
