/* What a document means, where that depends on the release of XGBoost that wrote it. */
#include <stdlib.h>

#include "base/number.h"
#include "model/json/parts.h"

int32_t writer_release(const doc_value *root) {
    const doc_value *version = field_find(root, "version");
    int32_t release = 0;
    for (int64_t i = 0, part; i < 3; i++) {
        if (!version || version->type != DOC_ARRAY || !item_is_integer(version, i, &part) ||
            part < 0 || part > 99)
            return INT32_MAX;
        release = 100 * release + (int32_t)part;
    }
    return release;
}

/* XGBoost 3.0 takes a base score of 0 under a logarithm, for a prediction of 0, and 3.1 one of 0 or
 * 1 under a logit. Before 3.2 it doesn't clamp the others, as objective_base_margin does. */
gbt_status adopt_base_score(const objective *task, int32_t release, float *score) {
    const bool raw_logit = task->id == OBJECTIVE_LOGIT_RAW && release < RELEASE(1, 3, 1);
    const bool probability = *score > 0 && *score < 1;
    if (probability && release < RELEASE(3, 2, 0) && (raw_logit || task->link == LINK_LOGIT) &&
        *score != usable_probability(*score))
        return UNSUPPORTED("its base_score of %g is within 1e-6 of 0 or 1; train it with another",
                           *score);
    if (raw_logit)
        *score = probability ? objective_base_margin(&objectives[OBJECTIVE_LOGISTIC], *score) : NAN;
    if (task->link == LINK_LOG && *score == 0 && release >= RELEASE(3, 0, 0))
        *score = FLT_MIN;
    if (task->link == LINK_LOGIT && (*score == 0 || *score == 1) && release >= RELEASE(3, 1, 0))
        *score = usable_probability(*score);
    return GBT_OK;
}

/* A whole number that follows `label` in an attribute; or -1. */
static int64_t number_in(const doc_value *attributes, const char *name, const char *label) {
    const char *text = strstr(field_text(attributes, name), label);
    text = text ? text + strlen(label) : "";
    return is_digit(*text) ? min_i64(strtoll(text, NULL, 10), INT32_MAX) : -1;
}

/* The trees of a round, as a binding counted them for a model of one output; 0 if none did. */
static int64_t counted_round_trees(const doc_value *attributes) {
    const int64_t rounds = number_in(attributes, "best_iteration", "") + 1;
    int64_t trees = number_in(attributes, "best_ntree_limit", "");
    if (trees < 0)
        trees = number_in(attributes, "best_ntreelimit", ""); /* R's */
    if (trees < 0)
        trees = number_in(attributes, "scikit_learn", "\"best_ntree_limit\": ");
    return rounds > 0 && trees > 0 && trees % rounds == 0 ? trees / rounds : 0;
}

int32_t find_parallel_trees(const doc_value *attributes, const doc_value *tree_outputs,
                            int32_t outputs) {
    const int64_t trees = tree_outputs->count;
    int64_t found = outputs == 1 ? counted_round_trees(attributes) : 0, output;
    while (outputs > 1 && item_is_integer(tree_outputs, found, &output) && output == 0)
        found++;
    return found > 0 && trees > 0 && trees % (found * outputs) == 0 ? (int32_t)found : 1;
}

/* Whether the trees could as well be a forest that has this round. */
static bool could_be_forest(int64_t trees, int64_t round) {
    for (int64_t each = 2; each * (round + 1) <= trees; each++)
        if (trees % each == 0)
            return true;
    return false;
}

/* From 1.4 to 1.7 the last round is saved as the best, without a score, and stays so if the model
 * is trained further. Before 1.4 a slice keeps the best round of the whole, and a forest may not
 * say how many trees that is. All rounds count then, as they do for XGBoost's Booster.predict. */
gbt_status read_best_round(const doc_value *attributes, int32_t release, model *result) {
    const char *score = field_text(attributes, "best_score");
    if (!parse_double(score, score + strlen(score), '.', &result->best_score))
        result->best_score = NAN;
    if (!field_find(attributes, "best_iteration") ||
        (isnan(result->best_score) && field_find(attributes, "best_ntree_limit")))
        return GBT_OK;
    const int64_t best = number_in(attributes, "best_iteration", "");
    const bool unsized =
        release < RELEASE(1, 6, 0) && result->outputs == 1 && counted_round_trees(attributes) == 0;
    if ((release < RELEASE(1, 4, 0) && best >= model_rounds(result)) ||
        (unsized && best >= 0 && could_be_forest(result->tree_count, best)))
        return GBT_OK;
    result->stopped_early = true;
    return field_integer(attributes, "best_iteration", -1, model_rounds(result) - 1,
                         &result->best_iteration);
}

/* From pandas, 3.1 to 3.3 take a name's characters for its bytes. So names beyond ASCII are cut in
 * the wrong places, the last ones are short, and nothing shows whether they came from pandas. A
 * later release that saves such a model again keeps the pieces. The codes are still right. */
gbt_status drop_garbled_names(int32_t release, schema *columns) {
    const bool miscounts = release >= RELEASE(3, 1, 0) && release < RELEASE(3, 4, 0);
    for (int32_t f = 0; columns->kinds && f < columns->features; f++) {
        string_list *names = &columns->kinds[f].categories;
        bool garbled = false, digits = false;
        for (int64_t i = 0; release != INT32_MAX && i < names->count; i++) {
            const span name = span_of(names->items[i]);
            garbled |= miscounts ? !span_is_ascii(name) : find_invalid_text(name) != name.end;
            digits |= strpbrk(name.begin, "0123456789") != NULL;
        }
        if (garbled && digits) /* a name could be taken for a code */
            return UNSUPPORTED("XGBoost 3.1 to 3.3 garble the names of categories that aren't "
                               "ASCII, as feature %d has; train it with 3.4 or later",
                               f);
        if (garbled)
            string_list_free(names);
    }
    return GBT_OK;
}
