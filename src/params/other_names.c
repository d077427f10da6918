/* The words of LightGBM, and of scikit-learn's interfaces. */
#include "params/other_names.h"

#include <string.h>

#include "base/portable.h"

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
