/* Trees laid out to be swept: every split is tested on a whole block of rows at once, as a mask
 * with a bit for each, in place of each row walking to the splits on its path. That is far less
 * work for up to 255 splits.
 *
 * A tree's exits are its leaves, or where it has too many, the nodes below its top levels. Each has
 * a mask of rows, and all rows start in that of exit 0. Split i, level by level, finds its rows at
 * one exit, leaves those that go left there, and moves the others to the new exit i + 1.
 *
 * A value becomes a byte that counts the thresholds at or below it. It reaches the cut 16h + l if
 * it reaches 16(h + 1), or else reaches 16h with low four bits that reach l. So 32 masks, made once
 * for a block, serve all splits on a column. */
#ifndef GBT_TREE_SWEEP_PLAN_H
#define GBT_TREE_SWEEP_PLAN_H

#include "base/memory.h"
#include "data/code_tree.h"
#include "tree/flat_trees.h"

enum {
    MOST_EXITS = 256,
    OTHER_CATEGORY =
        254, /* the byte of any category from this one up, which no swept split lists */
    MISSING_BYTE = 255,
};

/* A byte for each row. That of a number counts the thresholds at or below it, and is 0 or 255 if it
 * is missing. A categorical feature has two columns: its code, and category_bit of that. */
typedef struct sweep_column {
    const code_tree *search; /* NULL for categories */
} sweep_column;

/* Makes a mask of the rows whose byte, without the bits that `kept` lacks, is `least` or more. */
typedef struct mask_test {
    int32_t column;
    uint8_t kept, least;
} mask_test;

/* A block's masks are those of the plan's tests, and then one for each of a tree's category sets.
 * The rows that go right are masks[high + 1] | (masks[high] & masks[low]). */
typedef struct sweep_split {
    int32_t high, low;
    int32_t exit; /* where its rows are */
} sweep_split;

/* The bytes that go right, arranged for shuffles: a byte is bit category_bit of this half's item.
 */
typedef struct category_set {
    uint8_t halves[2][16];
    int32_t column;
} category_set;

PORTABLE uint8_t category_bit(uint8_t code) {
    return (uint8_t)(1 << (code >> 4 & 7));
}

typedef struct swept_tree {
    const sweep_split *splits; /* [exit_count - 1] */
    const category_set *sets;  /* [set_count] */
    int32_t exit_count, set_count;
    int32_t rest;         /* the steps that rows still have to walk from their exits */
    const int32_t *exits; /* [exit_count] nodes */
    const float *leaves;  /* [exit_count], and more may be read up to MOST_EXITS */
} swept_tree;

typedef struct sweep_plan {
    swept_tree *trees;
    int32_t column_count;
    sweep_column *columns;
    int32_t *column_start; /* [feature_count + 1]: of each feature's columns */
    int32_t test_count, mask_count;
    mask_test *tests;
    arena memory;
} sweep_plan;

/* NULL if memory ran out. */
sweep_plan *sweep_plan_build(const flat_trees *flat);
void sweep_plan_free(sweep_plan *self);

#endif
