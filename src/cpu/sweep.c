/* Turns rows into the columns of bytes that swept splits test. */
#include "cpu/sweep.h"

#include "cpu/level.h"
#include "data/columns.h"

enum { RUN_ROWS = 64, RUN_STRIDE = RUN_ROWS + 16 };

const sweep_loops *cpu_sweep_loops_for(cpu_level level) {
    static const sweep_loops *const tables[] = {
        [CPU_AVX2] = &avx2_sweep_loops, [CPU_AVX512] = &avx512_sweep_loops};
    return tables[level == CPU_AUTO ? cpu_best_level() : level];
}

static uint8_t category_byte(float value) {
    const bool small = (value >= 0) & (value < OTHER_CATEGORY);
    return (uint8_t)(isnan(value) ? MISSING_BYTE : (int32_t)(small ? value : OTHER_CATEGORY));
}

/* Fills a feature's columns from row `first` on. */
static void code_feature(const sweep_block *self, int32_t position, const float *values,
                         int32_t first, int32_t count, value_coder *coder) {
    const sweep_plan *plan = self->plan;
    for (int32_t c = plan->column_start[position]; c < plan->column_start[position + 1]; c++) {
        uint8_t *restrict bytes = self->columns + (int64_t)c * SWEEP_STRIDE + first;
        if (plan->columns[c].search) {
            coder(plan->columns[c].search, values, count, bytes);
            continue;
        }
        for (int32_t i = 0; i < count; i++) {
            bytes[i] = category_byte(values[i]);
            bytes[SWEEP_STRIDE + i] = category_bit(bytes[i]);
        }
        c++;
    }
}

/* `ids` are the columns that the used features have in `rows`. */
static void fill_dense(const sweep_block *self, feature_rows rows, const int32_t *ids,
                       int32_t first) {
    const int32_t features = self->forest->flat.feature_count;
    for (int32_t start = 0; start < features; start += TURNED_COLUMNS) {
        alignas(64) float columns[TURNED_COLUMNS][RUN_STRIDE];
        rows_to_columns(rows, ids + start, features - start, columns[0], RUN_STRIDE);
        for (int32_t f = start; f < min_i32(start + TURNED_COLUMNS, features); f++)
            code_feature(self, f, columns[f - start], first, (int32_t)rows.count,
                         self->loops->code_values);
    }
}

bool sweep_makes_dense(const forest *trees, const feature_rows *rows) {
    enum { CELLS_PER_ENTRY = 12 };
    const int64_t entries = row_offset(rows, rows->count) - row_offset(rows, 0);
    return rows->row_start && entries * CELLS_PER_ENTRY >= rows->count * trees->flat.feature_count;
}

int64_t sweep_block_place(sweep_block *self, const feature_rows *rows, void *memory) {
    const int64_t masks = self->plan->mask_count * (int64_t)sizeof(row_mask);
    const int64_t columns = max_i64(self->plan->column_count, 1) * SWEEP_STRIDE;
    const int64_t floats =
        sweep_makes_dense(self->forest, rows) ? self->forest->flat.feature_count + 1 : 0;
    if (memory) {
        self->masks = memory;
        self->columns = (uint8_t *)memory + masks;
        self->floats = floats ? (float *)(self->columns + columns) : NULL;
    }
    return masks + columns + floats * RUN_STRIDE * (int64_t)sizeof(float);
}

/* Sparse rows that all have the same features, the used ones among them, are dense rows. */
static bool fill_uniform(const sweep_block *self, feature_rows rows, int32_t first) {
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
    if (found == used->count)
        fill_dense(self,
                   (feature_rows){rows.count, (int32_t)width, rows.values + start, NULL, NULL}, ids,
                   first);
    return found == used->count;
}

static void fill_full(const sweep_block *self, feature_rows rows, int32_t first) {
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
        code_feature(self, f, columns + (int64_t)f * RUN_STRIDE, first, count,
                     self->loops->code_values);
}

static void code_one(const code_tree *search, const float *value, int32_t count, uint8_t *code) {
    (void)count;
    *code = code_in_tree(search, *value);
}

static void fill_by_entries(const sweep_block *self, feature_rows rows) {
    const sweep_plan *plan = self->plan;
    for (int32_t c = 0, categories = 0; c < plan->column_count; c++) {
        const code_tree *search = plan->columns[c].search;
        const int category =
            !search && categories++ % 2 ? category_bit(MISSING_BYTE) : MISSING_BYTE;
        memset(self->columns + (int64_t)c * SWEEP_STRIDE, search ? search->missing : category,
               SWEEP_ROWS);
    }
    for (int32_t i = 0; i < rows.count; i++)
        for (int64_t e = rows.row_start[i]; e < rows.row_start[i + 1]; e++) {
            const int32_t position = feature_position(&self->forest->used, rows.index[e]);
            if (position >= 0)
                code_feature(self, position, rows.values + e, i, 1, code_one);
        }
}

void sweep_block_fill(const sweep_block *self, feature_rows rows) {
    const bool by_entries = rows.row_start && !self->floats;
    if (by_entries)
        fill_by_entries(self, rows);
    for (int32_t first = 0; !by_entries && first < rows.count; first += RUN_ROWS) {
        const feature_rows run = rows_slice(rows, first, min_i64(RUN_ROWS, rows.count - first));
        if (!rows.row_start)
            fill_dense(self, run, self->forest->flat.features, first);
        else if (!fill_uniform(self, run, first))
            fill_full(self, run, first);
    }
    self->loops->make_masks(self->plan, self->columns, self->masks);
}
