/* Reads monotone_constraints and interaction_constraints. */
#ifndef GBT_TREE_CONSTRAINTS_H
#define GBT_TREE_CONSTRAINTS_H

#include "base/memory.h"
#include "data/schema.h"
#include "params/params.h"
#include "tree/growing_tree.h"

/* Fills `result` for the features of `layout`, with its arrays in `memory`. */
gbt_status constraints_read(const params *settings, const schema *columns, const bin_layout *layout,
                            arena *memory, constraints *result);

#endif
