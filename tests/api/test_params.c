/* XGBoost's old spellings, and reading parameters back. */
#include "support/fit.h"

static const char *value_of(const gbt_params *options, const char *key, char text[256]) {
    int64_t size;
    ASSERT_OK(gbt_params_get(options, key, text, 256, &size));
    ck_assert(size == 0 || size == (int64_t)strlen(text) + 1);
    return size ? text : "(none)";
}

static const struct {
    const char *keys, *key, *value;
} readings[] = {
    {"", "eta", "0.3"},
    {"", "objective", "reg:squarederror"},
    {"", "base_score", "(none)"},
    {"", "eval_metric", "(none)"},
    {"", "data", "(none)"},
    {"", "max_memory", "0"},
    {"learning_rate=1e-2", "bst:eta", "0.01"},
    {"seed=-9223372036854775807", "seed", "-9223372036854775807"},
    {"save_best=False", "save_best", "0"},
    {"grow_policy=LossGuide", "grow_policy", "lossguide"},
    {"objective=count:poisson", "max_delta_step", "0.7"},
    {"lambdarank_pair_method=mean", "lambdarank_num_pair_per_sample", "1"},
    {"eval_metric=auc,error@0.7,auc", "eval_metric", "auc,error@0.7"},
    {"early_stopping_metric=ndcg@5-", "early_stopping_metric", "ndcg@5-"},
    {"quantile_alpha=[0.1,0.5]", "quantile_alpha", "0.1,0.5"},
    {"label_column=y", "label_column", "y"},
    {"max_memory=1.5GB", "max_memory", "1536M"},
    {"max_memory=1.001K", "max_memory", "1.0019531250K"},
    {"device=gpu:3,0", "device", "cuda:3,0"},
    {"verbosity=0", "verbosity", "0"},
    {"tree_method=exact", "tree_method", "hist"},
    {"tree_method=gpu_hist", "device", "cuda"},
    {"gpu_id=1 n_gpus=2 tree_method=gpu_hist", "device", "cuda:1,2"},
    {"updater=grow_gpu_hist n_gpus=-1", "device", "cuda:all"},
    {"tree_method=gpu_hist tree_method=hist", "device", "cpu"},
    {"device=cpu tree_method=gpu_hist", "device", "cpu"},
    {"tree_method=gpu_hist device=cuda:2 gpu_id=1", "device", "cuda:2"},
    {"pred_margin=1", "output", "margin"},
    {"output=leaf pred_margin=1", "output", "leaf"},
};

START_TEST(every_value_in_force_reads_back_as_text_that_sets_it) {
    gbt_params *given = params_from(readings[_i].keys, NULL), *copy = params_from("", NULL);
    char text[256], again[256];
    ck_assert_str_eq(value_of(given, readings[_i].key, text), readings[_i].value);
    gbt_key key;
    for (int i = 0; gbt_key_at(i, &key); i++)
        if (value_of(given, key.name, text) == text)
            ASSERT_OK(gbt_params_set(copy, key.name, text));
    for (int i = 0; gbt_key_at(i, &key); i++)
        ck_assert_str_eq(value_of(copy, key.name, again), value_of(given, key.name, text));
    gbt_params_free(given);
    gbt_params_free(copy);
}
END_TEST

START_TEST(a_key_is_set_until_it_is_restored) {
    gbt_params *options = params_from("learning_rate=0.3 tree_method=gpu_hist device=cpu", NULL);
    char text[256] = "";
    int64_t size;
    ck_assert(gbt_params_is_set(options, "eta") && !gbt_params_is_set(options, "lambda"));
    ck_assert(!gbt_params_is_set(options, "absent") && !gbt_params_is_set(NULL, "eta"));
    ck_assert(gbt_params_set(options, "lambda", "x") && !gbt_params_is_set(options, "lambda"));
    ASSERT_OK(gbt_params_get(options, "eta", NULL, 0, &size));
    ck_assert(size == 4 && gbt_params_get(options, "eta", text, 3, &size) && !text[0]);
    ck_assert_int_eq(gbt_params_get(options, "absent", text, 256, &size), GBT_ERROR_ARGUMENT);
    ASSERT_OK(gbt_params_set(options, "device", NULL));
    ck_assert(!gbt_params_is_set(options, "device"));
    ck_assert_str_eq(value_of(options, "device", text), "cuda");
    gbt_params_free(options);
}
END_TEST

static const struct {
    const char *keys, *key, *notice, *successor;
} spellings[] = {
    {"", "tree_method", NULL, NULL},
    {"tree_method=hist", "tree_method", "device= chooses where", NULL},
    {"tree_method=approx", "tree_method", "weigh every split", NULL},
    {"tree_method=gpu_hist", "tree_method", NULL, "device"},
    {"tree_method=gpu_hist updater=grow_gpu_hist", "updater", "weigh every split", NULL},
    {"updater=grow_gpu_hist device=cpu", "updater", "where to run", "device"},
    {"tree_method=gpu_hist gpu_id=1", "gpu_id", NULL, NULL},
    {"gpu_id=1", "gpu_id", "device=cuda:N", NULL},
    {"n_gpus=-1", "n_gpus", "device=cuda:all", NULL},
    {"pred_margin=1 output=shap", "pred_margin", "output=", "output"},
    {"pred_margin=0 output=shap", "pred_margin", NULL, NULL},
    {"ntree_limit=2 iteration_end=0", "ntree_limit", NULL, "iteration_end"},
    {"ntree_limit=2 iteration_end=1", "ntree_limit", "iteration_end", "iteration_end"},
};

START_TEST(an_old_spelling_says_what_became_of_it) {
    gbt_params *options = params_from(spellings[_i].keys, NULL);
    const char *notice = gbt_params_notice(options, spellings[_i].key);
    ck_assert_pstr_eq(gbt_params_successor(options, spellings[_i].key), spellings[_i].successor);
    ck_assert(!notice == !spellings[_i].notice);
    if (notice && spellings[_i].notice)
        ASSERT_CONTAINS(notice, spellings[_i].notice);
    gbt_params_free(options);
}
END_TEST

START_TEST(ntree_limit_counts_the_trees_of_one_output) {
    const float x[] = {0, 1}, y[] = {0, 4};
    gbt_model *model = fit(dense(x, y, 2, 1), "num_round=3 num_parallel_tree=2");
    gbt_params *options = params_from("output=leaf ntree_limit=5", NULL);
    int64_t trees;
    ck_assert(!gbt_prediction_size(model, options, &trees) && trees == 4);
    ASSERT_OK(gbt_params_set(options, "ntree_limit", "99"));
    ck_assert(!gbt_prediction_size(model, options, &trees) && trees == 6);
    ASSERT_OK(gbt_params_set(options, "ntree_limit", "1"));
    ck_assert_int_eq(gbt_prediction_size(model, options, &trees), GBT_ERROR_ARGUMENT);
    ASSERT_CONTAINS(gbt_last_error(), "less than a round, which has 2 trees");
    gbt_params_free(options);
    gbt_model_free(model);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, every_value_in_force_reads_back_as_text_that_sets_it, 0,
                        LENGTH(readings));
    tcase_add_test(tests, a_key_is_set_until_it_is_restored);
    tcase_add_loop_test(tests, an_old_spelling_says_what_became_of_it, 0, LENGTH(spellings));
    tcase_add_test(tests, ntree_limit_counts_the_trees_of_one_output);
}
