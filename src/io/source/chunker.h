/* The first pass: cuts a rank's part of the input into chunks of whole records. */
#ifndef GBT_IO_SOURCE_CHUNKER_H
#define GBT_IO_SOURCE_CHUNKER_H

#include "io/reading.h"

/* What cutting needs to know of a format. Any function may be NULL. */
typedef struct cut_rules {
    void *context;
    char separator; /* of cells that quotes may enclose, with line ends; NUL if there are none */
    text_position body; /* where the rows begin in the shard that has the head */
    /* Moves `body` from the start of another shard to its rows, given its first lines, which it may
     * rewrite. Reports a fault and gives false if it isn't like the head. */
    gbt_status (*find_body)(void *context, span head, text_position *body, bool *found);
    /* Whether a line is no row when no row follows it in its file. */
    bool (*is_void)(void *context, span line);
    /* Counts something in whole lines. It may look at the byte after `text`. */
    int64_t (*count_marks)(span text);
} cut_rules;

/* Sets the chunks, unless they are set. Collective. */
gbt_status cut_part(reading *self, const cut_rules *rules);

#endif
