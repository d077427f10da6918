/* The SHAP loop for AVX2. */
#include "predict/shap/explain.h"
#include "predict/shap/shap.h"

void explain_avx2(const shap_task *task, float *work, double *sums, int64_t first, int32_t count) {
    explain_rows(task, (shap_space){SHAP_LANES, SHAP_LANES, work, sums}, first, count);
}
