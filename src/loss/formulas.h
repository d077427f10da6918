/* Objectives and metrics as formulas on one row. Both backends compile these. */
#ifndef GBT_LOSS_FORMULAS_H
#define GBT_LOSS_FORMULAS_H

#include "base/maths.h"
#include "loss/metric.h"
#include "loss/objective.h"

/* What turns one row's class margins into probabilities. */
typedef struct softmax {
    float top; /* the largest margin, taken from each so that no exponential overflows */
    float inverse_sum;
} softmax;

typedef struct gradient {
    float g, h;
} gradient;

/* One rank's rows of a data set, as the loss sees them, in a backend's memory. */
typedef struct scored_rows {
    objective_id objective;
    int32_t outputs;
    int64_t count;
    float *margins;       /* [outputs][count] */
    const float *labels;  /* [count] */
    const float *weights; /* [count], or NULL */
    softmax *softmaxes;   /* [count], as at the start of the round; for training several classes */
    gradient *gradients;  /* [outputs][count], weighted, as at the start of the round; or NULL */
} scored_rows;

PORTABLE float row_weight(const float *weights, int64_t row) {
    return weights ? weights[row] : 1;
}

PORTABLE float row_margin(const scored_rows *rows, int64_t row, int32_t output) {
    return rows->margins[output * rows->count + row];
}

PORTABLE softmax row_softmax(const scored_rows *rows, int64_t row) {
    softmax result = {0, 0};
    if (!has_classes(rows->objective))
        return result;
    result.top = row_margin(rows, row, 0);
    for (int32_t k = 1; k < rows->outputs; k++)
        result.top = at_least(result.top, row_margin(rows, row, k));
    float sum = 0;
    for (int32_t k = 0; k < rows->outputs; k++)
        sum += portable_exp(row_margin(rows, row, k) - result.top);
    result.inverse_sum = 1 / sum;
    return result;
}

/* What a margin predicts: for several classes a probability, and for expectiles the first one. */
PORTABLE float prediction(objective_id id, float margin, softmax classes) {
    if (has_logit_link(id))
        return sigmoid(margin);
    if (has_log_link(id))
        return portable_exp(margin);
    if (has_classes(id))
        return portable_exp(margin - classes.top) * classes.inverse_sum;
    if (id == OBJECTIVE_HINGE)
        return margin > 0 ? 1.0F : 0.0F;
    return margin;
}

PORTABLE float row_prediction(const scored_rows *rows, int64_t row, int32_t output) {
    return prediction(rows->objective, row_margin(rows, row, output), row_softmax(rows, row));
}

/* The first class with the largest margin. */
PORTABLE int32_t likeliest_class(const scored_rows *rows, int64_t row) {
    int32_t best = 0;
    for (int32_t k = 1; k < rows->outputs; k++)
        best = row_margin(rows, row, k) > row_margin(rows, row, best) ? k : best;
    return best;
}

/* Expectiles can't cross: each one's margin sets its distance from the one below. */
PORTABLE float next_expectile(float below, float margin) {
    return below + (EXPECTILE_GAP + softplus(margin));
}

/* Writes the row's margins to result[row][outputs], or its predictions to
 * result[row][objective_values]. */
PORTABLE void write_outputs(const scored_rows *rows, int64_t row, bool margins, float *result) {
    if (!margins && rows->objective == OBJECTIVE_SOFTMAX) {
        result[row] = (float)likeliest_class(rows, row);
        return;
    }
    const objective_id id = margins ? OBJECTIVE_SQUARED_ERROR : rows->objective;
    const softmax none = {0, 0}, classes = margins ? none : row_softmax(rows, row);
    float *values = result + row * rows->outputs;
    for (int32_t k = 0; k < rows->outputs; k++) {
        float value = prediction(id, row_margin(rows, row, k), classes);
        int32_t at = k;
        for (; id == OBJECTIVE_QUANTILE && at > 0 && values[at - 1] > value; at--)
            values[at] = values[at - 1];
        values[at] = id == OBJECTIVE_EXPECTILE && k ? next_expectile(values[k - 1], value) : value;
    }
}

/* The first two derivatives of the loss by one margin. For several classes the second is
 * doubled, as in XGBoost, to make up for the cross terms that are left out. */
PORTABLE gradient loss_gradient(const scored_rows *rows, int64_t row, int32_t output) {
    const float least_hessian = 1e-16F;
    const softmax none = {0, 0};
    float margin = row_margin(rows, row, output), label = rows->labels[row];
    gradient result;
    switch (rows->objective) {
    case OBJECTIVE_LOGISTIC: {
        float p = prediction(OBJECTIVE_LOGISTIC, margin, none);
        result.g = p - label;
        result.h = at_least(p * (1 - p), least_hessian);
        break;
    }
    case OBJECTIVE_SOFTPROB: {
        float p = prediction(OBJECTIVE_SOFTPROB, margin, rows->softmaxes[row]);
        result.g = p - (label == (float)output ? 1.0F : 0.0F);
        result.h = at_least(2 * p * (1 - p), least_hessian);
        break;
    }
    default:
        result.g = margin - label;
        result.h = 1;
    }
    return result;
}

PORTABLE gradient weighted(gradient row, float weight) {
    gradient result = {row.g * weight, row.h * weight};
    return result;
}

PORTABLE gradient row_gradient(const scored_rows *rows, int64_t row, int32_t output) {
    return weighted(loss_gradient(rows, row, output), row_weight(rows->weights, row));
}

PORTABLE double negative_log(double probability) {
    return probability == probability ? -portable_log(probability > 1e-16 ? probability : 1e-16)
                                      : probability;
}

/* The row's weighted share of a metric that is a mean over rows: all but AUC. */
PORTABLE double metric_term(metric_id id, const scored_rows *rows, int64_t row) {
    double label = rows->labels[row], term;
    double p = row_prediction(rows, row, id == METRIC_MLOGLOSS ? (int32_t)label : 0);
    switch (id) {
    case METRIC_RMSE:
        term = (p - label) * (p - label);
        break;
    case METRIC_MAE:
        term = fabs(p - label);
        break;
    case METRIC_LOGLOSS:
        term = label * negative_log(p) + (1 - label) * negative_log(1 - p);
        break;
    case METRIC_ERROR:
        term = p > 0.5 ? 1 - label : label;
        break;
    case METRIC_MLOGLOSS:
        term = negative_log(p);
        break;
    default:
        term = likeliest_class(rows, row) != (int32_t)label;
    }
    return term * row_weight(rows->weights, row);
}

/* The metric, from the weighted mean of its terms. */
PORTABLE double metric_value(metric_id id, double mean) {
    return id == METRIC_RMSE ? sqrt(mean) : mean;
}

#endif
