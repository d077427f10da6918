/* Prepares a forest for SHAP, and runs that on the CPU. */
#ifndef GBT_PREDICT_SHAP_EXPLAINER_H
#define GBT_PREDICT_SHAP_EXPLAINER_H

#include "predict/steps.h"

typedef struct explainer {
    shap_trees trees;
    arena memory;
} explainer;

typedef struct shap_layout {
    int32_t outputs, features;
    const feature_index *columns; /* the only features that get a column; NULL for all */
    bool interactions;
} shap_layout;

/* `built` was made from `trees`, which supply the covers. The caller frees `self->memory` even
 * after a failure. */
gbt_status explainer_build(explainer *self, const forest *built, const tree *trees,
                           shap_layout layout);

/* Writes the Gauss-Legendre rule of `count` points on [0, 1], with the same bits on every machine.
 * It integrates polynomials below degree 2 * count exactly. */
void quadrature_rule(int32_t count, quadrature_point *points);

/* At least the credits of one row. */
int64_t most_credits(const shap_trees *trees);

/* That number and those of all outputs' sums must fit 31 bits. The arrays are in `memory`. */
gbt_status plan_tape(const flat_trees *flat, const shap_trees *trees, arena *memory,
                     tape_plan *plan);

gbt_status cpu_explain(const prediction_job *job);

/* explain_rows with SHAP_LANES lanes, compiled once for each instruction set. All give the same
 * bits. */
typedef void explain_loop(const shap_task *task, float *work, double *sums, int64_t first,
                          int32_t count);
explain_loop explain_baseline, explain_avx2, explain_avx512;

#define DEFINE_EXPLAIN_LOOP(name)                                                                  \
    void name(const shap_task *task, float *work, double *sums, int64_t first, int32_t count) {    \
        note_path(PATH_SHAP_LANES);                                                                \
        explain_rows(task, (shap_space){SHAP_LANES, SHAP_LANES, work, sums}, first, count);        \
    }

#endif
