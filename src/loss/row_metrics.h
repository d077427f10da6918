/* The metrics that are a mean over rows. */
#ifndef GBT_LOSS_ROW_METRICS_H
#define GBT_LOSS_ROW_METRICS_H

#include "loss/row_gradients.h"

/* How margins become what a metric compares with the labels. binary:logitraw predicts log-odds, but
 * its labels are probabilities; only a threshold that can't be one is meant for its margins. */
PORTABLE link_kind scored_link(objective_id id, const metric *asked) {
    const bool on_margins =
        asked->id == METRIC_ERROR && (asked->parameter <= 0 || asked->parameter >= 1);
    return id == OBJECTIVE_LOGIT_RAW && !on_margins ? LINK_LOGIT : link_of(id);
}

PORTABLE double logistic_loss(double margin, double label) {
    return (double_at_least(margin, 0) - label * margin) +
           portable_log1p(portable_exp_double(-fabs(margin)));
}

/* `margin` is that of the row's own class. */
PORTABLE double softmax_loss(double margin, softmax classes) {
    return classes.top - margin - portable_log(classes.inverse_sum);
}

/* A NaN stays one. */
PORTABLE double negative_log(double probability) {
    return (probability - probability) - portable_log(double_at_least(probability, 1e-16));
}

PORTABLE double tweedie_loss(double p, double label, double power) {
    double log_p = -negative_log(p), rising = portable_exp_double((2 - power) * log_p);
    double falling = portable_exp_double((1 - power) * log_p) / (1 - power);
    return rising / (2 - power) - label * (power == 1 ? log_p : falling);
}

/* A gamma distribution has no amounts of 0 or less, so a small one stands in. A NaN stays one. */
PORTABLE double gamma_amount(double amount) {
    return amount <= 0 ? 1e-6 : amount;
}

PORTABLE double gamma_deviance(double p, double label) {
    double ratio = gamma_amount(label) / gamma_amount(p);
    return 2 * (ratio - 1 - portable_log(ratio));
}

/* What a prediction costs. `parameter` is the metric's slope, alpha, threshold or power. For
 * merror `p` is the likeliest class. */
PORTABLE double prediction_loss(metric_id id, double parameter, double p, double label) {
    double error = p - label;
    switch (id) {
    case METRIC_RMSE:
        return error * error;
    case METRIC_RMSLE:
        error = portable_log1p(double_at_least(p, LEAST_LOG_ARGUMENT)) - portable_log1p(label);
        return error * error;
    case METRIC_MAE:
        return fabs(error);
    case METRIC_MAPE:
        return fabs(error / label);
    case METRIC_MPHE:
        return error * error / (1 + 1 / huber_damping(error, parameter));
    case METRIC_QUANTILE:
        return fabs(error) * expectile_tilt(error, (float)parameter);
    case METRIC_EXPECTILE:
        return error * error * expectile_tilt(error, (float)parameter);
    case METRIC_LOGLOSS:
        return label * negative_log(p > 1 ? 1 : p) + (1 - label) * negative_log(p < 0 ? 1 : 1 - p);
    case METRIC_ERROR:
        return p > (float)parameter ? 1 - label : label;
    case METRIC_POISSON:
        return portable_log_gamma(label + 1) + double_at_least(p, 1e-16) + label * negative_log(p);
    case METRIC_GAMMA:
        return label / gamma_amount(p) + portable_log(gamma_amount(p));
    case METRIC_GAMMA_DEVIANCE:
        return gamma_deviance(p, label);
    case METRIC_TWEEDIE:
        return tweedie_loss(p, label, parameter);
    case METRIC_MERROR:
        return p != label ? 1 : 0;
    case METRIC_MLOGLOSS: /* these three read more than a prediction, in passes.h */
    case METRIC_AFT:
    case METRIC_INTERVAL_ACCURACY:
    case METRIC_AUC: /* and the rest are no mean over rows */
    case METRIC_AUCPR:
    case METRIC_COX:
    case METRIC_NDCG:
    case METRIC_MAP:
    case METRIC_PRECISION:
        break;
    }
    return 0;
}

/* The metric, from the weighted mean of its terms. */
PORTABLE double metric_value(metric_id id, double mean) {
    return id == METRIC_RMSE || id == METRIC_RMSLE ? sqrt(mean) : mean;
}

#endif
