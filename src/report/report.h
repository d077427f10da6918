/* What a run shows to people: its scores by round, names, and reports as JSON or as a page. */
#ifndef GBT_REPORT_REPORT_H
#define GBT_REPORT_REPORT_H

#include "gbt/dataset.h"
#include "gbt/report.h"
#include "params/params.h"

/* ---- Scores ---- */

/* Every round has the same scores. `deviations` may be NULL. A failure changes nothing. */
gbt_status history_add(gbt_history *self, int64_t round, const gbt_score *scores,
                       const double *deviations, int64_t count);
/* Does nothing unless `has_best`. */
void history_note_best(gbt_history *self, bool has_best, int64_t round, double score);
void history_free(gbt_history *self);

/* The curve that early stopping follows, or would: never eval_train's. -1 if there is none. */
int64_t history_watched_curve(const gbt_history *self, const params *settings);

static inline bool history_has(const gbt_history *self, int64_t round) {
    return round >= self->first_round && round < self->first_round + self->rounds;
}

static inline gbt_point history_at(const gbt_history *self, int64_t series, int64_t round) {
    return self->points[(round - self->first_round) * self->curves + series];
}

/* ---- Names ---- */

const char *feature_label(const gbt_model_facts *model, int64_t feature, char spare[GBT_NAME_SIZE]);

/* Adds the name of one of the `width` floats that a row gets, and a NUL. */
void name_output(const gbt_model_facts *model, output_kind kind, int64_t column, int64_t width,
                 byte_buffer *name);

/* In the order of importance_type's words. */
typedef enum importance_type {
    BY_WEIGHT,
    BY_GAIN,
    BY_COVER,
    BY_TOTAL_GAIN,
    BY_TOTAL_COVER,
    IMPORTANCE_TYPES
} importance_type;

double importance_of(const gbt_importance *item, importance_type type);
void importance_sort(gbt_importance *items, int64_t count, importance_type type);

/* ---- Reports ---- */

enum { MOST_LISTED = 1000 }; /* features or columns on a page */

/* The caller's report, with what its handles say. All is borrowed. */
typedef struct report {
    gbt_report run;
    const params *settings;
    gbt_history scores; /* with the model's best round, if that has one */
    gbt_model_facts model;
    gbt_dataset_facts data;
    int64_t features;
    /* For the page alone. */
    gbt_importance *shares; /* [share_count], by total gain */
    int64_t share_count;
    gbt_column *columns; /* the first MOST_LISTED of column_count; or NULL */
    int64_t column_count;
} report;

/* Each needs the C locale. */
void report_json(const report *self, byte_buffer *text);
void report_page(const report *self, byte_buffer *page);

/* ---- The parts of the page ---- */

/* Any text, as text: never as markup, and with control characters as their pictures. */
void html_text(byte_buffer *page, const char *text);

/* Likewise between two pieces of markup, and unable to turn the direction of what follows. */
void html_name(byte_buffer *page, const char *before, const char *name, const char *after);

/* With commas between the thousands. */
void html_count(byte_buffer *page, int64_t count);

/* The style sheet, for light and dark screens of any width. */
extern const char html_style[];

/* A figure for each metric, with a curve for each set and the best round marked. */
void html_charts(byte_buffer *page, const gbt_history *scores);

/* The section on what was understood of the data. */
void html_columns(byte_buffer *page, const report *self);

#endif
