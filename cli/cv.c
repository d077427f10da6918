/* gbt cv. */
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

outcome run_cv(job *call) {
    report *done = &call->report;
    STEP(check_call(call));
    STEP(load_data(call, settings_text(&call->settings, "data")));
    settings_log_notices(&call->settings);
    log_replaced_keys(&call->settings);

    gbt_folds_summary summary;
    done->log = progress_start(&call->settings);
    const gbt_status status =
        gbt_cross_validate(&(gbt_folds){call->params, call->data, report_round, done}, &summary);
    progress_end(&done->log);
    CALL(status);
    done->rounds = summary.rounds;
    done->seconds.bin = summary.bin_seconds;
    done->seconds.boost = summary.boost_seconds;
    done->model = (gbt_model_facts){.has_best = summary.has_best,
                                    .best_iteration = summary.best_iteration,
                                    .best_score = summary.best_score};
    if (done->failed)
        return NO_MEMORY();
    log_text(LOG_NORMAL, "trained %lld round%s on %s folds", (long long)summary.rounds,
             summary.rounds == 1 ? "" : "s", settings_text_or_default(&call->settings, "nfold"));
    report_log_best(done);
    log_text(LOG_NORMAL, "\n");
    report_print_folds(done, summary.has_best ? summary.best_iteration : summary.rounds - 1);
    return DONE;
}
