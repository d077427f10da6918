/* Chooses the splits to bitmask predictor. */
#include "predict/bitmask/plan.h"

#include "predict/bitmask/columns.h"

typedef struct planner {
    chosen_splits chosen;
    int32_t *exits;
    float *leaves;
    int32_t set_count, exit_count;
} planner;

static void add_split(planner *self, masked_tree *to, int32_t *exits, int32_t exit) {
    chosen_splits *chosen = &self->chosen;
    const flat_node *node = &chosen->flat->nodes[exits[exit]];
    chosen->nodes[chosen->count] = exits[exit];
    chosen->splits[chosen->count++] = (bitmask_split){ALL_ROWS, self->set_count, exit};
    self->set_count += node->first_word != 0;
    to->set_count += node->first_word != 0;
    exits[exit] = node->left;
    exits[to->exit_count++] = node->left + 1;
}

/* Takes whole levels while their exits fit. */
static masked_tree add_tree(planner *self, const flat_tree *source) {
    const flat_trees *flat = self->chosen.flat;
    int32_t *exits = self->exits + self->exit_count;
    masked_tree added = {.splits = self->chosen.splits + self->chosen.count,
                         .sets = self->chosen.sets + self->set_count,
                         .exit_count = 1,
                         .exits = exits,
                         .leaves = self->leaves + self->exit_count};
    exits[0] = source->root;
    for (added.rest = source->depth; added.rest > 0; added.rest--) {
        int32_t inner[MOST_EXITS], count = 0;
        for (int32_t exit = 0; exit < added.exit_count; exit++) {
            inner[count] = exit;
            count += flat->nodes[exits[exit]].left != exits[exit];
        }
        if (added.exit_count + count > MOST_EXITS)
            break;
        for (int32_t i = 0; i < count; i++)
            add_split(self, &added, exits, inner[i]);
    }
    for (int32_t exit = 0; exit < added.exit_count; exit++)
        self->leaves[self->exit_count++] = flat->leaves[exits[exit]];
    return added;
}

/* Points each tree's categorical splits at the masks of its sets, and counts its work. */
static void finish_trees(bitmask_plan *plan, const chosen_splits *chosen) {
    plan->first_set_mask = plan->mask_count;
    for (int32_t t = 0, s = 0; t < chosen->flat->tree_count; t++) {
        masked_tree *own = &plan->trees[t];
        int32_t mask = plan->first_set_mask;
        for (int32_t left = own->exit_count - 1; left > 0; left--, s++)
            if (chosen->flat->nodes[chosen->nodes[s]].first_word)
                chosen->splits[s].low = mask++;
        plan->mask_count = max_i32(plan->mask_count, mask);
        own->work = 32 + own->exit_count;
        for (int32_t i = 0; i < own->set_count; i++)
            own->work += 4 + own->sets[i].member_count / 4;
    }
}

static bool fill_plan(const flat_trees *flat, bitmask_plan *plan, arena *scratch) {
    const int64_t splits = min_i64(flat->node_count / 2, (int64_t)flat->tree_count * MOST_EXITS);
    const int64_t exits = splits + flat->tree_count, sets = min_i64(splits, flat->word_count);
    arena *memory = &plan->memory;
    planner self = {.chosen = {.flat = flat,
                               .splits = ARENA_ARRAY(memory, bitmask_split, splits),
                               .nodes = ARENA_ARRAY(scratch, int32_t, splits),
                               .sets = ARENA_ARRAY(memory, category_set, sets)},
                    .exits = ARENA_ARRAY(memory, int32_t, exits),
                    .leaves = ARENA_ZEROED(memory, float, exits + MOST_EXITS)};
    plan->trees = ARENA_ARRAY(memory, masked_tree, flat->tree_count);
    if (memory->failed || scratch->failed)
        return false;
    for (int32_t t = 0; t < flat->tree_count; t++)
        plan->trees[t] = add_tree(&self, &flat->trees[t]);
    if (!add_bitmask_columns(plan, &self.chosen, scratch))
        return false;
    finish_trees(plan, &self.chosen);
    return true;
}

bitmask_plan *bitmask_plan_build(const flat_trees *flat) {
    bitmask_plan *plan = ALLOCATE_ZEROED(bitmask_plan, 1);
    if (!plan)
        return NULL;
    arena scratch = {0};
    const bool filled = fill_plan(flat, plan, &scratch);
    arena_free(&scratch);
    if (filled)
        return plan;
    bitmask_plan_free(plan);
    return NULL;
}

void bitmask_plan_free(bitmask_plan *self) {
    if (!self)
        return;
    for (int32_t c = 0; c < self->column_count; c++)
        if (self->columns[c].kind == COLUMN_LISTED && self->columns[c].listed)
            feature_index_free(self->columns[c].listed);
    arena_free(&self->memory);
    memory_free(self);
}
