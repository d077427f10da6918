/* Finds the numbers that stand for missing values, and makes them NaN. */
#include "data/missing.h"

#include <stdatomic.h>

#include "base/number.h"
#include "data/binned.h"

missing_rule missing_rule_with(missing_rule rule, double number) {
    if (isnan(number) || number == 0) /* both say outright what a zero is */
        rule = (missing_rule){0};
    rule.has_number = !isnan(number);
    rule.number = rule.has_number ? number + 0.0 /* no minus zero */ : 0;
    return rule;
}

void missing_rule_replace(missing_rule *self, missing_rule borrower) {
    if (!borrower.zeros)
        column_list_free(&self->written);
    borrower.written = self->written;
    *self = borrower;
}

missing_marks missing_marks_plain(const schema *self) {
    const missing_rule *rule = &self->missing;
    return (missing_marks){rule->has_number ? clamp_finite((float)rule->number) : NAN,
                           rule->zeros ? 0 : NAN};
}

missing_marks missing_marks_of(const schema *self, int32_t feature) {
    const missing_rule *rule = &self->missing;
    const feature_kind *kind = feature_kind_of(self, feature);
    if (kind->categories.count > 0)
        return (missing_marks){NAN, NAN}; /* its codes aren't the numbers that were written */
    missing_marks marks = missing_marks_plain(self);
    if (rule->written.count > 0 && find_i32(rule->written.items, rule->written.count, feature) >= 0)
        marks.zero = NAN;
    if (!derivations[kind->how].as_is && rule->has_number)
        (void)schema_derive(self, feature, rule->number, &marks.number);
    if (!derivations[kind->how].as_is && !isnan(marks.zero))
        (void)schema_derive(self, feature, 0, &marks.zero);
    return marks;
}

static inline bool is_marked(missing_marks marks, float value) {
    return (clamp_finite(value) == marks.number) | (value == marks.zero);
}

/* Says whether any of the values from `first` to `end` stands for a missing one. If `hidden`, which
 * is the rows' own array, isn't NULL, those become NaN in it. */
static bool find_marked(const schema *like, const feature_rows *rows, int64_t first, int64_t end,
                        float *hidden) {
    const missing_marks plain = missing_marks_plain(like);
    int32_t any = like->derives;
    for (int64_t at = first; at < end; at++)
        any |= is_marked(plain, rows->values[at]);
    if (!any || (!like->kinds && like->missing.written.count == 0)) {
        for (int64_t at = first; any && hidden && at < end; at++)
            hidden[at] = is_marked(plain, hidden[at]) ? NAN : hidden[at];
        return any;
    }
    /* Dense rows are taken a column at a time, so that its marks are found once. */
    const int64_t step = rows->row_start ? end - first : rows->width;
    bool found = false;
    for (int64_t top = first; top < min_i64(first + step, end) && (hidden || !found); top++) {
        if (rows->row_start && !like->derives && !is_marked(plain, rows->values[top]))
            continue;
        const missing_marks own = missing_marks_of(
            like, rows->row_start ? rows->index[top] : (int32_t)(top % rows->width));
        for (int64_t at = top; at < end; at += step) {
            const bool marked = is_marked(own, rows->values[at]);
            found |= marked;
            if (hidden)
                hidden[at] = marked ? NAN : hidden[at];
        }
    }
    return found;
}

static gbt_status hide_rows(const void *context, row_buffer *buffer, feature_rows *rows) {
    if (rows->count == 0 ||
        !find_marked(context, rows, row_offset(rows, 0), row_offset(rows, rows->count), NULL))
        return GBT_OK;
    TRY(row_buffer_adopt(buffer, rows));
    (void)find_marked(context, rows, row_offset(rows, 0), row_offset(rows, rows->count),
                      buffer->values);
    return GBT_OK;
}

typedef struct search {
    const schema *like;
    feature_rows rows;
    int64_t first, end; /* of their values */
    atomic_bool found;
} search;

static void search_block(void *context, int64_t task, int thread) {
    (void)thread;
    search *self = context;
    const int64_t first = self->first + task * BLOCK_VALUES;
    if (!self->found &&
        find_marked(self->like, &self->rows, first, min_i64(first + BLOCK_VALUES, self->end), NULL))
        self->found = true;
}

static bool holds_marked(const table *data, const schema *like, int threads) {
    search self = {.like = like, .rows = table_rows(data)};
    self.first = row_offset(&self.rows, 0);
    self.end = row_offset(&self.rows, self.rows.count);
    parallel_for(threads, divide_up(self.end - self.first, BLOCK_VALUES), search_block, &self);
    return self.found;
}

/* The key as it would be set for this rule. */
typedef struct missing_text {
    char text[NUMBER_TEXT_SIZE];
} missing_text;

static missing_text number_text(const missing_rule *rule) {
    missing_text result = {"nan"};
    if (rule->has_number)
        (void)format_double(rule->number, result.text);
    return result;
}

gbt_status missing_check_bins(const table *data, const schema *like) {
    const table_bins *bins = table_bins_of(data);
    if (!bins)
        return GBT_OK;
    const missing_text own = number_text(&data->schema.missing),
                       wanted = number_text(&like->missing);
    if (strcmp(own.text, wanted.text) != 0)
        return FAIL(GBT_ERROR_ARGUMENT,
                    "the data was binned with missing=%s, and now it is %s; set missing=%s, or bin "
                    "the data again with missing=%s",
                    own.text, wanted.text, own.text, wanted.text);
    const bin_layout *layout = &bins->layout;
    for (int32_t f = 0; like->missing.zeros && f < layout->feature_count; f++) {
        const binned_feature *feature = &layout->features[f];
        const float zero = missing_marks_of(like, feature->id).zero;
        for (int32_t b = 0; b < feature->bins; b++)
            if (layout->edges[feature->first_bin + b] == zero)
                return FAIL(GBT_ERROR_DATA,
                            "the binned data has zeros in feature %d, where the training file left "
                            "them out; use the data that was binned",
                            feature->id);
    }
    return GBT_OK;
}

gbt_status table_hide_missing(table *self, const schema *like, int threads, arena *memory) {
    TRY(missing_check_bins(self, like));
    if (!has_missing_rule(like) || table_bins_of(self) ||
        (!self->source && !holds_marked(self, like, threads)))
        return GBT_OK;
    return table_rewrite(self, hide_rows, like, memory);
}

void missing_put(const missing_rule *self, byte_buffer *out) {
    put_number(out, self->has_number);
    put_items(out, &self->number, 1, sizeof self->number);
    put_number(out, self->zeros);
    column_list_put(&self->written, out);
}

gbt_status missing_take(byte_reader *in, missing_rule *result) {
    result->has_number = take_number(in, 0, 1);
    const void *number = take_items(in, 1, sizeof result->number);
    if (number)
        memcpy(&result->number, number, sizeof result->number);
    in->failed |= isnan(result->number);
    result->zeros = take_number(in, 0, 1);
    return column_list_take(in, INT32_MAX, &result->written);
}
