/* Reads libsvm lines: label[:weight] [qid:n] index:value ... [# comment]. */
#include <math.h>
#include <stdlib.h>

#include "base/memory.h"
#include "io/chunks.h"
#include "io/labels.h"
#include "io/libsvm_start.h"
#include "io/queries.h"

enum { LARGEST_INDEX = INT32_MAX - 1 };

typedef struct pair {
    int32_t index;
    float value;
} pair;

/* What one thread has met. */
typedef struct findings {
    alignas(64) int32_t features; /* the highest index + 1 */
    int64_t unknown;              /* entries beyond the features of the request's schema */
    bool weighted;
    line_starts starts;
    pair *sorting;
    int64_t sorting_capacity;
} findings;

typedef struct libsvm {
    reading *owner;
    findings *found; /* [threads] */
    bool unlabelled; /* lines begin with their pairs */
    bool doubtful;   /* they may, and no key says so or denies it */
} libsvm;

/* The line being parsed. */
typedef struct line_parser {
    const libsvm *file;
    reading *owner;
    worker *reader;
    findings *found;
    const char *at;
    int64_t line;
    span query;     /* its id without leading zeros; empty if it has none */
    int32_t *index; /* [room]: where its entries go */
    float *values;
    int64_t count, room;
} line_parser;

/* The next word of the line at `*at`; empty at its end or at a comment. */
static span take_word(const char **at) {
    while (is_space(**at))
        ++*at;
    span word = {*at, *at};
    while (!is_space(*word.end) && !is_line_end(*word.end) && *word.end != '#')
        word.end++;
    *at = word.end;
    return word;
}

static bool starts_a_pair(span word) {
    span key = span_take(&word, ':');
    return key.end < word.end && (span_whole_number(key) >= 0 || span_is_word(key, "qid"));
}

bool looks_like_libsvm(span head) {
    enum { VOTERS = 32 };
    int votes = 0;
    for (int voters = 0; head.begin < head.end && voters < VOTERS;) {
        span line = span_take_line(&head);
        const char *at = line.begin;
        span first = take_word(&at), second = take_word(&at), third = take_word(&at);
        bool separated = false;
        for (const char *c = first.begin; c < at; c++)
            separated |= *c == ',' || *c == ';';
        if (!separated && second.begin == second.end)
            continue; /* blank, a comment or a lone label: either format has those */
        bool pairs = starts_a_pair(second) &&
                     (third.begin == third.end || third.begin[-1] == ' ' || starts_a_pair(third));
        votes += pairs && !separated ? 1 : -1;
        voters++;
    }
    return votes > 0;
}

/* Every entry has a digit before a colon, which bounds their number. */
static int64_t count_pairs(span text) {
    enum { RUN = 240 }; /* short enough for a one-byte count */
    int64_t total = 0;
    while (text.begin < text.end) {
        int64_t length = min_i64(RUN, text.end - text.begin);
        uint8_t count = 0;
        for (int64_t i = 0; i < length; i++)
            count += ((uint8_t)(text.begin[i] - '0') < 10) & (text.begin[i + 1] == ':');
        total += count;
        text.begin += length;
    }
    return total;
}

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

static span without_leading_zeros(span digits) {
    while (span_length(digits) > 1 && *digits.begin == '0')
        digits.begin++;
    return digits;
}

/* Any word after the label. False if it is no entry: a query id, or a fault. */
static bool parse_word(line_parser *self, span word, bool first, pair *entry) {
    input *file = &self->owner->file;
    span value = word, key = span_take(&value, ':');
    int64_t index = span_whole_number(key);
    if (span_is_word(key, "qid")) {
        if (!first || span_whole_number(value) < 0)
            input_fault(file, self->line,
                        "\"%.*s\" is a misplaced or malformed query id; write qid: and a whole "
                        "number, straight after the label",
                        SHOWN(word));
        else
            self->query = without_leading_zeros(value);
    } else if (index < 0 || value.begin == value.end) {
        input_fault(file, self->line, "\"%.*s\" isn't a pair index:value; complete it%s",
                    SHOWN(word), self->line == 1 ? ", or add format=csv if this is CSV" : "");
    } else if (index > LARGEST_INDEX) {
        input_fault(file, self->line, "the index %.*s is above the largest, %d; renumber them",
                    SHOWN(key), LARGEST_INDEX);
    } else if (cell_read_feature(&self->reader->numbers, value, self->line, &entry->value) ==
               CELL_TEXT) {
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

static gbt_status sort_entries(line_parser *self) {
    TRY(RESERVE(self->found->sorting, self->found->sorting_capacity, self->count));
    pair *pairs = self->found->sorting;
    for (int64_t i = 0; i < self->count; i++)
        pairs[i] = (pair){self->index[i], self->values[i]};
    qsort(pairs, (size_t)self->count, sizeof(pair), compare_pairs);
    for (int64_t i = 0; i < self->count; i++) {
        self->index[i] = pairs[i].index;
        self->values[i] = pairs[i].value;
        if (i > 0 && pairs[i].index == pairs[i - 1].index)
            input_fault(&self->owner->file, self->line,
                        "the index %d comes twice; keep one of its values", pairs[i].index);
    }
    return GBT_OK;
}

static gbt_status parse_entries(line_parser *self) {
    const char *at = self->at;
    int64_t count = 0;
    int32_t previous = -1;
    bool ascending = true;
    for (pair entry;;) {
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
            if (!parse_word(self, word, first, &entry))
                continue;
        }
        if (count == self->room)
            return INPUT_CHANGED(&self->owner->file);
        ascending &= entry.index > previous;
        self->index[count] = previous = entry.index;
        self->values[count++] = entry.value;
    }
    self->at = at;
    self->count = count;
    return ascending ? GBT_OK : sort_entries(self);
}

static gbt_status parse_label(line_parser *self, span word, int64_t row) {
    reading *owner = self->owner;
    span label = word, weight = word;
    bool plain = span_length(word) == 1 && is_digit(*word.begin);
    if (!plain)
        label = span_take(&weight, ':');
    bool weighted = label.end < word.end;
    self->found->weighted |= weighted;
    if (!plain && memchr(word.begin, ',', span_length(word)))
        input_fault(&owner->file, self->line,
                    "\"%.*s\" isn't one label; keep only one, or add format=csv if this is CSV",
                    SHOWN(word));
    if (!owner->request->objective)
        return GBT_OK;
    TRY(label_read(owner, self->reader, &(row_cell){label, self->line, row}, 0));
    store_weight(owner, row, self->line,
                 weighted ? weight_read(&owner->file, &self->reader->numbers, weight, self->line)
                          : 1);
    return GBT_OK;
}

static gbt_status parse_row(line_parser *self, span first_word, chunk *part) {
    reading *owner = self->owner;
    self->query = (span){first_word.begin, first_word.begin};
    if (self->file->unlabelled)
        self->at = first_word.begin;
    else
        TRY(parse_label(self, first_word, part->first_row + part->rows));
    TRY(parse_entries(self));
    if (owner->request->objective)
        TRY(queries_note(self->reader, part, self->query, self->line));
    if (self->file->doubtful)
        line_starts_add(
            &self->found->starts,
            line_start_of(first_word, span_length(self->query) > 0, self->index, self->count),
            self->line);
    const schema *like = owner->request->like;
    for (; like && self->count > 0 && self->index[self->count - 1] >= like->features; self->count--)
        self->found->unknown++;
    if (self->count > 0)
        self->found->features = max_i32(self->found->features, self->index[self->count - 1] + 1);
    return GBT_OK;
}

static gbt_status parse_chunk(void *context, chunk *part, int thread) {
    libsvm *self = context;
    reading *owner = self->owner;
    span text;
    TRY(chunk_load(owner, part, thread, &text));
    line_parser parser = {.file = self,
                          .owner = owner,
                          .reader = &owner->workers[thread],
                          .found = &self->found[thread],
                          .at = text.begin};
    for (parser.line = part->line; parser.at < text.end; parser.line++) {
        span first_word = take_word(&parser.at);
        bool solid = first_word.begin < first_word.end;
        /* Without its label, a row with everything missing is a blank line. */
        if (solid || (self->unlabelled && *parser.at != '#')) {
            if (part->rows == part->row_room)
                return INPUT_CHANGED(&owner->file);
            int64_t row = part->first_row + part->rows, entry = part->first_entry + part->entries;
            owner->result->row_start[row] = entry;
            parser.index = owner->result->index + entry;
            parser.values = owner->result->values + entry;
            parser.room = part->marks - part->entries;
            TRY(parse_row(&parser, first_word, part));
            part->entries += parser.count;
            part->rows++;
            if (solid)
                part->solid_rows = part->rows;
        }
        while (!is_line_end(*parser.at))
            parser.at++;
        parser.at = skip_line_end(parser.at);
    }
    return GBT_OK;
}

static bool label_column_is(const reading *self, const char *word) {
    return self->keys[ROLE_LABEL] && span_is_word(span_of(self->keys[ROLE_LABEL]), word);
}

/* A later file may share its parameters with a CSV training file, so only training is strict. */
static gbt_status refuse_csv_keys(const reading *self) {
    const params *keys = self->params;
    const char *key = keys->ignore_columns         ? "ignore_columns"
                      : keys->categorical_columns  ? "categorical_columns"
                      : keys->header == HEADER_YES ? "header"
                                                   : NULL;
    for (int role = ROLE_COUNT - 1; role >= 0; role--)
        if (self->keys[role] && !(role == ROLE_LABEL && label_column_is(self, "0")))
            key = column_roles[role].key;
    if (!key || self->request->like)
        return GBT_OK;
    return FAIL(GBT_ERROR_ARGUMENT, "%s: %s applies to CSV, but this file is libsvm; leave it out",
                self->file.path, key);
}

static gbt_status allocate_result(reading *self) {
    int64_t entries = 0;
    TRY(chunks_make_room(self, (row_shape){.least_bytes = self->request->objective ? 2 : 1,
                                           .labels = 1,
                                           .weighted = true}));
    for (int64_t i = 0; i < self->chunk_count; i++) {
        self->chunks[i].first_entry = entries;
        entries += self->chunks[i].marks;
    }
    table *result = self->result;
    result->row_start = ALLOCATE(int64_t, self->row_room + 1);
    result->index = ALLOCATE(int32_t, entries);
    result->values = ALLOCATE(float, entries);
    return result->row_start && result->index && result->values ? GBT_OK : OUT_OF_MEMORY();
}

static gbt_status describe(reading *self, const findings *all, bool unlabelled) {
    const table *result = self->result;
    long long entries = result->row_start[result->rows];
    TRY(NOTE(self, "%lld row%s, %d feature%s, %lld value%s (libsvm)", (long long)result->rows,
             plural(result->rows), result->schema.features, plural(result->schema.features),
             entries, plural(entries)));
    if (all->weighted)
        TRY(NOTE(self, "%s", "a pair at the start of a line is read as label:weight"));
    if (unlabelled)
        TRY(NOTE(self, "%s", "the lines have no labels"));
    if (all->unknown)
        TRY(NOTE(self, "ignored %lld value%s of features that the training data didn't have",
                 (long long)all->unknown, plural(all->unknown)));
    if (result->schema.kinds)
        TRY(NOTE(self, "%s", "values of categorical features are read as category codes"));
    return GBT_OK;
}

/* Parses every chunk, and adds up what the threads met. */
static gbt_status parse_lines(libsvm *self, findings *all) {
    *all = (findings){0};
    TRY(chunks_each(self->owner, parse_chunk, self));
    for (findings *part = self->found; part < self->found + self->owner->threads; part++) {
        all->features = max_i32(all->features, part->features);
        all->unknown += part->unknown;
        all->weighted |= part->weighted;
        for (line_start kind = 0; kind < START_KINDS; kind++)
            line_starts_add(&all->starts, kind, part->starts.first[kind]);
        *part = (findings){.sorting = part->sorting, .sorting_capacity = part->sorting_capacity};
    }
    return GBT_OK;
}

static gbt_status read_rows(libsvm *self) {
    reading *owner = self->owner;
    TRY(refuse_csv_keys(owner));
    TRY(chunks_cut(owner, owner->file.start, 1, count_pairs));
    TRY(allocate_result(owner));
    for (int t = 0; t < owner->threads; t++)
        owner->workers[t].numbers = number_reader_start(false);
    if (!owner->request->objective) {
        self->unlabelled = label_column_is(owner, "none");
        self->doubtful = !self->unlabelled && !label_column_is(owner, "0");
    }
    findings all;
    TRY(parse_lines(self, &all));
    if (self->doubtful && line_starts_lack_labels(&all.starts, &owner->file)) {
        self->unlabelled = true;
        self->doubtful = false;
        TRY(parse_lines(self, &all));
    }
    TRY(queries_finish(owner));
    TRY(labels_finish(owner));
    TRY(chunks_join(owner));
    if (!owner->request->like)
        owner->result->schema.features = all.features;
    if (!all.weighted) {
        memory_free(owner->result->weights);
        owner->result->weights = NULL;
    }
    return describe(owner, &all, self->unlabelled);
}

gbt_status read_libsvm(reading *self) {
    libsvm state = {.owner = self, .found = ALLOCATE_ZEROED(findings, self->threads)};
    if (!state.found)
        return OUT_OF_MEMORY();
    gbt_status status = read_rows(&state);
    for (int t = 0; t < self->threads; t++)
        memory_free(state.found[t].sorting);
    memory_free(state.found);
    return status;
}
