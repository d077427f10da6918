/* SHAP on the CPU. */
#ifndef GBT_PREDICT_SHAP_EXPLAIN_H
#define GBT_PREDICT_SHAP_EXPLAIN_H

#include "predict/steps.h"

gbt_status cpu_explain(const prediction_job *job);

/* explain_rows with SHAP_LANES lanes, compiled once for each CPU level. All give the same bits. */
typedef void explain_loop(const shap_task *task, float *work, double *sums, int64_t first,
                          int32_t count);
explain_loop explain_baseline, explain_avx2, explain_avx512;

#endif
