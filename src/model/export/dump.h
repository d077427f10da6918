/* A model's trees for people to read, in the three forms of XGBoost 1.7's dumps. */
#ifndef GBT_MODEL_EXPORT_DUMP_H
#define GBT_MODEL_EXPORT_DUMP_H

#include "gbt/model.h"
#include "model/model.h"

/* A failure leaves an existing file as it was. */
gbt_status model_dump(const model *self, const gbt_dump *options, const char *path);

#endif
