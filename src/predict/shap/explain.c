/* Shares blocks of rows among threads for SHAP. */
#include "predict/shap/explainer.h"
#include "predict/shap/shap.h"

enum {
    LEAST_VECTOR_ROWS = 4,        /* a block costs about as much as this many single rows */
    MOST_VECTOR_BYTES = 64 << 20, /* of one thread's scratch; beyond it, rows go one by one */
};

DEFINE_EXPLAIN_LOOP(explain_baseline)

static void explain_one_row(const shap_task *task, float *work, double *sums, int64_t first,
                            int32_t count) {
    explain_rows(task, (shap_space){1, 1, work, sums}, first, count);
}

typedef struct explaining {
    shap_task task;
    explain_loop *loop;
    int32_t lanes;
    int64_t row_floats;
    int64_t sum_slots, thread_bytes;
    char *scratch; /* for each thread, in whole cache lines: its sums, and then its work */
} explaining;

static void explain_block(void *context, int64_t block, int thread) {
    const explaining *pass = context;
    int64_t first = block * pass->lanes;
    int32_t count = (int32_t)min_i64(pass->lanes, pass->task.rows.count - first);
    memset(pass->task.result + first * pass->row_floats, 0,
           (size_t)(count * pass->row_floats) * sizeof(float));
    double *sums = (double *)(pass->scratch + thread * pass->thread_bytes);
    pass->loop(&pass->task, (float *)(sums + pass->sum_slots * pass->lanes), sums, first, count);
}

gbt_status cpu_explain(const prediction_job *job) {
    static explain_loop *const loops[] = {[CPU_BASELINE] = explain_baseline,
                                          [CPU_AVX2] = explain_avx2,
                                          [CPU_AVX512] = explain_avx512};
    const flat_trees *flat = &job->forest->flat;
    const int64_t lane_bytes = shap_lane_bytes(job->shap, flat->feature_count);
    bool vectors = job->rows.count >= LEAST_VECTOR_ROWS && path_is_on(PATH_SHAP_LANES) &&
                   lane_bytes <= MOST_VECTOR_BYTES / SHAP_LANES;
    explaining pass = {.task = {*flat, *job->shap, job->rows, job->start, job->result},
                       .loop = vectors
                                   ? loops[path_cpu_level(PATH_SHAP_LANES, job->place.cpu_level)]
                                   : explain_one_row,
                       .lanes = vectors ? SHAP_LANES : 1,
                       .row_floats = job->floats,
                       .sum_slots = shap_sum_slots(job->shap, flat->feature_count)};
    int64_t blocks = divide_up(job->rows.count, pass.lanes);
    int threads = (int)min_i64(job->place.threads, blocks);
    pass.thread_bytes = divide_up(pass.lanes * lane_bytes, CACHE_LINE) * CACHE_LINE;
    pass.scratch = memory_allocate(threads, (size_t)pass.thread_bytes);
    if (!pass.scratch)
        return OUT_OF_MEMORY();
    parallel_for(threads, blocks, explain_block, &pass);
    memory_free(pass.scratch);
    return GBT_OK;
}
