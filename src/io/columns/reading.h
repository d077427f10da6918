/* The state of one call of read_table, and the steps that all formats share.
 *
 * Each rank takes a run of the input and cuts it into chunks of whole records, with a bound on the
 * rows in each, so that every chunk can be parsed straight into its place in the result. The ranks
 * then pool what they met, and each comes to the same decisions. */
#ifndef GBT_IO_COLUMNS_READING_H
#define GBT_IO_COLUMNS_READING_H

#include "data/knots.h"
#include "io/columns/cell.h"
#include "io/columns/dictionary.h"
#include "io/columns/request.h"
#include "io/source/input.h"

/* What belongs to one thread, which meets its chunks in the order of the file. */
typedef struct reader_thread {
    alignas(CACHE_LINE) number_reader numbers;
    dictionary labels;
    byte_buffer queries; /* where its chunks' rows change their query ids */
    int64_t id_length;   /* of the last id, which ends those bytes */
    byte_buffer scratch; /* for the format's own use */
    byte_buffer sample;  /* for the search for knots */
} reader_thread;

typedef struct reading {
    read_request *request; /* a copy, as an open objective may change */
    const params *params;
    const char *keys[ROLE_COUNT]; /* of the parameters or the path's suffix, or NULL */
    table *result;
    string_list *notes;
    input file;
    input_part part;
    int threads;
    reader_thread *per_thread; /* [threads] */

    number_style style;
    bool unlabelled;  /* libsvm lines begin with their pairs */
    bool rehearsing;  /* batches are checked and counted, but not delivered */
    int64_t row_room; /* the length of a label column until the chunks are joined */
    int64_t *lines;   /* [rows]: where each row's weight is written; kept only for ranking */
    struct margin_cursor *margins; /* how far the side files' have been given out, or NULL */
    knot_search knots;

    /* Of the whole job, in rows. */
    int64_t *rank_start;  /* [ranks + 1] */
    int64_t *shard_start; /* [shards + 1], in the same block, as are the file's rank_lines */
    int64_t queries;
    int64_t *query_start; /* [queries + 1]; NULL if the rows aren't grouped */
    int32_t side_margins; /* how many a row has in side files */
} reading;

static inline bool reads_labels_of(const reading *self, label_kind kind) {
    return self->request->objective && self->request->objective->labels == kind;
}

static inline int64_t job_rows(const reading *self) {
    return self->rank_start[worker_count(self->params->cluster)];
}

static inline int64_t first_own_row(const reading *self) {
    return self->rank_start[worker_rank(self->params->cluster)];
}

static inline bool searches_knots(const reading *self) {
    return !self->request->like || self->request->adds_knots;
}

/* What says how numbers become features. */
static inline const schema *deriving_schema(const reading *self) {
    return searches_knots(self) ? &self->knots.found : self->request->like;
}

/* Adds a line that names the file to the notes. */
#define NOTE(self, format, ...)                                                                    \
    string_list_format((self)->notes, "%s: " format, (self)->file.path, __VA_ARGS__)

/* Runs `run` on every chunk. Each thread meets its chunks in order. */
typedef gbt_status chunk_task(void *context, chunk *part, int thread);
gbt_status chunks_each(reading *self, chunk_task *run, void *context);

/* Gives the chunk's text, padded and scrubbed, in the thread's buffer, and marks the chunk as that
 * thread's and as empty. */
gbt_status chunk_load(reading *self, chunk *part, int thread, span *text);

/* What a file's rows have. */
typedef struct row_shape {
    int64_t least_bytes; /* no row is shorter */
    int32_t labels, margins;
    bool weighted;
    bool sparse;      /* a chunk has at most as many entries as marks */
    int32_t features; /* if not sparse */
} row_shape;

/* Gives each chunk a place in the result for what the request doesn't skip of `shape`, and runs
 * `parse` on it; batches are delivered as they fill. The result's `values` are NULL if features
 * need only be checked. Collective: all ranks then have the same fault, and the job's counts. */
gbt_status chunks_parse(reading *self, row_shape shape, chunk_task *parse, void *context);

/* Closes the gaps that chunks left in the result, and sets its row count. Fails if the job has no
 * rows. */
gbt_status chunks_join(reading *self);

/* precision.c: while a training file is parsed, the cells of a sample of rows are read as doubles
 * too. A row's position isn't known at first, so then its line decides. */

/* For chunks_parse, which gives the rank's lines. Collective. */
gbt_status precision_aim(reading *self, int64_t lines, int32_t width);

/* Of the row that is the `row`th of its chunk. */
static inline bool samples_row(const reading *self, const chunk *part, int64_t row, int64_t line) {
    return knot_search_takes(&self->knots,
                             self->knots.stage == KNOTS_SCREENING ? line : part->position + row);
}

/* Whether a number so written is worth screening: a float tells seven digits apart. */
static inline bool has_many_digits(span text) {
    const size_t length = span_length(text) - (*text.begin == '-');
    return length > 8 || (length == 8 && non_digits(load_word(text.end - 8) ^ EACH_BYTE('0')) == 0);
}

/* What stands for a label in place of a feature. */
static inline int32_t sampled_label(int32_t which) {
    return -1 - which;
}

void sample_text(reading *self, const chunk *part, int32_t feature, span text);
void sample_number(reading *self, const chunk *part, int32_t feature, double value);

/* Adds the other workers' cells. */
gbt_status share_sample(communicator *cluster, byte_buffer *sample);

/* Refuses labels that floats can't hold, and sets `*again` if the rows are to be parsed once more:
 * for a larger sample, or with the knots that were found. Collective. */
gbt_status precision_judge(reading *self, int32_t features, bool *again);

/* Whether the result's features are yet to be given a source. */
static inline bool needs_source(const reading *self) {
    return !self->result->values && !self->request->on_batch;
}

/* A padded, trimmed cell, with the row of the result that it belongs to. */
typedef struct row_cell {
    span text;
    int64_t line, row;
} row_cell;

/* A column that has a role, and which of that role's it is. */
typedef struct role_column {
    column_role role;
    int32_t which, column;
} role_column;

/* Stores a cell in the result, or reports its fault. A class gets a provisional code, since what it
 * means depends on all the others. One label serves as both ends of an interval, and a row's lower
 * bound comes before its upper. */
gbt_status role_take_text(reading *self, chunk *part, role_column source, const row_cell *cell);

/* Likewise for a number, of which `cell` has no text. Returns false if its text is needed. */
bool role_take_number(reading *self, const chunk *part, role_column source, const row_cell *cell,
                      double number);

static inline float *label_place(const reading *self, int32_t which, int64_t row) {
    return &self->result->labels[which * self->row_room + row];
}

static inline bool labels_are_classes(const reading *self) {
    return reads_labels_of(self, LABELS_CLASSES) ||
           (reads_labels_of(self, LABELS_BINARY) && self->result->label_columns == 1);
}

/* A provisional code is negative, so that a probability can stand for itself beside it. */
static inline float provisional_code(const dictionary *seen, const term *found) {
    return (float)(seen->terms - found - 1);
}

static inline void store_weight(reading *self, int64_t row, int64_t line, float weight) {
    self->result->weights[row] = weight;
    if (self->lines)
        self->lines[row] = line;
}

/* Records the query id of a row of `part`; rows that continue a query may be left out. An empty id
 * stands for none. */
gbt_status queries_note(reader_thread *reader, chunk *part, const row_cell *id);

/* As role_take_text, and quick for a query id, a plain weight or label, or a class that the thread
 * has met. */
PORTABLE gbt_status role_read(reading *self, chunk *part, role_column source,
                              const row_cell *cell) {
    reader_thread *own = &self->per_thread[part->thread];
    float weight;
    if (source.role == ROLE_GROUP && cell->text.begin < cell->text.end)
        return queries_note(own, part, cell);
    if (source.role == ROLE_WEIGHT && parse_plain(cell->text, own->numbers.mark, &weight) &&
        weight >= 0) {
        store_weight(self, cell->row, cell->line, weight);
        return GBT_OK;
    }
    if (source.role != ROLE_LABEL)
        return role_take_text(self, part, source, cell);
    const objective *task = self->request->objective;
    float *label = label_place(self, source.which, cell->row);
    const term *found = own->labels.count ? dictionary_find_padded(&own->labels, cell->text) : NULL;
    if (found) {
        *label = provisional_code(&own->labels, found);
        return GBT_OK;
    }
    if ((task->labels == LABELS_REAL || task->labels == LABELS_RELEVANCE) &&
        parse_plain(cell->text, own->numbers.mark, label) &&
        (task->range == RANGE_ANY || !objective_label_need(task, &self->params->loss, *label)))
        return GBT_OK;
    return role_take_text(self, part, source, cell);
}

/* Whether a double rounds to the float that its shortest text would: it doesn't lie just halfway
 * between two. */
PORTABLE bool rounds_as_text(double number) {
    return (fabs(number) >= FLT_MIN || number == 0) && !is_between_floats(number);
}

/* As role_take_number, and quick for a label that may have any size. */
PORTABLE bool role_read_number(reading *self, const chunk *part, role_column source,
                               const row_cell *cell, double number) {
    const objective *task = self->request->objective;
    if (source.role != ROLE_LABEL || task->labels != LABELS_REAL || task->range != RANGE_ANY ||
        !(fabs(number) <= FLT_MAX) || !rounds_as_text(number))
        return role_take_number(self, part, source, cell, number);
    *label_place(self, source.which, cell->row) = (float)(number + 0.0);
    return true;
}

/* Each returns the number in a padded, trimmed cell, and reports its faults. */
float weight_read(input *file, number_reader *numbers, span text, int64_t line);
float margin_read(input *file, number_reader *numbers, span text, int64_t line);

gbt_status weights_make_room(reading *self, int64_t rows);

/* Refuses keys that don't fit the objective or each other. */
gbt_status labels_check_keys(const reading *self);
/* Likewise for a number of label columns. */
gbt_status labels_check_columns(const reading *self, int32_t count);

/* A format calls this before it parses, if most of its first LEADING_ROWS labels are text. */
enum { LEADING_ROWS = 256 };
void labels_expect_text(reading *self);

/* Reports a fault if such labels, now that all are known, are unlikely to be classes. */
gbt_status labels_judge_text(reading *self, const dictionary *labels, bool *are_classes);

/* Decides the classes, and replaces the provisional codes in chunks that are yet to be joined.
 * Fails if the file has any fault by then. */
gbt_status labels_finish(reading *self);

/* Says what the classes are, if the labels were recoded. */
gbt_status labels_describe(reading *self);

/* Binary labels that are written in more ways than this can only be probabilities. */
enum { MAX_BINARY_SPELLINGS = 1000 };

static inline bool is_probability(double value) {
    return value >= 0 && value <= 1;
}

/* `labels` has at least one, in order of first appearance. Sets each one's value, or reports a
 * fault; in a training file whose labels are recoded, also sets the schema's classes. */
gbt_status classes_decide(reading *self, dictionary *labels);

void fault_unusable_label(reading *self, span text, int64_t line);

/* Sets the job's queries from the ids in the chunks, or reports a fault. Collective. */
gbt_status queries_finish(reading *self);

/* Which of the job's queries has this one of its rows. */
int64_t query_of_row(const reading *self, int64_t row);

/* Makes sure that the rows of each of the result's queries weigh the same: a ranking objective
 * insists, and any other does without the queries. The reading's lines may be those of side files.
 * Collective. */
gbt_status queries_check_weights(reading *self, bool in_side_files);

/* Moves each query's rows to the rank on which it begins, updates rank_start, and gives the joined
 * result its own queries. Collective. */
gbt_status hand_over_queries(reading *self);

/* Query sizes and weights from side files, if there are any. Both are collective. */
gbt_status side_queries_read(reading *self);
gbt_status side_weights_read(reading *self);

bool side_files_exist(const reading *self, side_kind kind);

/* Fails if the schema needs base margins, and neither columns nor side files have them. */
gbt_status margins_check_sources(const reading *self, bool in_columns);

/* Checks any such files against the rows, and sets side_margins. Collective. */
gbt_status side_margins_scan(reading *self);

/* Says where they come from, or that they are lacking. */
gbt_status side_margins_describe(reading *self);

/* Gives the result's rows, which are the rank's next, the margins that were scanned, if any. */
gbt_status side_margins_take(reading *self);
void side_margins_close(reading *self);

#endif
