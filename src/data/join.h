/* Joins the workers' parts of a table. */
#ifndef GBT_DATA_JOIN_H
#define GBT_DATA_JOIN_H

#include "base/memory.h"
#include "collective/collective.h"
#include "data/table.h"

/* Gives every host the labels, weights, margins and queries of all workers' rows, so that all come
 * to the same decisions by themselves. Features stay where they are. `joined` borrows from `own`
 * and from `memory`, and is never freed. Parts that don't fit together are refused on all workers,
 * with `name` in the message. */
gbt_status table_join(const table *own, communicator *cluster, const char *name, arena *memory,
                      table *joined);

#endif
