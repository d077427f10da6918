/* Chooses bins from a sorted sample, then checks all rows for values that the sample missed. */
#include "data/cuts.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "base/random.h"
#include "base/sort.h"
#include "data/feature_index.h"

enum {
    MIN_SAMPLE = 1 << 17,
    SAMPLE_PER_BIN = 16,
    GROUP_WIDTH = 16, /* dense columns taken together: one cache line of a row */
    SCAN_ROWS = 256,
};

/* Neighbouring columns of equal length: column c has values[row * stride + c]. */
typedef struct column_group {
    const float *values;
    int64_t rows, stride;
    int32_t width;
    feature_cuts *cuts; /* [width] */
} column_group;

typedef struct cutting {
    const table *data;
    int32_t max_bin;
    table_cuts *result;
    int32_t group_width;   /* dense */
    float *by_column;      /* sparse: the entries, feature after feature */
    int64_t *column_start; /* sparse: [features + 1] */
} cutting;

/* The distinct values of a column, for as long as they fit. */
typedef struct distinct_values {
    float *values; /* ascending */
    int64_t count, capacity;
    int32_t limit;
    bool overflowed;
} distinct_values;

static gbt_status add_distinct(distinct_values *set, float value) {
    int32_t at = last_at_most_float(set->values, (int32_t)set->count, value);
    if (set->count > 0 && set->values[at] == value)
        return GBT_OK;
    set->overflowed = set->count == set->limit;
    if (set->overflowed)
        return GBT_OK;
    TRY(RESERVE(set->values, set->capacity, set->count + 1));
    at += set->count > 0 && set->values[at] < value;
    memmove(set->values + at + 1, set->values + at, (size_t)(set->count++ - at) * sizeof(float));
    set->values[at] = value + 0.0F;
    return GBT_OK;
}

static int64_t run_length(const uint32_t *sorted, int64_t count, int64_t first) {
    int64_t end = first + 1;
    while (end < count && sorted[end] == sorted[first])
        end++;
    return end - first;
}

/* Writes at most `limit` edges of bins that hold about equal shares of the sample, and returns
 * their number. A value that fills a share by itself gets a bin of its own, and the other values
 * divide the other bins, so that a column of mostly zeros still uses them all. */
static int32_t quantile_edges(const uint32_t *sorted, int64_t count, int32_t limit, float *edges) {
    int64_t heavy_left = 0, light_rows_left = 0, values_left = 0;
    for (int64_t at = 0, length; at < count; at += length, values_left++) {
        length = run_length(sorted, count, at);
        heavy_left += length * limit > count;
        light_rows_left += length * limit > count ? 0 : length;
    }
    int32_t bins = 0;
    int64_t in_bin = 0; /* light rows in the open bin */
    bool after_heavy = false;
    for (int64_t at = 0, length; at < count; at += length, values_left--) {
        length = run_length(sorted, count, at);
        bool heavy = length * limit > count;
        int64_t spare = limit - bins - heavy_left;
        bool full = after_heavy || in_bin * spare >= light_rows_left || values_left <= limit - bins;
        if (bins == 0 || (bins < limit && (heavy || (spare > 0 && full)))) {
            edges[bins++] = float_from_order(sorted[at]);
            in_bin = 0;
        }
        in_bin += heavy ? 0 : length;
        light_rows_left -= heavy ? 0 : length;
        heavy_left -= heavy;
        after_heavy = heavy;
    }
    return bins;
}

/* What is known of the columns of one group. */
typedef struct survey {
    int64_t sample_size;
    uint32_t *samples; /* [width + 1][sample_size]: float_order of present values; then scratch */
    int64_t sampled[GROUP_WIDTH];
    distinct_values distinct[GROUP_WIDTH];
} survey;

static void take_sample(const column_group *group, survey *found) {
    enum { BATCH = 32 }; /* rows that are fetched at once */
    for (int64_t first = 0; first < found->sample_size; first += BATCH) {
        const float *rows[BATCH];
        int64_t count = min_i64(BATCH, found->sample_size - first);
        for (int64_t i = 0; i < count; i++) {
            int64_t row =
                sample_member(0, RANDOM_CUT_SAMPLE, group->rows, found->sample_size, first + i);
            rows[i] = group->values + row * group->stride;
            __builtin_prefetch(rows[i]);
            __builtin_prefetch(rows[i] + group->width - 1);
        }
        for (int32_t c = 0; c < group->width; c++) {
            uint32_t *sample = found->samples + c * found->sample_size;
            int64_t sampled = found->sampled[c];
            for (int64_t i = 0; i < count; i++) {
                sample[sampled] = float_order(rows[i][c]);
                sampled += !isnan(rows[i][c]);
            }
            found->sampled[c] = sampled;
        }
    }
}

static gbt_status scan_all_rows(const column_group *group, survey *found) {
    for (int64_t first = 0; first < group->rows; first += SCAN_ROWS) {
        const float *values = group->values + first * group->stride;
        int64_t count = min_i64(SCAN_ROWS, group->rows - first);
        int32_t present[GROUP_WIDTH] = {0};
        for (int64_t i = 0; i < count; i++)
            for (int32_t c = 0; c < group->width; c++)
                present[c] += !isnan(values[i * group->stride + c]);
        for (int32_t c = 0; c < group->width; c++) {
            group->cuts[c].present += present[c];
            for (int64_t i = 0; i < count && !found->distinct[c].overflowed; i++)
                if (!isnan(values[i * group->stride + c]))
                    TRY(add_distinct(&found->distinct[c], values[i * group->stride + c]));
        }
    }
    return GBT_OK;
}

static gbt_status choose_edges(const cutting *self, const survey *found, int32_t c,
                               feature_cuts *cuts) {
    const distinct_values *distinct = &found->distinct[c];
    int32_t limit = self->max_bin - (cuts->present < self->data->rows);
    if (!distinct->overflowed && distinct->count <= limit) {
        cuts->bins = (int32_t)distinct->count;
        cuts->edges = memory_copy(distinct->values, distinct->count, sizeof(float));
        return cuts->edges ? GBT_OK : OUT_OF_MEMORY();
    }
    cuts->edges = ALLOCATE(float, limit);
    if (!cuts->edges)
        return OUT_OF_MEMORY();
    if (found->sampled[c] > 0) {
        cuts->bins = quantile_edges(found->samples + c * found->sample_size, found->sampled[c],
                                    limit, cuts->edges);
    } else { /* so rare that the sample has none of it: the first values seen stand in */
        cuts->bins = limit;
        for (int32_t b = 0; b < min_i64(limit, distinct->count); b++)
            cuts->edges[b] = distinct->values[b];
    }
    return GBT_OK;
}

static gbt_status survey_group(const cutting *self, const column_group *group, survey *found) {
    take_sample(group, found);
    for (int32_t c = 0; c < group->width; c++) {
        uint32_t *sample = found->samples + c * found->sample_size;
        distinct_values *distinct = &found->distinct[c];
        sort_u32(sample, found->samples + group->width * found->sample_size, found->sampled[c]);
        distinct->limit = self->max_bin;
        for (int64_t i = 0; i < found->sampled[c] && !distinct->overflowed; i++)
            if (i == 0 || sample[i] != sample[i - 1])
                TRY(add_distinct(distinct, float_from_order(sample[i])));
        if (found->sample_size == group->rows)
            group->cuts[c].present = found->sampled[c];
    }
    if (found->sample_size < group->rows)
        TRY(scan_all_rows(group, found));
    for (int32_t c = 0; c < group->width; c++)
        TRY(choose_edges(self, found, c, &group->cuts[c]));
    return GBT_OK;
}

static gbt_status cut_group(const cutting *self, const column_group *group) {
    survey found = {.sample_size =
                        min_i64(group->rows, max_i32(MIN_SAMPLE, SAMPLE_PER_BIN * self->max_bin))};
    found.samples = ALLOCATE(uint32_t, (group->width + 1) * found.sample_size);
    gbt_status status = found.samples ? survey_group(self, group, &found) : OUT_OF_MEMORY();
    memory_free(found.samples);
    for (int32_t c = 0; c < group->width; c++)
        memory_free(found.distinct[c].values);
    return status;
}

/* Codes are small whole numbers, so a table of them takes the place of sampling and sorting. */
static gbt_status find_categories(const column_group *group, int32_t c) {
    feature_cuts *cuts = &group->cuts[c];
    uint8_t *seen = NULL;
    int64_t capacity = 0, codes = 0;
    gbt_status status = GBT_OK;
    for (int64_t row = 0; row < group->rows && status == GBT_OK; row++) {
        float value = group->values[row * group->stride + c];
        if (isnan(value))
            continue;
        int64_t code = (int64_t)value;
        for (; codes <= code && (status = RESERVE(seen, capacity, codes + 1)) == GBT_OK; codes++)
            seen[codes] = 0;
        if (seen && code < codes) {
            cuts->bins += !seen[code];
            seen[code] = 1;
        }
        cuts->present++;
    }
    cuts->edges = status == GBT_OK ? ALLOCATE(float, cuts->bins) : NULL;
    for (int64_t code = 0, bin = 0; cuts->edges && code < codes; code++)
        if (seen[code])
            cuts->edges[bin++] = (float)code;
    memory_free(seen);
    return cuts->edges ? GBT_OK : OUT_OF_MEMORY();
}

/* Numeric neighbours are cut together. */
static gbt_status cut_columns(const cutting *self, const column_group *group) {
    for (int32_t first = 0, end; first < group->width; first = end) {
        end = first + 1;
        if (group->cuts[first].categorical) {
            TRY(find_categories(group, first));
            continue;
        }
        while (end < group->width && !group->cuts[end].categorical)
            end++;
        TRY(cut_group(self, &(column_group){group->values + first, group->rows, group->stride,
                                            end - first, group->cuts + first}));
    }
    return GBT_OK;
}

static gbt_status cut_dense_columns(void *context, int64_t task, int thread) {
    (void)thread;
    const cutting *self = context;
    int32_t first = (int32_t)task * self->group_width, features = self->result->count;
    column_group group = {self->data->values + first, self->data->rows, features,
                          min_i32(self->group_width, features - first),
                          self->result->features + first};
    return cut_columns(self, &group);
}

static gbt_status cut_sparse_column(void *context, int64_t column, int thread) {
    (void)thread;
    const cutting *self = context;
    int64_t first = self->column_start[column];
    column_group group = {self->by_column + first, self->column_start[column + 1] - first, 1, 1,
                          self->result->features + column};
    return cut_columns(self, &group);
}

/* `ids` is NULL if they count up from zero. */
static gbt_status list_features(const cutting *self, const int32_t *ids, int32_t count) {
    feature_cuts *features = ALLOCATE_ZEROED(feature_cuts, count);
    if (!features)
        return OUT_OF_MEMORY();
    *self->result = (table_cuts){count, features};
    for (int32_t f = 0; f < count; f++) {
        features[f].id = ids ? ids[f] : f;
        features[f].categorical = is_categorical(&self->data->schema, features[f].id);
    }
    return GBT_OK;
}

static gbt_status cut_sparse(cutting *self, feature_index *used, int threads) {
    const table *data = self->data;
    int64_t entries = data->row_start[data->rows];
    TRY(feature_index_build(used, data->index, entries));
    TRY(list_features(self, used->ids, used->count));
    self->by_column = ALLOCATE(float, entries);
    self->column_start = ALLOCATE_ZEROED(int64_t, (int64_t)used->count + 2);
    if (!self->by_column || !self->column_start)
        return OUT_OF_MEMORY();
    int64_t *next = self->column_start + 1; /* a column's start, then its end once it is filled */
    for (int64_t e = 0; e < entries; e++)
        next[feature_position(used, data->index[e]) + 1]++;
    for (int32_t f = 0; f < used->count; f++)
        next[f + 1] += next[f];
    for (int64_t e = 0; e < entries; e++)
        self->by_column[next[feature_position(used, data->index[e])]++] = data->values[e];
    return parallel_try(threads, used->count, cut_sparse_column, self);
}

gbt_status cuts_build(const table *data, int32_t max_bin, int threads, table_cuts *cuts) {
    *cuts = (table_cuts){0};
    cutting self = {.data = data, .max_bin = max_bin, .result = cuts};
    if (!data->row_start) {
        int32_t features = data->schema.features;
        TRY(list_features(&self, NULL, features));
        self.group_width = max_i32(1, min_i32(GROUP_WIDTH, (int32_t)divide_up(features, threads)));
        return parallel_try(threads, divide_up(features, self.group_width), cut_dense_columns,
                            &self);
    }
    feature_index used;
    gbt_status status = cut_sparse(&self, &used, threads);
    feature_index_free(&used);
    memory_free(self.by_column);
    memory_free(self.column_start);
    return status;
}

void cuts_free(table_cuts *cuts) {
    for (int32_t f = 0; f < cuts->count; f++)
        memory_free(cuts->features[f].edges);
    memory_free(cuts->features);
    *cuts = (table_cuts){0};
}
