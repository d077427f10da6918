/* Parsing and refusing parameter values. */
#include <math.h>

#include "params/table.h"
#include "support/support.h"

static void set(params *self, const char *key, const char *value) {
    ck_assert_msg(params_set(self, key, value) == GBT_OK, "%s", failure_message());
}

START_TEST(defaults_are_xgboosts) {
    params p;
    params_init(&p);
    ck_assert(p.eta == 0.3 && p.lambda == 1 && p.alpha == 0 && p.min_child_weight == 1);
    ck_assert(p.max_depth == 6 && p.max_bin == 256 && p.num_round == 10 && p.save_best);
    ck_assert(p.max_cat_to_onehot == 4 && p.max_cat_threshold == 64 && p.base_score.count == 0);
    ck_assert(p.workers == 1 && p.timeout == 1800 && p.max_cached_hist_node == 65536);
    ck_assert(!p.objective && !p.label_column && !p.device.cuda && p.eval_metric.count == 0);
}
END_TEST

START_TEST(every_name_is_unique_and_every_default_parses) {
    params p;
    params_init(&p);
    for (const param *entry = param_table; entry < param_table + param_count; entry++) {
        const param *found;
        ck_assert(param_find(entry->name, &found) == GBT_OK && found == entry);
        ck_assert(!entry->alias || (param_find(entry->alias, &found) == GBT_OK && found == entry));
        if (entry->start && entry->type != PARAM_COMMAND_LINE) {
            ck_assert_int_ne(entry->type, PARAM_TEXT); /* defaults are copied by value */
            set(&p, entry->name, entry->start);
        }
    }
}
END_TEST

START_TEST(each_type_reaches_its_field) {
    params p;
    params_init(&p);
    set(&p, "bst:learning_rate", "1e-2");
    set(&p, "random_state", "-9223372036854775807");
    set(&p, "save_best", "False");
    set(&p, "header", "yes");
    set(&p, "cpu_level", "avx2");
    set(&p, "objective", "multi:softprob");
    set(&p, "eval_metric", "auc, mlogloss ,auc");
    set(&p, "label_column", "first");
    set(&p, "label_column", "second");
    ck_assert(p.eta == 0.01 && p.seed == -INT64_MAX && !p.save_best);
    ck_assert(p.header == HEADER_YES && p.cpu_level == CPU_AVX2);
    ck_assert_int_eq(p.objective->id, OBJECTIVE_SOFTPROB);
    ck_assert_int_eq(p.eval_metric.count, 2);
    ck_assert_int_eq(p.eval_metric.items[1].id, METRIC_MLOGLOSS);
    ck_assert_str_eq(p.label_column, "second");
    set(&p, "eta", NULL);
    ck_assert(p.eta == 0.3);
    params_free(&p);
}
END_TEST

START_TEST(devices_are_listed) {
    params p;
    params_init(&p);
    set(&p, "device", "cuda");
    ck_assert(p.device.cuda && p.device.count == 1 && p.device.ordinals[0] == 0 &&
              !p.device.numbered);
    set(&p, "device", "cuda:3,0");
    ck_assert(p.device.count == 2 && p.device.ordinals[0] == 3 && p.device.numbered);
    set(&p, "device", "cuda:all");
    ck_assert(p.device.all && p.device.count == 0);
}
END_TEST

START_TEST(xgboost_keys_pass_only_where_they_change_nothing) {
    params p;
    params_init(&p);
    set(&p, "tree_method", "hist");
    set(&p, "silent", "7");
    set(&p, "pred_margin", "false");
    set(&p, "gpu_id", "-1");
    set(&p, "boost_from_average", "1.0");
    ck_assert_int_eq(params_set(&p, "boost_from_average", "0"), GBT_ERROR_ARGUMENT);
}
END_TEST

START_TEST(alphas_are_read_in_every_spelling) {
    static const char *const spellings[] = {"0.1,0.5", "[0.1,0.5]", "( 0.1, 0.5 )"};
    params p;
    params_init(&p);
    for (size_t i = 0; i < COUNT_OF(spellings); i++) {
        set(&p, "quantile_alpha", "0.9");
        ck_assert(p.loss.quantile_alpha.count == 1 && p.loss.quantile_alpha.values[0] == 0.9F);
        set(&p, "quantile_alpha", spellings[i]);
        ck_assert(p.loss.quantile_alpha.count == 2 && p.loss.quantile_alpha.values[1] == 0.5F);
    }
}
END_TEST

START_TEST(metrics_keep_their_parameters) {
    params p;
    params_init(&p);
    set(&p, "eval_metric", "error@0.7,error,ndcg@10-,ndcg");
    const metric *items = p.eval_metric.items;
    ck_assert(p.eval_metric.count == 4 && items[0].parameter == 0.7 && items[1].parameter == 0.5);
    ck_assert(items[2].top == 10 && items[2].strict && items[3].top == INT32_MAX);
    ck_assert(!items[3].strict);
    ck_assert_str_eq(items[2].name, "ndcg@10-");
}
END_TEST

START_TEST(poisson_limits_its_steps_unless_told_otherwise) {
    params p;
    params_init(&p);
    ck_assert(p.max_delta_step == 0);
    set(&p, "objective", "count:poisson");
    ck_assert(p.max_delta_step == 0.7);
    set(&p, "max_delta_step", "0");
    ck_assert(p.max_delta_step == 0);
}
END_TEST

START_TEST(a_model_keeps_the_settings_that_are_not_given) {
    params p;
    params_init(&p);
    loss_settings own = {.aft_loss_distribution = AFT_EXTREME, .aft_loss_distribution_scale = 3};
    set(&p, "aft_loss_distribution_scale", "1");
    params_merge_loss(&p, &objectives[OBJECTIVE_AFT], &own);
    ck_assert(own.aft_loss_distribution == AFT_EXTREME && own.aft_loss_distribution_scale == 1);
    ck_assert(own.huber_slope == 1 && own.ndcg_exp_gain);
}
END_TEST

static const char *const refusals[][3] = {
    {"max_dept", "3", "did you mean 'max_depth'"},
    {"Learning-Rate", "3", "did you mean 'learning_rate'"},
    {"early_stopping", "3", "did you mean 'early_stopping_"},
    {"qqqqqq", "3", "unknown key 'qqqqqq'"},
    {"max_depth", "2.5", "an integer from -1 up"},
    {"max_depth", "4294967296", "max_depth can't be"},
    {"max_bin", "1", "from 2 to 65536"},
    {"seed", "99999999999999999999", "seed can't be"},
    {"eta", "0,5", "a number from 0 up"},
    {"eta", "nan", "eta can't be"},
    {"eta", "1e99", "eta can't be"},
    {"eta", "", "eta can't be"},
    {"valid_fraction", "1", "below 1"},
    {"save_best", "2", "0 or 1"},
    {"format", "cvs", "did you mean 'csv'"},
    {"objective", "binary:logistc", "did you mean 'binary:logistic'"},
    {"eval_metric", "auc,loglos", "did you mean 'logloss'"},
    {"eval_metric", "ndcg@0", "K from 1 up"},
    {"eval_metric", "ndcg@2.5", "K from 1 up"},
    {"eval_metric", "rmse@3", "the metrics with a parameter"},
    {"eval_metric", "tweedie-nloglik@2", "below 2"},
    {"eval_metric", "auc-", "did you mean 'auc'"},
    {"quantile_alpha", "0.9,0.1", "ascending"},
    {"quantile_alpha", "[0.1,1.5]", "from 0 to 1"},
    {"quantile_alpha", "[0.1", "quantile_alpha can't be"},
    {"expectile_alpha", "[]", "expectile_alpha can't be"},
    {"tweedie_variance_power", "2", "from 1 to below 2"},
    {"huber_slope", "0", "huber_slope can't be"},
    {"eval_metric", "auc,", "eval_metric can't be ''"},
    {"device", "cuda:1,1", "cuda:all"},
    {"device", "cuda:", "cuda:all"},
    {"device", "cuda:-1", "cuda:all"},
    {"lambdarank_unbiased", "1", "doesn't implement"},
    {"tree_method", "fast", "device="},
    {"updater", "refresh", "histograms"},
    {"data", "a.csv", "gbt program"},
};

START_TEST(a_refusal_explains_and_changes_nothing) {
    params p;
    params_init(&p);
    unsigned char before[sizeof p], after[sizeof p];
    memcpy(before, &p, sizeof p);
    ck_assert_int_eq(params_set(&p, refusals[_i][0], refusals[_i][1]), GBT_ERROR_ARGUMENT);
    ASSERT_CONTAINS(failure_message(), refusals[_i][2]);
    memcpy(after, &p, sizeof p);
    ck_assert_mem_eq(before, after, sizeof p);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, defaults_are_xgboosts);
    tcase_add_test(tests, every_name_is_unique_and_every_default_parses);
    tcase_add_test(tests, each_type_reaches_its_field);
    tcase_add_test(tests, devices_are_listed);
    tcase_add_test(tests, xgboost_keys_pass_only_where_they_change_nothing);
    tcase_add_test(tests, alphas_are_read_in_every_spelling);
    tcase_add_test(tests, metrics_keep_their_parameters);
    tcase_add_test(tests, poisson_limits_its_steps_unless_told_otherwise);
    tcase_add_test(tests, a_model_keeps_the_settings_that_are_not_given);
    tcase_add_loop_test(tests, a_refusal_explains_and_changes_nothing, 0, COUNT_OF(refusals));
}
