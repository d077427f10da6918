/* Matches a CSV file's columns to the schema of a model or a training set. */
#include "base/memory.h"
#include "io/csv_plan.h"
#include "io/levels.h"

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

/* The label or the weights. A name in the parameter comes first, then the name that the column had
 * in the training file, and only then an index, since the order may differ. */
static gbt_status match_role(csv *self, const char *key, const char *given, int32_t stored,
                             int32_t *column) {
    const string_list *header = &self->owner->request->like->layout.names;
    *column = -1;
    if (given && span_whole_number(span_of(given)) < 0)
        TRY(csv_find_column(self, key, span_of(given), true, column));
    else if (stored >= 0 && stored < header->count)
        TRY(name_index_find(&self->by_name, span_of(header->items[stored]), column));
    if (*column < 0 && given)
        TRY(csv_find_column(self, key, span_of(given), true, column));
    if (*column < 0 || self->listed[*column]) /* a feature has no other role */
        *column = -1;
    return GBT_OK;
}

static gbt_status match_by_name(csv *self, const schema *like) {
    self->matching = "columns matched by name";
    TRY(match_features_by_name(self, like));
    if (!self->owner->request->objective)
        return GBT_OK;
    const file_layout *layout = &like->layout;
    const char *label = self->owner->label_column;
    if (!label && layout->names.count == 0)
        label = "0";
    TRY(match_role(self, "label_column", label, layout->label_column, &self->label_column));
    return match_role(self, "weight_column", self->owner->params->weight_column,
                      layout->weight_column, &self->weight_column);
}

static const char features_alone[] = "columns taken as the features, in order";

/* A schema from libsvm, arrays or another program has no layout, so the parameters give one. */
static gbt_status match_by_keys(csv *self, const schema *like) {
    TRY(csv_plan_by_keys(self, true));
    if (self->features == like->features && self->label_column >= 0) {
        self->matching = "columns taken as a label and the features, in order";
        return GBT_OK;
    }
    TRY(csv_plan_by_keys(self, false));
    if (self->features == like->features)
        self->matching = features_alone;
    return GBT_OK;
}

/* Sets `matching` if the file's `columns` are the training file's, or its features alone. */
static gbt_status match_by_position(csv *self, const schema *like) {
    const file_layout *layout = &like->layout;
    if (layout->columns == 0)
        return match_by_keys(self, like);
    if (self->columns == layout->columns) {
        self->matching = "columns taken as in the training file";
        self->label_column = layout->label_column;
        self->weight_column = layout->weight_column;
        for (int32_t f = 0; f < like->features; f++)
            self->fields[f].column = layout->feature_columns[f];
    } else if (self->columns == like->features) {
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
    self->known = ALLOCATE_ZEROED(dictionary, like->features);
    if (!self->known)
        return OUT_OF_MEMORY();
    for (int32_t f = 0; f < like->features; f++) {
        self->fields[f].kind = FIELD_NUMBER;
        if (!is_categorical(like, f))
            continue;
        self->fields[f].kind = like->kinds[f].levels.count ? FIELD_KNOWN : FIELD_CODE;
        TRY(levels_index(&like->kinds[f].levels, &self->known[f]));
    }
    return GBT_OK;
}

gbt_status csv_plan_matching(csv *self) {
    const schema *like = self->owner->request->like;
    self->label_column = self->weight_column = -1;
    TRY(self->names.count && like->names.count ? match_by_name(self, like)
                                               : match_unnamed(self, like));
    if (self->owner->request->objective && self->label_column < 0) {
        const file_layout *layout = &like->layout;
        const char *name = layout->names.count ? layout->names.items[layout->label_column] : "";
        return INPUT_FAIL(&self->owner->file, self->first_line,
                          "the label column %s%sis missing; add it, or name it in label_column",
                          name, *name ? " " : "");
    }
    if (self->owner->request->objective && like->layout.columns == 0)
        TRY(csv_check_default_label(self));
    return take_kinds(self, like);
}
