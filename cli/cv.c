/* gbt cv. */
#include "folds.h"

static bool take_round(void *context, int64_t round, const gbt_score *means,
                       const double *deviations, int64_t count) {
    report *done = context;
    done->failed |= !progress_round(&done->log, round, means, deviations, count);
    done->failed |= !history_add(&done->scores, round, means, deviations, count);
    return true;
}

static void print_scores(const report *done) {
    const history *scores = &done->scores;
    const int64_t round = report_chosen_round(done);
    puts("set,metric,mean,deviation");
    for (int64_t i = 0; history_has(scores, round) && i < scores->curves; i++)
        printf("%s,%s,%.9g,%.9g\n", scores->sets[i], scores->metrics[i],
               history_at(scores, i, round).value, history_at(scores, i, round).deviation);
}

outcome run_cv(job *call) {
    const settings *keys = &call->settings;
    report *done = &call->report;
    STEP(folds_prepare(call));
    progress_start_rounds(&done->log, keys);
    const outcome result = folds_run(call, take_round, done);
    progress_end_rounds(&done->log);
    STEP(result);
    log_text(LOG_NORMAL, "trained %lld round%s on %s folds", (long long)done->rounds,
             done->rounds == 1 ? "" : "s", settings_text_or_default(keys, "nfold"));
    report_log_best(done, keys);
    print_scores(done);
    return DONE;
}
