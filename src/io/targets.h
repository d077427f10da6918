/* Which objectives a file may give several targets. */
#ifndef GBT_IO_TARGETS_H
#define GBT_IO_TARGETS_H

#include "loss/objective.h"

/* Those whose loss joins neither rows nor outputs. */
static inline bool takes_several_targets(const objective *task) {
    return (task->labels == LABELS_REAL || task->labels == LABELS_BINARY) &&
           task->id != OBJECTIVE_QUANTILE && task->id != OBJECTIVE_EXPECTILE &&
           task->id != OBJECTIVE_COX;
}

#endif
