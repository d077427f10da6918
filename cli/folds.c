/* Cross-validates. */
#include "folds.h"

#include "inputs.h"

static outcome check_call(job *call) {
    const settings *keys = &call->settings;
    if (!settings_text(keys, "data"))
        return COMPLAIN(WRONG_CALL, "there is nothing to cross-validate on; add data=FILE");
    const setting *model_in = settings_find(keys, "model_in");
    if (model_in && is_argument(model_in))
        return COMPLAIN(WRONG_CALL, "cv trains every fold afresh, so leave model_in out");
    setting *checkpoint = settings_find(keys, "checkpoint");
    if (checkpoint)
        checkpoint->idle = "cv saves no checkpoints";
    return check_devices(call);
}

static void log_replaced_keys(const settings *keys) {
    for (const setting *item = keys->items; item < keys->items + keys->count; item++)
        if (is_validation_set(item) || item == settings_find(keys, "valid_fraction") ||
            item == settings_find(keys, "early_stopping_set"))
            log_text(LOG_NORMAL, "notice: %s%s has no effect: cv scores its own folds\n",
                     item->place, item->key);
}

outcome folds_prepare(job *call) {
    STEP(check_call(call));
    STEP(load_data(call, settings_text(&call->settings, "data")));
    settings_log_notices(&call->settings);
    log_replaced_keys(&call->settings);
    return DONE;
}

outcome folds_run(job *call, gbt_folds_callback *on_round, void *context) {
    report *done = &call->report;
    gbt_folds_summary summary;
    CALL(gbt_cross_validate(&(gbt_folds){call->params, call->data, on_round, context}, &summary));
    done->rounds = summary.rounds;
    done->seconds.bin += summary.bin_seconds;
    done->seconds.boost += summary.boost_seconds;
    done->model = (gbt_model_facts){.has_best = summary.has_best,
                                    .best_iteration = summary.best_iteration,
                                    .best_score = summary.best_score};
    return done->failed ? NO_MEMORY() : DONE;
}
