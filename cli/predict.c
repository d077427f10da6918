/* gbt predict. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "csv_cell.h"
#include "files.h"
#include "inputs.h"

/* The floats that are held at once, unless one row has more. */
enum { BATCH_FLOATS = 1 << 23 };

/* What the command owns, beyond its job. */
typedef struct prediction {
    int64_t width;    /* floats for each row */
    int64_t *indices; /* [width] if SHAP values are printed as pairs, or NULL */
    char **classes;   /* [class_count] cells if classes are printed by name, or NULL */
    float *values;    /* [rows of a batch][width] */
    gbt_output *output;
} prediction;

static bool asks_for(const job *call, const char *output) {
    return strcasecmp(settings_text_or_default(&call->settings, "output"), output) == 0;
}

/* A pair's index is the column that its value would have in the full row. */
static outcome plan_pairs(const job *call, prediction *self) {
    const gbt_model_facts *model = &call->report.model;
    int64_t count;
    CALL(gbt_model_importance(call->model, NULL, 0, &count));
    self->width = model->outputs * (count + 1);
    self->indices = calloc((size_t)self->width, sizeof *self->indices);
    gbt_importance *used = calloc((size_t)count + 1, sizeof *used);
    outcome result = used && self->indices
                         ? checked(gbt_model_importance(call->model, used, count, &count))
                         : NO_MEMORY();
    for (int64_t at = 0; result == DONE && at < self->width; at++) {
        int64_t output = at / (count + 1), place = at % (count + 1);
        self->indices[at] = output * (model->features + 1) +
                            (place < count ? used[place].feature : model->features);
    }
    free(used);
    return result;
}

static outcome plan_classes(const gbt_model_facts *model, prediction *self) {
    self->classes = calloc((size_t)model->class_count, sizeof *self->classes);
    if (!self->classes)
        return NO_MEMORY();
    for (int64_t code = 0; code < model->class_count; code++) {
        self->classes[code] = csv_cell(model->class_names[code]);
        if (!self->classes[code])
            return NO_MEMORY();
    }
    return DONE;
}

static outcome plan_rows(const job *call, prediction *self) {
    const gbt_model_facts *model = &call->report.model;
    if (asks_for(call, "shap") && model->features > GBT_MOST_SHAP_FEATURES)
        return plan_pairs(call, self);
    CALL(gbt_prediction_size(call->model, call->params, &self->width));
    if (self->width == 0)
        return COMPLAIN(FAILED, "the model has no trees, so there are no leaves to print");
    return asks_for(call, "class") && model->class_count > 0 ? plan_classes(model, self) : DONE;
}

static outcome write_classes(const prediction *self, int64_t class_count, int64_t count) {
    char text[BUFSIZ];
    size_t used = 0;
    for (int64_t at = 0; at < count; at++) {
        int64_t code = (int64_t)self->values[at];
        if (code >= class_count)
            return COMPLAIN(FAILED, "the model has no name for class %lld", (long long)code);
        size_t size = strlen(self->classes[code]);
        if (used + size < sizeof text) {
            memcpy(text + used, self->classes[code], size);
            used += size;
        } else {
            CALL(gbt_output_write(self->output, text, (int64_t)used));
            CALL(gbt_output_write(self->output, self->classes[code], (int64_t)size));
            used = 0;
        }
        text[used++] = (at + 1) % self->width ? ',' : '\n';
    }
    return checked(gbt_output_write(self->output, text, (int64_t)used));
}

static outcome write_batch(const job *call, const prediction *self, int64_t rows) {
    if (self->classes)
        return write_classes(self, call->report.model.class_count, rows * self->width);
    return checked(
        self->indices
            ? gbt_output_write_pairs(self->output, self->indices, self->values, rows, self->width)
            : gbt_output_write_rows(self->output, call->params, self->values, rows, self->width));
}

static outcome predict_batches(job *call, prediction *self) {
    report *done = &call->report;
    int64_t most = self->width < BATCH_FLOATS ? BATCH_FLOATS / self->width : 1;
    most = most < done->rows ? most : done->rows;
    self->values = reallocarray(NULL, (size_t)(most * self->width) + 1, sizeof(float));
    if (!self->values)
        return NO_MEMORY();
    for (int64_t first = 0; first < done->rows; first += most) {
        int64_t rows = most < done->rows - first ? most : done->rows - first;
        double start = now();
        CALL((self->indices ? gbt_predict_compact_shap : gbt_predict_part)(
            call->model, call->params, call->data, first, rows, self->values, rows * self->width));
        double predicted = now();
        STEP(write_batch(call, self, rows));
        done->seconds.predict += predicted - start;
        done->seconds.save += now() - predicted;
    }
    return DONE;
}

static outcome predict_and_write(job *call, prediction *self) {
    report *done = &call->report;
    const char *data = find_test_data(&call->settings);
    if (!data)
        return COMPLAIN(WRONG_CALL, "there is nothing to predict; add data=FILE");
    const char *name = settings_text_or_default(&call->settings, "name_pred");
    const char *path = strcmp(name, "stdout") == 0 || strcmp(name, "-") == 0 ? "/dev/stdout" : name;
    STEP(check_overwrites_nothing(&call->settings, "name_pred", path));
    CALL(gbt_output_check(path));
    STEP(load_model_and_data(call, data, false));
    STEP(plan_rows(call, self));
    CALL(gbt_output_open(path, &self->output));
    STEP(predict_batches(call, self));
    double start = now();
    CALL(gbt_output_commit(self->output));
    done->seconds.save += now() - start;
    if (path == name)
        log_text(LOG_NORMAL, "predicted %lld rows; saved to %s\n", (long long)done->rows, path);
    return DONE;
}

outcome run_predict(job *call) {
    prediction self = {0};
    outcome result = predict_and_write(call, &self);
    gbt_output_free(self.output);
    for (int64_t code = 0; self.classes && code < call->report.model.class_count; code++)
        free(self.classes[code]);
    free(self.classes);
    free(self.indices);
    free(self.values);
    return result;
}
