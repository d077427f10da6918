/* Writes and reads schemas. */
#include "data/schema_bytes.h"

#include "base/memory.h"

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
    result->kinds = ALLOCATE_ZEROED(feature_kind, result->features);
    if (!result->kinds)
        return OUT_OF_MEMORY();
    for (int32_t f = 0; f < result->features; f++) {
        result->kinds[f].how = (derivation)take_number(in, 0, DERIVATIONS - 1);
        TRY(take_texts(in, &result->kinds[f].categories));
    }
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
