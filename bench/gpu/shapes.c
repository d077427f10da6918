/* Generates rows in the shapes of four well-known data sets, and of four other kinds of job. */
#include <math.h>
#include <stdlib.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "base/base.h"
#include "base/portable.h"
#include "bench.h"

const shape shapes[SHAPES] = {
    {"tall", "binary:logistic", 10500000, 28, 2, .targets = {0.9, 1.5}},
    {"regression", "reg:squarederror", 464000, 90, 0, .targets = {0.2, 0.5}},
    {"wide", "binary:logistic", 400000, 2000, 2, .targets = {1.6, 7}},
    {"one-hot", "multi:softprob", 465000, 54, 7, .targets = {0.6, 1.3}, .flags = 44},
    {"ranking", "rank:ndcg", 100000, 136, 5, .query_rows = 100},
    {"sparse", "binary:logistic", 1000000, 10000, 2, .entries = 50},
    {"categories", "binary:logistic", 2000000, 18, 2, .categorical = 5},
    {"validated", "binary:logistic", 2000000, 28, 2, .metric = "auc"},
};

enum { TASK_ROWS = 4096, SPARSE_VALUES = 8 };

typedef struct generating {
    const shape *kind;
    int64_t rows;
    float *values, *labels;
    int32_t *index; /* NULL for dense rows */
} generating;

static int64_t row_values(const shape *kind) {
    return kind->entries ? kind->entries : kind->columns;
}

/* Of the nth categorical column. */
static int64_t categories_of(int64_t nth) {
    return llround(pow(10, (double)nth + 1));
}

int64_t most_bins(const shape *kind) {
    if (kind->entries)
        return SPARSE_VALUES * kind->columns;
    int64_t bins = 256 * (kind->columns - kind->flags - kind->categorical) + 2 * kind->flags;
    for (int64_t nth = 0; nth < kind->categorical; nth++)
        bins += categories_of(nth);
    return bins;
}

/* In [-1, 1), as a function of its place. */
static float noise(int64_t place) {
    return (float)(XXH3_64bits(&place, sizeof place) >> 40) * 0x1p-23F - 1;
}

/* One of `count` choices, of which the first are the commonest. */
static int64_t skewed(int64_t place, int64_t count) {
    const float unit = noise(place);
    return min_i64(count - 1, (int64_t)(unit * unit * (float)count));
}

/* Returns the row's signal: main effects and products of neighbouring columns, fading with their
 * index, and an effect of each flag and category. */
static float fill_dense(const generating *self, int64_t row) {
    const shape *kind = self->kind;
    const int64_t numeric = kind->columns - kind->flags - kind->categorical;
    const int64_t start = row * kind->columns;
    float *x = self->values + start, signal = 0;
    for (int64_t c = 0; c < numeric; c++)
        x[c] = noise(start + c);
    for (int64_t c = 1; c < numeric && c < 64; c++)
        signal += (c % 2 ? x[c] * x[c - 1] : fabsf(x[c]) - 0.5F) * 8 / (float)(4 + c);
    if (kind->flags) {
        const int64_t flag = skewed(start + numeric, kind->flags);
        x[numeric + flag] = 1;
        signal += noise(flag);
    }
    for (int64_t nth = 0; nth < kind->categorical; nth++) {
        const int64_t category = skewed(start + numeric + nth, categories_of(nth));
        x[numeric + nth] = (float)category;
        signal += noise(category * kind->categorical + nth);
    }
    return signal;
}

/* Like counts of words. Each entry is in a range of columns of its own, so none comes twice. */
static float fill_sparse(const generating *self, int64_t row) {
    const int64_t entries = self->kind->entries, range = self->kind->columns / entries;
    float signal = 0;
    for (int64_t e = 0, at = row * entries; e < entries; e++, at++) {
        self->index[at] = (int32_t)(e * range + skewed(2 * at, range));
        self->values[at] = (float)(1 + skewed(2 * at + 1, SPARSE_VALUES));
        signal += noise(self->index[at]) * self->values[at] / (float)(1 + e);
    }
    return signal;
}

static float label_of(const shape *kind, float signal) {
    if (kind->query_rows)
        return fminf(fmaxf(floorf(signal + 1), 0), (float)(kind->classes - 1));
    if (kind->classes == 2)
        return signal > 0 ? 1 : 0;
    return kind->classes ? (float)((int)(signal + 64) % kind->classes) : signal;
}

static void generate(void *context, int64_t task, int thread) {
    (void)thread;
    const generating *self = context;
    for (int64_t row = task * TASK_ROWS; row < min_i64(self->rows, (task + 1) * TASK_ROWS); row++) {
        const float signal = self->index ? fill_sparse(self, row) : fill_dense(self, row);
        self->labels[row] = label_of(self->kind, signal + noise(-1 - row));
    }
}

/* Says where the sparse rows begin, which columns are categorical, and what the queries are. */
static void add_structure(const shape *kind, gbt_arrays *arrays) {
    const int64_t rows = arrays->features.rows;
    if (kind->entries) {
        int64_t *starts = allocate(rows + 1, sizeof *starts);
        for (int64_t row = 0; row <= rows; row++)
            starts[row] = row * kind->entries;
        arrays->features.row_start = starts;
    }
    if (kind->categorical) {
        int32_t *columns = allocate(kind->categorical, sizeof *columns);
        for (int64_t c = kind->columns - kind->categorical; c < kind->columns; c++)
            columns[arrays->categorical_count++] = (int32_t)c;
        arrays->categorical = columns;
    }
    if (kind->query_rows) {
        int64_t *sizes = allocate(divide_up(rows, kind->query_rows), sizeof *sizes);
        for (int64_t row = 0; row < rows; row += kind->query_rows)
            sizes[arrays->query_count++] = min_i64(kind->query_rows, rows - row);
        arrays->query_sizes = sizes;
    }
}

workload workload_make(const shape *kind, double scale) {
    const int64_t rows = llround(fmax((double)kind->rows * scale, 100));
    const int64_t all = rows + (kind->metric ? rows / 4 : 0), values = all * row_values(kind);
    generating made = {kind, all, allocate(values, sizeof(float)), allocate(all, sizeof(float)),
                       kind->entries ? allocate(values, sizeof(int32_t)) : NULL};
    parallel_for(parallel_threads(0), divide_up(all, TASK_ROWS), generate, &made);
    workload self = {.kind = kind,
                     .arrays = {.features = {rows, kind->columns, made.values, .index = made.index},
                                .labels = made.labels}};
    add_structure(kind, &self.arrays);
    check(gbt_dataset_borrow(&self.arrays, &self.data));
    if (kind->metric) {
        const gbt_arrays others = {
            .features = {all - rows, kind->columns, .values = made.values + rows * kind->columns},
            .labels = made.labels + rows};
        check(gbt_dataset_borrow(&others, &self.valid));
    }
    return self;
}

void workload_free(workload *self) {
    const gbt_arrays *arrays = &self->arrays;
    gbt_dataset_free(self->data);
    gbt_dataset_free(self->valid);
    free((void *)arrays->features.values);
    free((void *)arrays->features.row_start);
    free((void *)arrays->features.index);
    free((void *)arrays->labels);
    free((void *)arrays->categorical);
    free((void *)arrays->query_sizes);
}

void for_each_workload(void (*visit)(const workload *work)) {
    for (const shape *kind = shapes; kind < shapes + SHAPES; kind++) {
        if (!is_chosen(kind))
            continue;
        workload work = workload_make(kind, options.scale);
        visit(&work);
        workload_free(&work);
    }
}
