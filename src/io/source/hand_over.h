/* Makes the ranks' rows begin and end with whole queries. */
#ifndef GBT_IO_SOURCE_HAND_OVER_H
#define GBT_IO_SOURCE_HAND_OVER_H

#include "io/reading.h"

/* Moves each query's rows to the rank on which it begins, updates rank_start, and gives the joined
 * result its own queries. Collective. */
gbt_status hand_over_queries(reading *self);

#endif
