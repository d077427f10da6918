/* Shares blocks of rows among threads for SHAP. */
#include "predict/shap/explainer.h"
#include "predict/shap/shap.h"

enum {
    LEAST_VECTOR_ROWS = 4,        /* a block costs about as much as this many single rows */
    MOST_VECTOR_BYTES = 64 << 20, /* of one thread's scratch; beyond it, rows go one by one */
    LINE_FLOATS = 16,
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
    int64_t work_size, sums_size; /* of each thread's part of the next two, in whole cache lines */
    float *work;
    double *sums;
} explaining;

static void explain_block(void *context, int64_t block, int thread) {
    const explaining *pass = context;
    int64_t first = block * pass->lanes;
    int32_t count = (int32_t)min_i64(pass->lanes, pass->task.rows.count - first);
    memset(pass->task.result + first * pass->row_floats, 0,
           (size_t)(count * pass->row_floats) * sizeof(float));
    pass->loop(&pass->task, pass->work + thread * pass->work_size,
               pass->sums + thread * pass->sums_size, first, count);
}

static explain_loop *vector_loop(cpu_level level) {
    static explain_loop *const loops[] = {[CPU_BASELINE] = explain_baseline,
                                          [CPU_AVX2] = explain_avx2,
                                          [CPU_AVX512] = explain_avx512};
    return loops[path_cpu_level(PATH_SHAP_LANES, level)];
}

static int64_t whole_lines(int64_t count) {
    return divide_up(count, LINE_FLOATS) * LINE_FLOATS;
}

gbt_status cpu_explain(const prediction_job *job) {
    const flat_trees *flat = &job->forest->flat;
    bool vectors =
        job->rows.count >= LEAST_VECTOR_ROWS && path_is_on(PATH_SHAP_LANES) &&
        shap_lane_bytes(job->shap, flat->feature_count) <= MOST_VECTOR_BYTES / SHAP_LANES;
    explaining pass = {.task = {*flat, *job->shap, job->rows, job->start, job->result},
                       .loop = vectors ? vector_loop(job->place.cpu_level) : explain_one_row,
                       .lanes = vectors ? SHAP_LANES : 1,
                       .row_floats = job->floats};
    int64_t blocks = divide_up(job->rows.count, pass.lanes);
    int threads = (int)min_i64(job->place.threads, blocks);
    pass.work_size = whole_lines(pass.lanes * shap_work_slots(job->shap, flat->feature_count));
    pass.sums_size = whole_lines(pass.lanes * shap_sum_slots(job->shap, flat->feature_count));
    pass.work = ALLOCATE(float, pass.work_size *threads);
    pass.sums = ALLOCATE(double, pass.sums_size *threads);
    gbt_status status = pass.work && pass.sums ? GBT_OK : OUT_OF_MEMORY();
    if (status == GBT_OK)
        parallel_for(threads, blocks, explain_block, &pass);
    memory_free(pass.work);
    memory_free(pass.sums);
    return status;
}
