/* Parses a model's JSON as its chunks come. json-c's objects take twenty times the room of their
 * text, so it is given the trees one by one, and each is packed before the next. */
#ifndef GBT_MODEL_JSON_JSON_H
#define GBT_MODEL_JSON_JSON_H

#include <json.h>
#include <stdbool.h>

#include "model/json/text.h"

typedef enum json_place { BEFORE_TREES, BETWEEN_TREES, INSIDE_TREE, AFTER_TREES } json_place;

typedef struct json_parser {
    json_tokener *outer, *inner;
    json_object *root;  /* NULL until it is complete */
    json_object *trees; /* the items that the root's list of trees lacks */
    json_place place;
    size_t matched; /* the characters of that list's start that came last */

    /* A tree's text is held until its braces balance, and then parsed as a plain one. After one
     * that isn't, json-c gets all text as it comes. */
    bool irregular;
    byte_buffer held;
    int64_t held_offset, open_braces;
} json_parser;

/* The caller closes `self`, even after a failure. */
gbt_status json_parser_open(json_parser *self);
/* `offset` is the chunk's in its file. */
gbt_status json_parser_feed(json_parser *self, const char *text, size_t size, int64_t offset);
/* Follows the last chunk. */
gbt_status json_parser_finish(json_parser *self);
void json_parser_close(json_parser *self);

/* The length of the white space at the start of `text`. */
size_t json_space(const char *text, size_t size);

#endif
