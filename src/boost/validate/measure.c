/* The passes that measure a metric. */
#include "boost/train/loss_runner.h"
#include "boost/validate/scoring.h"

/* What a metric takes from the objective's settings. */
static double parameter_of(const metric *asked, const loss_settings *settings, int32_t output) {
    const alpha_list *alphas = metric_alphas(asked, settings);
    if (alphas)
        return alphas->values[min_i32(output, alphas->count - 1)];
    if (asked->id == METRIC_TWEEDIE && asked->parameter == 0)
        return settings->tweedie_variance_power;
    return asked->id == METRIC_MPHE ? settings->huber_slope : asked->parameter;
}

static gbt_status measure_rows(loss_runner *runner, const run_set *set, const metric *asked,
                               double *value) {
    loss_pass *pass = &runner->pass;
    const int32_t outputs = has_classes(pass->rows.objective) ? 1 : pass->rows.outputs;
    double mean = 0;
    for (; pass->output < outputs; pass->output++) {
        double terms;
        pass->asked.parameter = parameter_of(asked, &pass->settings, pass->output);
        TRY(pass_over_rows(runner, PASS_ROW_TERMS));
        TRY(collect_terms(runner, &terms));
        mean += terms / set->weight;
    }
    *value = metric_value(asked->id, mean / outputs);
    return GBT_OK;
}

/* The mean over the outputs that have rows on both sides. For auc a class counts by its rows. */
static gbt_status measure_curves(loss_runner *runner, const run_set *set, double *value) {
    loss_pass *pass = &runner->pass;
    double areas = 0, weight = 0;
    for (; pass->output < pass->rows.outputs; pass->output++) {
        pass->sides = set->curves[pass->output];
        if (!curve_is_defined(&pass->sides))
            continue;
        bool by_rows = pass->sides.of_classes && pass->asked.id == METRIC_AUC;
        double area, share = by_rows ? pass->sides.total.first : 1;
        TRY(trace_curve(runner));
        TRY(pass_over_rows(runner, PASS_AREA_TERMS));
        TRY(collect_terms(runner, &area));
        areas += share * area;
        weight += share;
    }
    *value = double_at_most(areas / weight, 1);
    return GBT_OK;
}

static gbt_status sum_over_queries(loss_runner *runner) {
    if (runner->pass.asked.id != METRIC_AUC) {
        TRY(order_queries(runner));
        return pass_over_queries(runner, PASS_QUERY_TERMS);
    }
    TRY(pass_over_rows(runner, PASS_LIST_SCORES));
    TRY(pass_over_rows(runner, PASS_LABEL_ORDER));
    return pass_over_rows(runner, PASS_PAIR_TERMS);
}

static gbt_status measure_item(loss_runner *runner, const run_set *set, score_item item,
                               double *value) {
    if (item.metric->id != METRIC_MERROR)
        TRY(link_outputs(runner));
    if (item.over == OVER_ROWS)
        return measure_rows(runner, set, item.metric, value);
    if (item.over == OVER_CURVES)
        return measure_curves(runner, set, value);
    if (item.over == OVER_EVENTS)
        TRY(sum_risks(runner, false));
    TRY(item.over == OVER_EVENTS ? pass_over_rows(runner, PASS_COX_TERMS)
                                 : sum_over_queries(runner));
    TRY(collect_terms(runner, value));
    *value /= item.divisor;
    return GBT_OK;
}

gbt_status measure(const training_job *job, backend *device, const run_sets *sets, score_item item,
                   double *value) {
    const run_set *set = &sets->items[item.set];
    loss_runner runner = runner_for(job, device, item.set);
    runner.pass.asked = *item.metric;
    TRY(measure_item(&runner, set, item, value));
    if (!isfinite(*value))
        return FAIL(
            GBT_ERROR_DATA,
            "%s-%s isn't finite, as predictions overflowed; scale the labels down or lower eta",
            set->name, item.metric->name);
    return GBT_OK;
}
