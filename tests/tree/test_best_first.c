/* Looking ahead keeps a tree's steps near its depth, which is the fewest there can be. */
#include "support/cases.h"
#include "tree/grower.h"

enum { SPLITS = 254, MOST_NODES = 2 * EXPANSIONS_PER_SPLIT * SPLITS + 1 };

static growing_node nodes[MOST_NODES];
static tree_state state;
static const growing_tree grown = {.state = &state, .nodes = nodes};

/* As in the late rounds of a training, a node's gain says little of its children's. */
static void add_node(int32_t depth, uint64_t *random) {
    ck_assert_int_lt(state.node_count, MOST_NODES);
    nodes[state.node_count++] = (growing_node){
        .split.score = (1 + draw_unit(random)) / (20.0 + depth), .depth = depth, .splits = true};
}

/* Returns the steps whose children had to be searched. */
static int grow(best_first *order, uint64_t *random) {
    state.node_count = 0;
    add_node(0, random);
    best_first_start(order, &grown);
    int steps = 0;
    for (bool last = false; !last; steps++) {
        const int32_t count = best_first_choose(order, &grown, &last);
        for (int32_t i = 0; i < count; i++) {
            growing_node *node = &nodes[order->chosen[i]];
            node->left = state.node_count;
            add_node(node->depth + 1, random);
            add_node(node->depth + 1, random);
        }
    }
    return steps - 1;
}

START_TEST(steps_are_few_more_than_levels) {
    arena memory = {0};
    best_first order = {.most_splits = SPLITS, .by_gain = _i};
    best_first_allocate(&order, &memory);
    uint64_t random = 1;
    int steps = 0, levels = 0;
    for (int t = 0; t < 100; t++) {
        steps += grow(&order, &random);
        ck_assert_int_eq(order.queue.splits, SPLITS);
        int32_t deepest = 0;
        for (int32_t i = 0; i < SPLITS; i++)
            deepest = max_i32(deepest, nodes[order.taken[i]].depth);
        levels += deepest + 1;
    }
    ck_assert_int_le(steps, levels * 5 / 4);
    arena_free(&memory);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, steps_are_few_more_than_levels, 0, 2);
}
