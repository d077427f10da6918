/* Typed columns. A format names its columns and feeds their cells in, as numbers or texts. This
 * layer decides their roles, matches them to a schema, and makes features of them. */
#ifndef GBT_IO_COLUMNS_COLUMNS_H
#define GBT_IO_COLUMNS_COLUMNS_H

#include "io/columns/reading.h"
#include "io/source/text_loops.h"

/* Threads take a column's categories in runs of this many. */
enum { CATEGORY_RUN = 2048 };

static inline int64_t category_run_end(int64_t run, int64_t categories) {
    return min_i64((run + 1) * CATEGORY_RUN, categories);
}

/* Fills the empty `names` with the composed forms of a column's distinct `cells`, in the order of
 * their bytes, and sets each cell's value to its code. Those that are missing values get NaN and
 * no name. */
typedef struct missing_cells {
    bool markers;  /* such as NA */
    double number; /* written in `style`; or NaN */
    number_style style;
} missing_cells;

gbt_status categories_define(dictionary *cells, missing_cells missing, int threads,
                             string_list *names);

/* Makes a dictionary for each feature, in which the value of a category's name, trimmed and
 * composed, is its code. The caller frees them even after a failure. */
gbt_status categories_index(const schema *columns, dictionary **indexes);
void categories_free_indexes(dictionary *indexes, int32_t features);

/* The code of `text`; or else of the same text in another Unicode
 * form, or of the same whole number with or without ".0"; NaN if there is none. */
gbt_status categories_find(const dictionary *index, span text, float *code);

typedef struct category_stats {
    int64_t cells[CELL_TYPES];          /* sightings, by type */
    int64_t categories, dates, amounts; /* distinct texts: all, and those that look so */
    term first, first_text; /* the earliest, and of CELL_TEXT; without a count if none */
} category_stats;

/* The number `missing`, which may be NaN, counts as a marker. */
gbt_status category_stats_take(const dictionary *cells, number_style style, double missing,
                               int threads, category_stats *result);

/* What most of the texts are, if they stand for quantities: "dates" or "formatted numbers".
 * Otherwise NULL. */
const char *category_stats_quantity(const category_stats *self);

/* So few distinct texts may be categories, whatever they look like. */
enum { HANDFUL = 10 };

/* What the distinct `texts` of so many `cells` are instead of categories, or NULL. */
gbt_status categories_suspect(const dictionary *texts, const category_stats *stats, int64_t cells,
                              const char **complaint);

/* Finds the first name that differs from an earlier one only in case, width or a final full stop.
 * Both positions are -1 if there is none. */
gbt_status categories_find_twins(const string_list *names, int threads, int64_t twins[2]);

typedef enum field_kind {
    FIELD_NUMBER,
    FIELD_TEXT,  /* categories that this input defines */
    FIELD_KNOWN, /* categories that a schema names */
    FIELD_CODE,  /* categories that it only numbers */
} field_kind;

/* A column that yields features. Its kind says how a cell becomes a number or a code, and its
 * derivation how that becomes features. */
typedef struct field {
    int32_t column, feature; /* the first that it yields */
    field_kind kind;
    derivation how;
    bool as_is;    /* a fast path may store the number or the code as its feature */
    bool looks_up; /* it is `as_is`, and has names */
    int32_t
        run; /* of numbers that are: it and the fields after it whose columns follow, and are too */
} field;

typedef struct field_list {
    field *items; /* [count] */
    int32_t count, features;
    dictionary *known; /* [features]: the codes of FIELD_KNOWN, or NULL */
    schema derived;    /* borrowed: the kinds of the features that aren't as_is */
} field_list;

/* Appends to a list that has room. */
void fields_add(field_list *self, int32_t column, field_kind kind, derivation how);
void fields_free(field_list *self);

/* What one thread has met in one field's column. */
typedef struct column_stats {
    dictionary categories;     /* FIELD_TEXT: its cells, up to one more than MAX_CATEGORIES */
    int64_t cells[CELL_TYPES]; /* the others, by type; FIELD_NUMBER doesn't count its numbers, and
                                  FIELD_KNOWN counts only blanks and, as text, unseen categories */
    int64_t text_line; /* the first with text that isn't in `categories`; 0 if there is none */
    char *text;        /* the start of that text */
} column_stats;

/* A FIELD_TEXT column, once all is parsed. */
typedef struct text_column {
    int32_t field;
    dictionary *cells; /* in the sums */
    category_stats stats;
    int64_t twins[2]; /* see categories_find_twins */
} text_column;

typedef struct column_set {
    reading *owner;

    /* The shape, which the format sets */
    int32_t width;     /* the cells of every row */
    int32_t columns;   /* `width`, or one less if the last column is spare: unnamed and empty */
    string_list names; /* [width]: the header; empty if there is none */
    name_index by_name;
    int64_t first_line; /* of the header, or else of the first row */
    bool *has_text;     /* [width]: whether a column seems to be text */

    /* The plan */
    column_list roles[ROLE_COUNT]; /* labelled either by ROLE_LABEL or by both bounds */
    role_column *wanted;           /* [wanted_count]: those of them that the request needs */
    int32_t wanted_count;
    field_list fields;
    bool *listed;         /* [width]: named in categorical_columns */
    int32_t row_numbers;  /* one of pandas' index columns that was left out, plus 1; or 0 */
    const char *matching; /* how columns were matched to the request's schema, in words */

    /* What was met */
    column_stats **per_thread; /* [threads][fields]; NULL until a thread takes a chunk */
    column_stats *sums;        /* one thread's, once they have absorbed the job's */
    text_column *texts;        /* [text_count] */
    int32_t text_count;
    int64_t missing, unseen;     /* cells */
    string_list unseen_examples; /* one for each column that has any */
    string_list doubts;          /* notes about categorical columns */
} column_set;

/* A format takes these steps in order, on a set that has only its owner, and then frees it. From
 * columns_parse on they are collective. */
gbt_status columns_start(column_set *self, int32_t width);
gbt_status columns_add_name(column_set *self, span name);
/* Chooses the roles and the fields, and forgets any rows that were parsed by an earlier plan. */
gbt_status columns_plan(column_set *self);
/* `parse` gives a chunk's `wanted` cells to role_read, and those of its fields to field_read. */
gbt_status columns_parse(column_set *self, chunk_task *parse, void *context);
/* Reports the columns that can't be read as planned. If a FIELD_NUMBER column turns out to be text,
 * sets its `has_text` and `*again` instead. So does the search for knots, until it is settled. */
gbt_status columns_judge(column_set *self, bool *again);
/* Decides the queries, the classes and the categories, and completes the result and its schema. */
gbt_status columns_finish(column_set *self);
/* Gives the fields, with their final codes, to a source that will read the rows again. The caller
 * frees them even after a failure. */
gbt_status columns_lend_fields(column_set *self, field_list *fields);
gbt_status columns_describe(const column_set *self);
void columns_free(column_set *self);

/* For columns_finish: sets the schema's categories, and replaces the provisional codes. */
gbt_status columns_code_categories(column_set *self);
/* Then replaces those that a FIELD_TEXT field got in one chunk, which lie `stride` floats apart. */
void columns_recode(const column_set *self, const chunk *part, int32_t which, float *features,
                    int64_t count, int64_t stride);
/* Frees only what was met. */
void columns_forget(column_set *self);

/* A column in a message: by its header, or else by its index. */
typedef struct column_name {
    char text[64];
} column_name;

column_name columns_name(const column_set *self, int32_t column);

/* A column as the value of a key, which can be pasted into a shell or a config file. */
column_name columns_argument(const column_set *self, int32_t column);

/* Makes features of cells, on one thread. */
typedef struct field_reader {
    const field_list *fields;
    number_reader *numbers;
    /* Both are NULL for rows that are read again, of which nothing is counted or reported. */
    column_set *set;
    column_stats *stats; /* [fields] */
} field_reader;

/* Counts `count` cells that have this type and text, the first of them on `line`. */
gbt_status column_stats_add(column_stats *self, cell_type type, span text, int64_t line,
                            int64_t count);

/* A cell's text without its outer spaces, unless the schema has a category with just those. */
static inline span field_text_of(const field_reader *self, int32_t which, span written) {
    const field *source = &self->fields->items[which];
    const span text = span_trim(written);
    const bool named = source->kind == FIELD_KNOWN && span_length(text) < span_length(written) &&
                       dictionary_find(&self->fields->known[source->feature], written);
    return named ? written : text;
}

gbt_status field_reader_start(column_set *set, int thread, field_reader *self);

/* Writes the features that field `which` yields for a padded, trimmed `text`, which `count` cells
 * have from `line` on. FIELD_TEXT gets the thread's provisional code in place of them. */
gbt_status field_read(const field_reader *self, int32_t which, span text, int64_t line,
                      int64_t count, float *features);

static inline bool field_derive(const field_list *self, const field *source, double cell,
                                float *features) {
    return derivations[source->how].derive(feature_kind_of(&self->derived, source->feature), cell,
                                           features);
}

static inline bool field_has_names(const field *source) {
    return source->kind == FIELD_TEXT || source->kind == FIELD_KNOWN;
}

PORTABLE const dictionary *field_names(const field_reader *self, int32_t which) {
    const field *source = &self->fields->items[which];
    return source->kind == FIELD_TEXT ? &self->stats[which].categories
                                      : &self->fields->known[source->feature];
}

/* The fast path for a field that `looks_up`: takes what a search of its names found. */
PORTABLE bool field_take_term(field_kind kind, term *found, int64_t count, float *feature) {
    if (!found)
        return false;
    if (kind == FIELD_TEXT)
        found->count += count;
    *feature = found->value;
    return true;
}

/* One chunk to parse again. Its text was found faultless, but the file may have changed since. */
typedef struct reload {
    span text;         /* padded and writable */
    const chunk *part; /* with its rows and entries */
    row_buffer *rows;  /* has room for those rows, and for an entry for each mark */
    byte_buffer *scratch;
    bool intact; /* to be set if the text gave just those rows */
} reload;

/* What a format keeps for that. */
typedef struct reloader {
    gbt_status (*parse)(const struct reloader *self, reload *job);
    bool sparse;
    field_list fields;
    number_reader numbers;
    char separator;
    int32_t width;
    int32_t features; /* this and the next are set for it */
    const text_loops *loops;
} reloader;

/* Gives the joined result a source that parses its chunks on demand. That takes over the shards
 * and, even after a failure, the fields. */
gbt_status chunk_source_attach(reading *self, reloader format);

#endif
