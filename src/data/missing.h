/* Numbers that stand for missing values. Tables keep them as they were written, and whatever trains
 * on rows, bins them or predicts them looks at them through a rule. */
#ifndef GBT_DATA_MISSING_H
#define GBT_DATA_MISSING_H

#include "data/table.h"

static inline bool has_missing_rule(const schema *self) {
    return self->missing.has_number || self->missing.zeros;
}

/* The rule with this number, which may be NaN, in place of its own. Borrows from it. */
missing_rule missing_rule_with(missing_rule rule, double number);

/* Replaces a rule that owns its list by one that borrows that list, or has none. */
void missing_rule_replace(missing_rule *self, missing_rule borrower);

/* What a feature holds where its cell is the rule's number, and where it is a zero that stands for
 * a missing value. NaN in place of either that doesn't apply. */
typedef struct missing_marks {
    float number, zero;
} missing_marks;

/* Those of any feature of which the schema says nothing in particular. */
missing_marks missing_marks_plain(const schema *self);
missing_marks missing_marks_of(const schema *self, int32_t feature);

/* Makes NaN of what the rule of `like` takes for missing. `self` borrows its features, and may
 * then also borrow from `like` and from `memory`. Bins that hold such numbers are refused. */
gbt_status table_hide_missing(table *self, const schema *like, int threads, arena *memory);

/* Only that refusal. */
gbt_status missing_check_bins(const table *data, const schema *like);

/* A rule as bytes, which are part of the binned cache's format. Taking it fails only if memory runs
 * out; see `in->failed`. */
void missing_put(const missing_rule *self, byte_buffer *out);
gbt_status missing_take(byte_reader *in, missing_rule *result);

#endif
