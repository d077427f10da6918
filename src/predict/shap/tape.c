/* Learns the order of the credits by explaining no rows at all, and sorts them by their sums. */
#include "predict/shap/explainer.h"
#include "predict/shap/shap.h"

int64_t most_credits(const shap_trees *trees) {
    int64_t count = trees->edge_count;
    for (int32_t e = 0; trees->interactions && e < trees->edge_count; e++)
        count += trees->edges[e].level - 1;
    return count;
}

/* Leaves in `places` the sum of each credit, among those of all outputs. */
static void list_sums(const shap_task *task, int32_t slots, tape_plan *plan) {
    const shap_trees *trees = &task->trees;
    float no_work = 0;
    const shap_space no_rows = {0, 0, &no_work, NULL};
    shap_tape tape = {.places = plan->places};
    for (int32_t k = 0; k < trees->outputs; k++)
        for (int32_t t = trees->first_tree[k]; t < trees->first_tree[k + 1]; t++) {
            plan->tree_start[t] = tape.next;
            explain_tree(task, no_rows, &tape, trees->trees[t]);
            for (int32_t c = plan->tree_start[t]; c < tape.next; c++)
                plan->places[c] += k * slots;
        }
    plan->credits = tape.next;
}

gbt_status plan_tape(const flat_trees *flat, const shap_trees *trees, arena *memory,
                     tape_plan *plan) {
    const int32_t slots = (int32_t)shap_sum_slots(trees, flat->feature_count);
    *plan = (tape_plan){.sums = slots * trees->outputs};
    plan->tree_start = ARENA_ARRAY(memory, int32_t, trees->tree_count);
    plan->places = ARENA_ARRAY(memory, int32_t, most_credits(trees));
    plan->sum_start = ARENA_ZEROED(memory, int32_t, (int64_t)plan->sums + 2);
    if (memory->failed)
        return OUT_OF_MEMORY();
    list_sums(&(shap_task){.flat = *flat, .trees = *trees}, slots, plan);
    int32_t *next = plan->sum_start + 1; /* of each sum, which ends as the start of the one after */
    for (int32_t c = 0; c < plan->credits; c++)
        next[plan->places[c] + 1]++;
    for (int32_t sum = 0; sum < plan->sums; sum++)
        next[sum + 1] += next[sum];
    for (int32_t c = 0; c < plan->credits; c++)
        plan->places[c] = next[plan->places[c]]++;
    return GBT_OK;
}
