/* Query sizes and weights from side files. Both functions are collective. */
#ifndef GBT_IO_LIBSVM_SIDE_FILES_H
#define GBT_IO_LIBSVM_SIDE_FILES_H

#include "io/reading.h"

/* Sets the job's queries, if there are such files. */
gbt_status read_side_queries(reading *self);

/* Gives the rank's rows their weights, likewise. */
gbt_status read_side_weights(reading *self);

#endif
