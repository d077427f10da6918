/* What to show people: the names of features and outputs, and the report of a run. */
#ifndef GBT_REPORT_H
#define GBT_REPORT_H

#include "gbt/model.h"
#include "gbt/tuning.h"

GBT_BEGIN_C

enum { GBT_NAME_SIZE = 24 };

/* Returns the model's name for a feature. If the feature has none, this writes a name such as "f3"
 * to the buffer `spare`, and returns that. NULL if there is no such feature. */
const char *gbt_feature_name(const gbt_model *booster, int64_t feature, char spare[GBT_NAME_SIZE]);

/* Calls `on_name` with the name of each float that gbt_predict gives for a row, in order. For a
 * model with the class "news" and the feature "age", names look like "news", "tree3" or
 * "news:age*bias". */
gbt_status gbt_prediction_names(const gbt_model *booster, const gbt_params *options,
                                gbt_line_callback *on_name, void *context);

/* Sorts by the measure `type`, a value of the parameter importance_type, with the largest first.
 * Features with equal values are sorted by their index. */
gbt_status gbt_importance_sort(gbt_importance *items, int64_t count, const char *type);

typedef struct gbt_setting {
    const char *key, *value;
    bool idle; /* it had no effect */
} gbt_setting;

/* Only `action` is required, and the report leaves out what is NULL. */
typedef struct gbt_report {
    /* The name of the command, which the report shows. "train", "cv" and "tune" also add learning
     * curves. "predict" leaves out the table of columns, because `data` may be the summary from
     * gbt_dataset_read_batches, which holds no rows. */
    const char *action;
    const char *subject, *config, *saved_to; /* the page's title, and the files that it names */
    const gbt_params *params;
    /* [setting_count]: the parameters to list, as the user wrote them. With NULL, the report lists
     * those that are set in `params`. */
    const gbt_setting *settings;
    int64_t setting_count;
    const gbt_model *model;
    const gbt_dataset *data;
    const gbt_history *history;
    const gbt_trials *trials;
    /* [importance_count]: the importance of the model's features, which the JSON report lists. */
    const gbt_importance *importance;
    int64_t importance_count;
    /* The rows of all workers together, and the number of rounds that were trained. */
    int64_t rows, rounds;
    /* If its `kind` is NULL, the report shows one rank on the CPU. */
    gbt_devices devices;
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
