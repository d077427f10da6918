/* Sparse features by column, for jobs with `sparse_by_columns`.
 *
 * Their histograms would be large and mostly empty. Instead, one pass over a feature's entries adds
 * up its bins for all of a batch's nodes, in the thread's cache, and only the nodes that it reached
 * are searched. Nothing is kept for subtraction. */
#ifndef GBT_CPU_SPARSE_COLUMNS_H
#define GBT_CPU_SPARSE_COLUMNS_H

#include "cpu/state.h"

/* Leaves `self->columns` NULL for other jobs. */
void sparse_columns_allocate(cpu_state *self);

void sparse_columns_fill(cpu_state *self);

/* Sets `right` for some rows of a node that splits on a sparse feature. They must ascend. */
void sparse_columns_sides(const cpu_state *self, int32_t node, const binned_feature *feature,
                          const uint32_t *rows, int32_t count, uint8_t *right);

/* Leaves in each of the batch's nodes the better of its split and its sparse features' best. */
void sparse_columns_search(cpu_state *self, const histogram_batch *batch);

#endif
