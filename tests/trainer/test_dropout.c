/* Dropout's choices and weights, without any training. */
#include "boost/train/trainer.h"
#include "support/cases.h"
#include "support/paths.h"

enum { ROUNDS = 3000 };

static tree trees[ROUNDS];

/* Returns how many trees were scanned. */
static int64_t play(const params *settings, int64_t chosen[ROUNDS]) {
    dropout self = {0};
    model grown = {.trees = trees};
    for (int32_t round = 0; round < ROUNDS; round++) {
        ASSERT_OK(dropout_choose(&self, &grown, settings, round));
        ck_assert_int_eq(self.count, round > 0);
        chosen[round] = round > 0 ? self.chosen[0] : 0;
        dropout_normalize(&self, settings);
        dropout_settle(&self);
        grown.tree_count++;
        ASSERT_OK(dropout_adopt(&self, &grown, self.new_weight));
    }
    dropout_free(&self);
    return self.scanned;
}

START_TEST(one_tree_is_chosen_without_going_through_the_others) {
    static const double etas[] = {0.3, 1e-9, 1e6};
    static int64_t searched[ROUNDS], scanned[ROUNDS];
    params settings = {.one_drop = true, .eta = etas[_i / 2], .seed = _i};
    if (_i % 2)
        settings.sample_type = DROP_WEIGHTED;
    ck_assert_int_le(play(&settings, searched), (int64_t)2 * ROUNDS);
    switch_path(PATH_DROPOUT_SEARCH, false);
    ck_assert_int_gt(play(&settings, scanned), (int64_t)10 * ROUNDS);
    ck_assert_mem_eq(searched, scanned, sizeof searched);
}
END_TEST

/* Each tree is one leaf of 1, so folding shows its scale. */
static void read_scales(const dropout *self, bool as_at_best, tree_node leaves[ROUNDS]) {
    for (int64_t t = 0; t < self->tree_count; t++) {
        leaves[t] = (tree_node){.value = 1};
        trees[t] = (tree){.nodes = &leaves[t], .node_count = 1};
    }
    dropout_fold(self, as_at_best, &(model){.trees = trees, .tree_count = self->tree_count});
}

START_TEST(the_best_rounds_scales_outlast_later_drops) {
    static tree_node at_best[ROUNDS], now[ROUNDS];
    const params settings = {.rate_drop = 0.2, .eta = 0.5};
    dropout self = {0};
    model grown = {.trees = trees, .tree_count = 40};
    ASSERT_OK(dropout_adopt(&self, &grown, 1));
    for (int32_t round = 0; round < 60; round++) {
        if (round % 7 < 2) {
            dropout_note_best(&self);
            read_scales(&self, false, at_best);
        }
        ASSERT_OK(dropout_choose(&self, &grown, &settings, round));
        dropout_normalize(&self, &settings);
        dropout_settle(&self);
        read_scales(&self, true, now);
        for (int64_t t = 0; t < self.tree_count; t++)
            ck_assert_float_eq(now[t].value, at_best[t].value);
    }
    ck_assert_float_lt(now[0].value, 1);
    dropout_free(&self);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, one_tree_is_chosen_without_going_through_the_others, 0, 6);
    tcase_add_test(tests, the_best_rounds_scales_outlast_later_drops);
}
