/* The loops over padded text that have a version for each CPU level. */
#ifndef GBT_IO_COLUMNS_TEXT_LOOPS_H
#define GBT_IO_COLUMNS_TEXT_LOOPS_H

#include "io/csv/split.h"
#include "params/params.h"

/* Cells are parsed in whole groups, so their arrays have room, and places in the text, for that. */
enum { CELL_GROUP = 8 };
enum { BATCH_RECORDS = 64, BATCH_CELLS = 1024 };

/* Cell i runs from begins[i] to the byte before nexts[i]. It may be empty, or end before it begins.
 */
typedef struct cell_list {
    const char *const *begins, *const *nexts;
    int64_t count;
} cell_list;

enum { MOST_PAIRS = 256, PAIR_ROOM = MOST_PAIRS + SPARE_STARTS };

/* Where the words of a line begin, and where something follows a colon. */
typedef struct entry_places {
    const char *words[PAIR_ROOM], *values[PAIR_ROOM];
} entry_places;

typedef struct text_loops {
    /* Takes up to BATCH_RECORDS records, until they have BATCH_CELLS. `starts` moves past those of
     * each record that has `kept` cells. Returns their number. */
    int32_t (*split_records)(csv_splitter *splitter, csv_record *records);

    /* Where the first record begins that doesn't do so before `until`, which lies in `text`. */
    const char *(*skip_records)(span text, const char *until, char separator);

    /* Gives what parse_float would, for nearly all cells that parse_plain takes and some with
     * exponents; else NaN. */
    void (*parse_numbers)(cell_list cells, char mark, float *numbers);

    /* The rest are NULL where taking entries one by one is as fast. */

    /* Gives the value of one to eight digits, and -1 for any other cell. */
    void (*parse_indices)(cell_list cells, int32_t *indices);

    /* From the space at `at`, finds whole words up to the line's end, a comment or a tab, and stops
     * soon after MOST_PAIRS. Returns n, such that n values and n + 1 words are listed. */
    int64_t (*find_pairs)(const char *at, entry_places *found);
} text_loops;

extern const text_loops avx2_text_loops, avx512_text_loops;

/* Of that level, or of the processor's if that is lower. */
const text_loops *text_loops_for(cpu_level level);

/* Fills the group that follows `count` places. */
PORTABLE void pad_places(const char **places, int64_t count, const char *any) {
    for (int i = 0; i < CELL_GROUP; i++)
        places[count + i] = any;
}

#endif
