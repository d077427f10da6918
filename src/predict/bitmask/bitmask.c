/* Turns rows into the masks and bytes that the bitmask predictor tests. */
#include "predict/bitmask/bitmask.h"

const bitmask_loops *cpu_bitmask_loops_for(cpu_level level) {
    static const bitmask_loops *const tables[] = {
        [CPU_AVX2] = &avx2_bitmask_loops, [CPU_AVX512] = &avx512_bitmask_loops};
    return tables[path_cpu_level(PATH_BITMASK, level)];
}

static uint8_t category_byte(float value) {
    const bool small = (value >= 0) & (value < OTHER_CATEGORY);
    return (uint8_t)(isnan(value) ? MISSING_BYTE : (int32_t)(small ? value : OTHER_CATEGORY));
}

static uint8_t *bytes_of(const bitmask_block *self, const bitmask_column *column) {
    return self->runs + (int64_t)column->place * BITMASK_STRIDE;
}

static void put_bit(row_mask *mask, uint32_t row, bool set) {
    mask->bits[row / 8] = (uint8_t)((mask->bits[row / 8] & ~(1U << row % 8)) | set << row % 8);
}

/* Makes all rows missing. */
static void clear_column(const bitmask_block *self, const bitmask_column *column) {
    row_mask *masks = column->count ? self->masks + column->place : self->masks;
    memset(masks, column->missing_right ? 0xFF : 0, (size_t)column->count * sizeof *masks);
    if (column->kind == COLUMN_LISTED)
        memset(masks + LISTED_MISSING, 0xFF, sizeof *masks);
    if (column->kind == COLUMN_CODED)
        memset(bytes_of(self, column), column->search->missing, BITMASK_ROWS);
    if (column->kind == COLUMN_SHUFFLED) {
        memset(bytes_of(self, column), MISSING_BYTE, BITMASK_ROWS);
        memset(bytes_of(self, column) + BITMASK_STRIDE, category_bit(MISSING_BYTE), BITMASK_ROWS);
    }
}

/* Puts in values from row `first` on. A listed column must have been cleared. */
static void put_categories(const bitmask_block *self, const bitmask_column *column,
                           const float *values, int32_t first, int32_t count) {
    if (column->kind == COLUMN_SHUFFLED) {
        uint8_t *restrict bytes = bytes_of(self, column) + first;
        for (int32_t i = 0; i < count; i++) {
            bytes[i] = category_byte(values[i]);
            bytes[BITMASK_STRIDE + i] = category_bit(bytes[i]);
        }
        return;
    }
    row_mask *masks = self->masks + column->place;
    for (int32_t i = 0; i < count; i++) {
        const bool coded = values[i] >= 0 && values[i] < 0x1p24F;
        const int32_t position = coded ? feature_position(column->listed, (int32_t)values[i]) : -1;
        put_bit(&masks[LISTED_MISSING], first + i, isnan(values[i]));
        put_bit(&masks[LISTED_FIRST + position], first + i, true);
    }
}

/* `values` has room for RUN_ROWS. */
static void put_feature(const bitmask_block *self, int32_t position, const float *values,
                        int32_t first, int32_t count) {
    const bitmask_plan *plan = self->plan;
    for (int32_t c = plan->column_start[position]; c < plan->column_start[position + 1]; c++) {
        const bitmask_column *column = &plan->columns[c];
        if (column->kind == COLUMN_COMPARED)
            self->loops->compare(column, values, first, self->masks);
        else if (column->kind == COLUMN_CODED)
            self->loops->code_values(column->search, values, count, bytes_of(self, column) + first);
        else
            put_categories(self, column, values, first, count);
    }
}

static void put_entry(const bitmask_block *self, const bitmask_column *column, int32_t row,
                      float value) {
    if (column->kind == COLUMN_COMPARED)
        for (int32_t i = 0; i < column->count; i++)
            put_bit(&self->masks[column->place + i], row,
                    node_input(value, column->missing_right) >= column->thresholds[i]);
    else if (column->kind == COLUMN_CODED)
        bytes_of(self, column)[row] = code_in_tree(column->search, value);
    else
        put_categories(self, column, &value, row, 1);
}

/* `ids` are the columns that the used features have in `rows`. */
static void fill_dense(const bitmask_block *self, feature_rows rows, const int32_t *ids,
                       int32_t first) {
    const int32_t features = self->forest->flat.feature_count;
    const int32_t tile = self->loops->tile;
    const bool tiled = rows.count == RUN_ROWS && rows.width >= tile &&
                       (int64_t)features * tile >= 2 * (int64_t)(ids[features - 1] - ids[0]);
    for (int32_t f = 0; f < features;) {
        alignas(64) float columns[TURNED_COLUMNS][RUN_STRIDE];
        const int32_t start = tiled ? min_i32(ids[f], rows.width - tile) : f;
        if (tiled)
            self->loops->turn(rows.values + start, rows.width, columns[0]);
        else
            rows_to_columns(rows, ids + f, features - f, columns[0], RUN_STRIDE);
        for (; f < features && (tiled ? ids[f] < start + tile : f < start + TURNED_COLUMNS); f++)
            put_feature(self, f, columns[(tiled ? ids[f] : f) - start], first, (int32_t)rows.count);
    }
}

bool bitmask_makes_dense(const forest *trees, const feature_rows *rows) {
    enum { CELLS_PER_ENTRY = 12 };
    const int64_t entries = row_offset(rows, rows->count) - row_offset(rows, 0);
    return rows->row_start && entries * CELLS_PER_ENTRY >= rows->count * trees->flat.feature_count;
}

int64_t bitmask_block_place(bitmask_block *self, const feature_rows *rows, void *memory) {
    const int64_t masks = self->plan->mask_count * (int64_t)sizeof(row_mask);
    const int64_t runs = (int64_t)self->plan->run_count * BITMASK_STRIDE;
    const int64_t floats =
        bitmask_makes_dense(self->forest, rows) ? self->forest->flat.feature_count + 1 : 0;
    if (memory) {
        self->masks = memory;
        self->runs = (uint8_t *)memory + masks;
        self->floats = floats ? (float *)(self->runs + runs) : NULL;
    }
    return masks + runs + floats * RUN_STRIDE * (int64_t)sizeof(float);
}

/* Sparse rows that all have the same features, the used ones among them, are dense rows. */
static bool fill_uniform(const bitmask_block *self, feature_rows rows, int32_t first) {
    const feature_index *used = &self->forest->used;
    const int64_t start = rows.row_start[0], width = rows.row_start[1] - start;
    for (int64_t row = 1; row <= rows.count; row++)
        if (rows.row_start[row] != start + row * width)
            return false;
    const int32_t *index = rows.index + start;
    if (width < used->count ||
        memcmp(index, index + width, (size_t)((rows.count - 1) * width) * sizeof *index) != 0)
        return false;
    int32_t *ids = (int32_t *)self->floats, found = 0;
    for (int32_t e = 0; e < width && found < used->count; e++)
        if (index[e] == used->ids[found])
            ids[found++] = e;
    if (found < used->count || !takes_path(PATH_UNIFORM_ROWS))
        return false;
    const feature_rows dense = {rows.count, (int32_t)width, rows.values + start, NULL, NULL};
    fill_dense(self, dense, ids, first);
    return true;
}

static void fill_full(const bitmask_block *self, feature_rows rows, int32_t first) {
    const int32_t count = (int32_t)rows.count;
    const feature_index used = self->forest->used;
    float *columns = self->floats + RUN_STRIDE; /* unused features go before them */
    for (int64_t at = 0; at < (int64_t)used.count * RUN_STRIDE; at++)
        columns[at] = NAN;
    for (int32_t i = 0; i < count; i++)
        for (int64_t e = rows.row_start[i], end = rows.row_start[i + 1]; e < end; e++)
            columns[(int64_t)feature_position(&used, rows.index[e]) * RUN_STRIDE + i] =
                rows.values[e];
    for (int32_t f = 0; f < used.count; f++)
        put_feature(self, f, columns + (int64_t)f * RUN_STRIDE, first, count);
}

static void fill_by_entries(const bitmask_block *self, feature_rows rows) {
    const bitmask_plan *plan = self->plan;
    for (int32_t i = 0; i < rows.count; i++)
        for (int64_t e = rows.row_start[i]; e < rows.row_start[i + 1]; e++) {
            const int32_t f = feature_position(&self->forest->used, rows.index[e]);
            for (int32_t c = f < 0 ? 0 : plan->column_start[f]; c < plan->column_start[f + 1]; c++)
                put_entry(self, &plan->columns[c], i, rows.values[e]);
        }
}

void bitmask_block_fill(const bitmask_block *self, feature_rows rows) {
    const bool by_entries = rows.row_start && !self->floats;
    memset(&self->masks[ALL_ROWS], 0xFF, sizeof(row_mask));
    memset(&self->masks[NO_ROWS], 0, sizeof(row_mask));
    for (int32_t c = 0; c < self->plan->column_count; c++)
        if (by_entries || self->plan->columns[c].kind == COLUMN_LISTED)
            clear_column(self, &self->plan->columns[c]);
    if (by_entries)
        fill_by_entries(self, rows);
    for (int32_t first = 0; !by_entries && first < rows.count; first += RUN_ROWS) {
        const feature_rows run = rows_slice(rows, first, min_i64(RUN_ROWS, rows.count - first));
        if (!rows.row_start)
            fill_dense(self, run, self->forest->flat.features, first);
        else if (!fill_uniform(self, run, first))
            fill_full(self, run, first);
    }
    self->loops->make_masks(self->plan, self->runs, self->masks);
}
