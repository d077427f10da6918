/* The surveys of a table's columns: feeding them rows, and pooling those of all hosts. */
#ifndef GBT_DATA_SURVEY_H
#define GBT_DATA_SURVEY_H

#include "data/column_survey.h"

/* Set the first two, and leave the rest zero. */
typedef struct table_survey {
    const table *data;
    cut_request request;
    column_survey *columns; /* [count], by ascending id */
    int32_t count;
} table_survey;

/* Starts on those of the ascending `ids` that are new. Sparse rows add their own. */
gbt_status survey_add_columns(table_survey *self, const int32_t *ids, int32_t count);

/* Notes the table's own rows. A dense table's columns must be neighbours. */
gbt_status survey_rows(table_survey *self);

/* Leaves every host with what all have noted. */
gbt_status survey_pool(table_survey *self);

/* Forgets the columns. */
void survey_clear(table_survey *self);

#endif
