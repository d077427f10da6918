/* Trees laid out to be swept: every split is tested on a whole vector of rows, as bytes, in place
 * of each row walking to the splits on its path. That is far less work for up to 255 splits.
 *
 * A tree's exits are its leaves, or where it has too many, the nodes below its top levels. They are
 * numbered from the left, and each row holds the first that it may still reach, starting from 0.
 * The splits come parents first and left before right, so the rows that hold a split's first exit
 * are exactly those that have come to it. Those that go right move on to its middle. */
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

typedef struct sweep_split {
    int32_t column;
    uint8_t first, middle;
    uint8_t cut;      /* a number goes right from this byte up */
    bool categorical; /* then it has the tree's next category_set */
} sweep_split;

/* The bytes that go right, arranged for shuffles: a byte is bit category_bit of this half's item.
 */
typedef struct category_set {
    uint8_t halves[2][16];
} category_set;

PORTABLE uint8_t category_bit(uint8_t code) {
    return (uint8_t)(1 << (code >> 4 & 7));
}

typedef struct swept_tree {
    const sweep_split *splits; /* [exit_count - 1] */
    const category_set *sets;  /* NULL if no split is categorical */
    int32_t exit_count;
    int32_t rest;         /* the steps that rows still have to walk from their exits */
    const int32_t *exits; /* [exit_count] nodes */
    const float *leaves;  /* [exit_count], and more may be read up to MOST_EXITS */
} swept_tree;

typedef struct sweep_plan {
    swept_tree *trees;
    bool complete; /* no tree has a rest */
    int32_t column_count;
    sweep_column *columns;
    int32_t *column_start; /* [feature_count + 1]: of each feature's columns */
    arena memory;
} sweep_plan;

/* NULL if memory ran out. */
sweep_plan *sweep_plan_build(const flat_trees *flat);
void sweep_plan_free(sweep_plan *self);

#endif
