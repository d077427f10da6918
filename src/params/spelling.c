/* Finds keys by name, and the right word for one that is misspelt or another program's. */
#include "params/table.h"

static int folded(char letter) {
    return letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter == '-' ? '_' : letter;
}

/* The insertions, deletions, replacements and swaps of neighbours that turn `a` into `b`. */
static int edit_distance(const char *a, int a_length, const char *b, int b_length) {
    int cost[SPELLING_MAX_LENGTH + 1][SPELLING_MAX_LENGTH + 1] = {{0}};
    for (int i = 0; i <= a_length; i++) {
        for (int j = 0; j <= b_length; j++) {
            int best = i + j;
            if (i > 0 && j > 0)
                best = min_i32(min_i32(cost[i - 1][j], cost[i][j - 1]) + 1,
                               cost[i - 1][j - 1] + (folded(a[i - 1]) != folded(b[j - 1])));
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                best = min_i32(best, cost[i - 2][j - 2] + 1);
            cost[i][j] = best;
        }
    }
    return cost[a_length][b_length];
}

bool spelling_offer(spelling *self, const char *candidate, size_t length) {
    size_t word_length = strlen(self->word);
    if (word_length > SPELLING_MAX_LENGTH || length > SPELLING_MAX_LENGTH)
        return false;
    int distance = edit_distance(self->word, (int)word_length, candidate, (int)length);
    bool is_part = word_length >= 4 && memmem(candidate, length, self->word, word_length);
    bool plausible = is_part || 3 * distance <= max_i32((int)word_length, (int)length);
    if (!plausible || (self->nearest[0] && distance >= self->distance))
        return false;
    self->distance = distance;
    memcpy(self->nearest, candidate, length);
    self->nearest[length] = '\0';
    return true;
}

static const struct {
    const char *key; /* the end of the name of the key whose value it is; NULL for a key */
    const char *theirs, *ours;
} words[] = {
    {NULL, "n_estimators", "num_round"},
    {NULL, "num_iterations", "num_round"},
    {NULL, "num_trees", "num_round"},
    {NULL, "nrounds", "num_round"},
    {NULL, "num_threads", "nthread"},
    {NULL, "device_type", "device"},
    {NULL, "feature_fraction", "colsample_bytree"},
    {NULL, "feature_fraction_bynode", "colsample_bynode"},
    {NULL, "bagging_fraction", "subsample"},
    {NULL, "lambda_l1", "alpha"},
    {NULL, "lambda_l2", "lambda"},
    {NULL, "min_gain_to_split", "gamma"},
    {NULL, "min_sum_hessian_in_leaf", "min_child_weight"},
    {NULL, "drop_rate", "rate_drop"},
    {NULL, "boosting", "booster"},
    {NULL, "categorical_feature", "categorical_columns"},
    {NULL, "valid", "eval[NAME]"},
    {NULL, "valid_data", "eval[NAME]"},
    {NULL, "is_training_metric", "eval_train"},
    {NULL, "input_model", "model_in"},
    {NULL, "output_model", "model_out"},
    {NULL, "output_result", "name_pred"},
    {NULL, "snapshot_freq", "save_period"},
    {NULL, "target", "label_column"},
    {"objective", "regression", "reg:squarederror"},
    {"objective", "regression_l1", "reg:absoluteerror"},
    {"objective", "huber", "reg:pseudohubererror"},
    {"objective", "binary", "binary:logistic"},
    {"objective", "cross_entropy", "reg:logistic"},
    {"objective", "multiclass", "multi:softprob"},
    {"objective", "lambdarank", "rank:ndcg"},
    {"_metric", "l1", "mae"},
    {"_metric", "l2", "rmse"},
    {"_metric", "mse", "rmse"},
    {"_metric", "accuracy", "error"},
    {"_metric", "binary_logloss", "logloss"},
    {"_metric", "binary_error", "error"},
    {"_metric", "multi_logloss", "mlogloss"},
    {"_metric", "multi_error", "merror"},
    {"_metric", "average_precision", "aucpr"},
};

const char *our_word_for(const char *key, const char *word) {
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (strcmp(words[i].theirs, word) == 0 &&
            (key && words[i].key ? strstr(key, words[i].key) != NULL : key == words[i].key))
            return words[i].ours;
    return NULL;
}

/* A name that ends in [NAME] stands for every key with some text in those brackets. */
static bool has_name(const param *self, const char *key) {
    const char *bracket = strstr(self->name, "[NAME]");
    if (!bracket && strncmp(key, "bst:", 4) == 0) /* early XGBoost's mark on a tree's keys */
        key += 4;
    if (!bracket)
        return strcmp(self->name, key) == 0 || (self->alias && strcmp(self->alias, key) == 0);
    size_t stem = (size_t)(bracket - self->name) + 1, length = strlen(key);
    return length > stem + 1 && strncmp(key, self->name, stem) == 0 && key[length - 1] == ']';
}

gbt_status param_find(const char *key, const param **found) {
    for (int32_t i = 0; i < param_count; i++) {
        *found = &param_table[i];
        if (has_name(*found, key))
            return GBT_OK;
    }
    spelling guess = {.word = key};
    for (const param *entry = param_table; entry < param_table + param_count; entry++) {
        spelling_offer(&guess, entry->name, strlen(entry->name));
        if (entry->alias)
            spelling_offer(&guess, entry->alias, strlen(entry->alias));
    }
    const char *nearest = !guess.nearest[0] && strchr(key, '[') ? "eval[NAME]" : guess.nearest;
    nearest = our_word_for(NULL, key) ? our_word_for(NULL, key) : nearest;
    if (nearest[0])
        return FAIL(GBT_ERROR_ARGUMENT, "unknown key '%s'; did you mean '%s'?", key, nearest);
    return FAIL(GBT_ERROR_ARGUMENT, "unknown key '%s'", key);
}
