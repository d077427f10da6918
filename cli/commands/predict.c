/* gbt predict. */
#include <malloc.h>
#include <string.h>
#include <sys/stat.h>

#include "commands/commands.h"

/* The floats that are held at once, unless one row has more. */
enum { BATCH_FLOATS = 1 << 23 };

enum { KEPT_BYTES = 16 << 20 };

typedef struct prediction {
    int64_t width;        /* floats for each row */
    int64_t *indices;     /* [width] if SHAP values are printed as pairs, or NULL */
    const char **classes; /* [class_count] cells if classes are printed by name, or NULL */
    float *values;        /* [capacity][width] */
    int64_t capacity;
    int64_t step; /* the most rows between two looks at the progress bar */
    int64_t rows; /* so far */
    job *call;
    outcome result;     /* of the latest batch or name */
    int64_t named;      /* columns so far */
    int64_t line_width; /* values on a line: a row's, or in XGBoost's form one */
} prediction;

/* The library has the last word, as pred_margin also chooses the output. */
static bool asks_for(const job *call, const char *output) {
    char chosen[32] = "";
    (void)gbt_params_get(call->params, "output", chosen, sizeof chosen, &(int64_t){0});
    return strcmp(chosen, output) == 0;
}

/* The value of these two objectives is a class. */
static bool predicts_classes(const job *call) {
    const char *objective = call->facts.objective;
    return asks_for(call, "class") ||
           (asks_for(call, "value") &&
            (strcmp(objective, "multi:softmax") == 0 || strcmp(objective, "binary:hinge") == 0));
}

/* A pair's index is the column that its value would have in the full row. */
static outcome plan_pairs(job *call, prediction *self) {
    const gbt_model_facts *model = &call->facts;
    gbt_importance *used;
    int64_t count;
    STEP(load_importance(call, &used, &count));
    self->width = model->outputs * (count + 1);
    self->indices = allocate(self->width, sizeof *self->indices);
    for (int64_t at = 0; at < self->width; at++) {
        int64_t output = at / (count + 1), place = at % (count + 1);
        self->indices[at] = output * (model->features + 1) +
                            (place < count ? used[place].feature : model->features);
    }
    return DONE;
}

static outcome plan_rows(job *call, prediction *self) {
    const gbt_model_facts *model = &call->facts;
    if (asks_for(call, "shap") && model->features > GBT_MOST_SHAP_FEATURES)
        return plan_pairs(call, self);
    CALL(gbt_prediction_size(call->model, call->params, &self->width));
    if (self->width == 0)
        return COMPLAIN(FAILED, "the model has no trees, so there are no leaves to print");
    if (predicts_classes(call) && model->class_count > 0)
        self->classes = allocate(model->class_count, sizeof *self->classes);
    for (int64_t code = 0; self->classes && code < model->class_count; code++)
        self->classes[code] = quoted(model->class_names[code], GBT_FOR_CSV);
    return DONE;
}

static outcome write_classes(const job *call, const prediction *self, int64_t count) {
    char text[BUFSIZ];
    size_t used = 0;
    for (int64_t at = 0; at < count; at++) {
        int64_t code = (int64_t)self->values[at];
        if (code >= call->facts.class_count)
            return COMPLAIN(FAILED, "the model has no name for class %lld", (long long)code);
        size_t size = strlen(self->classes[code]);
        if (used + size < sizeof text) {
            memcpy(text + used, self->classes[code], size);
            used += size;
        } else {
            CALL(gbt_output_write(call->output, text, (int64_t)used));
            CALL(gbt_output_write(call->output, self->classes[code], (int64_t)size));
            used = 0;
        }
        text[used++] = (at + 1) % self->line_width ? ',' : '\n';
    }
    return checked(gbt_output_write(call->output, text, (int64_t)used));
}

static outcome write_batch(const job *call, const prediction *self, int64_t rows) {
    if (self->classes)
        return write_classes(call, self, rows * self->width);
    if (self->indices)
        return checked(
            gbt_output_write_pairs(call->output, self->indices, self->values, rows, self->width));
    return checked(gbt_output_write_rows(call->output, call->params, self->values,
                                         rows * self->width / self->line_width, self->line_width));
}

static outcome predict_batch(job *call, prediction *self, const gbt_dataset *batch) {
    gbt_report *done = &call->report;
    gbt_dataset_facts facts;
    CALL(gbt_dataset_describe(batch, &facts));
    for (int64_t first = 0, rows; first < facts.rows; first += rows) {
        rows = self->capacity < facts.rows - first ? self->capacity : facts.rows - first;
        rows = rows < self->step ? rows : self->step;
        progress_predicted(&call->log, self->rows);
        double start = now();
        CALL((self->indices ? gbt_predict_compact_shap : gbt_predict_part)(
            call->model, call->params, batch, first, rows, self->values, rows * self->width));
        double predicted = now();
        STEP(write_batch(call, self, rows));
        done->seconds.predict += predicted - start;
        done->seconds.save += now() - predicted;
        self->rows += rows;
        self->step *= rows == self->step && now() - start < 0.1 ? 2 : 1;
    }
    return DONE;
}

static gbt_status take_batch(void *context, const gbt_dataset *batch) {
    prediction *self = context;
    self->result = predict_batch(self->call, self, batch);
    return self->result == DONE ? GBT_OK : GBT_ERROR_IO;
}

/* The time that no batch spent on predicting or writing is the reader's. */
static outcome stream_rows(job *call, prediction *self, const char *data) {
    gbt_report *done = &call->report;
    done->subject = data;
    const double start = now();
    const gbt_status status =
        gbt_dataset_read_batches(data, call->params, call->model, take_batch, self, &call->data);
    STEP(self->result);
    CALL(status);
    done->seconds.read += now() - start - done->seconds.predict - done->seconds.save;
    return report_data(call);
}

/* A bar would get in the way of predictions that reach the terminal, even through a pipe. */
static void plan_progress(job *call, prediction *self, const char *path) {
    enum { FIRST_STEP = 256 };
    struct stat file;
    if (stat(path, &file) == 0 && !S_ISREG(file.st_mode))
        call->log.has_bars = false;
    self->step = call->log.has_bars ? FIRST_STEP : INT64_MAX;
}

static void write_name(void *context, const char *name) {
    prediction *self = context;
    gbt_output *output = self->call->output;
    const char *cell = quoted(name, GBT_FOR_CSV), *end = ++self->named < self->width ? "," : "\n";
    if (self->result == DONE)
        self->result = checked(gbt_output_write(output, cell, (int64_t)strlen(cell)));
    if (self->result == DONE)
        self->result = checked(gbt_output_write(output, end, 1));
}

static outcome open_output(job *call, prediction *self, const char *path) {
    const settings *keys = &call->settings;
    const bool named = settings_number(keys, "output_header");
    self->line_width = keys->xgboost_form ? 1 : self->width;
    if (named && (self->indices || self->line_width != self->width))
        return COMPLAIN(WRONG_CALL, "output_header=1 needs columns, but %s; leave it out",
                        self->indices ? "these SHAP values come as index:value pairs"
                                      : "task=pred writes one value a line");
    CALL(gbt_output_open_together(path, call->params, &call->output));
    if (named && call->rank == 0)
        CALL(gbt_prediction_names(call->model, call->params, write_name, self));
    return self->result;
}

outcome run_predict(job *call) {
    prediction self = {.call = call};
    const settings *keys = &call->settings;
    gbt_report *done = &call->report;
    const char *data = test_data_path(keys), *path = output_path(keys, "name_pred", "pred.txt");
    if (!data)
        return COMPLAIN(WRONG_CALL, "there is nothing to predict; add %sdata=FILE",
                        keys->xgboost_form ? "test:" : "");
    STEP(check_output(call, "name_pred", path));
    STEP(check_devices(call));
    /* What the loader and each batch free is needed again at once, and new pages are slow. */
    (void)mallopt(M_MMAP_THRESHOLD, KEPT_BYTES);
    (void)mallopt(M_TRIM_THRESHOLD, 2 * KEPT_BYTES);
    STEP(load_model(call));
    STEP(plan_rows(call, &self));
    self.capacity = self.width < BATCH_FLOATS ? BATCH_FLOATS / self.width : 1;
    self.values = allocate(self.capacity * self.width, sizeof *self.values);
    plan_progress(call, &self, path);
    STEP(open_output(call, &self, path));
    STEP(stream_rows(call, &self, data));
    settings_log_notices(keys);
    double start = now();
    CALL(gbt_output_commit(call->output));
    done->seconds.save += now() - start;
    if (keys->xgboost_form) {
        log_clock(LOG_NORMAL);
        log_text(LOG_NORMAL, "Writing prediction to %s\n", path);
    } else if (strcmp(path, STANDARD_OUTPUT) != 0) {
        log_text(LOG_NORMAL, "predicted %lld rows; saved to %s\n", (long long)done->rows, path);
    }
    return DONE;
}
