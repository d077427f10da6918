/* The state of the CSV reader, and its steps in the order they are taken. */
#ifndef GBT_IO_CSV_CSV_H
#define GBT_IO_CSV_CSV_H

#include "io/columns/category_stats.h"
#include "io/columns/name_index.h"
#include "io/csv/sample.h"
#include "io/source/chunks.h"

typedef enum field_kind {
    FIELD_NUMBER,
    FIELD_TEXT,  /* categories that this file defines */
    FIELD_KNOWN, /* categories that the request's schema names */
    FIELD_CODE,  /* categories that it only numbers */
} field_kind;

/* Where a feature comes from. */
typedef struct field {
    int32_t column;
    field_kind kind;
    int32_t run; /* FIELD_NUMBER: it and the features after it whose columns follow, and are too */
} field;

/* What one thread has met in one feature's column. */
typedef struct column_stats {
    dictionary levels;         /* FIELD_TEXT: its cells, up to one more than MAX_CATEGORIES */
    int64_t cells[CELL_TYPES]; /* the others, by type; FIELD_NUMBER doesn't count its numbers, and
                                  FIELD_KNOWN counts only blanks and, as text, unseen categories */
    int64_t text_line;         /* the first with text that isn't in `levels`; 0 if there is none */
    char *text;                /* the start of that text */
} column_stats;

/* A FIELD_TEXT feature, once all is parsed. */
typedef struct text_column {
    int32_t feature;
    dictionary *cells; /* in the sums */
    category_stats stats;
    int64_t twins[2]; /* see levels_find_twins */
} text_column;

/* What belongs to one thread; empty until it takes a chunk. */
typedef struct csv_worker {
    alignas(64) char *scratch; /* for its records */
    int64_t scratch_bytes;
    float *unkept;              /* [features]: takes a row if the result doesn't */
    column_stats *thread_stats; /* [features] */
    bool spare_filled;
} csv_worker;

typedef struct csv {
    reading *owner;

    /* The shape */
    char separator;
    int32_t width;     /* the cells of every row */
    int32_t columns;   /* `width`, or one less if the last column is spare: unnamed and empty */
    string_list names; /* [width]: the header; empty if there is none */
    name_index by_name;
    span header;        /* as written, in the owner's head; empty if there is none */
    int64_t first_line; /* of the header, or else of the first row */
    int32_t titles;     /* rows above the header */
    text_position body;
    bool *has_text;        /* [width]: whether a column seems to be text */
    int64_t *grouped_line; /* [width]: where its marks seem to group thousands, or 0 */

    /* The plan */
    column_list roles[ROLE_COUNT]; /* labelled either by ROLE_LABEL or by both bounds */
    int32_t features;
    field *fields;        /* [features] */
    bool *listed;         /* [width]: named in categorical_columns */
    dictionary *known;    /* [features]: the codes of FIELD_KNOWN; NULL in a training file */
    const char *matching; /* how columns were matched to the request's schema, in words */

    column_list others; /* of typed columns: the features that aren't plainly numbers */

    csv_worker *workers; /* [threads] */
    column_stats *sums; /* [features]: one worker's statistics, once they have absorbed the job's */
    text_column *texts; /* [text_count] */
    int32_t text_count;
    char mark;                   /* the decimal mark, once all is parsed */
    int64_t missing, unseen;     /* cells */
    string_list unseen_examples; /* one for each column that has any */
    string_list doubts;          /* notes about categorical columns */
} csv;

/* Columns that come typed from memory are read like a file's, with these in place of
 * csv_find_shape, csv_cut, the parsing of a chunk and csv_attach_source. Each is given the csv. */
typedef struct typed_steps {
    gbt_status (*find_shape)(csv *self);
    gbt_status (*cut)(csv *self);
    chunk_task *parse;
    gbt_status (*attach_source)(csv *self);
} typed_steps;

/* Takes a chunk's next row from such columns: the padded, trimmed `cells` of those that have a role
 * or are among `others`. */
gbt_status csv_take_cells(csv *self, chunk *part, const span *cells);

/* Finds the shape from the file's first records. */
gbt_status csv_find_shape(csv *self);

/* Each makes the plan: the first for a training file, the second through the request's schema. */
gbt_status csv_plan_training(csv *self);
gbt_status csv_plan_matching(csv *self);

/* Whether the request wants this role's cells, and the file has them. */
static inline bool csv_reads(const csv *self, column_role role) {
    return self->roles[role].count > 0 && (role == ROLE_MARGIN || self->owner->request->objective);
}

/* Predictions must line up with the rows, so an empty one counts. */
static inline bool csv_keeps_blanks(const csv *self) {
    return self->owner->request->like && !self->owner->request->objective;
}

/* Cuts the files' bodies into chunks of whole records. */
gbt_status csv_cut(csv *self);

/* Parses every chunk, leaving provisional codes in FIELD_TEXT columns. */
gbt_status csv_parse(csv *self);

/* Sets the sums, over all threads and ranks. Collective. */
gbt_status csv_sum_thread_stats(csv *self);

/* Reports the columns that can't be read as planned. If a FIELD_NUMBER column turns out to be text,
 * sets its `has_text` and `*again` instead. */
gbt_status csv_judge_columns(csv *self, bool *again);

/* Sets the schema's categories, and replaces the provisional codes. */
gbt_status csv_code_categories(csv *self);

/* Gives the joined result a source of its features. */
gbt_status csv_attach_source(csv *self);

/* Counts `count` cells that have this type and text, the first of them on `line`. */
gbt_status column_stats_add(column_stats *self, cell_type type, span text, int64_t line,
                            int64_t count);
void column_stats_free(column_stats *self);

/* A column as the user would name it in a parameter: by its header, or else by its index. */
typedef struct column_name {
    char text[64];
} column_name;

column_name csv_column_name(const csv *self, int32_t column);

#endif
