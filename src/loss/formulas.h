/* What a row's margins predict, and the gradient that trees learn from. Both backends compile it.
 */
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

/* Keeps a row in sight of the trees where its loss has no curvature. */
#define LEAST_HESSIAN 1e-16F

PORTABLE gradient gradient_of(float g, float h) {
    gradient result = {g, h};
    return result;
}

/* One rank's rows of a data set, as the loss sees them, in a backend's memory. */
typedef struct scored_rows {
    objective_id objective;
    int32_t outputs;
    int64_t count;
    float *margins;       /* [outputs][count] */
    const float *labels;  /* [columns][count] */
    int64_t label_stride; /* from one column to the next; 0 if one serves every output */
    const float *weights; /* [count], or NULL */
    softmax *softmaxes;   /* [count], with several classes */
    gradient *gradients;  /* [outputs][count], weighted, as at the start of the round; or NULL */
} scored_rows;

PORTABLE float row_weight(const float *weights, int64_t row) {
    return weights ? weights[row] : 1;
}

PORTABLE float row_margin(const scored_rows *rows, int64_t row, int32_t output) {
    return rows->margins[output * rows->count + row];
}

PORTABLE float row_label(const scored_rows *rows, int64_t row, int32_t column) {
    return rows->labels[column * rows->label_stride + row];
}

/* Writes the softmaxes of `count` rows. The rows are the inner loop, so that it vectorises. */
PORTABLE void find_softmaxes(const scored_rows *rows, int64_t first, int32_t count,
                             softmax *found) {
    for (int32_t i = 0; i < count; i++) {
        found[i].top = row_margin(rows, first + i, 0);
        found[i].inverse_sum = 0;
    }
    for (int32_t k = 1; k < rows->outputs; k++)
        for (int32_t i = 0; i < count; i++)
            found[i].top = at_least(found[i].top, row_margin(rows, first + i, k));
    for (int32_t k = 0; k < rows->outputs; k++)
        for (int32_t i = 0; i < count; i++)
            found[i].inverse_sum += portable_exp(row_margin(rows, first + i, k) - found[i].top);
    for (int32_t i = 0; i < count; i++)
        found[i].inverse_sum = 1 / found[i].inverse_sum;
}

PORTABLE softmax row_softmax(const scored_rows *rows, int64_t row) {
    softmax result = {0, 0};
    if (has_classes(rows->objective))
        find_softmaxes(rows, row, 1, &result);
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

/* The objectives whose gradient is so cheap that it is computed anew wherever it is needed. */
PORTABLE bool has_direct_gradient(objective_id id) {
    return id == OBJECTIVE_SQUARED_ERROR || id == OBJECTIVE_LOGIT_RAW || has_logit_link(id) ||
           has_classes(id);
}

/* The gradient of the squared error, or else of the logistic loss. */
PORTABLE gradient canonical_gradient(objective_id id, float margin, float label) {
    if (id == OBJECTIVE_SQUARED_ERROR)
        return gradient_of(margin - label, 1);
    float p = sigmoid(margin);
    return gradient_of(p - label, at_least(p * (1 - p), LEAST_HESSIAN));
}

/* For several classes the hessian is doubled, as in XGBoost, to make up for the cross terms that
 * are left out. */
PORTABLE gradient direct_gradient(const scored_rows *rows, int64_t row, int32_t output) {
    float margin = row_margin(rows, row, output), label = row_label(rows, row, output);
    if (!has_classes(rows->objective))
        return canonical_gradient(rows->objective, margin, label);
    float p = prediction(OBJECTIVE_SOFTPROB, margin, rows->softmaxes[row]);
    return gradient_of(p - (label == (float)output ? 1.0F : 0.0F),
                       at_least(2 * p * (1 - p), LEAST_HESSIAN));
}

PORTABLE gradient weighted(gradient row, float weight) {
    return gradient_of(row.g * weight, row.h * weight);
}

/* The weighted gradient that the round's trees learn from. */
PORTABLE gradient row_gradient(const scored_rows *rows, int64_t row, int32_t output) {
    if (rows->gradients)
        return rows->gradients[output * rows->count + row];
    return weighted(direct_gradient(rows, row, output), row_weight(rows->weights, row));
}

#endif
