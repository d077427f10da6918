/* The gradients that trees learn from, against finite differences of each objective's loss. */
#include <stdio.h>

#include "api/handles.h"
#include "support/fit.h"

enum { ROWS = 6, MOST_OUTPUTS = 3 };

/* The margins at which gradients are taken; an objective with one output has the first column. */
static const float start[ROWS][MOST_OUTPUTS] = {{0.5F, 0.2F, -0.4F},  {0.1F, -1, 0.3F},
                                                {1.9F, 1.2F, 0.8F},   {-0.3F, 0.6F, 1.4F},
                                                {0.75F, -0.2F, 0.1F}, {1.3F, 0.4F, -0.9F}};
static const float row_weights[ROWS] = {1, 2, 0.5F, 1.5F, 1, 3};
static const float query_weights[ROWS] = {2, 2, 2, 2, 2, 2};
static const double alphas[] = {0.2, 0.9};

/* The arguments of a loss. */
typedef struct point {
    double m[ROWS][MOST_OUTPUTS];
    const float *y;
    int variant;
} point;

/* Each gives one row's unweighted part of the loss. */
typedef double row_loss(const point *at, int row);

static double error_of(const point *at, int row) {
    return at->m[row][0] - at->y[row];
}

static double squared(const point *at, int row) {
    return pow(error_of(at, row), 2) / 2;
}

static double two_targets(const point *at, int row) {
    const float *y = at->y + 2 * (size_t)row;
    return (pow(at->m[row][0] - y[0], 2) + pow(at->m[row][1] - y[1], 2)) / 2;
}

static double squared_log(const point *at, int row) {
    return pow(log1p(at->m[row][0]) - log1p((double)at->y[row]), 2) / 2;
}

static double pseudo_huber(const point *at, int row) {
    return 4 * (sqrt(1 + pow(error_of(at, row) / 2, 2)) - 1);
}

static double absolute(const point *at, int row) {
    return fabs(error_of(at, row));
}

static double quantiles(const point *at, int row) {
    double sum = 0;
    for (int k = 0; k < 2; k++) {
        double error = at->m[row][k] - at->y[row];
        sum += error * (error > 0 ? 1 - alphas[k] : -alphas[k]);
    }
    return sum;
}

/* The variant is their number. */
static double expectiles(const point *at, int row) {
    double sum = 0, error = error_of(at, row);
    for (int k = 0; k < at->variant && k < 2; k++) {
        error += k > 0 ? log1p(exp(at->m[row][k])) : 0;
        sum += (error > 0 ? 1 - alphas[k] : alphas[k]) * error * error / 2;
    }
    return sum;
}

/* The variant is the weight of positive rows. */
static double logistic(const point *at, int row) {
    return (at->y[row] == 1 ? at->variant : 1) *
           (log1p(exp(at->m[row][0])) - at->y[row] * at->m[row][0]);
}

static double hinge(const point *at, int row) {
    return fmax(0, 1 - (2 * at->y[row] - 1) * at->m[row][0]);
}

static double poisson(const point *at, int row) {
    return exp(at->m[row][0]) - at->y[row] * at->m[row][0];
}

static double gamma_loss(const point *at, int row) {
    return at->y[row] * exp(-at->m[row][0]) + at->m[row][0];
}

static double tweedie(const point *at, int row) {
    return at->y[row] * exp(-0.3 * at->m[row][0]) / 0.3 + exp(0.7 * at->m[row][0]) / 0.7;
}

static double classes(const point *at, int row) {
    const double *m = at->m[row];
    return log(exp(m[0]) + exp(m[1]) + exp(m[2])) - m[(int)at->y[row]];
}

static double cox(const point *at, int row) {
    double risk = 0;
    for (int other = 0; other < ROWS; other++)
        risk += fabsf(at->y[other]) >= fabsf(at->y[row]) ? row_weights[other] * exp(at->m[other][0])
                                                         : 0;
    return at->y[row] > 0 ? log(risk) - at->m[row][0] : 0;
}

static double survival(int distribution, double z) {
    if (distribution == AFT_NORMAL)
        return erfc(z / M_SQRT2) / 2;
    return distribution == AFT_LOGISTIC ? 1 / (1 + exp(z)) : exp(-exp(z));
}

/* An exact time is a very short interval. The variant is the distribution. */
static double aft(const point *at, int row) {
    const float *y = at->y + 2 * (size_t)row;
    double low = (log((double)y[0]) - at->m[row][0]) / 1.2 - (y[0] == y[1] ? 1e-3 : 0);
    double high = (log((double)y[1]) - at->m[row][0]) / 1.2 + (y[0] == y[1] ? 1e-3 : 0);
    return -log(survival(at->variant, low) - survival(at->variant, high));
}

/* Variants of ranking. */
enum { NDCG = 1, MAP = 2, LINEAR = 4, TOP_TWO = 8, PLAIN = 16, RANDOM = 32 };

static int rank_of(int row) {
    int rank = 0;
    for (int other = 0; other < ROWS; other++)
        rank += start[other][0] > start[row][0];
    return rank;
}

static double gain_at(const point *at, float label, int rank) {
    return (at->variant & LINEAR ? label : exp2((double)label) - 1) / log2(2 + rank);
}

/* The metric of the starting order, with two rows swapped. */
static double quality(const point *at, int a, int b) {
    float listed[ROWS] = {0};
    for (int row = 0; row < ROWS; row++)
        listed[rank_of(row == a ? b : row == b ? a : row)] = at->y[row];
    double gain = 0, ideal = 0, hits = 0, precision = 0;
    for (int rank = 0; rank < ROWS; rank++) {
        int best = 0;
        for (int other = 0; other < ROWS; other++)
            best += listed[other] > listed[rank] || (listed[other] == listed[rank] && other < rank);
        gain += gain_at(at, listed[rank], rank);
        ideal += best < 2 || !(at->variant & TOP_TWO) ? gain_at(at, listed[rank], best) : 0;
        hits += listed[rank];
        precision += listed[rank] * hits / (rank + 1);
    }
    return at->variant & MAP ? precision / hits : gain / ideal;
}

/* The chance that a row draws a given row of another label. */
static double chance(const point *at, int row) {
    int others = 0;
    for (int other = 0; other < ROWS; other++)
        others += at->y[other] != at->y[row];
    return 1.0 / others;
}

static double pair_weight(const point *at, int a, int b) {
    if (at->y[a] <= at->y[b] || (at->variant & TOP_TWO && rank_of(a) >= 2 && rank_of(b) >= 2))
        return 0;
    double weight = at->variant & (NDCG | MAP) ? fabs(quality(at, a, b) - quality(at, a, a)) : 1;
    weight *= at->variant & RANDOM ? chance(at, a) + chance(at, b) : 1;
    return at->variant & PLAIN ? weight : weight / (fabsf(start[a][0] - start[b][0]) + 0.01);
}

static double ranking(const point *at, int row) {
    double pull = 0, sum = 0;
    for (int b = 0; b < ROWS; b++) {
        for (int a = 0; a < ROWS; a++)
            pull += 2 * pair_weight(at, a, b) / (1 + exp((double)start[a][0] - start[b][0]));
        sum += pair_weight(at, row, b) * log1p(exp(at->m[b][0] - at->m[row][0]));
    }
    return at->variant & (PLAIN | RANDOM) ? sum : sum * log2(1 + pull) / pull;
}

static const float amounts[] = {0.52F, 2, 4, 0.25F, 1, 3}, flags[] = {1, 0, 0, 1, 0, 1};
static const float grades[] = {3, 0, 1, 2, 0, 1}, codes[] = {2, 0, 1, 1, 0, 2};
static const float times[] = {2, -2, 5, 2, -7, 1};
static const float pairs[] = {1, 2, 3, -1, 0, 4, 2, 2, -2, 1, 5, 0};
static const float bounds[] = {1, 1, 0, 3, 2, INFINITY, 1, 2.5F, 4, 4, 9, 12};

#define AFT "objective=survival:aft aft_loss_distribution_scale=1.2 aft_loss_distribution="

static const struct objective_case {
    const char *keys;
    row_loss *loss;
    const float *labels;
    int outputs, variant;
    double curvature; /* the hessian over the loss's second derivative; 0 if it is a mere bound */
} cases[] = {
    {"objective=reg:squarederror", squared, amounts, 1, 0, 1},
    {"objective=reg:squarederror", two_targets, pairs, 2, 0, 1},
    {"objective=reg:squaredlogerror", squared_log, amounts, 1, 0, 0},
    {"objective=reg:pseudohubererror huber_slope=2", pseudo_huber, amounts, 1, 2, 0},
    {"objective=reg:absoluteerror", absolute, amounts, 1, 0, 0},
    {"objective=reg:quantileerror quantile_alpha=0.2,0.9", quantiles, amounts, 2, 0, 0},
    {"objective=reg:expectileerror expectile_alpha=0.2", expectiles, amounts, 1, 1, 1},
    {"objective=reg:expectileerror expectile_alpha=0.2,0.9", expectiles, amounts, 2, 2, 0},
    {"objective=reg:logistic", logistic, flags, 1, 1, 1},
    {"objective=binary:logistic", logistic, flags, 1, 1, 1},
    {"objective=binary:logistic scale_pos_weight=3", logistic, flags, 1, 3, 1},
    {"objective=binary:logitraw", logistic, flags, 1, 1, 1},
    {"objective=binary:hinge", hinge, flags, 1, 0, 0},
    {"objective=count:poisson max_delta_step=0", poisson, grades, 1, 0, 1},
    {"objective=count:poisson max_delta_step=1", poisson, grades, 1, 0, M_E},
    {"objective=reg:gamma", gamma_loss, amounts, 1, 0, 0},
    {"objective=reg:tweedie tweedie_variance_power=1.3", tweedie, grades, 1, 0, 1},
    {"objective=multi:softprob", classes, codes, 3, 0, 2},
    {"objective=multi:softmax num_parallel_tree=2", classes, codes, 3, 0, 2},
    {"objective=survival:cox", cox, times, 1, 0, 1},
    {AFT "normal", aft, bounds, 1, AFT_NORMAL, 1},
    {AFT "logistic", aft, bounds, 1, AFT_LOGISTIC, 1},
    {AFT "extreme", aft, bounds, 1, AFT_EXTREME, 1},
    {"objective=rank:pairwise", ranking, grades, 1, 0, 2},
    {"objective=rank:map", ranking, flags, 1, MAP, 2},
    {"objective=rank:ndcg", ranking, grades, 1, NDCG, 2},
    {"objective=rank:ndcg ndcg_exp_gain=0 lambdarank_num_pair_per_sample=2", ranking, grades, 1,
     NDCG | LINEAR | TOP_TWO, 2},
    {"objective=rank:ndcg lambdarank_normalization=0 lambdarank_score_normalization=0", ranking,
     grades, 1, NDCG | PLAIN, 2},
    {"objective=rank:ndcg lambdarank_pair_method=mean lambdarank_num_pair_per_sample=20000",
     ranking, grades, 1, NDCG | RANDOM, 2},
};

/* The loss of all rows with one margin moved. */
static double moved_loss(const struct objective_case *self, int row, int output, double step) {
    point at = {.y = self->labels, .variant = self->variant};
    for (int r = 0; r < ROWS; r++)
        for (int k = 0; k < MOST_OUTPUTS; k++)
            at.m[r][k] = start[r][k] + (r == row && k == output ? step : 0);
    double sum = 0;
    for (int r = 0; r < ROWS; r++) {
        /* The weights of queries count relative to their mean. */
        double weight = self->loss == ranking ? 1 : row_weights[r];
        sum += weight * self->loss(&at, r);
    }
    return sum;
}

/* Trains stumps that can only set `row` apart, so that their right leaves show its gradients. */
static gbt_model *isolate(const struct objective_case *self, int row) {
    float x[ROWS] = {0}, margins[ROWS * MOST_OUTPUTS];
    x[row] = 1;
    for (int i = 0; i < ROWS * self->outputs; i++)
        margins[i] = start[i / self->outputs][i % self->outputs];
    gbt_arrays arrays = dense(x, self->labels, ROWS, 1);
    arrays.label_columns = self->labels == pairs || self->labels == bounds ? 2 : 1;
    arrays.base_margins = margins;
    arrays.margin_columns = self->outputs;
    arrays.weights = self->loss == ranking ? query_weights : row_weights;
    arrays.query_sizes = self->loss == ranking ? &arrays.features.rows : NULL;
    arrays.query_count = self->loss == ranking;
    char keys[KEYS_SIZE];
    (void)snprintf(keys, sizeof keys, "lambda=0 min_child_weight=0 num_round=1 %s", self->keys);
    return fit(arrays, keys);
}

static void assert_derivatives(const struct objective_case *self, int row, int output,
                               const tree *stump) {
    const double step = 1e-3, tolerance = self->variant & RANDOM ? 2e-2 : 5e-4;
    const double up = moved_loss(self, row, output, step),
                 down = moved_loss(self, row, output, -step);
    const double g = (up - down) / (2 * step);
    const double h = (up + down - 2 * moved_loss(self, row, output, 0)) / (step * step);
    if (g == 0 && stump->node_count == 1) /* such a row, and only such a one, gains nothing */
        return;
    ck_assert_msg(stump->node_count == 3, "%s: row %d isn't set apart", self->keys, row);
    const tree_node *leaf = &stump->nodes[2];
    double found = -leaf->weight * leaf->cover;
    double expected = self->curvature == M_E ? fmax(-leaf->cover, fmin(g, leaf->cover)) : g;
    ck_assert_msg(fabs(found - expected) < tolerance * (1 + fabs(g)), "%s: row %d has g=%g, not %g",
                  self->keys, row, found, expected);
    ck_assert_msg(self->curvature == 0 ||
                      fabs(leaf->cover - self->curvature * h) < tolerance * (1 + leaf->cover),
                  "%s: row %d has h=%g, not %g", self->keys, row, leaf->cover, self->curvature * h);
}

/* A refitted leaf shows only its row's error, but the split's gain follows from all gradients.
 * The variant is the width of the corner. */
static void assert_gain(const struct objective_case *self, int row, int output, const tree *stump) {
    const double step = 1e-3, large = 2;
    double g[2] = {0}, h[2] = {0};
    for (int r = 0; r < ROWS; r++) {
        g[r == row] +=
            (moved_loss(self, r, output, step) - moved_loss(self, r, output, -step)) / (2 * step);
        h[r == row] +=
            row_weights[r] *
            fmax(1, large / (fabsf(start[r][output]) + self->labels[r] + (float)self->variant));
    }
    const double gain =
        g[0] * g[0] / h[0] + g[1] * g[1] / h[1] - pow(g[0] + g[1], 2) / (h[0] + h[1]);
    ck_assert_msg(stump->node_count == 3, "%s: row %d isn't set apart", self->keys, row);
    ck_assert_double_eq_tol(stump->nodes->gain, gain, 1e-3 * (1 + gain));
    const float way = self->labels[row] - start[row][output];
    ck_assert_float_eq_tol(stump->nodes[2].weight, way, 0.1F * fabsf(way));
}

START_TEST(gradients_match_finite_differences) {
    for (int row = 0; row < ROWS; row++) {
        gbt_model *fitted = isolate(&cases[_i], row);
        ck_assert_int_eq(fitted->model.outputs, cases[_i].outputs);
        for (int64_t t = 0; t < fitted->model.tree_count; t++) {
            const tree *stump = &fitted->model.trees[t];
            if (fitted->model.objective->gradients == GRADIENTS_THEN_REFIT)
                assert_gain(&cases[_i], row, stump->output, stump);
            else
                assert_derivatives(&cases[_i], row, stump->output, stump);
        }
        gbt_model_free(fitted);
    }
}
END_TEST

START_TEST(every_objective_has_a_case) {
    bool tried[OBJECTIVE_COUNT] = {0};
    for (int64_t at = 0; at < LENGTH(cases); at++) {
        gbt_model *fitted = isolate(&cases[at], 0);
        tried[fitted->model.objective->id] = true;
        gbt_model_free(fitted);
    }
    for (int id = 0; id < OBJECTIVE_COUNT; id++)
        ck_assert_msg(tried[id], "no loss is written out for %s", objectives[id].name);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, every_objective_has_a_case);
    tcase_add_loop_test(tests, gradients_match_finite_differences, 0, LENGTH(cases));
}
