/* Draws models and rows. */
#include "predict/drawn.h"

#include <stdio.h>

enum { CATEGORIES = 6, WIDE_STEP = 7000 };

static bool has_categories(int32_t feature) {
    return feature == 1 || feature == 2;
}

static int32_t category_code(int32_t feature, int32_t category) {
    return feature == 2 ? category * WIDE_STEP : category;
}

/* Few values, so that rows often lie on thresholds. */
static float draw_number(uint64_t *state) {
    return (float)draw_below(state, 9) / 4 - 1;
}

static void draw_split(uint64_t *state, tree *result, int32_t n, int32_t feature) {
    tree_node *node = &result->nodes[n];
    node->left = result->node_count;
    result->node_count += 2;
    node->feature = feature;
    node->missing_left = draw_below(state, 2);
    node->gain = draw_unit(state);
    node->categorical = has_categories(feature);
    node->value = node->categorical ? 0 : draw_number(state);
    node->first_category = n * CATEGORIES;
    uint32_t listed = node->categorical ? 1 + draw_below(state, (1 << CATEGORIES) - 1) : 0;
    for (int32_t category = 0; category < CATEGORIES; category++)
        if (listed >> category & 1)
            result->categories[n * CATEGORIES + node->category_count++] =
                category_code(feature, category);
}

static void draw_subtree(uint64_t *state, model_shape shape, tree *result, int32_t n, int32_t depth,
                         float cover) {
    result->nodes[n] = (tree_node){.value = 2 * draw_unit(state) - 1, .cover = cover};
    if (depth >= shape.depth || (!shape.chain && draw_below(state, 8) == 0))
        return;
    int32_t any = (int32_t)draw_below(state, (uint32_t)shape.features);
    draw_split(state, result, n, shape.chain ? depth % shape.features : any);
    int32_t left = result->nodes[n].left, side = (int32_t)draw_below(state, 2);
    float share = draw_below(state, 6) ? draw_unit(state) : 0;
    if (shape.chain)
        share /= 16;
    draw_subtree(state, shape, result, left + side, shape.chain ? shape.depth : depth + 1,
                 cover * share);
    draw_subtree(state, shape, result, left + !side, depth + 1, cover * (1 - share));
}

model draw_model(uint64_t seed, model_shape shape) {
    model result = {.schema.features = shape.features,
                    .objective = &objectives[shape.objective],
                    .outputs = shape.outputs,
                    .base_scores = ALLOCATE(float, shape.outputs),
                    .parallel_trees = shape.parallel_trees};
    for (int32_t k = 0; k < shape.outputs; k++)
        result.base_scores[k] = 0.25F + draw_unit(&seed) / 2;
    int64_t room = shape.chain ? 2 * shape.depth + 1 : 2 << shape.depth;
    for (int32_t t = 0; t < shape.rounds * model_round_trees(&result); t++) {
        tree drawn = {t / shape.parallel_trees % shape.outputs, 1, ALLOCATE(tree_node, room),
                      .categories = ALLOCATE_ZEROED(int32_t, room * CATEGORIES)};
        draw_subtree(&seed, shape, &drawn, 0, 0, 100);
        ASSERT_DONE(model_add_tree(&result, drawn));
    }
    return result;
}

static float draw_value(uint64_t *state, int32_t feature) {
    if (draw_below(state, 5) == 0)
        return NAN;
    if (draw_below(state, 12) == 0)
        return draw_below(state, 2) ? INFINITY : -INFINITY;
    if (has_categories(feature))
        return (float)category_code(feature, (int32_t)draw_below(state, CATEGORIES + 2) - 1);
    return draw_number(state);
}

drawn_rows draw_rows(uint64_t seed, int32_t count, model_shape shape) {
    drawn_rows result = {0};
    int64_t cells = (int64_t)count * shape.features, entries = 0;
    float *values = ARENA_ARRAY(&result.memory, float, cells);
    float *present = ARENA_ARRAY(&result.memory, float, cells);
    int32_t *index = ARENA_ARRAY(&result.memory, int32_t, cells);
    int64_t *row_start = ARENA_ZEROED(&result.memory, int64_t, count + 1);
    for (int64_t cell = 0; cell < cells; cell++) {
        index[entries] = (int32_t)(cell % shape.features);
        present[entries] = values[cell] = draw_value(&seed, index[entries]);
        entries += !isnan(values[cell]);
        row_start[cell / shape.features + 1] = entries;
    }
    result.base_margins = ARENA_ARRAY(&result.memory, float, count *shape.outputs);
    for (int32_t i = 0; i < count * shape.outputs; i++)
        result.base_margins[i] = 4 * draw_unit(&seed) - 2;
    result.dense = (feature_rows){count, shape.features, values, NULL, NULL};
    result.sparse = (feature_rows){count, shape.features, present, row_start, index};
    return result;
}

int32_t plain_child(const tree *source, int32_t node, float value) {
    const tree_node *inner = &source->nodes[node];
    if (isnan(value))
        return inner->left + !inner->missing_left;
    if (!inner->categorical)
        return inner->left + !(value < inner->value);
    for (int32_t i = 0; i < inner->category_count; i++)
        if (value == (float)source->categories[inner->first_category + i])
            return inner->left + 1;
    return inner->left;
}

int32_t plain_leaf(const tree *source, const feature_rows *rows, int64_t row) {
    int32_t n = 0;
    while (source->nodes[n].left)
        n = plain_child(source, n, row_value(rows, row, source->nodes[n].feature));
    return n;
}

params params_of(const char *keys) {
    params result;
    params_init(&result);
    ASSERT_DONE(params_set(&result, "nthread", "1"));
    char key[64], value[64];
    for (int used = 0; sscanf(keys, " %63[^=]=%63s%n", key, value, &used) == 2; keys += used)
        ASSERT_DONE(params_set(&result, key, value));
    return result;
}

gbt_status predict_rows(const model *self, const params *settings, feature_rows rows,
                        const float *base_margins, float *result) {
    _Atomic(model_layout *) layout = NULL;
    gbt_status status = predict(&(predict_request){.model = self,
                                                   .layout = &layout,
                                                   .settings = settings,
                                                   .rows = rows,
                                                   .base_margins = base_margins,
                                                   .result = result});
    model_layout_free(layout);
    return status;
}

float *predicted(const model *self, const char *keys, feature_rows rows, const float *base_margins,
                 int64_t *floats) {
    params settings = params_of(keys);
    int64_t width;
    ASSERT_DONE(prediction_width(self, &settings, &width));
    float *result = ALLOCATE(float, rows.count *width);
    memset(result, 0x7F, (size_t)(rows.count * width) * sizeof(float));
    ASSERT_DONE(predict_rows(self, &settings, rows, base_margins, result));
    params_free(&settings);
    if (floats)
        *floats = width;
    return result;
}
