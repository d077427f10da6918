/* The public functions on a model's categories, attributes and nodes. */
#include <stdatomic.h>

#include "api/handles.h"
#include "data/knots.h"
#include "data/missing.h"
#include "io/columns/dictionary.h"

gbt_status gbt_model_categories(const gbt_model *booster, int64_t feature,
                                const char *const **names, int64_t *count) {
    NOT_NULL(booster);
    NOT_NULL(names);
    NOT_NULL(count);
    const schema *columns = &booster->model.schema;
    REQUIRE(feature >= 0 && feature < columns->features, "the model has no such feature");
    *names = columns->kinds ? (const char *const *)columns->kinds[feature].categories.items : NULL;
    *count = columns->kinds ? columns->kinds[feature].categories.count : 0;
    return GBT_OK;
}

void category_codes_free(dictionary *codes, int32_t features) {
    for (int32_t f = 0; codes && f < features; f++)
        dictionary_free(&codes[f]);
    memory_free(codes);
}

/* A term's line is the first code that has its name. */
static gbt_status index_categories(const schema *columns, dictionary *codes) {
    for (int32_t f = 0; f < columns->features; f++) {
        const string_list *names = &columns->kinds[f].categories;
        TRY(dictionary_reserve(&codes[f], names->count));
        for (int64_t code = 0; code < names->count; code++)
            TRY(dictionary_add(&codes[f], span_of(names->items[code]), code, 1, NULL));
    }
    return GBT_OK;
}

/* NULL if memory ran out. Threads that come first together each make them, and one's are kept. */
static const dictionary *category_codes(gbt_model *booster) {
    dictionary *kept = atomic_load(&booster->category_codes);
    if (kept)
        return kept;
    const schema *columns = &booster->model.schema;
    dictionary *made = ALLOCATE_ZEROED(dictionary, columns->features);
    if (made && index_categories(columns, made) == GBT_OK &&
        atomic_compare_exchange_strong(&booster->category_codes, &kept, made))
        return made;
    category_codes_free(made, columns->features);
    return kept;
}

float gbt_model_category_code(const gbt_model *booster, int64_t feature, const char *name) {
    const char *const *names;
    int64_t count;
    if (!name || gbt_model_categories(booster, feature, &names, &count) != GBT_OK || count == 0)
        return NAN;
    const dictionary *codes = category_codes((gbt_model *)booster);
    if (codes) {
        const term *found = dictionary_find(&codes[feature], span_of(name));
        return found ? (float)found->line : NAN;
    }
    for (int64_t code = 0; code < count; code++) /* no failure may pass for a missing value */
        if (strcmp(names[code], name) == 0)
            return (float)code;
    return NAN;
}

gbt_status gbt_model_attributes(const gbt_model *booster, const char *const **pairs,
                                int64_t *count) {
    NOT_NULL(booster);
    NOT_NULL(pairs);
    NOT_NULL(count);
    *pairs = (const char *const *)booster->model.attributes.items;
    *count = booster->model.attributes.count / 2;
    return GBT_OK;
}

const char *gbt_model_attribute(const gbt_model *booster, const char *name) {
    for (int64_t i = booster && name ? booster->model.attributes.count : 0; i > 0; i -= 2)
        if (strcmp(booster->model.attributes.items[i - 2], name) == 0)
            return booster->model.attributes.items[i - 1];
    return NULL;
}

static bool is_utf8(const char *text) {
    return *find_invalid_text(span_of(text)) == '\0';
}

gbt_status gbt_model_set_missing(gbt_model *booster, const gbt_params *options) {
    NOT_NULL(booster);
    schema *columns = &booster->model.schema;
    missing_rule_replace(&columns->missing, params_schema(settings_of(options), columns).missing);
    return GBT_OK;
}

gbt_status gbt_model_set_attribute(gbt_model *booster, const char *name, const char *value) {
    NOT_NULL(booster);
    NOT_NULL(name);
    REQUIRE(is_utf8(name) && (!value || is_utf8(value)), "the name and the value must be UTF-8");
    if (strncmp(name, "gbt_", strlen("gbt_")) == 0 || strcmp(name, "best_iteration") == 0 ||
        strcmp(name, "best_score") == 0)
        return FAIL(GBT_ERROR_ARGUMENT,
                    "the attribute %.80s is gbt's own, as are best_iteration, best_score and all "
                    "that start with gbt_; choose another name",
                    name);
    return model_set_attribute(&booster->model, name, value);
}

static gbt_node describe_node(const schema *columns, const tree *owner, const tree_node *node) {
    gbt_node result = {.left = -1,
                       .right = -1,
                       .missing = -1,
                       .feature = -1,
                       .threshold = NAN,
                       .value = NAN,
                       .weight = node->weight,
                       .cover = node->cover};
    if (!node->left) {
        result.value = node->value;
        return result;
    }
    result.left = node->left;
    result.right = node->left + 1;
    result.missing = node->missing_left ? result.left : result.right;
    result.feature = node->feature;
    result.gain = node->gain;
    if (node->categorical) {
        result.categories = owner->categories + node->first_category;
        result.category_count = node->category_count;
    } else {
        result.threshold = knots_threshold(feature_kind_of(columns, node->feature), node->value);
    }
    return result;
}

gbt_status gbt_model_tree(const gbt_model *booster, int64_t index, gbt_tree *facts) {
    NOT_NULL(booster);
    NOT_NULL(facts);
    const model *self = &booster->model;
    REQUIRE(index >= 0 && index < self->tree_count, "the model has no such tree");
    *facts = (gbt_tree){.round = index / model_round_trees(self),
                        .output = self->trees[index].output,
                        .nodes = self->trees[index].node_count};
    return GBT_OK;
}

gbt_status gbt_model_nodes(const gbt_model *booster, int64_t index, gbt_node *nodes,
                           int64_t capacity) {
    NOT_NULL(booster);
    NOT_NULL(nodes);
    REQUIRE(index >= 0 && index < booster->model.tree_count, "the model has no such tree");
    const tree *owner = &booster->model.trees[index];
    REQUIRE(owner->node_count <= capacity, "nodes is too small");
    for (int32_t n = 0; n < owner->node_count; n++)
        nodes[n] = describe_node(&booster->model.schema, owner, &owner->nodes[n]);
    return GBT_OK;
}
