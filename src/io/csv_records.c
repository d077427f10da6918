/* Splits and parses a batch of records. */
#include "io/csv_records.h"

#include "base/memory.h"

gbt_status csv_records_start(csv_records *self, char **scratch, int64_t *scratch_bytes) {
    const int64_t room = BATCH_CELLS + self->splitter.kept + SPARE_STARTS;
    TRY(RESERVE(*scratch, *scratch_bytes, room * (int64_t)(sizeof(char *) + sizeof(float))));
    self->all_starts = (const char **)*scratch;
    self->all_numbers = (float *)(self->all_starts + room);
    self->count = self->next = 0;
    return GBT_OK;
}

void csv_records_refill(csv_records *self, char mark) {
    const char **starts = self->splitter.starts = self->all_starts;
    const char *begin = self->splitter.rest.begin;
    self->count = self->loops->split_records(&self->splitter, self->batch);
    const int64_t cells = self->splitter.starts - starts;
    pad_places(starts, cells, begin);
    self->loops->parse_numbers((cell_list){starts, starts + 1, cells}, mark, self->all_numbers);
    self->cell = self->next = 0;
}
