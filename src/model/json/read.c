/* Reads a model's task and its list of trees from the document. */
#include "model/json/read.h"

#include <math.h>

#include "base/memory.h"
#include "base/number.h"
#include "io/source/text.h"
#include "loss/labels.h"
#include "model/json/loss.h"

/* One number, bare or in brackets, which serves every output; or one for each, in brackets. */
static gbt_status read_base_scores(const char *text, model *result) {
    result->base_scores = ALLOCATE(float, result->outputs);
    if (!result->base_scores)
        return OUT_OF_MEMORY();
    const char *at = text, *end = text + strlen(text);
    if (end - at >= 2 && at[0] == '[' && end[-1] == ']')
        at++, end--;
    int32_t count = 0;
    do {
        at += count > 0; /* the comma */
        float *score = &result->base_scores[count];
        at = parse_float(at + strspn(at, " "), end, '.', score);
        if (!at || !objective_accepts_base_score(result->objective, *score))
            return DAMAGED("base_score '%.80s' doesn't suit %s", text, result->objective->name);
    } while (++count < result->outputs && *at == ',');
    if (at != end || (count != 1 && count != result->outputs))
        return DAMAGED("base_score '%.80s' is not 1 or %d numbers", text, result->outputs);
    for (; count < result->outputs; count++)
        result->base_scores[count] = result->base_scores[0];
    return GBT_OK;
}

/* The outputs are the classes, the quantiles or expectiles, or the targets. */
static gbt_status read_outputs(json_object *shape, model *result) {
    const objective *task = result->objective;
    bool classes = task->labels == LABELS_CLASSES;
    int32_t targets = 1, class_count;
    TRY(field_optional_integer(shape, "num_target", 1, MAX_COLUMNS, &targets));
    TRY(field_integer(shape, "num_class", classes, classes ? MAX_CLASSES : 1, &class_count));
    result->outputs = classes ? class_count : targets;
    const alpha_list *alphas = objective_alphas(task, &result->loss);
    int32_t due = alphas ? alphas->count : takes_several_targets(task) ? targets : 1;
    if (targets != due)
        return UNSUPPORTED("it has %d target%s where its %s has %d; train one model for each label",
                           targets, plural(targets), task->name, due);
    return GBT_OK;
}

static gbt_status read_task(json_object *learner, model *result) {
    json_object *shape, *name;
    TRY(field_require(learner, "learner_model_param", json_type_object, &shape));
    TRY(field_require(field_find(learner, "objective"), "name", json_type_string, &name));
    result->objective = objective_find(json_object_get_string(name));
    if (!result->objective)
        return UNSUPPORTED("the objective %.80s isn't implemented", json_object_get_string(name));
    TRY(read_loss(field_find(learner, "objective"), result));
    TRY(read_outputs(shape, result));
    TRY(field_integer(shape, "num_feature", 0, INT32_MAX, &result->schema.features));
    return read_base_scores(field_text(shape, "base_score"), result);
}

/* Finds the object that holds the trees, and dropout's weights in either of their places. */
static gbt_status find_trees(json_object *learner, json_object **booster, array_field *weights) {
    json_object *outer;
    TRY(field_require(learner, "gradient_booster", json_type_object, &outer));
    const char *name = field_text(outer, "name");
    bool dart = strcmp(name, "dart") == 0;
    if (!dart && strcmp(name, "gbtree") != 0)
        return UNSUPPORTED("its booster is '%.80s'; train it with booster=gbtree", name);
    TRY(field_require(dart ? field_find(outer, "gbtree") : outer, "model", json_type_object,
                      booster));
    return field_array(dart ? outer : *booster, "weight_drop", weights);
}

static gbt_status check_leaves(json_object *source) {
    int32_t leaf_size = 1;
    TRY(field_optional_integer(field_find(source, "tree_param"), "size_leaf_vector", 0, INT32_MAX,
                               &leaf_size));
    if (leaf_size > 1)
        return UNSUPPORTED("%s", "it has vector leaves; train it with "
                                 "multi_strategy=one_output_per_tree");
    return GBT_OK;
}

static gbt_status add_tree(json_object *source, float scale, model *result) {
    tree added = {.output =
                      (int32_t)(result->tree_count / result->parallel_trees % result->outputs)};
    gbt_status status = read_tree(source, result->schema.features, scale, &added);
    if (status == GBT_OK)
        return model_add_tree(result, added);
    tree_free(&added);
    return FAIL(status, "%s, in tree %lld", failure_message(), (long long)result->tree_count);
}

/* XGBoost lets num_parallel_tree change between rounds, and saves only its last value. */
static gbt_status check_rounds(json_object *booster, int32_t trees, const model *result) {
    const long long each = max_i64(model_round_trees(result), 1);
    array_field starts;
    TRY(field_array(booster, "iteration_indptr", &starts));
    for (int64_t round = 0; round < starts.count; round++) {
        int32_t start;
        TRY(item_integer(&starts, round, 0, trees, &start));
        if (start != round * each)
            return UNSUPPORTED("its rounds don't all have %lld trees; train it with one "
                               "num_parallel_tree throughout",
                               each);
    }
    return trees % each ? DAMAGED("%d trees don't make whole rounds of %lld", trees, each) : GBT_OK;
}

static gbt_status read_trees(json_object *booster, const array_field *weights, model *result) {
    json_object *shape = field_find(booster, "gbtree_model_param");
    int32_t count;
    result->parallel_trees = 1;
    TRY(field_integer(shape, "num_trees", 0, INT32_MAX, &count));
    TRY(field_optional_integer(shape, "num_parallel_tree", 1, INT32_MAX, &result->parallel_trees));
    array_field trees, outputs;
    TRY(field_sized_array(booster, "trees", count, false, &trees));
    TRY(field_sized_array(booster, "tree_info", count, false, &outputs));
    for (int32_t t = 0; t < count; t++)
        TRY(check_leaves(json_object_array_get_idx(trees.items, (size_t)t)));
    TRY(check_rounds(booster, count, result));
    for (int32_t t = 0; t < count; t++) {
        float scale = 1;
        if (weights->count > 0)
            TRY(item_float(weights, t, &scale));
        TRY(add_tree(json_object_array_get_idx(trees.items, (size_t)t), scale, result));
        int32_t output, due = result->trees[t].output;
        TRY(item_integer(&outputs, t, due, due, &output));
    }
    return GBT_OK;
}

static gbt_status read_best_round(json_object *attributes, model *result) {
    result->stopped_early = field_find(attributes, "best_iteration") != NULL;
    if (!result->stopped_early)
        return GBT_OK;
    const char *score = field_text(attributes, "best_score");
    if (!parse_double(score, score + strlen(score), '.', &result->best_score))
        result->best_score = NAN;
    return field_integer(attributes, "best_iteration", -1, model_rounds(result) - 1,
                         &result->best_iteration);
}

static bool is_own_attribute(const char *name) {
    static const char *const own[] = {"best_iteration", "best_score", "gbt_base_margin",
                                      "gbt_categories", "gbt_labels", "gbt_layout"};
    for (size_t i = 0; i < COUNT_OF(own); i++)
        if (strcmp(name, own[i]) == 0)
            return true;
    return false;
}

static gbt_status read_other_attributes(json_object *attributes, string_list *result) {
    if (!json_object_is_type(attributes, json_type_object))
        return GBT_OK;
    json_object_iter each;
    json_object_object_foreachC(attributes, each) {
        if (is_own_attribute(each.key) || !json_object_is_type(each.val, json_type_string))
            continue;
        const char *text = json_object_get_string(each.val);
        TRY(string_list_add(result, each.key, strlen(each.key)));
        TRY(string_list_add(result, text, strlen(text)));
    }
    return GBT_OK;
}

/* Some of XGBoost's bindings save no feature types; then the splits tell them. Their number is
 * bounded so that a small file can't ask for a huge table. */
static gbt_status infer_kinds(model *self) {
    enum { MAX_UNTYPED_FEATURES = 1 << 20 };
    schema *columns = &self->schema;
    for (int64_t t = 0; t < self->tree_count; t++) {
        const tree *each = &self->trees[t];
        for (const tree_node *node = each->nodes; node < each->nodes + each->node_count; node++) {
            if (!node->categorical || columns->features > MAX_UNTYPED_FEATURES)
                continue;
            if (!columns->kinds)
                columns->kinds = ALLOCATE_ZEROED(feature_kind, columns->features);
            if (!columns->kinds)
                return OUT_OF_MEMORY();
            columns->kinds[node->feature].how = DERIVED_CODE;
        }
    }
    return GBT_OK;
}

static gbt_status check_agreement(const model *self) {
    for (int64_t t = 0; t < self->tree_count; t++) {
        const tree *each = &self->trees[t];
        for (const tree_node *node = each->nodes; node < each->nodes + each->node_count; node++)
            if (node->left && node->categorical != is_categorical(&self->schema, node->feature))
                return DAMAGED("a split on feature %d contradicts feature_types, in tree %lld",
                               node->feature, (long long)t);
    }
    label_kind labels = self->objective->labels;
    int64_t named = self->schema.classes.count;
    if (named > 0 && named != (labels == LABELS_BINARY ? 2 : self->outputs))
        return DAMAGED("%lld class names don't suit %s", (long long)named, self->objective->name);
    return GBT_OK;
}

gbt_status read_document(json_object *root, json_object *trees, model *result) {
    json_object *learner = field_find(root, "learner"), *booster;
    if (!learner)
        return FAIL(GBT_ERROR_MODEL, "this document has no 'learner', so it is not a model; from "
                                     "XGBoost, use save_model rather than dump_model");
    array_field weights;
    TRY(find_trees(learner, &booster, &weights));
    if (json_object_array_length(trees) > 0 &&
        json_object_object_add(booster, "trees", json_object_get(trees)) != 0) {
        json_object_put(trees);
        return OUT_OF_MEMORY();
    }
    TRY(read_task(learner, result));
    TRY(read_schema(learner, result));
    TRY(read_trees(booster, &weights, result));
    TRY(read_best_round(field_find(learner, "attributes"), result));
    TRY(read_other_attributes(field_find(learner, "attributes"), &result->attributes));
    if (!result->schema.kinds)
        TRY(infer_kinds(result));
    TRY(read_levels_by_code(learner, booster, result));
    return check_agreement(result);
}
