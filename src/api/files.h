/* What the public functions that read tables share. */
#ifndef GBT_API_FILES_H
#define GBT_API_FILES_H

#include "api/handles.h"
#include "io/read_table.h"

/* Clears the result, and refuses a call that isn't `complete`, so that all workers learn of it. */
gbt_status check_reading_call(const char *call, const gbt_params *options, bool complete,
                              const char *needs, gbt_dataset **dataset);

read_request training_request(const char *path, const gbt_params *handle);
read_request like_request(const char *path, const gbt_params *options, const gbt_dataset *training);
read_request model_request(const char *path, const gbt_params *options, const gbt_model *booster,
                           bool labelled);

/* Collective. */
gbt_status read_dataset(const read_request *request, gbt_dataset **dataset);

#endif
