/* Turns rows into the columns of bytes that swept splits test. */
#include "cpu/sweep.h"

#include "cpu/backend.h"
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

static void fill_dense(const sweep_block *self, feature_rows rows, int32_t first, int32_t count) {
    const flat_trees *flat = &self->forest->flat;
    for (int32_t start = 0; start < flat->feature_count; start += TURNED_COLUMNS) {
        alignas(64) float columns[TURNED_COLUMNS][RUN_STRIDE];
        rows_to_columns(rows_slice(rows, first, count), flat->features + start,
                        flat->feature_count - start, columns[0], RUN_STRIDE);
        for (int32_t f = start; f < min_i32(start + TURNED_COLUMNS, flat->feature_count); f++)
            code_feature(self, f, columns[f - start], first, count, self->loops->code_values);
    }
}

/* Whether sparse rows are best made dense, or else taken entry by entry. */
static bool is_full(const forest *trees, const feature_rows *rows) {
    enum { CELLS_PER_ENTRY = 12 };
    const int64_t entries = row_offset(rows, rows->count) - row_offset(rows, 0);
    return entries * CELLS_PER_ENTRY >= rows->count * trees->flat.feature_count;
}

int64_t sweep_block_floats(const forest *trees, const feature_rows *rows) {
    return rows->row_start && is_full(trees, rows)
               ? ((int64_t)trees->flat.feature_count + 1) * RUN_STRIDE
               : 0;
}

static void fill_full(const sweep_block *self, feature_rows rows, int32_t first, int32_t count) {
    const feature_index used = self->forest->used;
    float *columns = self->floats + RUN_STRIDE; /* unused features go before them */
    for (int64_t at = 0; at < (int64_t)used.count * RUN_STRIDE; at++)
        columns[at] = NAN;
    for (int32_t i = 0; i < count; i++)
        for (int64_t e = rows.row_start[first + i], end = rows.row_start[first + i + 1]; e < end;
             e++)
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
    if (rows.row_start && !self->floats) {
        fill_by_entries(self, rows);
        return;
    }
    for (int32_t first = 0; first < rows.count; first += RUN_ROWS)
        (rows.row_start ? fill_full : fill_dense)(self, rows, first,
                                                  min_i32(RUN_ROWS, (int32_t)rows.count - first));
}
