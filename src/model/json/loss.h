/* An objective's parameters in a model's document. */
#ifndef GBT_MODEL_JSON_LOSS_H
#define GBT_MODEL_JSON_LOSS_H

#include <json.h>

#include "model/json/document.h"

/* Writes the member "objective", with just the settings that the model's objective uses. `old`
 * adds the blocks that XGBoost 1.7 can't do without. */
void put_objective(document *doc, const model *self, bool old);

/* Sets `result->loss` from that member, with defaults for the rest. The objective is set already.
 */
gbt_status read_loss(json_object *source, model *result);

#endif
