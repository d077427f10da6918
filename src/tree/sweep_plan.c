/* Chooses the splits to sweep, and the columns of bytes that they test. */
#include "tree/sweep_plan.h"

#include "base/sort.h"

enum { COLUMN_CUTS = MISSING_BYTE - 1 };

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

/* The splits in the first `levels` levels from `at`; it stops counting once they are too many. */
static int32_t count_splits(const flat_trees *flat, int32_t at, int32_t levels, int32_t so_far) {
    if (levels == 0 || so_far >= MOST_EXITS || !can_sweep(flat, at))
        return so_far;
    const int32_t left = flat->nodes[at].left;
    return count_splits(flat, left + 1, levels - 1,
                        count_splits(flat, left, levels - 1, so_far + 1));
}

static int32_t levels_to_sweep(const flat_trees *flat, const flat_tree *source) {
    if (count_splits(flat, source->root, source->depth, 0) < MOST_EXITS)
        return source->depth;
    int32_t levels = 8;
    while (count_splits(flat, source->root, levels + 1, 0) < MOST_EXITS)
        levels++;
    return levels;
}

static category_set set_of(const flat_trees *flat, const flat_node *node) {
    category_set set = {{{0}}};
    const int32_t *words = flat->words + node->first_word;
    for (int32_t word = 0; word < (int32_t)node->threshold / 32; word++)
        for (uint32_t bits = (uint32_t)words[word]; bits; bits &= bits - 1) {
            const uint8_t code = (uint8_t)(32 * word + __builtin_ctz(bits));
            set.halves[code >> 7][code & 15] |= category_bit(code);
        }
    set.halves[1][MISSING_BYTE & 15] |= node->input & 1 ? category_bit(MISSING_BYTE) : 0;
    return set;
}

/* `below` is the tree's depth less the node's. */
static void add_node(planner *self, swept_tree *to, int32_t at, int32_t levels, int32_t below) {
    const flat_node *node = &self->flat->nodes[at];
    if (levels == 0 || !can_sweep(self->flat, at)) {
        to->rest = max_i32(to->rest, node->left == at ? 0 : below);
        to->exit_count++;
        self->leaves[self->exit_count] = self->flat->leaves[at];
        self->exits[self->exit_count++] = at;
        return;
    }
    self->split_nodes[self->split_count] = at;
    sweep_split *split = &self->splits[self->split_count++];
    *split = (sweep_split){.first = (uint8_t)to->exit_count, .categorical = node->first_word != 0};
    if (split->categorical) {
        to->sets = to->sets ? to->sets : &self->sets[self->set_count];
        self->sets[self->set_count++] = set_of(self->flat, node);
    }
    add_node(self, to, node->left, levels - 1, below - 1);
    split->middle = (uint8_t)to->exit_count;
    add_node(self, to, node->left + 1, levels - 1, below - 1);
}

/* Splits of one group can share columns: a feature's numeric ones by the side that missing values
 * take, and then its categorical ones. */
static uint32_t group_of(const flat_node *node) {
    return (uint32_t)(node->input / 2 * 4 + (node->first_word ? 2 : node->input & 1));
}

static const flat_node *node_of(const planner *self, uint64_t entry) {
    return &self->flat->nodes[self->split_nodes[(uint32_t)entry]];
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
        self->splits[(uint32_t)entries[taken]].column = plan->column_count;
        self->splits[(uint32_t)entries[taken]].cut = (uint8_t)distinct;
    }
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
    plan->columns = ARENA_ARRAY(memory, sweep_column, 4 * features + splits / COLUMN_CUTS);
    plan->column_start = ARENA_ZEROED(memory, int32_t, features + 1);
    uint64_t *entries = ARENA_ARRAY(scratch, uint64_t, 2 * splits);
    if (memory->failed || scratch->failed)
        return false;
    for (int32_t t = 0; t < flat->tree_count; t++) {
        const flat_tree *source = &flat->trees[t];
        plan->trees[t] = (swept_tree){.splits = self.splits + self.split_count,
                                      .exits = self.exits + self.exit_count,
                                      .leaves = self.leaves + self.exit_count};
        add_node(&self, &plan->trees[t], source->root, levels_to_sweep(flat, source),
                 source->depth);
        plan->complete &= plan->trees[t].rest == 0;
    }
    return add_columns(&self, entries);
}

sweep_plan *sweep_plan_build(const flat_trees *flat) {
    sweep_plan *plan = ALLOCATE(sweep_plan, 1);
    if (!plan)
        return NULL;
    *plan = (sweep_plan){.complete = true};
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
