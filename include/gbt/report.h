/* What to show people: the names of features and outputs, and the report of a run. */
#ifndef GBT_REPORT_H
#define GBT_REPORT_H

#include "gbt/model.h"
#include "gbt/tuning.h"

GBT_BEGIN_C

enum { GBT_NAME_SIZE = 24 };

/* The model's name for a feature, or else f and its index, which it writes to `spare`. NULL if
 * there is no such feature. */
const char *gbt_feature_name(const gbt_model *booster, int64_t feature, char spare[GBT_NAME_SIZE]);

/* Names in turn the floats that gbt_predict gives a row, as in "cat", "tree3" or "cat:age*bias". */
gbt_status gbt_prediction_names(const gbt_model *booster, const gbt_params *options,
                                gbt_line_callback *on_name, void *context);

/* Puts the largest first, and equals by index. `type` is a value of the key importance_type. */
gbt_status gbt_importance_sort(gbt_importance *items, int64_t count, const char *type);

typedef struct gbt_setting {
    const char *key, *value;
    bool idle; /* it had no effect */
} gbt_setting;

/* Only `action` is required, and the report leaves out what is NULL. */
typedef struct gbt_report {
    /* "train", "cv" and "tune" get learning curves, and "predict" no table of columns, as its data
     * may be the summary of batches. Any other word is only shown. */
    const char *action;
    const char *subject, *config, *saved_to; /* the page's title, and the files that it names */
    const gbt_params *params;
    const gbt_setting
        *settings; /* [setting_count]: the keys as given; NULL for those set in params */
    int64_t setting_count;
    const gbt_model *model;
    const gbt_dataset *data;
    const gbt_history *history;
    const gbt_trials *trials;
    const gbt_importance *importance; /* [importance_count] of `model`, for JSON to list */
    int64_t importance_count;
    int64_t rows, rounds; /* of the whole job; and those that were trained */
    gbt_devices devices;  /* without a kind, one rank on the CPU */
    struct {
        double read, bin, boost, predict, save;
    } seconds;
    struct gbt_traffic {
        int64_t calls, bytes;
        double seconds;
    } collective;
} gbt_report;

/* Calls `on_text` once, with the whole report. `format` is "json", or "html" for one web page that
 * loads nothing and runs no script. Collective if the parameters have a communicator. */
gbt_status gbt_report_write(const gbt_report *run, const char *format, gbt_line_callback *on_text,
                            void *context);

GBT_END_C

#endif
