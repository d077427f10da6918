/* Reads a libsvm file: takes the steps in order, and says what was understood. */
#include "io/libsvm/libsvm.h"

/* In a file for prediction, "3:1" at the start of a line may be label:weight or a first pair, so
 * the file or a key has to settle it. */
typedef enum line_start {
    START_LABEL,    /* without a weight */
    START_WEIGHTED, /* label:weight, which can't be a pair */
    START_PAIR,     /* a pair or a query id, which can't be label:weight */
    START_EITHER,
    START_KINDS
} line_start;

/* `queried`: a query id follows `word`. `index` has the line's `count` other indices, ascending. */
static line_start line_start_of(span word, bool queried, const int32_t *index, int64_t count) {
    span value = word, key = span_take(&value, ':');
    if (key.end == word.end)
        return START_LABEL;
    if (span_is_word(key, "qid"))
        return START_PAIR;
    int64_t number = span_whole_number(key);
    if (number < 0 || queried)
        return START_WEIGHTED;
    for (int64_t i = 0; i < count && index[i] <= number; i++)
        if (index[i] == number)
            return START_WEIGHTED;
    double weight;
    (void)cell_classify(value, STYLE_POINT, &weight);
    return weight >= 0 ? START_EITHER : START_PAIR;
}

/* `first` has the first line that begins in each way, or 0 where there is none. */
static void line_starts_add(int64_t first[START_KINDS], line_start kind, int64_t line) {
    if (line > 0 && (first[kind] == 0 || line < first[kind]))
        first[kind] = line;
}

/* Returns whether the lines have no labels, and reports a fault if that is in doubt. */
static bool line_starts_lack_labels(const int64_t first[START_KINDS], input *file) {
    int64_t labelled = first[START_LABEL] ? first[START_LABEL] : first[START_WEIGHTED];
    if (first[START_PAIR] && labelled)
        input_fault(file, first[START_PAIR],
                    "this line has no label, but %s has; begin every line with one, or none",
                    input_line_name(file, labelled).text);
    if (first[START_EITHER] && !first[START_WEIGHTED] && (labelled || !first[START_PAIR]))
        input_fault(file, first[START_EITHER],
                    "this line has no plain label, and its first word could be index:value or "
                    "label:weight; %s, or add label_column=0 if it is label:weight",
                    labelled ? "put a label such as 0 before it"
                             : "add label_column=none if the lines have no labels");
    return first[START_PAIR] && !labelled;
}

/* What one thread has met, or all of them. */
typedef struct findings {
    int64_t features; /* the highest index + 1 */
    int64_t entries;
    int64_t unknown;  /* entries beyond the features of the request's schema */
    int64_t weighted; /* rows */
    int64_t starts[START_KINDS];
} findings;

typedef struct libsvm_thread {
    alignas(64) findings found;
    zero_survey zeros;
    row_buffer unkept; /* takes a line's entries if the result doesn't */
} libsvm_thread;

typedef struct libsvm {
    reading *owner;
    libsvm_thread *per_thread; /* [threads] */
    bool doubtful; /* lines may begin with their pairs, and no key says so or denies it */
    bool surveys_zeros;
} libsvm;

typedef struct line_parser {
    const libsvm *file;
    reading *owner;
    reader_thread *reader;
    libsvm_thread *own;
    libsvm_line text;
} line_parser;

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

static gbt_status parse_label(line_parser *self, span word, chunk *part) {
    reading *owner = self->owner;
    const int64_t row = part->first_row + part->rows;
    span label = word, weight = word;
    bool plain = span_length(word) == 1 && is_digit(*word.begin);
    if (!plain)
        label = span_take(&weight, ':');
    bool weighted = label.end < word.end;
    self->own->found.weighted += weighted;
    if (!plain && memchr(word.begin, ',', span_length(word)))
        input_fault(&owner->file, self->text.line,
                    "\"%.*s\" isn't one label; keep only one, or add format=csv if this is CSV",
                    SHOWN(word));
    if (!owner->request->objective)
        return GBT_OK;
    TRY(role_read(owner, part, (role_column){.role = ROLE_LABEL},
                  &(row_cell){label, self->text.line, row}));
    store_weight(
        owner, row, self->text.line,
        weighted ? weight_read(&owner->file, &self->reader->numbers, weight, self->text.line) : 1);
    return GBT_OK;
}

/* Takes the next entry off a line that has been checked; in `screening`, the next that has many
 * digits. False at the line's end. */
static bool next_entry(const char **at, bool screening, int32_t *index, span *value) {
    for (span word; word = take_word(at), word.begin < word.end;) {
        const span key = span_take(&word, ':');
        if (screening && (word.begin == word.end || !has_many_digits(word)))
            continue;
        const int64_t number = span_whole_number(key);
        *index = (int32_t)number, *value = word;
        if (number >= 0 && number < INT32_MAX)
            return true;
    }
    return false;
}

/* Reads again, from `at` on, the line's entries that aren't features as they are. */
static void derive_entries(const schema *columns, const char *at, const libsvm_line *line) {
    int32_t index;
    for (span value; columns->derives && next_entry(&at, false, &index, &value);) {
        const int32_t place = find_i32(line->index, (int32_t)line->count, index);
        double cell;
        if (!derivations[derivation_of(columns, index)].as_is && place >= 0 &&
            !isnan(line->values[place]) && cell_classify(value, STYLE_POINT, &cell) == CELL_NUMBER)
            (void)schema_derive(columns, index, cell, &line->values[place]);
    }
}

static void sample_line(reading *owner, const chunk *part, span label, const char *at) {
    sample_text(owner, part, sampled_label(0), span_take(&label, ':'));
    int32_t index;
    for (span value; next_entry(&at, owner->knots.stage == KNOTS_SCREENING, &index, &value);)
        sample_text(owner, part, index, value);
}

/* A model of a CSV file has learnt its zeros as numbers, and what a line leaves out is missing. */
static bool may_hide_zeros(const reading *self) {
    const schema *like = self->request->like;
    if (!like || like->layout.columns == 0 ||
        (self->params->missing_given && isnan(self->params->missing)))
        return false;
    const missing_rule rule = params_schema(self->params, like).missing;
    return !rule.has_number || rule.number != 0;
}

static gbt_status parse_row(line_parser *self, span first_word, chunk *part) {
    reading *owner = self->owner;
    libsvm_line *text = &self->text;
    findings *found = &self->own->found;
    if (owner->unlabelled)
        text->at = first_word.begin;
    else
        TRY(parse_label(self, first_word, part));
    const char *entries = text->at;
    TRY(libsvm_take_entries(text));
    if (self->file->surveys_zeros)
        TRY(zeros_note(&self->own->zeros, text));
    if (owner->result->values)
        derive_entries(deriving_schema(owner), entries, text);
    if (samples_row(owner, part, part->rows, text->line))
        sample_line(owner, part, first_word, entries);
    if (owner->request->objective)
        TRY(queries_note(self->reader, part,
                         &(row_cell){text->query, text->line, part->first_row + part->rows}));
    if (self->file->doubtful)
        line_starts_add(
            found->starts,
            line_start_of(first_word, span_length(text->query) > 0, text->index, text->count),
            text->line);
    if (owner->request->like)
        found->unknown += libsvm_drop_unknown(text, owner->request->like->features);
    if (text->count > 0)
        found->features = max_i64(found->features, text->index[text->count - 1] + 1);
    found->entries += text->count;
    part->entries += text->count;
    part->rows++;
    return GBT_OK;
}

static gbt_status parse_chunk(void *context, chunk *part, int thread) {
    libsvm *self = context;
    reading *owner = self->owner;
    table *result = owner->result;
    libsvm_thread *own = &self->per_thread[thread];
    line_parser parser = {self, owner, &owner->per_thread[thread], own,
                          .text = {&owner->file, &owner->per_thread[thread].numbers,
                                   &owner->per_thread[thread].scratch,
                                   text_loops_for(owner->params->cpu_level), .line = part->line}};
    libsvm_line *line = &parser.text;
    span text;
    TRY(chunk_load(owner, part, thread, &text));
    if (!result->values)
        TRY(row_buffer_reserve(&own->unkept, 0, part->marks + 1, true));
    for (line->at = text.begin; line->at < text.end; line->line++) {
        span first_word = take_word(&line->at);
        /* Without its label, a row with everything missing is a blank line. */
        if (first_word.begin < first_word.end || (owner->unlabelled && *line->at != '#')) {
            if (part->rows == part->row_room)
                return input_changed(&owner->file, part->line);
            const int64_t entry = part->first_entry + part->entries;
            if (result->values)
                result->row_start[part->first_row + part->rows] = entry;
            line->index = result->values ? result->index + entry : own->unkept.index;
            line->values = result->values ? result->values + entry : own->unkept.values;
            line->room = part->marks - part->entries;
            TRY(parse_row(&parser, first_word, part));
        }
        line->at = skip_line_end(find_line_end(line->at));
    }
    return GBT_OK;
}

/* For its entries alone. */
static gbt_status reload_chunk(const reloader *format, reload *job) {
    row_buffer *out = job->rows;
    input faults;
    input_init(&faults, "", NULL);
    number_reader numbers = number_reader_start(STYLE_POINT);
    libsvm_line line = {&faults, &numbers, job->scratch, format->loops, .at = job->text.begin};
    int64_t rows = 0, entries = out->row_start[0] = 0;
    for (; line.at < job->text.end; line.at = skip_line_end(find_line_end(line.at))) {
        if (span_length(take_word(&line.at)) == 0)
            continue;
        if (rows == job->part->rows)
            return GBT_OK;
        line.index = out->index + entries;
        line.values = out->values + entries;
        line.room = job->part->marks - entries;
        const char *words = line.at;
        TRY(libsvm_take_entries(&line));
        derive_entries(&format->fields.derived, words, &line);
        (void)libsvm_drop_unknown(&line, format->features);
        out->row_start[++rows] = entries += line.count;
    }
    job->intact =
        faults.fault_line == INT64_MAX && rows == job->part->rows && entries == job->part->entries;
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

static gbt_status describe(reading *self, const findings *all) {
    const table *result = self->result;
    const long long rows = job_rows(self), entries = all->entries;
    TRY(NOTE(self, "%lld row%s, %d feature%s, %lld value%s (libsvm)", rows, plural(rows),
             result->schema.features, plural(result->schema.features), entries, plural(entries)));
    if (all->weighted)
        TRY(NOTE(self, "%s", "a pair at the start of a line is read as label:weight"));
    if (self->unlabelled)
        TRY(NOTE(self, "%s", "the lines have no labels"));
    if (all->unknown)
        TRY(NOTE(self, "ignored %lld value%s of features that the training data didn't have",
                 (long long)all->unknown, plural(all->unknown)));
    if (schema_has_categories(&result->schema))
        TRY(NOTE(self, "%s", "values of categorical features are read as category codes"));
    return GBT_OK;
}

static void add_findings(findings *all, const findings *part) {
    all->features = max_i64(all->features, part->features);
    all->entries += part->entries;
    all->unknown += part->unknown;
    all->weighted += part->weighted;
    for (line_start kind = 0; kind < START_KINDS; kind++)
        line_starts_add(all->starts, kind, part->starts[kind]);
}

static gbt_status take_findings(void *context, byte_reader *bytes) {
    findings part;
    memcpy(&part, take_items(bytes, 1, sizeof part), sizeof part);
    add_findings(context, &part);
    return GBT_OK;
}

/* Parses every chunk, and adds up what the threads and the ranks met. */
static gbt_status parse_lines(libsvm *self, findings *all) {
    reading *owner = self->owner;
    const row_shape shape = {.least_bytes = owner->request->objective ? 2 : 1,
                             .labels = 1,
                             .weighted = true,
                             .sparse = true};
    *all = (findings){0};
    for (int t = 0; t < owner->threads; t++)
        zeros_free(&self->per_thread[t].zeros);
    TRY(chunks_parse(owner, shape, parse_chunk, self));
    for (int t = 0; t < owner->threads; t++) {
        add_findings(all, &self->per_thread[t].found);
        self->per_thread[t].found = (findings){0};
    }
    byte_buffer mine = {0};
    put_items(&mine, all, 1, sizeof *all);
    return share_bytes(owner->params->cluster, &mine, take_findings, all);
}

static bool is_doubtful(const reading *self) {
    return !self->request->objective && !self->unlabelled && !label_column_is(self, "none") &&
           !label_column_is(self, "0");
}

/* One plain label settles that all lines must have one. */
static bool may_lack_labels(const reading *self) {
    for (span rest = self->part.head; is_doubtful(self) && rest.begin < rest.end;) {
        span line = span_take_line(&rest), word = take_word(&line.begin);
        if (word.begin < word.end && line_start_of(word, false, NULL, 0) == START_LABEL)
            return false;
    }
    return is_doubtful(self);
}

static bool labels_seem_text(const reading *self) {
    int64_t cells[CELL_TYPES] = {0}, lines = 0;
    for (span rest = self->part.head; rest.begin < rest.end && lines < LEADING_ROWS; lines++) {
        span line = span_take_line(&rest), word = take_word(&line.begin);
        double value;
        cells[cell_classify(span_take(&word, ':'), STYLE_POINT, &value)]++;
    }
    return cells[CELL_TEXT] > 0 && cells[CELL_TEXT] >= cells[CELL_NUMBER];
}

bool libsvm_needs_rehearsal(const reading *self) {
    return may_lack_labels(self) || may_hide_zeros(self);
}

/* A training file gives its schema a rule. A later one may leave in doubt what it lacks. */
static gbt_status judge_zeros(libsvm *self, const findings *all) {
    reading *owner = self->owner;
    schema *columns = &owner->result->schema;
    zero_survey *zeros = &self->per_thread[0].zeros;
    for (int t = 1; t < owner->threads; t++)
        TRY(zeros_absorb(zeros, &self->per_thread[t].zeros));
    TRY(zeros_share(zeros, owner->params->cluster));
    if (!owner->request->like)
        return zeros_conclude(zeros, columns->features, &columns->missing);
    if (zeros->written.count > 0 ||
        all->entries - all->unknown == job_rows(owner) * columns->features)
        return GBT_OK;
    return FAIL(
        GBT_ERROR_DATA,
        "%s: the lines leave features out and have no zeros, but the training data had a "
        "cell for every feature; add missing=nan if those features are missing, and if they "
        "are zeros, write them out or train with missing=0",
        owner->file.path);
}

static gbt_status read_rows(libsvm *self) {
    reading *owner = self->owner;
    TRY(refuse_csv_keys(owner));
    TRY(schema_check_sparse(deriving_schema(owner)));
    TRY(part_cut(&owner->part,
                 &(cut_rules){.body = owner->part.head_start, .count_marks = count_pairs}));
    if (request_finds_classes(owner->request) && labels_seem_text(owner))
        labels_expect_text(owner);
    self->doubtful = is_doubtful(owner);
    self->surveys_zeros = !owner->request->like || may_hide_zeros(owner);
    owner->unlabelled |= !owner->request->objective && label_column_is(owner, "none");
    findings all;
    TRY(parse_lines(self, &all));
    if (self->doubtful && line_starts_lack_labels(all.starts, &owner->file)) {
        owner->unlabelled = true;
        self->doubtful = false;
        TRY(parse_lines(self, &all));
    }
    for (bool again = true; again;) {
        TRY(precision_judge(owner, (int32_t)all.features, &again));
        if (again)
            TRY(parse_lines(self, &all));
    }
    TRY(queries_finish(owner));
    TRY(labels_finish(owner));
    TRY(chunks_join(owner));
    schema *columns = &owner->result->schema;
    if (!owner->request->like)
        columns->features = (int32_t)all.features;
    if (owner->knots.added)
        TRY(schema_take_derivations(columns, &owner->knots.found));
    if (self->surveys_zeros)
        TRY(judge_zeros(self, &all));
    if (!all.weighted) {
        memory_free(owner->result->weights);
        owner->result->weights = NULL;
    }
    if (needs_source(owner))
        TRY(chunk_source_attach(
            owner, (reloader){reload_chunk, .sparse = true, .fields.derived = *columns}));
    return describe(owner, &all);
}

gbt_status read_libsvm(reading *self) {
    libsvm state = {.owner = self, .per_thread = ALLOCATE_ZEROED(libsvm_thread, self->threads)};
    if (!state.per_thread)
        return OUT_OF_MEMORY();
    gbt_status status = read_rows(&state);
    for (int t = 0; t < self->threads; t++) {
        row_buffer_free(&state.per_thread[t].unkept);
        zeros_free(&state.per_thread[t].zeros);
    }
    memory_free(state.per_thread);
    return status;
}
