/* Parses a tree's JSON many times faster than json-c alone, if its arrays are as gbt and XGBoost
 * write them: each has only 32-bit integers, or only floats. */
#ifndef GBT_MODEL_JSON_PLAIN_TREE_H
#define GBT_MODEL_JSON_PLAIN_TREE_H

#include <json.h>

#include "io/source/text.h"

/* `text` ends with a brace. Sets `*result` to its object, with packed arrays; or to NULL if it is
 * anything else, which json-c must then judge. `tokener` is between values, before and after. */
gbt_status parse_plain_tree(json_tokener *tokener, span text, json_object **result);

#endif
