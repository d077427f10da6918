/* The buffers of row sources. */
#include "data/row_source.h"

#include "base/memory.h"

gbt_status row_buffer_reserve(row_buffer *self, int64_t rows, int64_t values, bool sparse) {
    TRY(RESERVE(self->values, self->value_room, max_i64(values, 1)));
    if (!sparse)
        return GBT_OK;
    TRY(RESERVE(self->row_start, self->start_room, rows + 1));
    return RESERVE(self->index, self->index_room, max_i64(values, 1));
}

void row_buffer_free(row_buffer *self) {
    if (self->state)
        self->free_state(self->state);
    memory_free(self->values);
    memory_free(self->row_start);
    memory_free(self->index);
    *self = (row_buffer){0};
}
