/* Chooses the splits to sweep, and the columns of bytes that they test. */
#include "tree/sweep_plan.h"

#include "base/sort.h"

enum { COLUMN_CUTS = MISSING_BYTE - 1 };
enum { ALL_ROWS, NO_ROWS }; /* the first two masks */

typedef struct planner {
    const flat_trees *flat;
    sweep_plan *plan;
    sweep_split *splits;
    int32_t *split_nodes; /* with them */
    category_set *sets;
    int32_t *exits;
    float *leaves;
    int32_t split_count, set_count, exit_count;
} planner;

static bool can_sweep(const flat_trees *flat, int32_t at) {
    const flat_node *node = &flat->nodes[at];
    if (node->left == at || !node->first_word)
        return node->left != at;
    if (holds_list(node) || node->threshold > MOST_EXITS)
        return false;
    return !is_listed(flat, node, OTHER_CATEGORY, false) &&
           !is_listed(flat, node, MISSING_BYTE, false);
}

static category_set set_of(const flat_trees *flat, const flat_node *node) {
    category_set set = {0};
    const int32_t *words = flat->words + node->first_word;
    for (int32_t word = 0; word < (int32_t)node->threshold / 32; word++) {
        const uint32_t bits = (uint32_t)words[word];
        for (int i = 0; i < 16; i++)
            set.halves[word / 4][i] |=
                (uint8_t)(((bits >> i & 1) | (bits >> (15 + i) & 2)) << word % 4 * 2);
    }
    set.halves[1][MISSING_BYTE & 15] |= node->input & 1 ? category_bit(MISSING_BYTE) : 0;
    return set;
}

static void add_split(planner *self, swept_tree *to, int32_t *exits, int32_t exit) {
    const flat_node *node = &self->flat->nodes[exits[exit]];
    self->split_nodes[self->split_count] = exits[exit];
    /* Until number_sets, `low` is the place of a categorical split's set. */
    self->splits[self->split_count++] = (sweep_split){ALL_ROWS, self->set_count, exit};
    if (node->first_word) {
        self->sets[self->set_count++] = set_of(self->flat, node);
        to->set_count++;
    }
    exits[exit] = node->left;
    exits[to->exit_count++] = node->left + 1;
}

/* Takes whole levels while their exits fit. */
static swept_tree add_tree(planner *self, const flat_tree *source) {
    int32_t *exits = self->exits + self->exit_count;
    swept_tree added = {.splits = self->splits + self->split_count,
                        .sets = self->sets + self->set_count,
                        .exit_count = 1,
                        .exits = exits,
                        .leaves = self->leaves + self->exit_count};
    exits[0] = source->root;
    for (int32_t below = source->depth; below > 0; below--) {
        int32_t chosen[MOST_EXITS], count = 0, inner = 0;
        for (int32_t exit = 0; exit < added.exit_count; exit++) {
            chosen[count] = exit;
            count += can_sweep(self->flat, exits[exit]);
            inner += self->flat->nodes[exits[exit]].left != exits[exit];
        }
        count = added.exit_count + count <= MOST_EXITS ? count : 0;
        added.rest = max_i32(added.rest, count < inner ? below : 0);
        if (count == 0)
            break;
        for (int32_t i = 0; i < count; i++)
            add_split(self, &added, exits, chosen[i]);
    }
    for (int32_t exit = 0; exit < added.exit_count; exit++)
        self->leaves[self->exit_count++] = self->flat->leaves[exits[exit]];
    return added;
}

/* Splits of one group can share columns: a feature's numeric ones by the side that missing values
 * take, and then its categorical ones. */
static uint32_t group_of(const flat_node *node) {
    return (uint32_t)(node->input / 2 * 4 + (node->first_word ? 2 : node->input & 1));
}

static const flat_node *node_of(const planner *self, uint64_t entry) {
    return &self->flat->nodes[self->split_nodes[(uint32_t)entry]];
}

/* Adds the next column's tests, and points the splits at them. Their `low` has their cuts. */
static void add_tests(const planner *self, const uint64_t *entries, int32_t count, int32_t cuts) {
    sweep_plan *plan = self->plan;
    const int32_t column = plan->column_count, lows = plan->test_count - 1;
    for (int32_t low = 1; low <= min_i32(cuts, 15); low++)
        plan->tests[plan->test_count++] = (mask_test){column, 15, (uint8_t)low};
    const int32_t highs = cuts < 16 ? ALL_ROWS : plan->test_count;
    for (int32_t high = 0; cuts >= 16 && high <= cuts + 16; high += 16)
        plan->tests[plan->test_count++] =
            high < 256 ? (mask_test){column, 255, (uint8_t)high} : plan->tests[NO_ROWS];
    for (int32_t i = 0; i < count; i++) {
        sweep_split *split = &self->splits[(uint32_t)entries[i]];
        split->high = highs + split->low / 16;
        split->low = split->low % 16 ? lows + split->low % 16 : ALL_ROWS;
    }
}

/* Gives one column, or the two of categories, to as many of the sorted entries as it can take.
 * Returns their number, or 0 if memory ran out. */
static int32_t add_column(const planner *self, const uint64_t *entries, int32_t count) {
    sweep_plan *plan = self->plan;
    const flat_node *first = node_of(self, entries[0]);
    float cuts[COLUMN_CUTS] = {0};
    int32_t taken = 0, distinct = 0;
    for (; taken < count && entries[taken] >> 32 == entries[0] >> 32; taken++) {
        const float threshold = first->first_word ? 0 : node_of(self, entries[taken])->threshold;
        if (distinct == 0 || threshold != cuts[distinct - 1]) {
            if (distinct == COLUMN_CUTS)
                break;
            cuts[distinct++] = threshold;
        }
        sweep_split *split = &self->splits[(uint32_t)entries[taken]];
        if (first->first_word)
            self->sets[split->low].column = plan->column_count;
        else
            split->low = distinct;
    }
    if (!first->first_word)
        add_tests(self, entries, taken, distinct);
    /* The walk takes infinite values for the largest finite ones, and so must these cuts. */
    cuts[0] = cuts[0] == -FLT_MAX ? -INFINITY : cuts[0];
    cuts[distinct - 1] = cuts[distinct - 1] == INFINITY ? NAN : cuts[distinct - 1];
    code_tree *search = first->first_word ? NULL : ARENA_ARRAY(&plan->memory, code_tree, 1);
    if (search)
        code_tree_build(search, cuts, distinct, first->input & 1 ? MISSING_BYTE : 0);
    for (int copies = first->first_word ? 2 : 1; copies > 0; copies--) {
        plan->columns[plan->column_count++].search = search;
        plan->column_start[first->input / 2 + 1]++;
    }
    return plan->memory.failed ? 0 : taken;
}

static bool add_columns(const planner *self, uint64_t *entries) {
    const int32_t count = self->split_count;
    for (int32_t s = 0; s < count; s++)
        entries[s] = (uint64_t)float_order(node_of(self, s)->threshold) << 32 | (uint32_t)s;
    sort_by_high_half(entries, entries + count, count);
    for (int32_t s = 0; s < count; s++)
        entries[s] = (uint64_t)group_of(node_of(self, entries[s])) << 32 | (uint32_t)entries[s];
    sort_by_high_half(entries, entries + count, count);
    for (int32_t s = 0, taken; s < count; s += taken)
        if (!(taken = add_column(self, entries + s, count - s)))
            return false;
    for (int32_t f = 0; f < self->flat->feature_count; f++)
        self->plan->column_start[f + 1] += self->plan->column_start[f];
    return true;
}

static void number_sets(const planner *self) {
    sweep_plan *plan = self->plan;
    plan->mask_count = plan->test_count;
    for (int32_t t = 0, s = 0; t < self->flat->tree_count; t++) {
        int32_t mask = plan->test_count;
        for (int32_t left = plan->trees[t].exit_count - 1; left > 0; left--, s++)
            if (self->flat->nodes[self->split_nodes[s]].first_word)
                self->splits[s].low = mask++;
        plan->mask_count = max_i32(plan->mask_count, mask);
    }
}

static bool fill_plan(const flat_trees *flat, sweep_plan *plan, arena *scratch) {
    const int64_t splits = min_i64(flat->node_count / 2, (int64_t)flat->tree_count * MOST_EXITS);
    const int64_t exits = splits + flat->tree_count, features = flat->feature_count;
    arena *memory = &plan->memory;
    planner self = {.flat = flat,
                    .plan = plan,
                    .splits = ARENA_ARRAY(memory, sweep_split, splits),
                    .split_nodes = ARENA_ARRAY(scratch, int32_t, splits),
                    .sets = ARENA_ARRAY(memory, category_set, min_i64(splits, flat->word_count)),
                    .exits = ARENA_ARRAY(memory, int32_t, exits),
                    .leaves = ARENA_ZEROED(memory, float, exits + MOST_EXITS)};
    plan->trees = ARENA_ARRAY(memory, swept_tree, flat->tree_count);
    const int64_t columns = 4 * features + splits / COLUMN_CUTS;
    plan->columns = ARENA_ARRAY(memory, sweep_column, columns);
    plan->tests = ARENA_ARRAY(memory, mask_test, 2 + min_i64(32 * columns, 2 * splits));
    plan->column_start = ARENA_ZEROED(memory, int32_t, features + 1);
    uint64_t *entries = ARENA_ARRAY(scratch, uint64_t, 2 * splits);
    if (memory->failed || scratch->failed)
        return false;
    plan->tests[ALL_ROWS] = (mask_test){.least = 0};
    plan->tests[NO_ROWS] = (mask_test){.least = 1};
    plan->test_count = 2;
    for (int32_t t = 0; t < flat->tree_count; t++)
        plan->trees[t] = add_tree(&self, &flat->trees[t]);
    if (!add_columns(&self, entries))
        return false;
    number_sets(&self);
    return true;
}

sweep_plan *sweep_plan_build(const flat_trees *flat) {
    sweep_plan *plan = ALLOCATE(sweep_plan, 1);
    if (!plan)
        return NULL;
    *plan = (sweep_plan){0};
    arena scratch = {0};
    const bool filled = fill_plan(flat, plan, &scratch);
    arena_free(&scratch);
    if (filled)
        return plan;
    sweep_plan_free(plan);
    return NULL;
}

void sweep_plan_free(sweep_plan *self) {
    if (self)
        arena_free(&self->memory);
    memory_free(self);
}
