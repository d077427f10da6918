/* Goes through CSV text record by record. Behind that, it splits a batch of them at a time, and
 * parses all their cells as numbers in one loop. */
#ifndef GBT_IO_CSV_RECORDS_H
#define GBT_IO_CSV_RECORDS_H

#include "io/columns/dictionary.h"
#include "io/columns/text_loops.h"
#include "io/csv/split.h"

/* Set the first two members, but for `splitter.starts`, and call csv_records_start. */
typedef struct csv_records {
    csv_splitter splitter; /* `kept` is the width; `starts` are the latest record's */
    const text_loops *loops;
    const float *numbers; /* [width]: of the latest record, or NaN; see parse_numbers */

    csv_record batch[BATCH_RECORDS];
    int32_t count, next;
    int64_t cells; /* of the batch, with one more for each record */
    int64_t cell;  /* the next record's first, in these two; one of another width has none */
    const char **all_starts;
    float *all_numbers;
    const char **inner_begins, **inner_nexts; /* the cells without quotes or a leading space */
} csv_records;

/* Takes its memory from a scratch block for RESERVE. */
gbt_status csv_records_start(csv_records *self, char **scratch, int64_t *scratch_bytes);

void csv_records_refill(csv_records *self, char mark);

/* NULL at the end. Cells can be looked at only if the record has the full width. */
PORTABLE const csv_record *csv_next_record(csv_records *self, char mark) {
    if (self->next == self->count) {
        if (self->splitter.rest.begin >= self->splitter.rest.end)
            return NULL;
        csv_records_refill(self, mark);
    }
    const csv_record *record = &self->batch[self->next++];
    self->splitter.starts = self->all_starts + self->cell;
    self->numbers = self->all_numbers + self->cell;
    self->cell += record->cells == self->splitter.kept ? record->cells + 1 : 0;
    return record;
}

static inline bool csv_batch_is_new(const csv_records *self) {
    return self->next == 1;
}

/* Warms `levels`, if it is large, for the batch's cells in a column. */
void csv_records_warm(const csv_records *self, int32_t column, const dictionary *levels);

/* Copies numbers, and says whether they all are. */
PORTABLE bool copy_numbers(const float *restrict from, int32_t count, float *restrict to) {
    typedef float four __attribute__((vector_size(16), aligned(4), may_alias));
    four sum = {0}; /* these numbers are far too small to overflow */
    if (count < 4) {
        for (int32_t i = 0; i < count; i++)
            sum[0] += to[i] = from[i];
        return !isnan(sum[0]);
    }
    for (int32_t i = 0; i < count - 4; i += 4)
        sum += *(four *)(to + i) = *(const four *)(from + i);
    sum += *(four *)(to + count - 4) = *(const four *)(from + count - 4);
    return !isnan((sum[0] + sum[2]) + (sum[1] + sum[3]));
}

#endif
