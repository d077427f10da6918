/* Walks rows through trees on the CPU. A group of rows takes each step together, so that their
 * loads overlap and no branch depends on the data. */
#include "cpu/explain.h"
#include "cpu/state.h"
#include "tree/row_outputs.h"

enum {
    GROUP = 8,       /* rows that step together */
    BLOCK_ROWS = 64, /* rows that go through one tree before the next is loaded */
    CACHED_INPUTS = 1 << 16,
    FEW_ROWS = 4, /* so few go faster one by one */
    STACK_FLOATS = 1024,
};

/* Where a walk finds its inputs: in the rows themselves, or gathered beforehand. */
typedef struct input_source {
    const feature_rows *rows;
    int64_t first;
    const float *gathered; /* [row - first][stride], or NULL */
    int64_t stride;
} input_source;

/* What becomes of the leaves that rows end on. */
typedef struct leaf_sink {
    float *floats;
    int64_t stride;
    bool indices; /* set floats[row][tree] to the leaf's; else add its value to floats[output][row]
                   */
} leaf_sink;

/* The node after `at`, for the source's row `row`. The flags are constants where it is inlined. */
PORTABLE int32_t step(const flat_trees *flat, int32_t at, input_source from, int32_t row,
                      bool gathered, bool categorical) {
    const flat_node *node = &flat->nodes[at];
    float input = gathered ? from.gathered[row * from.stride + node->input]
                           : input_in_row(flat, node->input, from.rows, from.first + row);
    return next_node(flat, node, input, categorical);
}

/* Finds the leaves of up to GROUP rows, from `at` on. */
PORTABLE void walk_group(const flat_trees *flat, const flat_tree *walked, input_source from,
                         int32_t at, int32_t count, int32_t *nodes, bool gathered,
                         bool categorical) {
    for (int i = 0; i < GROUP; i++)
        nodes[i] = walked->root;
    for (int32_t depth = 0; depth < walked->depth; depth++) {
#pragma GCC unroll 8
        for (int i = 0; i < GROUP; i++)
            nodes[i] = step(flat, nodes[i], from, at + (gathered ? i : min_i32(i, count - 1)),
                            gathered, categorical);
    }
}

/* Takes `count` rows through every tree. */
static void walk_block(const flat_trees *source, input_source from, int32_t count, leaf_sink to) {
    const flat_trees flat = *source;
    for (int32_t t = 0; t < flat.tree_count; t++) {
        const flat_tree walked = flat.trees[t];
        for (int32_t at = 0; at < count; at += GROUP) {
            int32_t nodes[GROUP], rows = min_i32(GROUP, count - at);
            if (!from.gathered)
                walk_group(&flat, &walked, from, at, rows, nodes, false, true);
            else if (walked.categorical)
                walk_group(&flat, &walked, from, at, rows, nodes, true, true);
            else
                walk_group(&flat, &walked, from, at, rows, nodes, true, false);
            if (to.indices)
                for (int i = 0; i < rows; i++)
                    to.floats[(at + i) * to.stride + t] = (float)(nodes[i] - walked.root);
            else
                for (int i = 0; i < rows; i++)
                    to.floats[walked.output * to.stride + at + i] += flat.leaves[nodes[i]];
        }
    }
}

PORTABLE void walk_trees(const flat_trees *flat, int32_t depth, input_source from, int32_t *nodes,
                         bool gathered, bool categorical) {
    for (; depth > 0; depth--) {
#pragma GCC unroll 8
        for (int i = 0; i < GROUP; i++)
            nodes[i] = step(flat, nodes[i], from, 0, gathered, categorical);
    }
}

/* Takes one row through every tree; here it is the trees that step together. */
static void walk_row(const flat_trees *source, input_source from, leaf_sink to) {
    const flat_trees flat = *source;
    for (int32_t first = 0; first < flat.tree_count; first += GROUP) {
        const flat_tree *trees = flat.trees + first;
        int32_t nodes[GROUP], count = min_i32(GROUP, flat.tree_count - first), depth = 0;
        bool categorical = false;
        for (int i = 0; i < GROUP; i++) {
            const flat_tree *walked = &trees[min_i32(i, count - 1)];
            nodes[i] = walked->root;
            depth = max_i32(depth, walked->depth);
            categorical |= walked->categorical;
        }
        if (!from.gathered)
            walk_trees(&flat, depth, from, nodes, false, true);
        else if (categorical)
            walk_trees(&flat, depth, from, nodes, true, true);
        else
            walk_trees(&flat, depth, from, nodes, true, false);
        for (int i = 0; i < count; i++)
            if (to.indices)
                to.floats[first + i] = (float)(nodes[i] - trees[i].root);
            else
                to.floats[trees[i].output] += flat.leaves[nodes[i]];
    }
}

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
    int64_t stride, thread_floats;
    float *scratch; /* per thread: inputs[block_rows][stride], then margins[outputs][block_rows] */
} predicting;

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

static void predict_block(void *context, int64_t block, int thread) {
    const predicting *pass = context;
    const prediction_job *job = pass->job;
    int64_t first = block * pass->block_rows;
    int32_t count = (int32_t)min_i64(pass->block_rows, job->rows.count - first);
    float *inputs = pass->scratch + thread * pass->thread_floats;
    const scored_rows rows = {.objective = job->objective,
                              .outputs = job->outputs,
                              .count = count,
                              .margins = inputs + pass->block_rows * pass->stride};
    for (int32_t i = 0; i < count; i++) {
        gather_row(job, first + i, inputs + i * pass->stride);
        for (int64_t k = 0; k < job->outputs; k++)
            rows.margins[k * count + i] = start_margin(job->start, first + i, k);
    }
    input_source from = {.gathered = inputs, .stride = pass->stride};
    float *result = job->result + first * job->floats;
    bool leaves = job->output == OUTPUT_LEAF;
    walk_block(&job->forest->flat, from, count,
               leaves ? (leaf_sink){result, job->floats, true}
                      : (leaf_sink){rows.margins, count, false});
    for (int32_t i = 0; i < count; i++) {
        if (!leaves)
            write_row(&rows, i, job->output, result);
        if (job->rows.row_start)
            scatter_entries(job, first + i, inputs + i * pass->stride, true);
    }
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
    predicting pass = {.job = job, .stride = 2 * (int64_t)job->forest->flat.feature_count};
    int64_t fitting = min_i64(CACHED_INPUTS / max_i64(pass.stride, 1), job->rows.count);
    pass.block_rows = (int32_t)max_i64(1, divide_up(min_i64(BLOCK_ROWS, fitting), GROUP)) * GROUP;
    pass.thread_floats = pass.block_rows * (pass.stride + job->outputs) + 16; /* a line apart */
    int64_t blocks = divide_up(job->rows.count, pass.block_rows);
    int threads = blocks > 1 ? job->place.threads : 1;
    pass.scratch = ALLOCATE(float, threads *pass.thread_floats);
    if (!pass.scratch)
        return OUT_OF_MEMORY();
    for (int thread = 0; thread < threads; thread++)
        for (int64_t at = 0; at < pass.block_rows * pass.stride; at += 2)
            set_inputs(pass.scratch + thread * pass.thread_floats + at, 0, NAN);
    parallel_for(threads, blocks, predict_block, &pass);
    memory_free(pass.scratch);
    return GBT_OK;
}

const prediction_ops cpu_prediction_ops = {add_trees, predict_rows};
