/* Comparing, copying, storing and freeing schemas. */
#include "data/schema.h"

#include "data/knots.h"

static bool derive_number(const feature_kind *kind, double cell, float *features) {
    (void)kind;
    *features = clamp_finite((float)cell);
    return true;
}

static bool derive_code(const feature_kind *kind, double cell, float *features) {
    return derive_number(kind, cell, features) && can_be_category(*features);
}

static bool derive_precise(const feature_kind *kind, double cell, float *features) {
    *features = knots_feature(kind, cell);
    return true;
}

const derivation_rule derivations[DERIVATIONS] = {
    [DERIVED_NUMBER] = {"number", "", .yields = 1, .as_is = true, .derive = derive_number},
    [DERIVED_CODE] = {"code", "", .categorical = true, .yields = 1, .as_is = true,
                      .derive = derive_code},
    [DERIVED_PRECISE] = {"precise", "", .yields = 1, .derive = derive_precise},
};

const role_description column_roles[ROLE_COUNT] = {
    [ROLE_LABEL] = {"label_column", "label", true},
    [ROLE_WEIGHT] = {"weight_column", "weight", false},
    [ROLE_LOWER_BOUND] = {"label_lower_bound", "lower bound", false},
    [ROLE_UPPER_BOUND] = {"label_upper_bound", "upper bound", false},
    [ROLE_GROUP] = {"group_column", "query", false},
    [ROLE_MARGIN] = {"base_margin_column", "base margin", true},
};

gbt_status column_list_add(column_list *self, int32_t column) {
    TRY(RESERVE(self->items, self->capacity, self->count + 1));
    self->items[self->count++] = column;
    return GBT_OK;
}

gbt_status column_list_extend(column_list *self, const column_list *from) {
    for (int32_t i = 0; i < from->count; i++)
        TRY(column_list_add(self, from->items[i]));
    return GBT_OK;
}

void column_list_free(column_list *self) {
    memory_free(self->items);
    *self = (column_list){0};
}

void column_list_put(const column_list *self, byte_buffer *out) {
    put_number(out, self->count);
    for (int32_t i = 0; i < self->count; i++)
        put_number(out, self->items[i]);
}

gbt_status column_list_take(byte_reader *in, int32_t limit, column_list *result) {
    int64_t last = -1;
    for (int64_t left = take_count(in, sizeof(int64_t)); left > 0 && !in->failed; left--) {
        last = take_number(in, last + 1, limit - 1);
        TRY(column_list_add(result, (int32_t)last));
    }
    return GBT_OK;
}

int32_t schema_inputs(const schema *self) {
    int32_t inputs = self->kinds ? 0 : self->features;
    for (int32_t f = 0; self->kinds && f < self->features; f = schema_next_input(self, f))
        inputs++;
    return inputs;
}

gbt_status schema_set_kind(schema *self, int32_t feature, derivation how) {
    if (!self->kinds && !(self->kinds = ALLOCATE_ZEROED(feature_kind, self->features)))
        return OUT_OF_MEMORY();
    self->kinds[feature].how = how;
    self->derives |= !derivations[how].as_is;
    return GBT_OK;
}

static gbt_status copy_derivation(schema *self, int32_t feature, const feature_kind *from) {
    TRY(schema_set_kind(self, feature, from->how));
    feature_kind *kind = &self->kinds[feature];
    memory_free(kind->knots);
    kind->knots = from->knots ? memory_copy(from->knots, from->knot_count, sizeof(double)) : NULL;
    kind->knot_count = kind->knots ? from->knot_count : 0;
    return kind->knots || !from->knots ? GBT_OK : OUT_OF_MEMORY();
}

gbt_status schema_take_derivations(schema *self, const schema *from) {
    const bool any = self->derives || from->derives;
    self->derives = false;
    for (int32_t f = 0; any && f < self->features; f++)
        if (f >= from->features)
            self->derives |= !derivations[derivation_of(self, f)].as_is;
        else if (!is_categorical(self, f) && (derivation_of(self, f) != DERIVED_NUMBER ||
                                              derivation_of(from, f) != DERIVED_NUMBER))
            TRY(copy_derivation(self, f, feature_kind_of(from, f)));
    return GBT_OK;
}

bool schema_has_categories(const schema *self) {
    for (int32_t f = 0; self->kinds && f < self->features; f++)
        if (is_categorical(self, f))
            return true;
    return false;
}

gbt_status schema_check_sparse(const schema *self) {
    if (!self->derives || schema_inputs(self) == self->features)
        return GBT_OK;
    return FAIL(GBT_ERROR_DATA, "the model makes several features of a column, so it takes no "
                                "sparse rows; give CSV, an Arrow table or a dense matrix");
}

bool schemas_derive_alike(const schema *a, const schema *b) {
    for (int32_t f = 0; (a->derives || b->derives) && f < min_i32(a->features, b->features); f++) {
        const feature_kind *left = feature_kind_of(a, f), *right = feature_kind_of(b, f);
        if (derivations[left->how].as_is && derivations[right->how].as_is)
            continue;
        if (left->how != right->how || left->knot_count != right->knot_count)
            return false;
        for (int32_t i = 0; i < left->knot_count; i++)
            if (left->knots[i] != right->knots[i])
                return false;
    }
    return true;
}

bool schema_kinds_are_sound(const schema *self) {
    for (int32_t f = 0, first = 0, end = 0; self->kinds && f < self->features; f++) {
        const feature_kind *kind = &self->kinds[f];
        if (f == end)
            end = schema_next_input(self, first = f);
        if (end == f || end > self->features || kind->how != self->kinds[first].how + (f - first) ||
            (kind->how == DERIVED_PRECISE) != (kind->knot_count > 0) ||
            kind->knot_count > MAX_CATEGORIES)
            return false;
        for (int32_t i = 0; i < kind->knot_count; i++)
            if (!(fabs(kind->knots[i]) <= FLT_MAX) ||
                (i > 0 && kind->knots[i] <= kind->knots[i - 1]))
                return false;
    }
    return true;
}

bool names_conflict(const string_list *a, const string_list *b) {
    for (int64_t i = 0; a->count == b->count && i < a->count; i++)
        if (strcmp(a->items[i], b->items[i]) != 0)
            return true;
    return a->count > 0 && b->count > 0 && a->count != b->count;
}

const char *schema_difference(const schema *self, const schema *trained) {
    if (names_conflict(&self->names, &trained->names))
        return "column names";
    if (!schemas_derive_alike(self, trained))
        return "steps between large numbers";
    for (int32_t f = 0; self->kinds && f < min_i32(self->features, trained->features); f++)
        if (is_categorical(self, f) &&
            (self->kinds[f].how != derivation_of(trained, f) ||
             names_conflict(&self->kinds[f].categories, &trained->kinds[f].categories)))
            return "categories";
    return NULL;
}

gbt_status schema_copy(const schema *self, schema *copy) {
    const file_layout *layout = &self->layout;
    *copy = (schema){.features = self->features,
                     .layout.columns = layout->columns,
                     .missing = self->missing,
                     .side_margins = self->side_margins};
    copy->missing.written = (column_list){0};
    TRY(column_list_extend(&copy->missing.written, &self->missing.written));
    for (column_role role = 0; role < ROLE_COUNT; role++)
        TRY(column_list_extend(&copy->layout.roles[role], &layout->roles[role]));
    TRY(string_list_extend(&copy->names, &self->names));
    TRY(string_list_extend(&copy->classes, &self->classes));
    TRY(string_list_extend(&copy->layout.names, &layout->names));
    if (layout->feature_columns) {
        copy->layout.feature_columns =
            memory_copy(layout->feature_columns, self->features, sizeof(int32_t));
        if (!copy->layout.feature_columns)
            return OUT_OF_MEMORY();
    }
    for (int32_t f = 0; self->kinds && f < self->features; f++) {
        TRY(copy_derivation(copy, f, &self->kinds[f]));
        TRY(string_list_extend(&copy->kinds[f].categories, &self->kinds[f].categories));
    }
    return GBT_OK;
}

void schema_free(schema *self) {
    for (int32_t f = 0; self->kinds && f < self->features; f++) {
        string_list_free(&self->kinds[f].categories);
        memory_free(self->kinds[f].knots);
    }
    memory_free(self->kinds);
    string_list_free(&self->names);
    string_list_free(&self->classes);
    string_list_free(&self->layout.names);
    for (column_role role = 0; role < ROLE_COUNT; role++)
        column_list_free(&self->layout.roles[role]);
    memory_free(self->layout.feature_columns);
    column_list_free(&self->missing.written);
    *self = (schema){0};
}

void schema_put(const schema *self, byte_buffer *out) {
    const file_layout *layout = &self->layout;
    put_number(out, self->features);
    put_texts(out, &self->names);
    put_texts(out, &self->classes);
    put_number(out, self->side_margins);
    put_number(out, self->kinds != NULL);
    for (int32_t f = 0; self->kinds && f < self->features; f++) {
        put_number(out, self->kinds[f].how);
        put_texts(out, &self->kinds[f].categories);
        if (self->kinds[f].how == DERIVED_PRECISE) {
            put_number(out, self->kinds[f].knot_count);
            put_items(out, self->kinds[f].knots, self->kinds[f].knot_count, sizeof(double));
        }
    }
    put_number(out, layout->columns);
    put_texts(out, &layout->names);
    for (int32_t f = 0; layout->columns > 0 && f < self->features; f++)
        put_number(out, layout->feature_columns[f]);
    for (column_role role = 0; role < ROLE_COUNT; role++) {
        put_number(out, layout->roles[role].count);
        for (int32_t i = 0; i < layout->roles[role].count; i++)
            put_number(out, layout->roles[role].items[i]);
    }
}

/* Whether a number for each feature can follow. */
static bool has_room(byte_reader *in, const schema *result) {
    in->failed |= result->features > (in->end - in->at) / (int64_t)sizeof(int64_t);
    return !in->failed;
}

static gbt_status take_kinds(byte_reader *in, schema *result) {
    if (!take_number(in, 0, 1) || !has_room(in, result))
        return GBT_OK;
    for (int32_t f = 0; f < result->features; f++) {
        TRY(schema_set_kind(result, f, (derivation)take_number(in, 0, DERIVATIONS - 1)));
        feature_kind *kind = &result->kinds[f];
        TRY(take_texts(in, &kind->categories));
        if (kind->how == DERIVED_PRECISE) {
            const int64_t count = take_number(in, 1, MAX_CATEGORIES);
            TRY(take_copy(in, count, sizeof(double), &kind->knots));
            kind->knot_count = kind->knots ? (int32_t)count : 0;
        }
    }
    in->failed |= !schema_kinds_are_sound(result);
    return GBT_OK;
}

static gbt_status take_layout(byte_reader *in, schema *result) {
    file_layout *layout = &result->layout;
    layout->columns = (int32_t)take_number(in, 0, MAX_COLUMNS);
    TRY(take_texts(in, &layout->names));
    in->failed |= layout->names.count > 0 && layout->names.count != layout->columns;
    if (layout->columns > 0 && has_room(in, result)) {
        layout->feature_columns = ALLOCATE(int32_t, result->features);
        if (!layout->feature_columns)
            return OUT_OF_MEMORY();
        for (int32_t f = 0; f < result->features; f++)
            layout->feature_columns[f] = (int32_t)take_number(in, 0, layout->columns - 1);
    }
    for (column_role role = 0; role < ROLE_COUNT; role++)
        for (int64_t left = take_number(in, 0, layout->columns); left > 0; left--)
            TRY(column_list_add(&layout->roles[role],
                                (int32_t)take_number(in, 0, layout->columns - 1)));
    return GBT_OK;
}

gbt_status schema_take(byte_reader *in, schema *result) {
    *result = (schema){.features = (int32_t)take_number(in, 0, INT32_MAX)};
    TRY(take_texts(in, &result->names));
    in->failed |= result->names.count > 0 && result->names.count != result->features;
    TRY(take_texts(in, &result->classes));
    result->side_margins = take_number(in, 0, 1);
    TRY(take_kinds(in, result));
    return take_layout(in, result);
}
