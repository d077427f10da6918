/* The SHAP loop for AVX-512. */
#include "predict/shap/explainer.h"
#include "predict/shap/shap.h"

DEFINE_EXPLAIN_LOOP(explain_avx512)
