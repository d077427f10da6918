/* Turns sparse rows into columns, and routes rows by those. */
#include "cpu/split/sparse_columns.h"

#include "data/columns.h"

struct sparse_columns {
    int32_t chunks;         /* of rows, that are turned side by side */
    int32_t *column_of_bin; /* [sparse bins] */
    int64_t *ends;          /* [chunks][columns]: of each chunk's entries in each column */
    uint32_t *entries;      /* column after column */
};

void sparse_columns_allocate(cpu_state *self) {
    const training_job *job = self->job;
    const bin_layout *layout = job->layout;
    arena *memory = &self->memory;
    const int64_t rows = training_rows(job), *starts = job->matrix->row_start;
    const int64_t entries =
        starts ? starts[rows] - starts[0] : (int64_t)(layout->row_entries * (double)rows);
    const int32_t chunks =
        (int32_t)min_i64(self->threads, 1 + entries / 8 / sparse_feature_count(layout));
    struct sparse_columns made = {
        .chunks = chunks,
        .column_of_bin = ARENA_ARRAY(memory, int32_t, layout->sparse_bins),
        .ends = ARENA_ZEROED(memory, int64_t, chunks * sparse_feature_count(layout)),
        .entries = ARENA_ARRAY(memory, uint32_t, entries),
    };
    self->columns = ARENA_ARRAY(memory, struct sparse_columns, 1);
    if (self->columns)
        *self->columns = made;
}

typedef struct turning {
    const cpu_state *self;
    bool placing; /* else counting */
} turning;

static void turn_rows(void *context, int64_t chunk, int thread) {
    (void)thread;
    const turning *pass = context;
    const struct sparse_columns *columns = pass->self->columns;
    const bin_matrix *matrix = pass->self->job->matrix;
    const bin_layout *layout = pass->self->job->layout;
    const binned_feature *sparse = layout->features + layout->tiled_features;
    int64_t *next = columns->ends + chunk * sparse_feature_count(layout);
    const int64_t end = share_start(matrix->rows, columns->chunks, chunk + 1);
    for (int64_t row = share_start(matrix->rows, columns->chunks, chunk); row < end; row++)
        for (int64_t at = matrix->row_start[row]; at < matrix->row_start[row + 1]; at++) {
            const int32_t bin = matrix->entries[at], column = columns->column_of_bin[bin];
            const int64_t place = next[column]++;
            if (pass->placing)
                columns->entries[place] =
                    (uint32_t)row << CODE_BITS | (uint32_t)(bin - sparse[column].first_bin);
        }
}

void sparse_columns_fill(cpu_state *self) {
    const struct sparse_columns *columns = self->columns;
    const bin_layout *layout = self->job->layout;
    const binned_feature *sparse = layout->features + layout->tiled_features;
    const int64_t count = sparse_feature_count(layout);
    for (int32_t column = 0; column < count; column++)
        for (int32_t code = 0; code < sparse[column].bins; code++)
            columns->column_of_bin[sparse[column].first_bin + code] = column;
    parallel_for(self->threads, columns->chunks, turn_rows, &(turning){self, false});
    column_starts(columns->ends, columns->chunks, count);
    parallel_for(self->threads, columns->chunks, turn_rows, &(turning){self, true});
}

column_entries sparse_column(const cpu_state *self, const binned_feature *feature) {
    const struct sparse_columns *columns = self->columns;
    const int64_t column = feature->index - self->job->layout->tiled_features;
    const int64_t *ends =
        columns->ends + (columns->chunks - 1) * sparse_feature_count(self->job->layout);
    return (column_entries){columns->entries + (column ? ends[column - 1] : 0),
                            columns->entries + ends[column]};
}

/* Walks the rows and the column together, as both ascend. */
void sparse_columns_sides(const cpu_state *self, int32_t node, const binned_feature *feature,
                          const uint32_t *rows, int32_t count, uint8_t *right) {
    column_entries own = sparse_column(self, feature);
    memset(right, code_goes_right(&self->base.tree, node, feature, feature->bins), (size_t)count);
    own.first += last_at_most_u32(own.first, (int32_t)(own.end - own.first), rows[0] << CODE_BITS);
    for (int32_t i = 0; i < count && own.first < own.end;) {
        const uint32_t row = *own.first >> CODE_BITS;
        if (row == rows[i])
            right[i] = code_goes_right(&self->base.tree, node, feature, (uint8_t)*own.first);
        own.first += row <= rows[i];
        i += rows[i] <= row;
    }
}
