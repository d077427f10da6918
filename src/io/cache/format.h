/* Where a cache has its parts, for its reader and its writer. */
#ifndef GBT_IO_CACHE_FORMAT_H
#define GBT_IO_CACHE_FORMAT_H

#include "data/binned.h"
#include "io/source/paths.h"
#include "params/table.h"

enum {
    CACHE_VERSION = 2,       /* a cache without a rule for missing values is written as 1 */
    CACHE_ALIGNMENT = 4096,  /* of each section */
    CACHE_STRETCH = 1 << 16, /* bytes of the body that have one checksum */
};

typedef struct cache_head {
    char magic[sizeof CACHE_MAGIC - 1];
    int64_t version;
} cache_head;

/* The file's last bytes. Between the body and them lies the description. */
typedef struct cache_tail {
    int64_t body_bytes;
    uint64_t checksum; /* of the description */
} cache_tail;

typedef enum cache_section {
    SECTION_LABELS,
    SECTION_WEIGHTS,
    SECTION_MARGINS,
    SECTION_TILES,
    SECTION_COLUMNS,
    SECTION_ROW_START,
    SECTION_ENTRIES,
    SECTION_COUNT
} cache_section;

typedef struct cache_shape {
    int64_t rows, label_columns, weight_columns, margin_columns, entries;
} cache_shape;

/* The last offset is the body's end. */
static inline void cache_place_sections(const cache_shape *shape, const bin_layout *layout,
                                        int64_t start[SECTION_COUNT + 1]) {
    const int64_t floats = shape->rows * (int64_t)sizeof(float);
    const int64_t bytes[SECTION_COUNT] = {
        [SECTION_LABELS] = floats * shape->label_columns,
        [SECTION_WEIGHTS] = floats * shape->weight_columns,
        [SECTION_MARGINS] = floats * shape->margin_columns,
        [SECTION_TILES] = padded(shape->rows) * layout->tile_bytes,
        [SECTION_COLUMNS] = padded(shape->rows) * layout->column_bytes,
        [SECTION_ROW_START] = has_sparse_features(layout) ? (shape->rows + 1) * 8 : 0,
        [SECTION_ENTRIES] = shape->entries * 4};
    start[0] = CACHE_ALIGNMENT;
    for (int s = 0; s < SECTION_COUNT; s++)
        start[s + 1] = start[s] + divide_up(bytes[s], CACHE_ALIGNMENT) * CACHE_ALIGNMENT;
}

/* The value of a key that says which columns are what; empty if unset, and NULL for other keys. */
static inline const char *column_key_value(const params *settings, const param *key) {
    if (key->type != PARAM_TEXT || strcmp(key->group, "Input") != 0 ||
        key->offset == offsetof(params, encoding))
        return NULL;
    const char *value = *(char *const *)((const char *)settings + key->offset);
    return value ? value : "";
}

#endif
