/* Rows as the loss sees them, and what their margins predict. Both backends compile this. */
#ifndef GBT_LOSS_FORMULAS_H
#define GBT_LOSS_FORMULAS_H

#include "base/maths.h"
#include "loss/metric.h"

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

PORTABLE gradient weighted(gradient row, float weight) {
    return gradient_of(row.g * weight, row.h * weight);
}

/* The absolute, pinball and pseudo-Huber losses: two straight lines, with the corner between them
 * rounded off. Far from it, the gradient is slope * (tilt - 1) or slope * (tilt + 1). */
typedef struct corner {
    float sharpness; /* 1 / its width */
    float tilt, slope;
    float large; /* the size of the large labels */
    bool curved; /* it is a hyperbola, and not a piece of a parabola */
} corner;

/* What an objective's gradient function gets: one margin of a row. Its result is unweighted. */
typedef struct row_point {
    float margin, label;
    int32_t output;
    softmax classes;    /* the row's, if there are several */
    corner corner;      /* the output's, with GRADIENTS_THEN_REFIT */
    float small_margin; /* see label_scale */
    const loss_settings *settings;
} row_point;

PORTABLE double point_error(row_point at) {
    return (double)at.margin - at.label;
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

/* What a margin predicts: for several classes a probability, and for expectiles the first one. */
PORTABLE float prediction(link_kind link, float margin, softmax classes) {
    switch (link) {
    case LINK_LOGIT:
        return sigmoid(margin);
    case LINK_LOG:
        return portable_exp(margin);
    case LINK_SIGN:
        return margin > 0 ? 1.0F : 0.0F;
    case LINK_SOFTMAX:
    case LINK_ARGMAX:
        return portable_exp(margin - classes.top) * classes.inverse_sum;
    case LINK_IDENTITY:
    case LINK_SORTED:
    case LINK_STACKED:
        break;
    }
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
    const link_kind link = margins ? LINK_IDENTITY : link_of(rows->objective);
    if (link == LINK_ARGMAX) {
        result[row] = (float)likeliest_class(rows, row);
        return;
    }
    softmax classes = {0, 0};
    if (link == LINK_SOFTMAX)
        find_softmaxes(rows, row, 1, &classes);
    float *values = result + row * rows->outputs;
    for (int32_t k = 0; k < rows->outputs; k++) {
        float value = prediction(link, row_margin(rows, row, k), classes);
        int32_t at = k;
        for (; link == LINK_SORTED && at > 0 && values[at - 1] > value; at--)
            values[at] = values[at - 1];
        values[at] = link == LINK_STACKED && k ? next_expectile(values[k - 1], value) : value;
    }
}

#endif
