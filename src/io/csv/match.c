/* Matches a CSV file's columns to the schema of a model or a training set. */
#include "base/memory.h"
#include "io/columns/categories.h"
#include "io/columns/labels.h"
#include "io/csv/plan.h"

static gbt_status match_features_by_name(csv *self, const schema *like) {
    input *file = &self->owner->file;
    for (int32_t f = 0; f < like->features; f++) {
        span name = span_of(like->names.items[f]);
        int32_t column;
        TRY(name_index_find(&self->by_name, name, &column));
        if (column == NAME_ABSENT)
            return INPUT_FAIL(file, self->first_line,
                              "the training data's column \"%.*s\" isn't in this header (%s); add "
                              "it, even if its cells are empty",
                              SHOWN(name), list_briefly(&self->names).text);
        if (column == NAME_REPEATED)
            return INPUT_FAIL(file, self->first_line,
                              "several columns are named \"%.*s\"; rename or remove the others",
                              SHOWN(name));
        if (f >= self->columns || self->listed[column])
            return INPUT_FAIL(file, self->first_line,
                              "the training data had \"%.*s\" and another name like it, but only "
                              "one is here; add the other",
                              SHOWN(name));
        self->listed[column] = true;
        self->fields[f].column = column;
    }
    return GBT_OK;
}

/* Leaves the role without columns unless the file has all that it had in the training file. */
static gbt_status find_stored_names(csv *self, column_role role, const file_layout *layout) {
    const column_list *stored = &layout->roles[role];
    for (int32_t i = 0; layout->names.count && i < stored->count; i++) {
        int32_t column;
        TRY(name_index_find(&self->by_name, span_of(layout->names.items[stored->items[i]]),
                            &column));
        if (column < 0) {
            self->roles[role].count = 0;
            break;
        }
        TRY(column_list_add(&self->roles[role], column));
    }
    return GBT_OK;
}

/* A name in the parameter comes first, then the name that the column had in the training file, and
 * only then an index, since the order may differ. */
static gbt_status match_role(csv *self, column_role role, const file_layout *layout) {
    const char *given = self->owner->keys[role];
    if (!given && role == ROLE_LABEL && layout->names.count == 0 &&
        !self->owner->keys[ROLE_LOWER_BOUND])
        given = "0";
    if (!given || given[strspn(given, "0123456789, ")] == '\0')
        TRY(find_stored_names(self, role, layout));
    return given && self->roles[role].count == 0 ? csv_find_role(self, role, given) : GBT_OK;
}

static gbt_status match_by_name(csv *self, const schema *like) {
    self->matching = "columns matched by name";
    TRY(match_features_by_name(self, like));
    for (column_role role = 0; role < ROLE_COUNT; role++)
        if (role == ROLE_MARGIN || self->owner->request->objective)
            TRY(match_role(self, role, &like->layout));
    return csv_claim_roles(self, self->listed); /* a feature has no other role */
}

static const char features_alone[] = "columns taken as the features, in order";

/* A schema from libsvm, arrays or another program has no layout, so the parameters give one. */
static gbt_status match_by_keys(csv *self, const schema *like) {
    TRY(csv_plan_by_keys(self, true));
    if (self->features == like->features && csv_has_labels(self)) {
        self->matching = "columns taken as a label and the features, in order";
        return GBT_OK;
    }
    TRY(csv_plan_by_keys(self, false));
    if (self->features == like->features)
        self->matching = features_alone;
    return GBT_OK;
}

/* Base margins that the training file didn't have may stand in a column that it ignored. */
static gbt_status take_layout(csv *self, const schema *like) {
    const file_layout *layout = &like->layout;
    const char *margins = self->owner->keys[ROLE_MARGIN];
    self->matching = "columns taken as in the training file";
    for (int32_t f = 0; f < like->features; f++) {
        self->fields[f].column = layout->feature_columns[f];
        self->listed[layout->feature_columns[f]] = true;
    }
    for (column_role role = 0; role < ROLE_COUNT; role++)
        TRY(column_list_extend(&self->roles[role], &layout->roles[role]));
    if (margins && self->roles[ROLE_MARGIN].count == 0)
        TRY(csv_find_role(self, ROLE_MARGIN, margins));
    return csv_claim_roles(self, self->listed);
}

/* Sets `matching` if the file's `columns` are the training file's, or its features alone. */
static gbt_status match_by_position(csv *self, const schema *like) {
    const file_layout *layout = &like->layout;
    if (layout->columns == 0)
        return match_by_keys(self, like);
    if (self->columns == layout->columns)
        return take_layout(self, like);
    if (self->columns == like->features) {
        self->matching = features_alone;
        for (int32_t f = 0; f < like->features; f++)
            self->fields[f].column = f;
    }
    return GBT_OK;
}

/* An empty last column counts if the file then fits, unless a header leaves it unnamed. */
static gbt_status match_unnamed(csv *self, const schema *like) {
    int32_t filled = self->columns;
    if (self->names.count == 0)
        self->columns = self->width;
    TRY(match_by_position(self, like));
    if (!self->matching && self->columns != filled) {
        self->columns = filled;
        TRY(match_by_position(self, like));
    }
    if (self->matching)
        return GBT_OK;
    return INPUT_FAIL(&self->owner->file, self->first_line,
                      "%d column%s, but the training data had %lld, of which %d %s; give all of "
                      "them, or the features alone%s",
                      filled, plural(filled),
                      like->layout.columns ? like->layout.columns : like->features + 1LL,
                      like->features, like->features == 1 ? "was a feature" : "were features",
                      like->names.count ? ", or add a header" : "");
}

static gbt_status take_kinds(csv *self, const schema *like) {
    self->features = like->features;
    for (int32_t f = 0; f < like->features; f++)
        self->fields[f].kind = !is_categorical(like, f)          ? FIELD_NUMBER
                               : like->kinds[f].categories.count ? FIELD_KNOWN
                                                                 : FIELD_CODE;
    return levels_index(like, &self->known);
}

static gbt_status refuse_missing_label(csv *self, const file_layout *layout) {
    bool bounds =
        layout->roles[ROLE_LOWER_BOUND].count > 0 && reads_labels_of(self->owner, LABELS_INTERVAL);
    column_role role = !bounds                               ? ROLE_LABEL
                       : self->roles[ROLE_LOWER_BOUND].count ? ROLE_UPPER_BOUND
                                                             : ROLE_LOWER_BOUND;
    const column_list *stored = &layout->roles[role];
    const char *name = "";
    for (int32_t i = stored->count - 1; layout->names.count && i >= 0; i--) {
        int32_t column;
        TRY(name_index_find(&self->by_name, span_of(layout->names.items[stored->items[i]]),
                            &column));
        if (column < 0 || !*name)
            name = layout->names.items[stored->items[i]];
    }
    return INPUT_FAIL(&self->owner->file, self->first_line,
                      "the %s column %s%sis missing; add it, or name it in %s",
                      column_roles[role].noun, name, *name ? " " : "", column_roles[role].key);
}

/* Leaves the file with either labels or both bounds. */
static gbt_status settle_labels(csv *self, const file_layout *layout) {
    if (csv_has_bounds(self) && reads_labels_of(self->owner, LABELS_INTERVAL)) {
        self->roles[ROLE_LABEL].count = 0;
        return GBT_OK;
    }
    if (self->roles[ROLE_LABEL].count == 0)
        return refuse_missing_label(self, layout);
    self->roles[ROLE_LOWER_BOUND].count = self->roles[ROLE_UPPER_BOUND].count = 0;
    TRY(labels_check_columns(self->owner, self->roles[ROLE_LABEL].count));
    return layout->columns == 0 ? csv_check_default_label(self) : GBT_OK;
}

gbt_status csv_plan_matching(csv *self) {
    const schema *like = self->owner->request->like;
    TRY(self->names.count && like->names.count ? match_by_name(self, like)
                                               : match_unnamed(self, like));
    if (self->owner->request->objective)
        TRY(settle_labels(self, &like->layout));
    return take_kinds(self, like);
}
