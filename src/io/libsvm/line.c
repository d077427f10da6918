/* Parses the entries of a libsvm line. */
#include <stdlib.h>

#include "io/libsvm/libsvm.h"

enum { LARGEST_INDEX = INT32_MAX - 1, FEW_ENTRIES = 8 };

typedef struct pair {
    int32_t index;
    float value;
} pair;

/* The usual entry: one space, at most seven digits, a colon and a plain number. Returns its end, or
 * NULL for anything else. */
PORTABLE const char *parse_plain_pair(const char *at, pair *entry) {
    uint64_t values = load_word(at + 1) ^ EACH_BYTE('0');
    int digits = __builtin_ctzll(non_digits(values) | UINT64_C(1) << 63) >> 3;
    if (*at != ' ' || digits == 0 || at[1 + digits] != ':')
        return NULL;
    entry->index = (int32_t)join_digits(values << (64 - 8 * digits));
    const char *value = at + digits + 2;
    span text = {value, find_byte_below(value, '#' + 1)};
    bool ended = *text.end == ' ' || is_line_end(*text.end);
    return ended && parse_plain(text, '.', &entry->value) ? text.end : NULL;
}

/* Any word after the label. False if it is no entry: a query id, or a fault. */
static bool parse_word(libsvm_line *self, span word, bool first, pair *entry) {
    input *file = self->file;
    span value = word, key = span_take(&value, ':');
    int64_t index = span_whole_number(key);
    if (span_is_word(key, "qid")) {
        if (!first || span_whole_number(value) < 0)
            input_fault(file, self->line,
                        "\"%.*s\" is a misplaced or malformed query id; write qid: and a whole "
                        "number, straight after the label",
                        SHOWN(word));
        else
            self->query = value;
        while (span_length(self->query) > 1 && *self->query.begin == '0')
            self->query.begin++;
    } else if (index < 0 || value.begin == value.end) {
        input_fault(file, self->line, "\"%.*s\" isn't a pair index:value; complete it%s",
                    SHOWN(word),
                    line_number(self->line) == 1 ? ", or add format=csv if this is CSV" : "");
    } else if (index > LARGEST_INDEX) {
        input_fault(file, self->line, "the index %.*s is above the largest, %d; renumber them",
                    SHOWN(key), LARGEST_INDEX);
    } else if (cell_read_feature(self->numbers, value, self->line, &entry->value) == CELL_TEXT) {
        input_fault(file, self->line, "the value in \"%.*s\" isn't a number; mend or remove it",
                    SHOWN(word));
    } else {
        entry->index = (int32_t)index;
        return true;
    }
    return false;
}

static int compare_pairs(const void *a, const void *b) {
    const pair *left = a, *right = b;
    return (left->index > right->index) - (left->index < right->index);
}

static gbt_status sort_entries(libsvm_line *self) {
    TRY(RESERVE(self->scratch->bytes, self->scratch->capacity,
                self->count * (int64_t)sizeof(pair)));
    pair *pairs = (pair *)self->scratch->bytes;
    for (int64_t i = 0; i < self->count; i++)
        pairs[i] = (pair){self->index[i], self->values[i]};
    qsort(pairs, (size_t)self->count, sizeof(pair), compare_pairs);
    for (int64_t i = 0; i < self->count; i++) {
        self->index[i] = pairs[i].index;
        self->values[i] = pairs[i].value;
        if (i > 0 && pairs[i].index == pairs[i - 1].index)
            input_fault(self->file, self->line, "the index %d comes twice; keep one of its values",
                        pairs[i].index);
    }
    return GBT_OK;
}

/* Takes many entries from the space at `*at` if they are all plain and ascend. */
static bool take_plain_pairs(libsvm_line *self, const char **at, int32_t *previous) {
    entry_places found;
    const int64_t count = self->loops->find_pairs(*at, &found);
    if (count == 0 || count > self->room - self->count)
        return false;
    int32_t index[1 + PAIR_ROOM];
    float values[PAIR_ROOM];
    pad_places(found.words, count + 1, *at);
    pad_places(found.values, count, *at);
    index[0] = *previous;
    self->loops->parse_indices((cell_list){found.words, found.values, count}, index + 1);
    self->loops->parse_numbers((cell_list){found.values, found.words + 1, count}, '.', values);
    int32_t faults = 0;
    for (int64_t i = 0; i < count; i++)
        faults |= (index[i + 1] <= index[i]) | (values[i] != values[i]);
    if (faults)
        return false;
    memcpy(self->index + self->count, index + 1, (size_t)count * sizeof *index);
    memcpy(self->values + self->count, values, (size_t)count * sizeof *values);
    self->count += count;
    *previous = index[count];
    *at = found.words[count] - 1;
    note_path(PATH_BULK_PAIRS);
    return true;
}

/* Taking entries in bulk pays if this line or the last has more than a few. After a failure the
 * rest of the line goes one by one. */
gbt_status libsvm_take_entries(libsvm_line *self) {
    const char *at = self->at;
    int32_t previous = -1;
    bool ascending = true, in_bulk = self->loops->find_pairs && path_is_on(PATH_BULK_PAIRS);
    const int64_t first_alone = self->count >= FEW_ENTRIES ? 1 : FEW_ENTRIES;
    self->count = 0;
    self->query = (span){at, at};
    for (pair entry, unusual;;) {
        const char *next = parse_plain_pair(at, &entry);
        if (next) {
            at = next;
        } else {
            const char *end = at;
            span word = take_word(&end);
            bool first = at == self->at;
            at = end;
            if (word.begin == word.end)
                break;
            if (!parse_word(self, word, first, &unusual))
                continue;
            entry = unusual;
        }
        if (self->count == self->room) {
            input_fault(self->file, self->line, "the file changed while it was read; try again");
            break;
        }
        ascending &= entry.index > previous;
        self->index[self->count] = previous = entry.index;
        self->values[self->count] = entry.value;
        self->count++;
        while (in_bulk && next && self->count >= first_alone && *at == ' ')
            in_bulk = take_plain_pairs(self, &at, &previous);
    }
    self->at = at;
    return ascending ? GBT_OK : sort_entries(self);
}
