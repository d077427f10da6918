/* gbt eval. */
#include <stdio.h>

#include "inputs.h"

outcome run_eval(job *call) {
    const char *path = test_data_path(&call->settings);
    if (!path)
        return COMPLAIN(WRONG_CALL, "there is nothing to score; add data=FILE");
    STEP(load_model_to_predict(call));
    STEP(load_data(call, path));
    settings_log_notices(&call->settings);
    double start = now();
    gbt_evaluation result;
    CALL(gbt_evaluate(call->model, call->params, call->data, &result));
    call->report.seconds.predict = now() - start;
    gbt_score scores[sizeof result.scores / sizeof *result.scores];
    puts("metric,value");
    for (int64_t i = 0; i < result.count; i++) {
        scores[i] = (gbt_score){"test", result.scores[i].metric, result.scores[i].value};
        printf("%s,%.9g\n", scores[i].metric, scores[i].value);
    }
    call->report.failed |= !history_add(&call->report.scores, 0, scores, NULL, result.count);
    return DONE;
}
