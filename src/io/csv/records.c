/* Splits and parses a batch of records. */
#include "io/csv/records.h"

#include "base/memory.h"

gbt_status csv_records_start(csv_records *self, char **scratch, int64_t *scratch_bytes) {
    const int64_t room = BATCH_CELLS + self->splitter.kept + SPARE_STARTS;
    TRY(RESERVE(*scratch, *scratch_bytes, room * (int64_t)(3 * sizeof(char *) + sizeof(float))));
    self->all_starts = (const char **)*scratch;
    self->inner_begins = self->all_starts + room;
    self->inner_nexts = self->inner_begins + room;
    self->all_numbers = (float *)(self->inner_nexts + room);
    self->count = self->next = 0;
    return GBT_OK;
}

/* Whether numbers seem to stand in quotes or after a space. Only speed depends on the answer. */
static bool has_wrapped_numbers(cell_list cells) {
    enum { SAMPLE = 8 };
    for (int64_t i = cells.count / 2; i < min_i64(cells.count / 2 + SAMPLE, cells.count); i++) {
        const char *at = cells.begins[i];
        if ((*at == '"' || *at == ' ') && is_digit(at[1 + (at[1] == '-')]))
            return true;
    }
    return false;
}

static cell_list unwrap(csv_records *self, cell_list cells) {
    for (int64_t i = 0; i < cells.count; i++) {
        const char *begin = cells.begins[i], *next = cells.nexts[i];
        const bool wide = next - begin > 2, quoted = wide && *begin == '"' && next[-2] == '"';
        self->inner_begins[i] = begin + (quoted || (wide && *begin == ' '));
        self->inner_nexts[i] = next - quoted;
    }
    pad_places(self->inner_begins, cells.count, cells.begins[0]);
    pad_places(self->inner_nexts, cells.count, cells.begins[0]);
    return (cell_list){self->inner_begins, self->inner_nexts, cells.count};
}

void csv_records_refill(csv_records *self, char mark) {
    const char **starts = self->splitter.starts = self->all_starts;
    const char *begin = self->splitter.rest.begin;
    self->count = self->loops->split_records(&self->splitter, self->batch);
    const int64_t cells = self->cells = self->splitter.starts - starts;
    pad_places(starts, cells, begin);
    const cell_list written = {starts, starts + 1, cells};
    self->loops->parse_numbers(has_wrapped_numbers(written) ? unwrap(self, written) : written, mark,
                               self->all_numbers);
    self->cell = self->next = 0;
}

void csv_records_warm(const csv_records *self, int32_t column, const dictionary *levels) {
    _Static_assert((int)BATCH_RECORDS <= MOST_WARMED, "a batch is warmed in one call");
    if (!dictionary_is_large(levels))
        return;
    span texts[BATCH_RECORDS];
    int64_t count = 0;
    for (int64_t cell = column; cell < self->cells; cell += self->splitter.kept + 1) {
        const span raw = {self->all_starts[cell], self->all_starts[cell + 1] - 1};
        const bool quoted = *raw.begin == '"' && span_length(raw) >= 2;
        texts[count++] = (span){raw.begin + quoted, raw.end - quoted};
    }
    dictionary_warm(levels, texts, count);
}
