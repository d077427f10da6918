/* Sums the labels of each category, and shows the means as features. */
#include "boost/automatic/automatic.h"

#include "base/random.h"
#include "loss/ordered_rows.h"
#include "tree/split.h"

/* Each target costs a feature for every column. */
enum { MOST_TARGETS = 16 };

/* Each category's statistics begin with so many rows of the mean label. */
enum { PRIOR_ROWS = 2 };

/* The sums of a category in a part: the rows, their weights, and then the weighted targets. */
enum { SUM_ROWS, SUM_WEIGHTS, SUM_TARGETS };

typedef struct summing {
    statistics *made;
    const statistics_request *request;
    int32_t targets;
    float *values;                 /* [targets][rows]; NULL for classes */
    int32_t classes[MOST_TARGETS]; /* that are the targets */
    double means[MOST_TARGETS];
    /* Sums are integers, so that they don't depend on who holds the rows. */
    double weight_units, target_units[MOST_TARGETS], mean_weight;
    int64_t **sums; /* for each column, [STATISTIC_PARTS][categories + 1][SUM_TARGETS + targets] */

    feature_rows window;
    int64_t first;
    arena memory;
} summing;

static double training_weight(const statistics_request *request, int64_t row) {
    const bool held = request->folds && request->folds[row] == request->held;
    return held ? 0 : row_weight(request->data->weights, row);
}

static double target_of(const summing *self, int32_t target, int64_t row) {
    const table *data = self->request->data;
    return self->values ? self->values[target * data->rows + row]
                        : data->labels[row] == (float)self->classes[target];
}

static gbt_status choose_classes(summing *self) {
    const table *data = self->request->data;
    const int32_t count = count_classes(data);
    uint64_t *order = ARENA_ARRAY(&self->memory, uint64_t, 2L * count);
    double *weights = ARENA_ZEROED(&self->memory, double, count);
    if (self->memory.failed)
        return OUT_OF_MEMORY();
    for (int64_t row = 0; row < data->rows; row++)
        weights[(int32_t)data->labels[row]] += training_weight(self->request, row);
    for (int32_t k = 0; k < count; k++)
        order[k] = score_entry((float)weights[k], k);
    sort_by_high_half(order, order + count, count);
    self->targets = count <= 2 ? 1 : min_i32(count, MOST_TARGETS);
    for (int32_t t = 0; t < self->targets; t++)
        self->classes[t] = (int32_t)(uint32_t)order[t];
    return GBT_OK;
}

/* Replaces each value by the share of the training rows' weight that has a lower one, and half of
 * that which has the same. */
static gbt_status take_ranks(const statistics_request *request, float *values) {
    const int64_t rows = request->data->rows;
    uint64_t *sorted = sorted_labels(values, rows);
    if (!sorted)
        return OUT_OF_MEMORY();
    double total = 0, below = 0;
    for (int64_t row = 0; row < rows; row++)
        total += training_weight(request, row);
    for (int64_t first = 0, end = 0; first < rows;) {
        double tied = 0;
        for (; end < rows && sorted[end] >> 32 == sorted[first] >> 32; end++)
            tied += training_weight(request, (uint32_t)sorted[end]);
        for (; first < end; first++)
            values[(uint32_t)sorted[first]] = (float)((below + tied / 2) / total);
        below += tied;
    }
    memory_free(sorted);
    return GBT_OK;
}

/* Losses that a few huge labels don't sway take the labels' ranks. For Cox's, the target is the
 * event less the share of rows that ended earlier. */
static gbt_status choose_targets(summing *self) {
    const table *data = self->request->data;
    const objective *task = self->request->task;
    if (task->labels == LABELS_CLASSES)
        return choose_classes(self);
    const bool cox = task->id == OBJECTIVE_COX, interval = task->labels == LABELS_INTERVAL;
    self->targets = min_i32(label_columns_of(data), MOST_TARGETS);
    self->values = data->labels;
    if (!cox && !interval && task->gradients != GRADIENTS_THEN_REFIT &&
        task->id != OBJECTIVE_SQUARED_LOG_ERROR)
        return GBT_OK;
    self->values = ARENA_ARRAY(&self->memory, float, self->targets * data->rows);
    if (!self->values)
        return OUT_OF_MEMORY();
    for (int64_t at = 0; at < self->targets * data->rows; at++)
        self->values[at] = cox ? fabsf(data->labels[at]) : data->labels[at];
    for (int32_t t = 0; t < self->targets; t++)
        TRY(take_ranks(self->request, self->values + t * data->rows));
    for (int64_t row = 0; cox && row < data->rows; row++)
        self->values[row] = (float)(data->labels[row] > 0) - self->values[row];
    return GBT_OK;
}

static void choose_units(summing *self) {
    const int64_t rows = self->request->data->rows;
    double weight = 0, count = 0;
    for (int64_t row = 0; row < rows; row++) {
        weight += training_weight(self->request, row);
        count += training_weight(self->request, row) > 0;
    }
    self->weight_units = 0x1p60 / weight;
    self->mean_weight = weight / count;
    for (int32_t t = 0; t < self->targets; t++) {
        double sum = 0, sizes = 0;
        for (int64_t row = 0; row < rows; row++)
            sum += training_weight(self->request, row) * target_of(self, t, row);
        self->means[t] = sum / weight;
        for (int64_t row = 0; row < rows; row++)
            sizes += training_weight(self->request, row) *
                     fabs(target_of(self, t, row) - self->means[t]);
        self->target_units[t] = sizes > 0 ? 0x1p60 / sizes : 1;
    }
}

/* The rows of a query are alike, so they are in one part. */
static void deal_parts(const statistics_request *request, uint8_t *parts) {
    const table *data = request->data;
    int64_t group = 0;
    for (int64_t own = 0; own < table_own_rows(data); own++) {
        const int64_t row = data->rows_before + own;
        while (data->queries && data->query_start[group + 1] <= row)
            group++;
        const uint64_t draw = random_bits((uint64_t)request->settings->seed, 0, RANDOM_STATISTICS,
                                          (uint64_t)(data->queries ? group : row));
        parts[own] = training_weight(request, row) > 0 ? draw % STATISTIC_PARTS : STATISTIC_PARTS;
    }
}

/* -1 for a code that training doesn't have. */
static int32_t level_of(const column_statistics *column, float cell) {
    return isnan(cell) ? column->categories : cell < (float)column->categories ? (int32_t)cell : -1;
}

static void sum_column(void *context, int64_t index, int thread) {
    (void)thread;
    const summing *self = context;
    const column_statistics *column = &self->made->columns[index];
    const table *data = self->request->data;
    for (int64_t i = 0; i < self->window.count; i++) {
        const int64_t part = self->made->parts[self->first + i];
        if (part == STATISTIC_PARTS)
            continue;
        const int64_t row = data->rows_before + self->first + i;
        const int32_t level = level_of(column, row_value(&self->window, i, column->feature));
        int64_t *sums = self->sums[index] +
                        (part * (column->categories + 1) + level) * (SUM_TARGETS + self->targets);
        const double weight = row_weight(data->weights, row);
        sums[SUM_ROWS]++;
        sums[SUM_WEIGHTS] += (int64_t)(weight * self->weight_units);
        for (int32_t t = 0; t < self->targets; t++)
            sums[SUM_TARGETS + t] += (int64_t)(weight * (target_of(self, t, row) - self->means[t]) *
                                               self->target_units[t]);
    }
}

static gbt_status sum_window(void *context, int64_t first, feature_rows rows) {
    summing *self = context;
    self->window = rows;
    self->first = first;
    parallel_for(parallel_threads(self->request->settings->nthread), self->made->count, sum_column,
                 self);
    return GBT_OK;
}

/* A training row's count leaves the row out, so that it compares with a new row's. */
static void describe_level(const summing *self, const int64_t *sums, int32_t level,
                           const column_statistics *column) {
    const int64_t size = SUM_TARGETS + self->targets, levels = column->categories + 1;
    int64_t all[SUM_TARGETS + MOST_TARGETS] = {0};
    for (int64_t part = 0; part < STATISTIC_PARTS; part++)
        for (int64_t i = 0; i < size; i++)
            all[i] += sums[(part * levels + level) * size + i];
    for (int64_t part = 0; part <= STATISTIC_PARTS; part++) {
        static const int64_t none[SUM_TARGETS + MOST_TARGETS];
        const int64_t *own = part < STATISTIC_PARTS ? sums + (part * levels + level) * size : none;
        float *values = column->values + (part * levels + level) * self->made->width;
        const double weight = (double)(all[SUM_WEIGHTS] - own[SUM_WEIGHTS]) / self->weight_units +
                              PRIOR_ROWS * self->mean_weight;
        for (int32_t t = 0; t < self->targets; t++)
            values[t] = saturated_float((double)(all[SUM_TARGETS + t] - own[SUM_TARGETS + t]) /
                                        self->target_units[t] / weight) +
                        0.0F;
        values[self->targets] = (float)max_i64(all[SUM_ROWS] - (part < STATISTIC_PARTS), 0);
    }
}

static gbt_status describe_column(summing *self, int32_t index) {
    column_statistics *column = &self->made->columns[index];
    const int64_t levels = column->categories + 1, width = self->made->width;
    TRY(comm_allreduce(self->request->settings->cluster, self->sums[index],
                       STATISTIC_PARTS * levels * (SUM_TARGETS + self->targets),
                       "summing the labels of categories"));
    column->values =
        ARENA_ARRAY(&self->made->memory, float, (STATISTIC_PARTS + 1) * levels * width);
    column->order = ARENA_ARRAY(&self->made->memory, uint64_t, width * column->categories);
    if (self->made->memory.failed)
        return OUT_OF_MEMORY();
    for (int32_t level = 0; level < levels; level++)
        describe_level(self, self->sums[index], level, column);
    const float *values = column->values + STATISTIC_PARTS * levels * width;
    for (int64_t k = 0; k < width; k++) {
        uint64_t *order = column->order + k * column->categories;
        for (int32_t code = 0; code < column->categories; code++)
            order[code] = score_entry(values[code * width + k], code);
        sort_by_high_half(order, (uint64_t *)self->sums[index], column->categories);
    }
    return GBT_OK;
}

static gbt_status sum_columns(summing *self) {
    statistics *made = self->made;
    const table *data = self->request->data;
    made->parts = ARENA_ARRAY(&made->memory, uint8_t, table_own_rows(data));
    self->sums = ARENA_ARRAY(&self->memory, int64_t *, made->count);
    for (int32_t c = 0; self->sums && c < made->count; c++)
        self->sums[c] = ARENA_ZEROED(&self->memory, int64_t,
                                     STATISTIC_PARTS * (made->columns[c].categories + 1L) *
                                         (SUM_TARGETS + self->targets));
    if (made->memory.failed || self->memory.failed)
        return OUT_OF_MEMORY();
    choose_units(self);
    deal_parts(self->request, made->parts);
    TRY(table_windows(data, 0, table_own_rows(data),
                      parallel_threads(self->request->settings->nthread), sum_window, self));
    for (int32_t c = 0; c < made->count; c++)
        TRY(describe_column(self, c));
    return GBT_OK;
}

/* Whoever sets the keys of categorical splits gets those splits. */
static gbt_status choose_columns(statistics *self, const statistics_request *request) {
    const bin_layout *layout = request->layout;
    if (layout->most_categories <= request->rules->most_categories ||
        params_is_set(request->settings, "max_cat_to_onehot") ||
        params_is_set(request->settings, "max_cat_threshold"))
        return GBT_OK;
    self->columns = ARENA_ARRAY(&self->memory, column_statistics, layout->feature_count);
    for (int32_t place = 0; self->columns && place < layout->feature_count; place++) {
        const binned_feature *feature = &layout->features[layout->with_id[place]];
        if (feature->categorical && feature->bins > request->rules->most_categories)
            self->columns[self->count++] = (column_statistics){
                .feature = feature->id,
                .categories = (int32_t)layout->edges[feature->first_bin + feature->bins - 1] + 1};
    }
    return self->columns ? GBT_OK : OUT_OF_MEMORY();
}

/* Trees need the features' names, for constraints, and which are categorical. */
static gbt_status describe_features(statistics *self, const schema *given) {
    const int32_t count = self->first + self->count * self->width;
    self->schema = (schema){.features = count};
    if (given->names.count > 0)
        self->schema.names = (string_list){ARENA_ARRAY(&self->memory, char *, count), count, count};
    if (given->kinds) {
        self->schema.kinds = ARENA_ZEROED(&self->memory, feature_kind, count);
        self->origins = ARENA_ARRAY(&self->memory, int32_t, count);
    }
    if (self->memory.failed)
        return OUT_OF_MEMORY();
    for (int32_t f = 0; f < self->schema.names.count; f++)
        self->schema.names.items[f] = f < self->first ? given->names.items[f] : "";
    for (int32_t f = 0; given->kinds && f < count; f++) {
        self->schema.kinds[f].how = derivation_of(given, f);
        self->origins[f] = f < self->first ? f : column_behind(self, f)->feature;
    }
    return GBT_OK;
}

gbt_status statistics_build(statistics *self, const statistics_request *request) {
    summing work = {.made = self, .request = request};
    self->first = request->data->schema.features;
    TRY(choose_columns(self, request));
    gbt_status status = self->count > 0 ? choose_targets(&work) : GBT_OK;
    self->width = work.targets + 1;
    if (status == GBT_OK && self->count > 0)
        status = sum_columns(&work);
    arena_free(&work.memory);
    TRY(status);
    return describe_features(self, &request->data->schema);
}

void statistics_free(statistics *self) {
    arena_free(&self->memory);
}

/* ---- Showing them ---- */

typedef struct showing {
    const statistics *made;
    const uint8_t *parts; /* NULL for new rows */
} showing;

static void write_statistics(const showing *self, const feature_rows *rows, int64_t row,
                             int64_t own_row, float *to) {
    const statistics *made = self->made;
    const int64_t part = self->parts ? self->parts[own_row] : STATISTIC_PARTS;
    for (const column_statistics *column = made->columns; column < made->columns + made->count;
         column++) {
        const int32_t level = level_of(column, row_value(rows, row, column->feature));
        const float *from =
            column->values + (part * (column->categories + 1) + level) * made->width;
        for (int32_t k = 0; k < made->width; k++)
            *to++ = level >= 0 ? from[k] : 0;
    }
}

static gbt_status add_statistics(const void *context, int64_t first, feature_rows given,
                                 row_buffer *buffer, feature_rows *rows) {
    const showing *self = context;
    const statistics *made = self->made;
    const int32_t added = made->count * made->width, width = made->schema.features;
    const bool sparse = given.row_start;
    const int64_t values = sparse ? row_offset(&given, given.count) - row_offset(&given, 0)
                                  : given.count * made->first;
    TRY(row_buffer_reserve(buffer, given.count, values + given.count * added, sparse));
    *rows = (feature_rows){given.count, width, buffer->values, buffer->row_start, buffer->index};
    for (int64_t row = 0; !sparse && row < given.count; row++) {
        float *to = buffer->values + row * width;
        memcpy(to, given.values + row * given.width, (size_t)made->first * sizeof *to);
        write_statistics(self, &given, row, first + row, to + made->first);
    }
    if (!sparse)
        return GBT_OK;
    int64_t end = buffer->row_start[0] = 0;
    for (int64_t row = 0; row < given.count; buffer->row_start[++row] = end) {
        for (int64_t at = given.row_start[row];
             at < given.row_start[row + 1] && given.index[at] < made->first; at++, end++)
            buffer->index[end] = given.index[at], buffer->values[end] = given.values[at];
        write_statistics(self, &given, row, first + row, buffer->values + end);
        for (int32_t f = made->first; f < width; f++)
            buffer->index[end++] = f;
    }
    return GBT_OK;
}

gbt_status statistics_show(statistics *self, const table *rows, bool trained, table *shown) {
    *shown = *rows;
    showing *context = ARENA_ARRAY(&self->memory, showing, 1);
    if (!context)
        return OUT_OF_MEMORY();
    *context = (showing){self, trained ? self->parts : NULL};
    if (self->count > 0)
        TRY(table_remake(shown, add_statistics, context, &self->memory));
    shown->schema = self->schema;
    return GBT_OK;
}
