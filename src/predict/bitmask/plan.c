/* Makes the bitmask predictor's plan: chooses each tree's splits, and the columns that they test.
 */
#include "predict/bitmask/plan.h"

typedef struct planner {
    bitmask_plan *plan;
    const flat_trees *flat;
    int32_t split_count, set_count, exit_count; /* of all trees so far */
    bitmask_split *splits; /* a categorical one's `low` is its place in `sets`, for now */
    category_set *sets;
    int32_t *exits;
    float *leaves;
    float *cuts;       /* [splits] */
    int32_t *nodes;    /* [splits] */
    uint64_t *entries; /* [2][splits]: a split's number, below a key to sort it by */
} planner;

enum { MOST_CUTS = MISSING_BYTE - 1, MOST_COMPARED = 15 };

/* Splits that can share a column. */
typedef struct group {
    const planner *all;
    const uint64_t *entries; /* their thresholds ascend */
    int32_t count;
} group;

static const flat_node *node_at(const group *self, int32_t i) {
    return &self->all->flat->nodes[self->all->nodes[(uint32_t)self->entries[i]]];
}

static bitmask_split *split_at(const group *self, int32_t i) {
    return &self->all->splits[(uint32_t)self->entries[i]];
}

static void add_test(bitmask_plan *plan, int32_t run, int kept, int least) {
    const bool never = least > MISSING_BYTE;
    plan->tests[plan->test_count++] =
        (mask_test){plan->mask_count++, run, never ? 0 : (uint8_t)kept, never ? 1 : (uint8_t)least};
}

/* The splits' `low` has their cuts, counted from 1. */
static void add_coded(const group *self, float *cuts, int32_t count, bitmask_column *column) {
    bitmask_plan *plan = self->all->plan;
    const int32_t lows = plan->mask_count - 1, highs = lows + 16, run = plan->run_count++;
    for (int low = 1; low < 16; low++)
        add_test(plan, run, 15, low);
    for (int high = 0; high <= count + 16; high += 16)
        add_test(plan, run, 255, high);
    for (int32_t i = 0; i < self->count; i++) {
        bitmask_split *split = split_at(self, i);
        split->high = highs + split->low / 16;
        split->low = split->low % 16 ? lows + split->low % 16 : ALL_ROWS;
    }
    /* The walk takes infinite values for the largest finite ones, and so must these cuts. */
    cuts[0] = cuts[0] == -FLT_MAX ? -INFINITY : cuts[0];
    cuts[count - 1] = cuts[count - 1] == INFINITY ? NAN : cuts[count - 1];
    code_tree *search = ARENA_ARRAY(&plan->memory, code_tree, 1);
    if (search)
        code_tree_build(search, cuts, count, column->missing_right ? MISSING_BYTE : 0);
    *column = (bitmask_column){COLUMN_CODED, run, .search = search};
}

/* Shortens the group to the splits that one column can take. `cuts` lasts, with room for each. */
static void add_numeric(group *self, float *cuts, bitmask_column *column) {
    int32_t taken = 0, distinct = 0;
    for (; taken < self->count; taken++) {
        const float threshold = node_at(self, taken)->threshold;
        if (distinct == 0 || threshold != cuts[distinct - 1]) {
            if (distinct == MOST_CUTS)
                break;
            cuts[distinct++] = threshold;
        }
        split_at(self, taken)->low = distinct;
    }
    self->count = taken;
    *column = (bitmask_column){COLUMN_COMPARED, self->all->plan->mask_count, distinct,
                               node_at(self, 0)->input & 1, .thresholds = cuts};
    if (distinct > MOST_COMPARED) {
        add_coded(self, cuts, distinct, column);
        return;
    }
    for (int32_t i = 0; i < taken; i++)
        split_at(self, i)->low += column->place - 1;
    self->all->plan->mask_count += distinct;
}

static bool fits_a_byte(const flat_trees *flat, const flat_node *node) {
    return !holds_list(node) && node->threshold <= 256 &&
           !is_listed(flat, node, OTHER_CATEGORY, false) &&
           !is_listed(flat, node, MISSING_BYTE, false);
}

static void add_shuffled(const group *self, bitmask_column *column) {
    *column = (bitmask_column){.kind = COLUMN_SHUFFLED, .place = self->all->plan->run_count};
    self->all->plan->run_count += 2;
    for (int32_t s = 0; s < self->count; s++) {
        const flat_node *node = node_at(self, s);
        const int32_t *words = self->all->flat->words + node->first_word;
        category_set set = {.run = column->place};
        for (int32_t word = 0; word < (int32_t)node->threshold / 32; word++) {
            const uint32_t bits = (uint32_t)words[word];
            for (int i = 0; i < 16; i++)
                set.halves[word / 4][i] |=
                    (uint8_t)(((bits >> i & 1) | (bits >> (15 + i) & 2)) << word % 4 * 2);
        }
        set.halves[1][MISSING_BYTE & 15] |= node->input & 1 ? category_bit(MISSING_BYTE) : 0;
        self->all->sets[split_at(self, s)->low] = set;
    }
}

/* Counts a split's categories, and writes them unless `codes` is NULL. */
static int32_t list_codes(const flat_trees *flat, const flat_node *node, int32_t *codes) {
    const int32_t *words = flat->words + node->first_word;
    int32_t count = holds_list(node) ? (int32_t)-node->threshold : 0;
    if (codes)
        memcpy(codes, words, (size_t)count * sizeof *codes);
    for (int32_t word = 0; word < (int32_t)node->threshold / 32; word++)
        for (uint32_t bits = (uint32_t)words[word]; bits; bits &= bits - 1, count++)
            if (codes)
                codes[count] = 32 * word + __builtin_ctz(bits);
    return count;
}

static void add_listed(const group *self, bitmask_column *column) {
    bitmask_plan *plan = self->all->plan;
    const flat_trees *flat = self->all->flat;
    int64_t room = self->count, total = 0;
    for (int32_t s = 0; s < self->count; s++)
        room += list_codes(flat, node_at(self, s), NULL);
    int32_t *members = ARENA_ARRAY(&plan->memory, int32_t, room);
    *column = (bitmask_column){COLUMN_LISTED, plan->mask_count,
                               .listed = ARENA_ZEROED(&plan->memory, feature_index, 1)};
    for (int32_t s = 0; !plan->memory.failed && s < self->count; s++)
        total += list_codes(flat, node_at(self, s), members + total);
    if (!members || plan->memory.failed ||
        feature_index_build(column->listed, members, total) != GBT_OK) {
        plan->memory.failed = true;
        return;
    }
    plan->mask_count += column->count = LISTED_FIRST + column->listed->count;
    for (int32_t s = 0; s < self->count; s++) {
        const flat_node *node = node_at(self, s);
        int32_t count = list_codes(flat, node, members);
        for (int32_t i = 0; i < count; i++)
            members[i] =
                column->place + LISTED_FIRST + feature_position(column->listed, members[i]);
        if (node->input & 1)
            members[count++] = column->place + LISTED_MISSING;
        self->all->sets[split_at(self, s)->low] =
            (category_set){.member_count = count, .members = members};
        members += count;
    }
}

/* A feature's numeric splits by the side of missing values, and then its categorical ones. */
enum { GROUP_SHUFFLED = 2, GROUP_LISTED, FEATURE_GROUPS };

static uint64_t group_of(const flat_trees *flat, const flat_node *node) {
    const int own = !node->first_word         ? node->input & 1
                    : fits_a_byte(flat, node) ? GROUP_SHUFFLED
                                              : GROUP_LISTED;
    return (uint64_t)(node->input / 2) * FEATURE_GROUPS + own;
}

/* Sorts the splits into groups. Gives the plan its columns, tests and their masks, points the
 * numeric splits at them, and fills the sets. */
static void add_columns(const planner *self) {
    bitmask_plan *plan = self->plan;
    const int32_t count = self->split_count;
    uint64_t *entries = self->entries;
    const group all = {self, entries, count};
    sort_by_high_half(entries, entries + count, count);
    for (int32_t s = 0; s < count; s++)
        entries[s] = group_of(self->flat, node_at(&all, s)) << 32 | (uint32_t)entries[s];
    sort_by_high_half(entries, entries + count, count);
    plan->mask_count = NO_ROWS + 1;
    for (int32_t s = 0, end = 0; s < count && !plan->memory.failed;) {
        const uint64_t key = entries[s] >> 32;
        while (end < count && entries[end] >> 32 == key)
            end++;
        group own = {self, entries + s, end - s};
        bitmask_column *column = &plan->columns[plan->column_count++];
        if (key % FEATURE_GROUPS < GROUP_SHUFFLED)
            add_numeric(&own, self->cuts + s, column);
        else
            (key % FEATURE_GROUPS == GROUP_LISTED ? add_listed : add_shuffled)(&own, column);
        plan->column_start[key / FEATURE_GROUPS + 1]++;
        s += own.count;
    }
    for (int32_t f = 0; f < self->flat->feature_count; f++)
        plan->column_start[f + 1] += plan->column_start[f];
}

static void add_split(planner *self, bitmask_tree *to, int32_t *exits, int32_t exit) {
    const flat_node *node = &self->flat->nodes[exits[exit]];
    const int32_t s = self->split_count++;
    self->nodes[s] = exits[exit];
    self->entries[s] = (uint64_t)float_order(node->threshold) << 32 | (uint32_t)s;
    self->splits[s] = (bitmask_split){ALL_ROWS, self->set_count, exit};
    self->set_count += node->first_word != 0;
    to->set_count += node->first_word != 0;
    exits[exit] = node->left;
    exits[to->exit_count++] = node->left + 1;
}

/* Takes whole levels while their exits fit. */
static bitmask_tree add_tree(planner *self, const flat_tree *source) {
    const flat_trees *flat = self->flat;
    int32_t *exits = self->exits + self->exit_count;
    bitmask_tree added = {.splits = self->splits + self->split_count,
                          .sets = self->sets + self->set_count,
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
static void finish_trees(const planner *self) {
    bitmask_plan *plan = self->plan;
    plan->first_set_mask = plan->mask_count;
    for (int32_t t = 0, s = 0; t < self->flat->tree_count; t++) {
        bitmask_tree *own = &plan->trees[t];
        int32_t mask = plan->first_set_mask;
        for (int32_t left = own->exit_count - 1; left > 0; left--, s++)
            if (self->flat->nodes[self->nodes[s]].first_word)
                self->splits[s].low = mask++;
        plan->mask_count = max_i32(plan->mask_count, mask);
        own->work = 32 + own->exit_count;
        for (int32_t i = 0; i < own->set_count; i++)
            own->work += 4 + own->sets[i].member_count / 4;
    }
}

static bool fill_plan(const flat_trees *flat, bitmask_plan *plan, arena *scratch) {
    const int64_t splits = min_i64(flat->node_count / 2, (int64_t)flat->tree_count * MOST_EXITS);
    const int64_t exits = splits + flat->tree_count, features = flat->feature_count;
    const int64_t columns = min_i64(splits, FEATURE_GROUPS * features + splits / MOST_CUTS);
    arena *memory = &plan->memory;
    planner self = {.plan = plan,
                    .flat = flat,
                    .splits = ARENA_ARRAY(memory, bitmask_split, splits),
                    .sets = ARENA_ARRAY(memory, category_set, min_i64(splits, flat->word_count)),
                    .exits = ARENA_ARRAY(memory, int32_t, exits),
                    .leaves = ARENA_ZEROED(memory, float, exits + MOST_EXITS),
                    .cuts = ARENA_ARRAY(memory, float, splits),
                    .nodes = ARENA_ARRAY(scratch, int32_t, splits),
                    .entries = ARENA_ARRAY(scratch, uint64_t, 2 * splits)};
    plan->trees = ARENA_ARRAY(memory, bitmask_tree, flat->tree_count);
    plan->columns = ARENA_ARRAY(memory, bitmask_column, columns);
    plan->column_start = ARENA_ZEROED(memory, int32_t, features + 1);
    plan->tests = ARENA_ARRAY(memory, mask_test, min_i64(32 * columns, 2 * splits));
    if (memory->failed || scratch->failed)
        return false;
    for (int32_t t = 0; t < flat->tree_count; t++)
        plan->trees[t] = add_tree(&self, &flat->trees[t]);
    add_columns(&self);
    if (!memory->failed)
        finish_trees(&self);
    return !memory->failed;
}

bitmask_plan *bitmask_plan_build(const flat_trees *flat) {
    bitmask_plan *plan = ALLOCATE_ZEROED(bitmask_plan, 1);
    arena scratch = {0};
    if (plan && !fill_plan(flat, plan, &scratch)) {
        bitmask_plan_free(plan);
        plan = NULL;
    }
    arena_free(&scratch);
    return plan;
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
