/* The binned matrix: where each feature's bins lie, in a histogram and in the rows. */
#ifndef GBT_DATA_BINS_H
#define GBT_DATA_BINS_H

#include "base/search.h"

enum {
    TILE_BYTES = 32,    /* of one row in a full tile: one GPU memory sector */
    NARROW_CODES = 256, /* that a one-byte cell can hold */
};

/* A feature's present values have the codes 0 to bins - 1, and missing has the code `bins`.
 * Histograms have no place for missing: it is the node's total less the feature's bins. */
typedef struct binned_feature {
    int32_t id;
    int32_t index;     /* in the whole layout */
    int32_t place;     /* from 0 up among its layout's features, whatever their storage */
    int32_t first_bin; /* in a histogram */
    int32_t bins;
    int32_t column_offset; /* bytes that a row has in the columns before this one */
    uint8_t cell_bytes;    /* 1, 2 or 4; 0 if the feature is kept as sparse entries */
    bool categorical;
} binned_feature;

/* Neighbouring features of one cell size, stored row by row. */
typedef struct bin_tile {
    int32_t first_feature, features;
    int32_t cell_bytes;
    int32_t stride; /* bytes a row: 4, 8, 16 or 32 */
    int32_t offset; /* the strides of the tiles before this one, summed */
} bin_tile;

/* The same on all ranks. Features come by rising cell size and then the sparse ones, each kind by
 * id; those that can't be split on are left out. In a histogram the sparse ones come first, so that
 * their bins stay in place when a tree takes only part of the features. */
typedef struct bin_layout {
    int32_t feature_count, tiled_features;
    int32_t tile_count, narrow_tiles;
    int32_t total_bins, sparse_bins;
    int32_t most_categories;          /* of a categorical feature; 0 if there is none */
    int32_t tile_bytes, column_bytes; /* of one row, in all tiles and in all columns */
    double row_entries;               /* of sparse features, in an average row */
    binned_feature *features;         /* [feature_count] */
    bin_tile *tiles;                  /* [tile_count] */
    float *edges;                     /* [total_bins]: as in feature_cuts */
    int32_t *ids, *with_id; /* [feature_count]: the ids in ascending order, and the index of each */
} bin_layout;

/* One rank's rows. Tiles serve histograms, and a copy by column serves routing. */
typedef struct bin_matrix {
    int64_t rows;
    int64_t padded_rows; /* rounded up, so that each tile and column starts a cache line */
    uint8_t *tiles;      /* [tile][padded_rows][stride] */
    uint8_t *columns;    /* [tiled feature][padded_rows] */
    int64_t *row_start;  /* [rows + 1] offsets into `entries`; NULL if no feature is sparse */
    int32_t *entries;    /* histogram bins, ascending within a row */
    /* A view's rows begin this far into each tile and column, and its offsets not at zero. */
    int64_t first_row;
    bool paged; /* the arrays are mapped from a file, and best read in their order */
    bool owned; /* false in a view */
} bin_matrix;

PORTABLE uint8_t *tile_cells(const bin_matrix *matrix, const bin_tile *tile) {
    return matrix->tiles + tile->offset * matrix->padded_rows + matrix->first_row * tile->stride;
}

PORTABLE uint8_t *column_cells(const bin_matrix *matrix, const binned_feature *feature) {
    return matrix->columns + feature->column_offset * matrix->padded_rows +
           matrix->first_row * feature->cell_bytes;
}

/* The code of `value`; `edges` are the feature's own. */
PORTABLE int32_t code_of_value(const float *edges, int32_t bins, float value) {
    int32_t bin = last_at_most_float(edges, bins, value);
    return value == value ? bin : bins;
}

PORTABLE int32_t code_in_cells(const uint8_t *cells, int cell_bytes, int64_t at) {
    if (cell_bytes == 4)
        return ((const int32_t *)cells)[at];
    return cell_bytes == 1 ? cells[at] : ((const uint16_t *)cells)[at];
}

PORTABLE void store_code(uint8_t *cells, int cell_bytes, int64_t at, int32_t code) {
    if (cell_bytes == 1)
        cells[at] = (uint8_t)code;
    else if (cell_bytes == 2)
        ((uint16_t *)cells)[at] = (uint16_t)code;
    else
        ((int32_t *)cells)[at] = code;
}

PORTABLE int32_t code_in_row(const bin_matrix *matrix, const binned_feature *feature, int64_t row) {
    if (feature->cell_bytes)
        return code_in_cells(column_cells(matrix, feature), feature->cell_bytes, row);
    const int32_t *entries = matrix->entries + matrix->row_start[row];
    int32_t count = (int32_t)(matrix->row_start[row + 1] - matrix->row_start[row]);
    if (count == 0)
        return feature->bins;
    int32_t last_bin = feature->first_bin + feature->bins - 1;
    int32_t bin = entries[last_at_most_i32(entries, count, last_bin)] - feature->first_bin;
    return bin >= 0 && bin < feature->bins ? bin : feature->bins;
}

/* The columns behind four bytes of a tile's rows. Padding repeats the last feature. */
typedef struct word_columns {
    const uint8_t *cells[4];
} word_columns;

PORTABLE int32_t lane_in_word(const bin_tile *tile, int32_t word, int cell) {
    return min_i32(4 * word / tile->cell_bytes + cell, tile->features - 1);
}

PORTABLE word_columns columns_of_word(const bin_layout *layout, const bin_matrix *matrix,
                                      const bin_tile *tile, int32_t word) {
    word_columns found;
    for (int i = 0; i < 4; i++) {
        int32_t lane = lane_in_word(tile, word, i);
        found.cells[i] = column_cells(matrix, &layout->features[tile->first_feature + lane]);
    }
    return found;
}

PORTABLE uint32_t tile_word(word_columns from, int cell_bytes, int64_t row) {
    uint32_t word = 0;
    for (int i = 0; i < 4; i++)
        if (i * cell_bytes < 4)
            word |= (uint32_t)code_in_cells(from.cells[i], cell_bytes, row) << 8 * i * cell_bytes;
    return word;
}

#endif
