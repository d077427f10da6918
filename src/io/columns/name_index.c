/* Finds columns by name. */
#include "io/columns/name_index.h"

#include "base/memory.h"

gbt_status name_index_add(name_index *self, span name, int32_t column) {
    char *folded;
    TRY(dictionary_add(&self->exact, name, column, 1, NULL));
    TRY(text_normalise(name, TEXT_FOLDED, &folded));
    gbt_status status = dictionary_add(&self->folded, span_of(folded), column, 1, NULL);
    memory_free(folded);
    return status;
}

gbt_status name_index_find(const name_index *self, span name, int32_t *column) {
    name = span_trim(name);
    const term *found = dictionary_find(&self->exact, name);
    if (!found) {
        char *folded;
        TRY(text_normalise(name, TEXT_FOLDED, &folded));
        found = dictionary_find(&self->folded, span_of(folded));
        memory_free(folded);
    }
    *column = !found ? NAME_ABSENT : found->count > 1 ? NAME_REPEATED : (int32_t)found->line;
    return GBT_OK;
}

void name_index_free(name_index *self) {
    dictionary_free(&self->exact);
    dictionary_free(&self->folded);
}
