/* Writes and reads the top of XGBoost's document: the task and the list of trees. The members are
 * written in XGBoost's order. */
#include "base/number.h"
#include "loss/labels.h"
#include "model/json/parts.h"

/* A model that XGBoost would mispredict names another booster than gbtree, so that it refuses it.
 * Where there are trees, the first one turns away just the releases that lack several intercepts.
 */
enum { BOOSTER_PLAIN, BOOSTER_DERIVING, BOOSTER_HIDING, BOOSTER_TREELESS };
static const char *const boosters[] = {[BOOSTER_PLAIN] = "gbtree",
                                       [BOOSTER_DERIVING] = "gbtree_with_derived_features",
                                       [BOOSTER_HIDING] = "gbtree_with_missing_number",
                                       [BOOSTER_TREELESS] = "gbtree_with_only_base_scores"};

static const char *booster_name(const model *self) {
    return boosters[self->schema.derives                               ? BOOSTER_DERIVING
                    : self->schema.missing.has_number                  ? BOOSTER_HIDING
                    : self->tree_count == 0 && intercepts_differ(self) ? BOOSTER_TREELESS
                                                                       : BOOSTER_PLAIN];
}

static bool is_tree_booster(const char *name) {
    for (size_t i = 0; i < COUNT_OF(boosters); i++)
        if (strcmp(name, boosters[i]) == 0)
            return true;
    return false;
}

static void put_booster(document *doc, const model *self, model_dialect dialect) {
    doc_open_object(doc, "gradient_booster");
    doc_open_object(doc, "model");
    if (dialect == DIALECT_CURRENT)
        put_category_names(doc, self);
    doc_open_object(doc, "gbtree_model_param");
    doc_parameter(doc, "num_parallel_tree", self->parallel_trees);
    doc_parameter(doc, "num_trees", self->tree_count);
    doc_close_object(doc);
    PUT_ARRAY(doc, "iteration_indptr", DOC_ANY, model_rounds(self) + 1, doc_integer,
              i * model_round_trees(self));
    PUT_ARRAY(doc, "tree_info", DOC_ANY, self->tree_count, doc_integer, self->trees[i].output);
    doc_open_array(doc, "trees", DOC_ANY);
    for (int64_t id = 0; id < self->tree_count; id++)
        put_tree(doc, self, id, dialect);
    doc_close_array(doc);
    doc_close_object(doc);
    doc_text(doc, "name", booster_name(self));
    doc_close_object(doc);
}

bool intercepts_differ(const model *self) {
    for (int32_t k = 1; k < self->outputs; k++)
        if (self->base_scores[k] != self->base_scores[0])
            return true;
    return false;
}

/* Older releases of XGBoost don't clamp a probability. */
static void put_base_score(document *doc, const model *self, int64_t output) {
    const float score = self->base_scores[output];
    doc_float(doc, self->objective->link == LINK_LOGIT ? usable_probability(score) : score);
}

static void put_shape(document *doc, const model *self) {
    bool classes = self->objective->labels == LABELS_CLASSES;
    /* One intercept has no brackets, since XGBoost 1.7 reads "[0.25]" as 0.5. */
    document *scores = INNER_DOCUMENT;
    if (intercepts_differ(self))
        PUT_ARRAY(scores, NULL, DOC_ANY, self->outputs, put_base_score, self, i);
    else
        put_base_score(scores, self, 0);
    doc_open_object(doc, "learner_model_param");
    doc_nested(doc, "base_score", scores);
    doc_parameter(doc, "boost_from_average", 0);
    doc_parameter(doc, "num_class", classes ? self->outputs : 0);
    doc_parameter(doc, "num_feature", self->schema.features);
    doc_parameter(doc, "num_target", classes ? 1 : self->outputs);
    doc_close_object(doc);
}

void put_model(document *doc, const model *self, model_dialect dialect) {
    const bool old = dialect == DIALECT_XGBOOST1;
    const int version[] = {old ? 1 : 3, old ? 7 : 4, 0};
    doc_open_object(doc, NULL);
    doc_open_object(doc, "learner");
    put_description(doc, self, dialect);
    put_booster(doc, self, dialect);
    put_shape(doc, self);
    put_objective(doc, self, old);
    doc_close_object(doc);
    PUT_ARRAY(doc, "version", DOC_ANY, 3, doc_integer, version[i]);
    doc_close_object(doc);
    buffer_add(doc->out, doc->binary ? "" : "\n");
}

/* One number, bare or in brackets, which serves every output; or one for each, in brackets. */
static gbt_status read_base_scores(const char *text, int32_t release, model *result) {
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
        if (at)
            TRY(adopt_base_score(result->objective, release, score));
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
static gbt_status read_outputs(const doc_value *shape, model *result) {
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

static gbt_status read_task(const doc_value *learner, int32_t release, model *result) {
    const doc_value *shape, *name;
    TRY(field_require(learner, "learner_model_param", DOC_OBJECT, &shape));
    TRY(field_require(field_find(learner, "objective"), "name", DOC_STRING, &name));
    result->objective = objective_find(name->text);
    if (!result->objective)
        return UNSUPPORTED("the objective %.80s isn't implemented", name->text);
    TRY(read_loss(field_find(learner, "objective"), release, result));
    TRY(read_outputs(shape, result));
    TRY(field_integer(shape, "num_feature", 0, INT32_MAX, &result->schema.features));
    return read_base_scores(field_text(shape, "base_score"), release, result);
}

/* Finds the object that holds the trees, and dropout's weights in either of their places. */
static gbt_status find_trees(const doc_value *learner, const doc_value **booster,
                             doc_value *weights) {
    const doc_value *outer;
    TRY(field_require(learner, "gradient_booster", DOC_OBJECT, &outer));
    const char *name = field_text(outer, "name");
    bool dart = strcmp(name, "dart") == 0;
    if (!dart && !is_tree_booster(name))
        return UNSUPPORTED("its booster is '%.80s'; train it with booster=gbtree", name);
    TRY(field_require(dart ? field_find(outer, "gbtree") : outer, "model", DOC_OBJECT, booster));
    return field_array(field_find(outer, "weight_drop") ? outer : *booster, "weight_drop", weights);
}

static gbt_status add_tree(const doc_value *source, float scale, model *result) {
    tree added = {.output =
                      (int32_t)(result->tree_count / result->parallel_trees % result->outputs)};
    gbt_status status = read_tree(source, result->schema.features, scale, &added);
    if (status == GBT_OK)
        return model_add_tree(result, added);
    tree_free(&added);
    return FAIL(status, "%s, in tree %lld", failure_message(), (long long)result->tree_count);
}

/* XGBoost lets num_parallel_tree change between rounds, and saves only its last value. */
static gbt_status refuse_rounds(const model *result) {
    return UNSUPPORTED(
        "its rounds don't all have %lld trees; train it with one num_parallel_tree throughout",
        (long long)model_round_trees(result));
}

static gbt_status check_rounds(const doc_value *booster, int32_t trees, const model *result) {
    const long long each = max_i64(model_round_trees(result), 1);
    doc_value starts;
    TRY(field_array(booster, "iteration_indptr", &starts));
    for (int64_t round = 0; round < starts.count; round++) {
        int32_t start;
        TRY(item_integer(&starts, round, 0, trees, &start));
        if (start != round * each)
            return refuse_rounds(result);
    }
    return trees % each ? DAMAGED("%d trees don't make whole rounds of %lld", trees, each) : GBT_OK;
}

static gbt_status read_trees(const doc_value *booster, const doc_value *attributes,
                             const doc_value *weights, model *result) {
    const doc_value *shape = field_find(booster, "gbtree_model_param");
    int32_t count;
    result->parallel_trees = 1;
    TRY(field_integer(shape, "num_trees", 0, INT32_MAX, &count));
    TRY(field_optional_integer(shape, "num_parallel_tree", 1, INT32_MAX, &result->parallel_trees));
    doc_value trees, outputs;
    TRY(field_sized_array(booster, "trees", count, false, &trees));
    TRY(field_sized_array(booster, "tree_info", count, false, &outputs));
    for (int32_t t = 0, leaf_size = 1; t < count; t++) {
        const doc_value *sizes = field_find(item_find(&trees, t), "tree_param");
        TRY(field_optional_integer(sizes, "size_leaf_vector", 0, INT32_MAX, &leaf_size));
        if (leaf_size > 1)
            return UNSUPPORTED("%s", "it has vector leaves; train it with "
                                     "multi_strategy=one_output_per_tree");
    }
    TRY(check_rounds(booster, count, result));
    if (result->parallel_trees == 1)
        result->parallel_trees = find_parallel_trees(attributes, &outputs, result->outputs);
    for (int32_t t = 0; t < count; t++) {
        float scale = 1;
        if (weights->count > 0)
            TRY(item_float(weights, t, &scale));
        TRY(add_tree(item_find(&trees, t), scale, result));
        int32_t output;
        TRY(item_integer(&outputs, t, 0, result->outputs - 1, &output));
        if (output != result->trees[t].output)
            return refuse_rounds(result);
    }
    return GBT_OK;
}

gbt_status read_model(const doc_value *root, model *result) {
    const doc_value *learner = field_find(root, "learner"), *booster;
    if (!learner)
        return FAIL(GBT_ERROR_MODEL, "this document has no 'learner', so it is not a model; from "
                                     "XGBoost, use save_model rather than dump_model");
    const doc_value *attributes = field_find(learner, "attributes");
    const int32_t release = writer_release(root);
    doc_value weights;
    TRY(find_trees(learner, &booster, &weights));
    TRY(read_task(learner, release, result));
    TRY(read_trees(booster, attributes, &weights, result));
    TRY(read_best_round(attributes, release, result));
    TRY(read_description(learner, booster, release, result));
    return drop_garbled_names(release, &result->schema);
}
