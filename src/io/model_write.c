/* Writes a model as XGBoost's JSON document, with the members in XGBoost's order. */
#include <stdio.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/number.h"
#include "io/model_file.h"
#include "io/model_loss.h"

enum { XGBOOST_INT64_ARRAY = 15, XGBOOST_NO_PARENT = INT32_MAX };

/* A member that holds `value`, an expression in `i`, for each i below `count`. */
#define PUT_ARRAY(text, name, count, put, value)                                                   \
    do {                                                                                           \
        text_open(text, "\"" name "\":[");                                                         \
        for (int64_t i = 0; i < (count); i++)                                                      \
            put(text, value);                                                                      \
        text_close(text, "]");                                                                     \
    } while (0)

/* The label and the weight are always there, as -1 if they have no column. */
static void put_role(json_text *text, column_role role, const column_list *list) {
    if (list->count == 0 && role != ROLE_LABEL && role != ROLE_WEIGHT)
        return;
    text_key(text, column_roles[role].key);
    if (list->count <= 1) {
        text_integer(text, list->count ? list->items[0] : -1);
        return;
    }
    text_open(text, "[");
    for (int32_t i = 0; i < list->count; i++)
        text_integer(text, list->items[i]);
    text_close(text, "]");
}

static void put_layout(json_text *text, const schema *columns) {
    const file_layout *layout = &columns->layout;
    json_text inner = {0};
    text_open(&inner, "{\"columns\":");
    text_integer(&inner, layout->columns);
    PUT_ARRAY(&inner, "feature_columns", columns->features, text_integer,
              layout->feature_columns[i]);
    text_string_list(&inner, "header", &layout->names);
    for (column_role role = 0; role < ROLE_COUNT; role++)
        put_role(&inner, role, &layout->roles[role]);
    text_close(&inner, "}");
    text_nested(text, "gbt_layout", &inner);
}

static void put_attributes(json_text *text, const model *self) {
    text_open(text, "\"attributes\":{");
    if (self->stopped_early) {
        char score[NUMBER_TEXT_SIZE];
        text_parameter(text, "best_iteration", self->best_iteration);
        text_open(text, "\"best_score\":");
        text_string(text, score, (size_t)format_double(self->best_score, score));
    }
    if (self->schema.side_margins)
        text_parameter(text, "gbt_base_margin", 1);
    if (self->schema.classes.count > 0) {
        json_text inner = {0};
        text_open(&inner, "{");
        text_string_list(&inner, "classes", &self->schema.classes);
        text_close(&inner, "}");
        text_nested(text, "gbt_labels", &inner);
    }
    if (self->schema.layout.columns > 0)
        put_layout(text, &self->schema);
    text_close(text, "}");
}

static long long level_number(const char *level) {
    return strtoll(level, NULL, 10);
}

/* pandas reads such a column as integers, and XGBoost matches categories of one type only. */
static bool all_integers(const string_list *levels) {
    for (int64_t i = 0; i < levels->count; i++) {
        char plain[NUMBER_TEXT_SIZE];
        snprintf(plain, sizeof plain, "%lld", level_number(levels->items[i]));
        if (strcmp(plain, levels->items[i]) != 0)
            return false;
    }
    return levels->count > 0;
}

static void put_levels(json_text *text, const string_list *levels) {
    text_open(text, "{");
    if (all_integers(levels)) {
        text_open(text, "\"type\":");
        text_integer(text, XGBOOST_INT64_ARRAY);
        PUT_ARRAY(text, "values", levels->count, text_integer, level_number(levels->items[i]));
        text_close(text, "}");
        return;
    }
    int64_t offset = 0;
    PUT_ARRAY(text, "offsets", levels->count + (levels->count > 0), text_integer,
              offset += i > 0 ? (int64_t)strlen(levels->items[i - 1]) : 0);
    text_open(text, "\"values\":[");
    for (int64_t i = 0; i < levels->count; i++)
        for (const char *byte = levels->items[i]; *byte; byte++)
            text_integer(text, (signed char)*byte);
    text_close(text, "]}");
}

typedef struct level_order {
    const string_list *levels;
    bool numeric;
} level_order;

/* XGBoost searches its names in this order, and misses some beyond ASCII in any other. */
static int compare_signed_bytes(const char *a, const char *b) {
    while (*a && *a == *b)
        a++, b++;
    return *a && *b ? (signed char)*a - (signed char)*b : (*a != '\0') - (*b != '\0');
}

static int compare_codes(const void *left, const void *right, void *context) {
    const level_order *order = context;
    int32_t first = *(const int32_t *)left, second = *(const int32_t *)right;
    const char *a = order->levels->items[first], *b = order->levels->items[second];
    int sign = order->numeric
                   ? (level_number(a) > level_number(b)) - (level_number(a) < level_number(b))
                   : compare_signed_bytes(a, b);
    return sign ? sign : first - second;
}

static void put_sorted_codes(json_text *text, const string_list *levels) {
    int32_t *codes = ALLOCATE(int32_t, levels->count);
    if (!codes) {
        text->failed = true;
        return;
    }
    for (int32_t i = 0; i < levels->count; i++)
        codes[i] = i;
    level_order order = {levels, all_integers(levels)};
    qsort_r(codes, (size_t)levels->count, sizeof *codes, compare_codes, &order);
    for (int32_t i = 0; i < levels->count; i++)
        text_integer(text, codes[i]);
    memory_free(codes);
}

static void put_category_names(json_text *text, const schema *columns) {
    int64_t levels = 0;
    for (int32_t f = 0; columns->kinds && f < columns->features; f++)
        levels += columns->kinds[f].levels.count;
    int64_t features = levels > 0 ? columns->features : 0, offset = 0;
    text_open(text, "\"cats\":{");
    PUT_ARRAY(text, "enc", features, put_levels, &columns->kinds[i].levels);
    PUT_ARRAY(text, "feature_segments", features + (features > 0), text_integer,
              offset += i > 0 ? columns->kinds[i - 1].levels.count : 0);
    PUT_ARRAY(text, "sorted_idx", features, put_sorted_codes, &columns->kinds[i].levels);
    text_close(text, "}");
}

static bool splits_categories(const tree_node *node) {
    return node->left && node->categorical;
}

/* A member that holds `value`, an expression in `i`, for each categorical split. */
#define PUT_PER_SPLIT(text, name, self, value)                                                     \
    do {                                                                                           \
        text_open(text, "\"" name "\":[");                                                         \
        for (int32_t i = 0; i < (self)->node_count; i++)                                           \
            if (splits_categories(&(self)->nodes[i]))                                              \
                text_integer(text, value);                                                         \
        text_close(text, "]");                                                                     \
    } while (0)

static void put_categorical_splits(json_text *text, const tree *self) {
    const tree_node *nodes = self->nodes;
    text_open(text, "\"categories\":[");
    for (int32_t n = 0; n < self->node_count; n++)
        for (int32_t c = 0; splits_categories(&nodes[n]) && c < nodes[n].category_count; c++)
            text_integer(text, self->categories[nodes[n].first_category + c]);
    text_close(text, "]");
    int64_t end = 0;
    PUT_PER_SPLIT(text, "categories_nodes", self, i);
    PUT_PER_SPLIT(text, "categories_segments", self,
                  (end += nodes[i].category_count) - nodes[i].category_count);
    PUT_PER_SPLIT(text, "categories_sizes", self, nodes[i].category_count);
}

static void put_parents(json_text *text, const tree *self) {
    int32_t *parents = ALLOCATE_ZEROED(int32_t, self->node_count);
    if (!parents) {
        text->failed = true;
        return;
    }
    for (int32_t n = 0; n < self->node_count; n++)
        if (self->nodes[n].left)
            parents[self->nodes[n].left] = parents[self->nodes[n].left + 1] = n;
    PUT_ARRAY(text, "parents", self->node_count, text_integer, i ? parents[i] : XGBOOST_NO_PARENT);
    memory_free(parents);
}

static void put_tree(json_text *text, const model *owner, int64_t id) {
    const tree *self = &owner->trees[id];
    const tree_node *nodes = self->nodes;
    int32_t count = self->node_count;
    text_open(text, "{");
    PUT_ARRAY(text, "base_weights", count, text_float, nodes[i].weight);
    put_categorical_splits(text, self);
    PUT_ARRAY(text, "default_left", count, text_integer, nodes[i].left && nodes[i].missing_left);
    text_open(text, "\"id\":");
    text_integer(text, id);
    PUT_ARRAY(text, "left_children", count, text_integer, nodes[i].left ? nodes[i].left : -1);
    PUT_ARRAY(text, "loss_changes", count, text_float, nodes[i].left ? nodes[i].gain : 0);
    put_parents(text, self);
    PUT_ARRAY(text, "right_children", count, text_integer, nodes[i].left ? nodes[i].left + 1 : -1);
    PUT_ARRAY(text, "split_conditions", count, text_float,
              splits_categories(&nodes[i]) ? 0 : nodes[i].value);
    PUT_ARRAY(text, "split_indices", count, text_integer, nodes[i].left ? nodes[i].feature : 0);
    PUT_ARRAY(text, "split_type", count, text_integer, splits_categories(&nodes[i]));
    PUT_ARRAY(text, "sum_hessian", count, text_float, nodes[i].cover);
    text_open(text, "\"tree_param\":{\"num_deleted\":\"0\"");
    text_parameter(text, "num_feature", owner->schema.features);
    text_parameter(text, "num_nodes", count);
    text_open(text, "\"size_leaf_vector\":\"1\"}}");
}

static void put_booster(json_text *text, const model *self) {
    text_open(text, "\"gradient_booster\":{\"model\":{");
    put_category_names(text, &self->schema);
    text_open(text, "\"gbtree_model_param\":{");
    text_parameter(text, "num_parallel_tree", self->parallel_trees);
    text_parameter(text, "num_trees", self->tree_count);
    text_close(text, "}");
    PUT_ARRAY(text, "iteration_indptr", model_rounds(self) + 1, text_integer,
              i * model_round_trees(self));
    PUT_ARRAY(text, "tree_info", self->tree_count, text_integer, self->trees[i].output);
    text_open(text, "\"trees\":[");
    for (int64_t id = 0; id < self->tree_count; id++)
        put_tree(text, self, id);
    text_close(text, "]},\"name\":\"gbtree\"}");
}

static void put_task(json_text *text, const model *self) {
    bool classes = self->objective->labels == LABELS_CLASSES;
    /* One intercept has no brackets, since XGBoost 1.7 reads "[0.25]" as 0.5. */
    json_text scores = {0};
    text_open(&scores, self->outputs > 1 ? "[" : "");
    for (int32_t k = 0; k < self->outputs; k++)
        text_float(&scores, self->base_scores[k]);
    text_close(&scores, self->outputs > 1 ? "]" : "");
    text_open(text, "\"learner_model_param\":{");
    text_nested(text, "base_score", &scores);
    text_open(text, "\"boost_from_average\":\"0\"");
    text_parameter(text, "num_class", classes ? self->outputs : 0);
    text_parameter(text, "num_feature", self->schema.features);
    text_parameter(text, "num_target", classes ? 1 : self->outputs);
    text_close(text, "}");
    put_objective(text, self);
}

gbt_status model_to_json(const model *self, char **text, int64_t *size) {
    const schema *columns = &self->schema;
    json_text out = {0};
    text_open(&out, "{\"learner\":{");
    put_attributes(&out, self);
    text_string_list(&out, "feature_names", &columns->names);
    bool typed = columns->names.count > 0;
    for (int32_t f = 0; columns->kinds && f < columns->features; f++)
        typed |= columns->kinds[f].categorical;
    PUT_ARRAY(&out, "feature_types", typed ? columns->features : 0, text_open,
              is_categorical(columns, (int32_t)i) ? "\"c\"" : "\"float\"");
    put_booster(&out, self);
    put_task(&out, self);
    text_close(&out, "},\"version\":[3,4,0]}\n");
    if (out.failed) {
        memory_free(out.bytes);
        return OUT_OF_MEMORY();
    }
    *text = out.bytes;
    *size = out.size;
    return GBT_OK;
}
