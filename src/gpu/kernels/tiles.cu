/* Fills a tree's tiles from the columns. A thread keeps to one word of a tile's rows. */
#include "gpu/kernels/cooperate.h"
#include "gpu/kernels/growth_kernels.h"

/* A narrow lane's codes in the four rows from 4 * `quad` on. No code outgrows its byte, so all four
 * are worked out at once; padding rows come last, and can't carry into real ones. */
DEVICE uint32_t four_codes(const tiled_rows *args, const binned_feature *lane, int64_t quad) {
    uint32_t codes = ((const uint32_t *)column_cells(&args->matrix, lane))[quad], place = 1;
    for (int32_t f = lane[0].index + 1; f < lane[1].index; f++) {
        place *= args->features[f - 1].bins + 1;
        codes += place * ((const uint32_t *)column_cells(&args->matrix, &args->features[f]))[quad];
    }
    return codes;
}

DEVICE void fill_narrow_tile(const tiled_rows *args, const bin_tile *tile) {
    const int32_t words = tile->stride / 4, word = (int32_t)threadIdx.x % words;
    const binned_feature *lanes = args->lanes.features + tile->first_feature;
    uint32_t *cells = (uint32_t *)tile_cells(&args->matrix, tile) + word;
    const int64_t step = grid_threads() / words;
    for (int64_t quad = grid_thread() / words; 4 * quad < args->matrix.rows; quad += step) {
        uint32_t codes[4];
#pragma unroll
        for (int i = 0; i < 4; i++)
            codes[i] = four_codes(args, &lanes[lane_in_word(tile, word, i)], quad);
#pragma unroll
        for (int row = 0; row < 4; row++) {
            uint32_t turned = 0;
#pragma unroll
            for (int i = 0; i < 4; i++)
                turned |= (codes[i] >> 8 * row & 255) << 8 * i;
            cells[(4 * quad + row) * words] = turned;
        }
    }
}

DEVICE void fill_wide_tile(const tiled_rows *args, const bin_tile *tile) {
    const int32_t words = tile->stride / 4;
    const word_columns from =
        columns_of_word(&args->lanes, &args->matrix, tile, (int32_t)threadIdx.x % words);
    uint32_t *cells = (uint32_t *)tile_cells(&args->matrix, tile);
    for (int64_t at = grid_thread(); at < args->matrix.rows * words; at += grid_threads())
        cells[at] = tile_word(from, tile->cell_bytes, at / words);
}

KERNEL(tiles_kernel, tiled_rows, ROW_THREADS) {
    for (int32_t t = 0; t < args.lanes.tile_count; t++) {
        const bin_tile tile = args.lanes.tiles[t];
        if (tile.cell_bytes == 1)
            fill_narrow_tile(&args, &tile);
        else
            fill_wide_tile(&args, &tile);
    }
}
