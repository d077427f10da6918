/* Writes and reads how features are derived from their columns, where they aren't just the cells.
 * Knots are strings, as a document's own numbers are floats. */
#include "base/number.h"
#include "model/json/parts.h"

static void put_knot(document *doc, double knot) {
    char text[NUMBER_TEXT_SIZE];
    (void)format_double(knot, text);
    doc_string(doc, text);
}

void put_derivations(document *doc, const model *self) {
    doc_open_array(doc, "features", DOC_ANY);
    for (int32_t f = 0; f < self->schema.features; f++) {
        const feature_kind *kind = feature_kind_of(&self->schema, f);
        if (derivations[kind->how].as_is)
            continue;
        doc_open_object(doc, NULL);
        doc_number(doc, "feature", f);
        doc_text(doc, "derivation", derivations[kind->how].name);
        PUT_ARRAY(doc, "knots", DOC_ANY, kind->knot_count, put_knot, kind->knots[i]);
        doc_close_object(doc);
    }
    doc_close_array(doc);
}

static gbt_status read_knots(const doc_value *source, feature_kind *kind) {
    doc_value knots;
    TRY(field_array(source, "knots", &knots));
    kind->knots = ALLOCATE(double, knots.count);
    if (!kind->knots)
        return OUT_OF_MEMORY();
    for (; kind->knot_count < knots.count; kind->knot_count++) {
        const doc_value *item = item_find(&knots, kind->knot_count);
        const span text = span_of(item && item->text ? item->text : "");
        if (parse_double(text.begin, text.end, '.', &kind->knots[kind->knot_count]) != text.end)
            return DAMAGED("the knot \"%.*s\" is not a number in a string", SHOWN(text));
    }
    return GBT_OK;
}

gbt_status read_derivations(const doc_value *source, model *result) {
    schema *columns = &result->schema;
    doc_value list;
    TRY(field_array(source, "features", &list));
    if (columns->features > MAX_COLUMNS)
        return DAMAGED("it derives features, and has over %d", MAX_COLUMNS);
    for (int32_t i = 0, f = -1; i < list.count; i++) {
        const doc_value *item = item_find(&list, i);
        TRY(field_integer(item, "feature", f + 1, columns->features - 1, &f));
        const char *name = field_text(item, "derivation");
        derivation how = 0;
        while (how < DERIVATIONS && strcmp(name, derivations[how].name) != 0)
            how++;
        if (how == DERIVATIONS)
            return UNSUPPORTED("it derives a feature by '%.80s'; use a later gbt", name);
        if (derivations[how].categorical != is_categorical(columns, f))
            return DAMAGED("the derivation of feature %d contradicts feature_types", f);
        TRY(schema_set_kind(columns, f, how));
        TRY(read_knots(item, &columns->kinds[f]));
    }
    return schema_kinds_are_sound(columns) ? GBT_OK
                                           : DAMAGED("%s", "gbt_derivations is out of order");
}
