/* Describes a dataset's columns: their roles, kinds, ranges and missing cells. */
#include "api/handles.h"
#include "data/binned.h"
#include "data/knots.h"

#define STEP_NAME "describing the columns"

/* Of the values that are present. */
typedef struct extent {
    int64_t count;
    float low, high;
} extent;

typedef struct column_scan {
    const table *data;
    int64_t columns;  /* that are described: the first ones */
    int32_t features; /* no later one is among them */
    extent *extents;  /* [features], then [data->label_columns], then one of the rows */
} column_scan;

static void extend(extent *self, extent more) {
    self->low = self->count == 0 || (more.count && more.low < self->low) ? more.low : self->low;
    self->high =
        self->count == 0 || (more.count && more.high > self->high) ? more.high : self->high;
    self->count += more.count;
}

static gbt_status take_rows(void *context, int64_t first, feature_rows rows) {
    (void)first;
    const column_scan *self = context;
    for (int64_t row = 0; row < rows.count; row++) {
        const int64_t start = row_offset(&rows, row), end = row_offset(&rows, row + 1);
        for (int64_t at = start; at < end; at++) {
            const int64_t feature = rows.row_start ? rows.index[at] : at - start;
            if (feature >= self->features)
                break;
            if (!isnan(rows.values[at]))
                extend(&self->extents[feature], (extent){1, rows.values[at], rows.values[at]});
        }
    }
    return GBT_OK;
}

static int64_t extent_count(const column_scan *self) {
    return (int64_t)self->features + self->data->label_columns + 1;
}

static gbt_status measure(column_scan *self, const params *settings) {
    const table *data = self->data;
    TRY(table_windows(data, 0, data->rows, parallel_threads(settings->nthread), take_rows, self));
    for (int64_t at = 0; data->labels && at < data->label_columns * data->rows; at++)
        extend(&self->extents[self->features + at / data->rows],
               (extent){1, data->labels[at], data->labels[at]});
    const int64_t count = extent_count(self);
    self->extents[count - 1].count = data->rows;

    gathered all = {0};
    gbt_status status = comm_gather_parts(settings->cluster, self->extents,
                                          count * (int64_t)sizeof(extent), &all, STEP_NAME);
    const int32_t cluster = worker_count(settings->cluster);
    if (status == GBT_OK && all.start[cluster] != cluster * count * (int64_t)sizeof(extent))
        status = FAIL(GBT_ERROR_ARGUMENT, "the workers differ in their columns or capacity");
    for (int64_t at = 0; status == GBT_OK && at < cluster * count; at++)
        if (at / count != worker_rank(settings->cluster))
            extend(&self->extents[at % count], ((const extent *)all.bytes)[at]);
    gathered_free(&all);
    return status;
}

static void describe_values(const column_scan *self, int64_t which, const string_list *names,
                            gbt_column *item) {
    const extent found = self->extents[which];
    item->missing = self->extents[extent_count(self) - 1].count - found.count;
    item->levels = names ? (const char *const *)names->items : NULL;
    item->level_count = names ? names->count : 0;
    const bool binned = which < self->features && table_bins_of(self->data);
    if (found.count > 0 && !item->categorical && !binned) {
        item->low = found.low;
        item->high = found.high;
    }
}

static void describe_label(const column_scan *self, int32_t target, gbt_column *item) {
    const string_list *classes = &self->data->schema.classes;
    item->categorical = classes->count > 0;
    if (target < self->data->label_columns)
        describe_values(self, self->features + target, classes, item);
}

static void describe_feature(const column_scan *self, int32_t feature, gbt_column *item) {
    const schema *columns = &self->data->schema;
    item->name = columns->names.count > 0 ? columns->names.items[feature] : NULL;
    item->role = "feature";
    item->feature = feature;
    item->categorical = is_categorical(columns, feature);
    describe_values(self, feature, columns->kinds ? &columns->kinds[feature].categories : NULL,
                    item);
    item->low = knots_remove(feature_kind_of(columns, feature), (float)item->low);
    item->high = knots_remove(feature_kind_of(columns, feature), (float)item->high);
}

static void describe_roles(const column_scan *self, gbt_column *items) {
    const file_layout *layout = &self->data->schema.layout;
    for (column_role role = 0; role < ROLE_COUNT; role++)
        for (int32_t i = 0; i < layout->roles[role].count; i++) {
            if (layout->roles[role].items[i] >= self->columns)
                continue;
            gbt_column *item = &items[layout->roles[role].items[i]];
            item->role = column_roles[role].noun;
            if (role == ROLE_LABEL || role == ROLE_LOWER_BOUND || role == ROLE_UPPER_BOUND)
                describe_label(self, role == ROLE_UPPER_BOUND ? 1 : i, item);
        }
}

/* Without a CSV file's layout, the labels come before the features. */
static void describe(const column_scan *self, gbt_column *items) {
    const file_layout *layout = &self->data->schema.layout;
    const int32_t labels = layout->columns ? 0 : self->data->label_columns;
    for (int64_t c = 0; c < self->columns; c++) {
        items[c] = (gbt_column){.name = c < layout->names.count ? layout->names.items[c] : NULL,
                                .role = c < labels ? column_roles[ROLE_LABEL].noun : "ignored",
                                .feature = -1,
                                .low = NAN,
                                .high = NAN};
        if (c < labels)
            describe_label(self, (int32_t)c, &items[c]);
    }
    describe_roles(self, items);
    for (int32_t f = 0; f < self->features; f++) {
        const int64_t column = layout->columns ? layout->feature_columns[f] : (int64_t)labels + f;
        if (column < self->columns)
            describe_feature(self, f, &items[column]);
    }
}

static gbt_status list_columns(const gbt_dataset *dataset, const params *settings,
                               gbt_column *items, int64_t capacity, int64_t *count) {
    if (!dataset || !items || capacity < 0 || !count)
        return FAIL(GBT_ERROR_ARGUMENT, "gbt_dataset_columns: dataset, items or count is NULL, or "
                                        "capacity is negative");
    const table *data = &dataset->table;
    const int32_t in_file = data->schema.layout.columns;
    *count = in_file ? in_file : (int64_t)data->label_columns + data->schema.features;
    column_scan self = {.data = data,
                        .columns = min_i64(*count, capacity),
                        .features = (int32_t)min_i64(data->schema.features, capacity)};
    self.extents = ALLOCATE_ZEROED(extent, extent_count(&self));
    const gbt_status status = self.extents ? measure(&self, settings) : OUT_OF_MEMORY();
    if (status == GBT_OK)
        describe(&self, items);
    memory_free(self.extents);
    return status;
}

gbt_status gbt_dataset_columns(const gbt_dataset *dataset, const gbt_params *options,
                               gbt_column *items, int64_t capacity, int64_t *count) {
    const params *settings = settings_of(options);
    return comm_conclude(settings->cluster,
                         IN_DEFAULT_MODE(list_columns(dataset, settings, items, capacity, count)),
                         STEP_NAME);
}
