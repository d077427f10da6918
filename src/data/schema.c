/* Comparing, copying and freeing schemas. */
#include "data/schema.h"

#include "base/memory.h"
#include "base/portable.h"

bool names_conflict(const string_list *a, const string_list *b) {
    for (int64_t i = 0; a->count == b->count && i < a->count; i++)
        if (strcmp(a->items[i], b->items[i]) != 0)
            return true;
    return a->count > 0 && b->count > 0 && a->count != b->count;
}

const char *schema_difference(const schema *self, const schema *trained) {
    if (names_conflict(&self->names, &trained->names))
        return "column names";
    for (int32_t f = 0; self->kinds && f < min_i32(self->features, trained->features); f++)
        if (self->kinds[f].categorical &&
            (!is_categorical(trained, f) ||
             names_conflict(&self->kinds[f].levels, &trained->kinds[f].levels)))
            return "categories";
    return NULL;
}

static gbt_status copy_kinds(const schema *self, schema *copy) {
    copy->kinds = ALLOCATE_ZEROED(feature_kind, self->features);
    if (!copy->kinds)
        return OUT_OF_MEMORY();
    for (int32_t f = 0; f < self->features; f++) {
        copy->kinds[f].categorical = self->kinds[f].categorical;
        TRY(string_list_extend(&copy->kinds[f].levels, &self->kinds[f].levels));
    }
    return GBT_OK;
}

gbt_status schema_copy(const schema *self, schema *copy) {
    const file_layout *layout = &self->layout;
    *copy = (schema){.features = self->features,
                     .layout = {.columns = layout->columns,
                                .label_column = layout->label_column,
                                .weight_column = layout->weight_column}};
    TRY(string_list_extend(&copy->names, &self->names));
    TRY(string_list_extend(&copy->classes, &self->classes));
    TRY(string_list_extend(&copy->layout.names, &layout->names));
    if (layout->feature_columns) {
        copy->layout.feature_columns =
            memory_copy(layout->feature_columns, self->features, sizeof(int32_t));
        if (!copy->layout.feature_columns)
            return OUT_OF_MEMORY();
    }
    return self->kinds ? copy_kinds(self, copy) : GBT_OK;
}

void schema_free(schema *self) {
    for (int32_t f = 0; self->kinds && f < self->features; f++)
        string_list_free(&self->kinds[f].levels);
    memory_free(self->kinds);
    string_list_free(&self->names);
    string_list_free(&self->classes);
    string_list_free(&self->layout.names);
    memory_free(self->layout.feature_columns);
    *self = (schema){0};
}
