/* Trees laid out for the bitmask predictor: every split is tested on a whole block of rows at once,
 * as a mask with a bit for each, in place of each row walking to the splits on its path. That is
 * far less work for up to 255 splits.
 *
 * A tree's exits are its leaves, or where it has too many, the nodes below its top levels. Each has
 * a mask of rows, and all rows start in that of exit 0. Split i, level by level, finds its rows at
 * one exit, leaves those that go left there, and moves the others to the new exit i + 1.
 *
 * What the splits test is made once for a block, from columns of the kinds below. */
#ifndef GBT_PREDICT_BITMASK_PLAN_H
#define GBT_PREDICT_BITMASK_PLAN_H

#include "data/code_tree.h"
#include "data/columns.h"
#include "predict/flat_trees.h"

enum {
    MOST_EXITS = 256,
    OTHER_CATEGORY = 254, /* the byte of any category from this one up */
    MISSING_BYTE = 255,
};

enum { ALL_ROWS, NO_ROWS }; /* the first two masks */

typedef enum column_kind {
    /* Up to 15 thresholds, each with a mask of the rows that reach it. */
    COLUMN_COMPARED,
    /* More. A value's byte counts those at or below it, or is 0 or 255 if it is missing. It reaches
     * the cut 16h + l if it reaches 16(h + 1), or else 16h with low four bits that reach l. So 32
     * masks serve all cuts. */
    COLUMN_CODED,
    /* Categories below OTHER_CATEGORY, as two bytes: the code, and category_bit of that. */
    COLUMN_SHUFFLED,
    /* Any categories, with a mask each. Those of missing values and of other codes come first. */
    COLUMN_LISTED,
} column_kind;

enum { LISTED_MISSING, LISTED_OTHER, LISTED_FIRST };

/* Serves splits on one feature; if they are numeric, with one side for missing values. */
typedef struct bitmask_column {
    column_kind kind;
    int32_t place; /* its first mask, or if it has bytes, its first run of them */
    int32_t count; /* of its own masks */
    bool missing_right;
    union {
        const float *thresholds; /* [count] */
        const code_tree *search;
        feature_index *listed;
    };
} bitmask_column;

/* Makes a mask of the rows for which (their byte in that run & kept) >= least. */
typedef struct mask_test {
    int32_t mask, run;
    uint8_t kept, least;
} mask_test;

/* The rows that go right are masks[high + 1] | (masks[high] & masks[low]). */
typedef struct bitmask_split {
    int32_t high, low;
    int32_t exit; /* where its rows are */
} bitmask_split;

/* The categories that a split sends right. */
typedef struct category_set {
    uint8_t halves[2][16]; /* COLUMN_SHUFFLED: a code is bit category_bit of its half's item */
    int32_t run;
    int32_t member_count;
    const int32_t *members; /* COLUMN_LISTED: their masks; else NULL */
} category_set;

PORTABLE uint8_t category_bit(uint8_t code) {
    return (uint8_t)(1 << (code >> 4 & 7));
}

typedef struct bitmask_tree {
    const bitmask_split *splits; /* [exit_count - 1] */
    const category_set *sets;    /* [set_count]; their masks are the plan's from first_set_mask */
    int32_t exit_count, set_count;
    int32_t rest;         /* the steps that rows still have to walk from their exits */
    int64_t work;         /* for a block, roughly, in splits */
    const int32_t *exits; /* [exit_count] nodes */
    const float *leaves;  /* [exit_count], and more may be read up to MOST_EXITS */
} bitmask_tree;

typedef struct bitmask_plan {
    bitmask_tree *trees;
    bitmask_column *columns;
    int32_t *column_start; /* [feature_count + 1]: of each feature's columns */
    mask_test *tests;
    int32_t column_count, test_count, run_count, first_set_mask, mask_count;
    arena memory;
} bitmask_plan;

/* NULL if memory ran out. */
bitmask_plan *bitmask_plan_build(const flat_trees *flat);
void bitmask_plan_free(bitmask_plan *self);

#endif
