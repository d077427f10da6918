/* Turns splits on statistics into splits on sets of categories. A category that training didn't see
 * has statistics of 0, so a split lists those that go the other way. */
#include "boost/automatic/automatic.h"

#include "loss/ordered_rows.h"

typedef struct category_run {
    const uint64_t *first, *end;
    bool goes_right;
} category_run;

static category_run listed_by(const statistics *self, const tree_node *node) {
    const column_statistics *column = column_behind(self, node->feature);
    const uint64_t *order =
        column->order + (int64_t)((node->feature - self->first) % self->width) * column->categories;
    const uint64_t last_right = score_entry(node->value, UINT32_MAX);
    const int32_t right =
        order[0] > last_right ? 0 : last_at_most_u64(order, column->categories, last_right) + 1;
    return node->value > 0 ? (category_run){order, order + right, true}
                           : (category_run){order + right, order + column->categories, false};
}

int32_t categories_listed(const statistics *self, const tree_node *node) {
    const category_run run = listed_by(self, node);
    return (int32_t)(run.end - run.first);
}

/* A node of the new tree, and the split on a statistic above it that is nearest. */
typedef struct origin {
    int32_t node; /* of the grown tree */
    int32_t turn; /* among the turns; -1 if there is none */
} origin;

typedef struct turn {
    const tree_node *node;
    bool right;
    int32_t before; /* as in origin */
} turn;

typedef struct rewriting {
    const statistics *made;
    const tree *grown;
    tree *result;
    origin *origins; /* [node_count] */
    turn *turns;     /* [node_count] */
    int32_t turn_count;
    int64_t listed, room; /* of the result's categories */
} rewriting;

static bool level_goes_right(const statistics *self, const tree_node *node, int64_t level) {
    const column_statistics *column = column_behind(self, node->feature);
    const int64_t row = STATISTIC_PARTS * (column->categories + 1L) + level;
    return column->values[row * self->width + (node->feature - self->first) % self->width] >=
           node->value;
}

static bool gets_past(const rewriting *self, int32_t last, const column_statistics *column,
                      int32_t level) {
    for (int32_t at = last; at >= 0; at = self->turns[at].before) {
        const turn *taken = &self->turns[at];
        if (column_behind(self->made, taken->node->feature) == column &&
            level_goes_right(self->made, taken->node, level) != taken->right)
            return false;
    }
    return true;
}

/* Lists the categories that reach the node and leave the side of the unseen ones. The statistics
 * that trained the tree were of fewer rows, so there may be none. A split must list one, so if only
 * missing values leave, the category that is nearest to doing so goes with them. */
static gbt_status list_categories(rewriting *self, const tree_node *from, int32_t last_turn,
                                  tree_node *to) {
    const column_statistics *column = column_behind(self->made, from->feature);
    const category_run run = listed_by(self->made, from);
    const int64_t most = run.end - run.first + 1;
    TRY(RESERVE(self->result->categories, self->room, self->listed + 2 * most));
    int32_t *codes = self->result->categories + self->listed, count = 0;
    for (const uint64_t *entry = run.first; entry < run.end; entry++)
        if (gets_past(self, last_turn, column, (int32_t)(uint32_t)*entry))
            codes[count++] = (int32_t)(uint32_t)*entry;
    to->missing_left = level_goes_right(self->made, from, column->categories) != run.goes_right;
    if (count == 0 && !to->missing_left && gets_past(self, last_turn, column, column->categories))
        codes[count++] = (int32_t)(uint32_t)(most > 1         ? *run.first
                                             : run.goes_right ? *run.end
                                                              : run.first[-1]);
    sort_u32((uint32_t *)codes, (uint32_t *)codes + most, count);
    to->feature = column->feature;
    to->categorical = true;
    to->value = 0;
    to->category_count = count;
    return GBT_OK;
}

static gbt_status copy_categories(rewriting *self, const tree_node *from) {
    TRY(RESERVE(self->result->categories, self->room, self->listed + from->category_count));
    memcpy(self->result->categories + self->listed, self->grown->categories + from->first_category,
           (size_t)from->category_count * sizeof(int32_t));
    return GBT_OK;
}

/* Passes over splits that no new row can leave by their second branch. */
static gbt_status write_node(rewriting *self, int32_t id) {
    origin at = self->origins[id];
    tree_node *to = &self->result->nodes[id];
    const tree_node *from;
    bool swapped;
    for (;; at.node = from->left + swapped) {
        *to = *(from = &self->grown->nodes[at.node]);
        swapped = from->left && from->feature >= self->made->first && !(from->value > 0);
        if (!from->left)
            return GBT_OK;
        if (from->feature < self->made->first)
            break;
        TRY(list_categories(self, from, at.turn, to));
        if (to->category_count > 0)
            break;
    }
    if (splits_categories(from))
        TRY(copy_categories(self, from));
    to->first_category = to->categorical ? (int32_t)self->listed : 0;
    self->listed += to->category_count;
    to->left = self->result->node_count;
    for (int side = 0; side < 2; side++) {
        origin child = {from->left + (side ^ swapped), at.turn};
        if (from->feature >= self->made->first) {
            self->turns[self->turn_count] = (turn){from, side ^ swapped, at.turn};
            child.turn = self->turn_count++;
        }
        self->origins[self->result->node_count++] = child;
    }
    return GBT_OK;
}

static gbt_status write_nodes(rewriting *self, float scale) {
    tree *result = self->result;
    if (!result->nodes || !self->origins || !self->turns)
        return OUT_OF_MEMORY();
    self->origins[0] = (origin){0, -1};
    for (int32_t id = 0; id < result->node_count; id++)
        TRY(write_node(self, id));
    for (tree_node *node = result->nodes + result->node_count; node-- > result->nodes;)
        if (!node->left)
            node->value *= scale;
        else if (self->made->count > 0)
            node->cover = result->nodes[node->left].cover + result->nodes[node->left + 1].cover;
    return GBT_OK;
}

gbt_status tree_without_statistics(const statistics *self, const tree *grown, float scale,
                                   tree *result) {
    *result = (tree){
        .output = grown->output, .node_count = 1, .nodes = ALLOCATE(tree_node, grown->node_count)};
    rewriting work = {.made = self,
                      .grown = grown,
                      .result = result,
                      .origins = ALLOCATE(origin, grown->node_count),
                      .turns = ALLOCATE(turn, grown->node_count)};
    const gbt_status status = write_nodes(&work, scale);
    memory_free(work.origins);
    memory_free(work.turns);
    return status;
}
