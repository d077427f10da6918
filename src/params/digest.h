/* Digests of parameters, by which two runs can tell which key they differ in. */
#ifndef GBT_PARAMS_DIGEST_H
#define GBT_PARAMS_DIGEST_H

#include "params/table.h"

/* Whether the key can change what training makes of given tables. */
bool param_shapes_training(const param *key);

/* Of the value of such a key. */
uint64_t param_digest(const params *self, const param *key);

#endif
