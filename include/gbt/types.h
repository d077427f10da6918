/* The handles, and what every other header needs. */
#ifndef GBT_TYPES_H
#define GBT_TYPES_H

#include <stdbool.h>
#include <stdint.h>

#include "gbt/status.h"

#ifdef __cplusplus
#define GBT_BEGIN_C extern "C" {
#define GBT_END_C }
#else
#define GBT_BEGIN_C
#define GBT_END_C
#endif

GBT_BEGIN_C

typedef struct gbt_params gbt_params;
typedef struct gbt_dataset gbt_dataset;
typedef struct gbt_model gbt_model;
typedef struct gbt_trainer gbt_trainer;
typedef struct gbt_output gbt_output;
typedef struct communicator gbt_comm;

/* Such as "0.1.0". */
const char *gbt_version(void);

/* The message of this thread's latest failure; valid until its next call into the library. */
const char *gbt_last_error(void);

GBT_END_C

#endif
