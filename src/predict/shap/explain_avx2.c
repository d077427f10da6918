/* The SHAP loop for AVX2. */
#include "predict/shap/explainer.h"
#include "predict/shap/shap.h"

DEFINE_EXPLAIN_LOOP(explain_avx2)
