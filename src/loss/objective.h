/* The table of objectives. Their formulas are in formulas.h. */
#ifndef GBT_LOSS_OBJECTIVE_H
#define GBT_LOSS_OBJECTIVE_H

#include "base/portable.h"

typedef enum objective_id {
    OBJECTIVE_SQUARED_ERROR,
    OBJECTIVE_LOGISTIC,
    OBJECTIVE_SOFTPROB,
    OBJECTIVE_COUNT
} objective_id;

typedef enum label_kind {
    LABELS_REAL,    /* any finite number */
    LABELS_BINARY,  /* in [0, 1] */
    LABELS_CLASSES, /* a whole number below the class count, which is the number of outputs */
} label_kind;

enum { MAX_CLASSES = 65535 };

typedef struct objective {
    objective_id id;
    const char *name;
    label_kind labels;
    const char *default_metric;
    const char *summary;
} objective;

extern const objective objectives[OBJECTIVE_COUNT];

/* NULL if no objective has that name. */
const objective *objective_find(const char *name);

/* The margin that a model with this stored base score starts from. */
float objective_base_margin(const objective *self, float base_score);

/* Whether a model may store this base score. */
bool objective_accepts_base_score(const objective *self, float base_score);

#endif
