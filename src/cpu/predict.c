/* Predicts on the CPU, a block of rows at a time: by walking, or where it pays by sweeping. */
#include "cpu/explain.h"
#include "cpu/state.h"
#include "cpu/sweep.h"
#include "cpu/walk.h"
#include "tree/row_outputs.h"

enum {
    BLOCK_ROWS = 64, /* rows that go through one tree before the next is loaded */
    CACHED_INPUTS = 1 << 16,
    FEW_ROWS = 4, /* so few go faster one by one */
    LEAST_SWEPT_ROWS = 32,
    STACK_FLOATS = 1024,
};

typedef struct validating {
    const flat_trees *flat;
    int32_t set;
} validating;

static void add_to_run(cpu_state *self, const void *context, int64_t first, int32_t count,
                       thread_scratch *scratch) {
    (void)scratch;
    const validating *pass = context;
    const scored_rows *rows = &self->base.loss.sets[pass->set];
    input_source from = {.rows = &self->job->loss.sets[pass->set].rows, .first = first};
    walk_block(pass->flat, from, count, (leaf_sink){rows->margins + first, rows->count, false});
}

static gbt_status add_trees(backend *base, const forest *trees, int32_t first_set,
                            int32_t end_set) {
    cpu_state *self = cpu_of(base);
    for (int32_t set = first_set; set < end_set; set++)
        for_row_runs(self, 0, self->base.loss.sets[set].count, add_to_run,
                     &(validating){&trees->flat, set});
    return GBT_OK;
}

typedef struct predicting {
    const prediction_job *job;
    int32_t block_rows;
    bool gathers;            /* the inputs of a walk */
    int64_t stride;          /* of those inputs */
    sweep_block sweep;       /* without a plan if rows are only walked */
    const swept_tree *swept; /* the job's trees */
    int64_t sweep_floats, thread_floats;
    /* For each thread: the sweep's columns and floats, inputs[block_rows][stride], and
     * margins[outputs][block_rows]. */
    float *scratch;
} predicting;

static int64_t column_floats(const predicting *pass) {
    return pass->sweep.plan
               ? pass->sweep.plan->column_count * (SWEEP_STRIDE / (int64_t)sizeof(float))
               : 0;
}

static float *inputs_of(const predicting *pass, int thread) {
    return pass->scratch + thread * pass->thread_floats + column_floats(pass) + pass->sweep_floats;
}

static void set_inputs(float *inputs, int32_t position, float value) {
    inputs[2 * (int64_t)position] = node_input(value, false);
    inputs[2 * (int64_t)position + 1] = node_input(value, true);
}

/* Writes a sparse row's entries over inputs that are all missing; or, with `erase`, undoes that. */
static void scatter_entries(const prediction_job *job, int64_t row, float *inputs, bool erase) {
    for (int64_t e = job->rows.row_start[row]; e < job->rows.row_start[row + 1]; e++) {
        int32_t position = feature_position(&job->forest->used, job->rows.index[e]);
        if (position >= 0)
            set_inputs(inputs, position, erase ? NAN : job->rows.values[e]);
    }
}

static void gather_row(const prediction_job *job, int64_t row, float *inputs) {
    const flat_trees *flat = &job->forest->flat;
    if (job->rows.row_start)
        scatter_entries(job, row, inputs, false);
    else
        for (int32_t f = 0; f < flat->feature_count; f++)
            set_inputs(inputs, f, row_value(&job->rows, row, flat->features[f]));
}

static void sweep_trees(const predicting *pass, int thread, input_source from, int32_t count,
                        leaf_sink to) {
    const flat_trees *flat = &pass->job->forest->flat;
    float *own = pass->scratch + thread * pass->thread_floats;
    sweep_block block = pass->sweep;
    block.columns = (uint8_t *)own;
    block.floats = pass->sweep_floats ? own + column_floats(pass) : NULL;
    sweep_block_fill(&block, rows_slice(*from.rows, from.first, count));
    for (int32_t t = 0; t < flat->tree_count; t++) {
        const swept_tree *swept = &pass->swept[t];
        alignas(64) uint8_t exits[SWEEP_ROWS];
        block.loops->find_exits(swept, block.columns, count, exits);
        if (swept->rest > 0 || to.indices)
            walk_tree(flat, t, swept, exits, from, count, to);
        else
            block.loops->add_leaves(swept, exits, count,
                                    to.floats + flat->trees[t].output * to.stride);
    }
}

static void predict_block(void *context, int64_t block, int thread) {
    const predicting *pass = context;
    const prediction_job *job = pass->job;
    int64_t first = block * pass->block_rows;
    int32_t count = (int32_t)min_i64(pass->block_rows, job->rows.count - first);
    float *inputs = inputs_of(pass, thread);
    const scored_rows rows = {.objective = job->objective,
                              .outputs = job->outputs,
                              .count = count,
                              .margins = inputs + pass->block_rows * pass->stride};
    for (int32_t i = 0; pass->gathers && i < count; i++)
        gather_row(job, first + i, inputs + i * pass->stride);
    for (int64_t k = 0; k < job->outputs; k++)
        for (int32_t i = 0; i < count; i++)
            rows.margins[k * count + i] = start_margin(job->start, first + i, k);
    const input_source from = {&job->rows, first, pass->gathers ? inputs : NULL, pass->stride};
    float *result = job->result + first * job->floats;
    const bool leaves = job->output == OUTPUT_LEAF;
    const leaf_sink to =
        leaves ? (leaf_sink){result, job->floats, true} : (leaf_sink){rows.margins, count, false};
    if (pass->sweep.plan)
        sweep_trees(pass, thread, from, count, to);
    else
        walk_block(&job->forest->flat, from, count, to);
    for (int32_t i = 0; !leaves && i < count; i++)
        write_row(&rows, i, job->output, result);
    for (int32_t i = 0; pass->gathers && job->rows.row_start && i < count; i++)
        scatter_entries(job, first + i, inputs + i * pass->stride, true);
}

/* Compares rough costs for a row, in cycles. A block is swept whole, however few its rows. */
static bool sweeping_pays(const predicting *pass, const sweep_plan *plan) {
    const prediction_job *job = pass->job;
    const flat_trees *flat = &job->forest->flat;
    const sweep_loops *loops = pass->sweep.loops;
    const double step = 3, filled = (double)min_i64(job->rows.count, SWEEP_ROWS) / SWEEP_ROWS;
    const double values =
        (double)(row_offset(&job->rows, job->rows.count) - row_offset(&job->rows, 0)) /
        (double)job->rows.count;
    double walking = 2 * fmin(values, flat->feature_count);
    double sweeping = pass->sweep_floats || !job->rows.row_start
                          ? plan->column_count * loops->value_cycles
                          : plan->column_count / 32.0 + 10 * fmin(values, flat->feature_count);
    sweeping += plan->complete ? 0 : walking;
    for (int32_t t = 0; t < flat->tree_count; t++) {
        walking += step * flat->trees[t].depth + 2;
        sweeping += pass->swept[t].exit_count * loops->split_cycles / filled + 1 +
                    step * pass->swept[t].rest;
    }
    return sweeping < walking;
}

static gbt_status plan_sweep(predicting *pass) {
    const prediction_job *job = pass->job;
    const flat_trees *flat = &job->forest->flat;
    const int64_t features = flat->feature_count;
    pass->sweep =
        (sweep_block){.loops = cpu_sweep_loops_for(job->place.cpu_level), .forest = job->forest};
    if (!pass->sweep.loops || job->rows.count < LEAST_SWEPT_ROWS || features == 0 ||
        (!job->rows.row_start && flat->features[features - 1] >= job->rows.width))
        return GBT_OK;
    const sweep_plan *plan = forest_sweep(job->forest, &pass->swept);
    if (!plan)
        return OUT_OF_MEMORY();
    pass->sweep_floats = sweep_block_floats(job->forest, &job->rows);
    const bool fits = plan->complete || SWEEP_ROWS * pass->stride <= 4 * CACHED_INPUTS;
    if (!fits || !sweeping_pays(pass, plan)) {
        pass->sweep_floats = 0;
        return GBT_OK;
    }
    pass->sweep.plan = plan;
    pass->block_rows = SWEEP_ROWS;
    pass->gathers = !plan->complete;
    pass->stride = pass->gathers ? pass->stride : 0;
    return GBT_OK;
}

/* On the stack alone. */
static void predict_row(const prediction_job *job, int64_t row) {
    const flat_trees *flat = &job->forest->flat;
    float inputs[2 * STACK_FLOATS], margins[STACK_FLOATS];
    input_source from = {.rows = &job->rows, .first = row};
    if (flat->feature_count <= STACK_FLOATS) {
        for (int32_t f = 0; f < (job->rows.row_start ? max_i32(flat->feature_count, 1) : 1); f++)
            set_inputs(inputs, f, NAN);
        gather_row(job, row, inputs);
        from.gathered = inputs;
    }
    float *result = job->result + row * job->floats;
    if (job->output == OUTPUT_LEAF) {
        walk_row(flat, from, (leaf_sink){.floats = result, .indices = true});
        return;
    }
    for (int64_t k = 0; k < job->outputs; k++)
        margins[k] = start_margin(job->start, row, k);
    walk_row(flat, from, (leaf_sink){.floats = margins});
    const scored_rows scored = {
        .objective = job->objective, .outputs = job->outputs, .count = 1, .margins = margins};
    write_row(&scored, 0, job->output, result);
}

static gbt_status predict_rows(const prediction_job *job) {
    if (job->shap)
        return cpu_explain(job);
    if (job->rows.count <= FEW_ROWS && job->outputs <= STACK_FLOATS) {
        for (int64_t row = 0; row < job->rows.count; row++)
            predict_row(job, row);
        return GBT_OK;
    }
    predicting pass = {
        .job = job, .gathers = true, .stride = 2 * (int64_t)job->forest->flat.feature_count};
    int64_t fitting = min_i64(CACHED_INPUTS / max_i64(pass.stride, 1), job->rows.count);
    pass.block_rows =
        (int32_t)max_i64(1, divide_up(min_i64(BLOCK_ROWS, fitting), WALK_GROUP)) * WALK_GROUP;
    TRY(plan_sweep(&pass));
    const int64_t own =
        column_floats(&pass) + pass.sweep_floats + pass.block_rows * (pass.stride + job->outputs);
    pass.thread_floats = (own / 16 + 2) * 16; /* aligned, and a line apart */
    int64_t blocks = divide_up(job->rows.count, pass.block_rows);
    int threads = blocks > 1 ? job->place.threads : 1;
    pass.scratch = ALLOCATE(float, threads *pass.thread_floats);
    if (!pass.scratch)
        return OUT_OF_MEMORY();
    for (int thread = 0; thread < threads; thread++)
        for (int64_t at = 0; at < pass.block_rows * pass.stride; at += 2)
            set_inputs(inputs_of(&pass, thread) + at, 0, NAN);
    parallel_for(threads, blocks, predict_block, &pass);
    memory_free(pass.scratch);
    return GBT_OK;
}

const prediction_ops cpu_prediction_ops = {add_trees, predict_rows};
