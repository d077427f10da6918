/* Predicts on the CPU, a block of rows at a time: by walking, or where it pays by bitmasks. */
#include "predict/bitmask/bitmask.h"
#include "predict/shap/explainer.h"

enum {
    BLOCK_ROWS = 64, /* rows that go through one tree before the next is loaded */
    CACHED_INPUTS = 1 << 16,
    FEW_ROWS = 4, /* so few go faster one by one */
    LEAST_BITMASK_ROWS = 32,
    STACK_FLOATS = 1024,
};

typedef struct predicting {
    const prediction_job *job;
    int32_t block_rows;
    double row_cost;
    int64_t stride;             /* of the gathered inputs of a walk; 0 if it reads the rows */
    bitmask_block bitmask;      /* without a plan if rows are only walked */
    const bitmask_tree *masked; /* the job's trees */
    int64_t bitmask_bytes, thread_bytes;
    /* For each thread: the bitmask predictor's block, inputs[block_rows][stride], and
     * margins[outputs][block_rows]. */
    char *scratch;
} predicting;

static float *inputs_of(const predicting *pass, int thread) {
    return (float *)(pass->scratch + thread * pass->thread_bytes + pass->bitmask_bytes);
}

static void bitmask_trees(const predicting *pass, int thread, input_source from, int32_t count,
                          leaf_sink to) {
    const flat_trees *flat = &pass->job->forest->flat;
    bitmask_block block = pass->bitmask;
    bitmask_block_place(&block, from.rows, pass->scratch + thread * pass->thread_bytes);
    bitmask_block_fill(&block, rows_slice(*from.rows, from.first, count));
    for (int32_t t = 0; t < flat->tree_count; t++) {
        const bitmask_tree *masked = &pass->masked[t];
        alignas(64) uint8_t exits[BITMASK_ROWS];
        block.loops->find_exits(&block, masked, count, exits);
        if (masked->rest > 0 || to.indices)
            walk_tree(flat, t, masked, exits, from, count, to);
        else
            block.loops->add_leaves(masked, exits, count,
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
    for (int32_t i = 0; pass->stride && i < count; i++)
        gather_row(job->forest, &job->rows, first + i, inputs + i * pass->stride);
    for (int64_t k = 0; k < job->outputs; k++)
        for (int32_t i = 0; i < count; i++)
            rows.margins[k * count + i] = start_margin(job->start, first + i, k);
    const input_source from = {&job->rows, first, pass->stride ? inputs : NULL, pass->stride};
    float *result = job->result + first * job->floats;
    const bool leaves = job->output == OUTPUT_LEAF;
    const leaf_sink to =
        leaves ? (leaf_sink){result, job->floats, true} : (leaf_sink){rows.margins, count, false};
    if (pass->bitmask.plan)
        bitmask_trees(pass, thread, from, count, to);
    else
        walk_block(&job->forest->flat, from, count, to);
    if (!leaves && pass->bitmask.loops)
        pass->bitmask.loops->write_rows(&rows, job->output, result);
    for (int32_t i = 0; !leaves && !pass->bitmask.loops && i < count; i++)
        write_row(&rows, i, job->output, result);
    for (int32_t i = 0; pass->stride && job->rows.row_start && i < count; i++)
        erase_row(job->forest, &job->rows, first + i, inputs + i * pass->stride);
}

/* Costs are rough, for one row, and in steps of a walk over gathered inputs: about a nanosecond. */
typedef struct walk_choice {
    double cost;
    bool gathers;
} walk_choice;

static double values_in_a_row(const prediction_job *job) {
    const feature_rows *rows = &job->rows;
    if (!rows->row_start)
        return job->forest->flat.feature_count;
    return (double)(row_offset(rows, rows->count) - row_offset(rows, 0)) / (double)rows->count;
}

/* Of bringing the used values of a batch's dense row from memory, in order. */
static double streaming(const prediction_job *job) {
    const int32_t lines = min_i32(job->forest->flat.feature_count, job->rows.width / 16);
    return job->rows.count > FEW_ROWS && !job->rows.row_start ? 4 * lines : 0;
}

static walk_choice choose_walk(const prediction_job *job, double steps) {
    const flat_trees *flat = &job->forest->flat;
    const double values = values_in_a_row(job);
    const double gathered = steps + (job->rows.row_start ? 3 * values : values + streaming(job));
    /* In place, a batch's walk waits for each line of memory that it meets. */
    const double waits = job->rows.count > FEW_ROWS ? 16 * fmin(steps, job->rows.width / 16.0) : 0;
    const double direct = waits + steps * (!has_all_columns(flat, &job->rows) ? 20
                                           : flat->word_count > 1             ? 3
                                                                              : 1.5);
    const bool gathers = gathered < direct && path_is_on(PATH_GATHERED_INPUTS);
    return (walk_choice){gathers ? gathered : direct, gathers};
}

/* A categorical step has branches that can't be foreseen. */
static int64_t steps_in(const flat_tree *walked, int64_t depth) {
    return depth * (walked->categorical ? 4 : 1) + 1;
}

static double steps_of_a_walk(const flat_trees *flat) {
    int64_t steps = 0;
    for (int32_t t = 0; t < flat->tree_count; t++)
        steps += steps_in(&flat->trees[t], flat->trees[t].depth);
    return (double)steps;
}

/* The cost but for the walk that remains, whose steps go to `rest`. The masks of a block cost the
 * same however few its rows. */
static double bitmask_cost(const predicting *pass, const bitmask_plan *plan, double *rest) {
    const prediction_job *job = pass->job;
    const bitmask_loops *loops = pass->bitmask.loops;
    double masks = plan->mask_count + plan->test_count;
    for (int32_t t = 0; t < job->forest->flat.tree_count; t++) {
        masks += (double)pass->masked[t].work;
        if (pass->masked[t].rest > 0)
            *rest += (double)steps_in(&job->forest->flat.trees[t], pass->masked[t].rest);
    }
    const double filling = !job->rows.row_start || bitmask_makes_dense(job->forest, &job->rows)
                               ? plan->column_count * loops->value_cost + streaming(job)
                               : 4 * values_in_a_row(job);
    return filling + masks * loops->split_cost / (double)min_i64(job->rows.count, BITMASK_ROWS);
}

/* A batch of wide rows has few blocks, so each thread should get as many, of one size. */
static int32_t even_block_rows(const prediction_job *job) {
    const int64_t threads = job->rows.count > BITMASK_ROWS ? job->place.threads : 1;
    const int64_t blocks = divide_up(job->rows.count, BITMASK_ROWS * threads) * threads;
    const int64_t runs = divide_up(job->rows.count, blocks * RUN_ROWS);
    return (int32_t)min_i64(job->rows.count, max_i64(runs * RUN_ROWS, BITMASK_ROWS / 4));
}

static gbt_status plan_blocks(predicting *pass) {
    const prediction_job *job = pass->job;
    const flat_trees *flat = &job->forest->flat;
    const int64_t stride = 2 * (int64_t)flat->feature_count;
    const walk_choice whole = choose_walk(job, steps_of_a_walk(flat));
    const int64_t fitting = whole.gathers ? CACHED_INPUTS / max_i64(stride, 1) : BLOCK_ROWS;
    pass->row_cost = whole.cost;
    pass->stride = whole.gathers ? stride : 0;
    pass->block_rows = (int32_t)min_i64(
        job->rows.count, max_i64(1, min_i64(BLOCK_ROWS, fitting) / WALK_GROUP) * WALK_GROUP);
    pass->bitmask = (bitmask_block){.loops = cpu_bitmask_loops_for(job->place.cpu_level),
                                    .forest = job->forest};
    if (!pass->bitmask.loops || job->rows.count < LEAST_BITMASK_ROWS || stride == 0 ||
        (!job->rows.row_start && !has_all_columns(flat, &job->rows)))
        return GBT_OK;
    const bitmask_plan *plan = forest_bitmask(job->forest, &pass->masked);
    if (!plan)
        return OUT_OF_MEMORY();
    double steps = 0;
    const double masks = bitmask_cost(pass, plan, &steps);
    const walk_choice rest = choose_walk(job, steps);
    if (masks + rest.cost >= whole.cost ||
        (rest.gathers && BITMASK_ROWS * stride > 4 * CACHED_INPUTS))
        return GBT_OK;
    pass->row_cost = masks + rest.cost;
    pass->bitmask.plan = plan;
    pass->bitmask_bytes = bitmask_block_place(&pass->bitmask, &job->rows, NULL);
    pass->block_rows = even_block_rows(job);
    pass->stride = rest.gathers ? stride : 0;
    return GBT_OK;
}

/* On the stack alone. */
static void predict_row(const prediction_job *job, int64_t row) {
    const flat_trees *flat = &job->forest->flat;
    float inputs[2 * STACK_FLOATS], margins[STACK_FLOATS];
    input_source from = {.rows = &job->rows, .first = row};
    const double steps = flat->tree_count * (flat->tree_count ? flat->trees[0].depth : 0);
    if (flat->feature_count > 0 && flat->feature_count <= STACK_FLOATS &&
        choose_walk(job, steps).gathers) {
        clear_inputs(inputs, job->rows.row_start ? flat->feature_count : 0);
        gather_row(job->forest, &job->rows, row, inputs);
        from.gathered = inputs;
        note_path(PATH_GATHERED_INPUTS);
    }
    float *result = job->result + row * job->floats;
    if (job->output == OUTPUT_LEAF) {
        walk_row(flat, from, (leaf_sink){.floats = result, .indices = true});
        return;
    }
    for (int64_t k = 0; k < job->outputs; k++)
        margins[k] = start_margin(job->start, row, k);
    walk_row(flat, from, (leaf_sink){margins, job->outputs > 1, false});
    const scored_rows scored = {
        .objective = job->objective, .outputs = job->outputs, .count = 1, .margins = margins};
    write_row(&scored, 0, job->output, result);
}

gbt_status predict_on_cpu(const prediction_job *job) {
    if (job->shap)
        return cpu_explain(job);
    if (job->rows.count <= FEW_ROWS && job->outputs <= STACK_FLOATS && takes_path(PATH_LONE_ROWS)) {
        for (int64_t row = 0; row < job->rows.count; row++)
            predict_row(job, row);
        return GBT_OK;
    }
    predicting pass = {.job = job};
    TRY(plan_blocks(&pass));
    if (pass.stride)
        note_path(PATH_GATHERED_INPUTS);
    const int64_t floats = pass.block_rows * (pass.stride + job->outputs);
    pass.thread_bytes = pass.bitmask_bytes + (floats / 16 + 2) * 64; /* aligned, and a line apart */
    const int64_t blocks = divide_up(job->rows.count, pass.block_rows);
    const int threads = blocks > 1 ? parallel_worth(job->place.threads,
                                                    1e-9 * pass.row_cost * (double)job->rows.count)
                                   : 1;
    pass.scratch = ALLOCATE(char, threads *pass.thread_bytes);
    if (!pass.scratch)
        return OUT_OF_MEMORY();
    for (int thread = 0; job->rows.row_start && thread < threads; thread++)
        clear_inputs(inputs_of(&pass, thread), pass.block_rows * pass.stride / 2);
    parallel_for(threads, blocks, predict_block, &pass);
    memory_free(pass.scratch);
    return GBT_OK;
}
