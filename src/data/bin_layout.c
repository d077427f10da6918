/* Sorts features into narrow tiles, wide tiles and sparse entries. */
#include "data/bin_layout.h"

#include "base/memory.h"
#include "data/cuts.h"

/* A cell costs about a fifth of a sparse entry in a histogram, and half its memory. */
enum { CELLS_PER_ENTRY = 5, UNUSED = -1 };

/* The feature's cell_bytes, or UNUSED. */
static int storage_of(const table *data, const feature_cuts *cuts) {
    int32_t codes = cuts->bins + (cuts->present < data->rows);
    if (codes < 2)
        return UNUSED;
    if (data->row_start && cuts->present * CELLS_PER_ENTRY < data->rows)
        return 0;
    return codes <= NARROW_CODES ? 1 : 2;
}

static void add_features(const table *data, const table_cuts *cuts, int cell_bytes,
                         bin_layout *layout) {
    for (int32_t f = 0; f < cuts->count; f++) {
        const feature_cuts *feature = &cuts->features[f];
        if (storage_of(data, feature) != cell_bytes)
            continue;
        layout->features[layout->feature_count++] =
            (binned_feature){.id = feature->id,
                             .first_bin = layout->total_bins,
                             .bins = feature->bins,
                             .column_offset = layout->column_bytes,
                             .cell_bytes = (uint8_t)cell_bytes,
                             .categorical = feature->categorical};
        memcpy(layout->edges + layout->total_bins, feature->edges,
               (size_t)feature->bins * sizeof(float));
        layout->total_bins += feature->bins;
        layout->column_bytes += cell_bytes;
        if (feature->categorical)
            layout->most_levels = max_i32(layout->most_levels, feature->bins);
    }
}

/* Puts the features that have no tile yet into tiles. */
static void add_tiles(int cell_bytes, bin_layout *layout) {
    while (layout->tiled_features < layout->feature_count) {
        bin_tile tile = {.first_feature = layout->tiled_features,
                         .features = min_i32(TILE_BYTES / cell_bytes,
                                             layout->feature_count - layout->tiled_features),
                         .stride = 4,
                         .offset = layout->tile_bytes};
        while (tile.stride < tile.features * cell_bytes)
            tile.stride *= 2;
        layout->tiles[layout->tile_count++] = tile;
        layout->tile_bytes += tile.stride;
        layout->tiled_features += tile.features;
    }
}

static gbt_status lay_out(const table *data, const table_cuts *cuts, bin_layout *layout) {
    const int64_t most_bins = 1 << 29;
    int64_t bins = 0;
    for (int32_t f = 0; f < cuts->count; f++)
        bins += cuts->features[f].bins;
    if (bins > most_bins)
        return FAIL(GBT_ERROR_DATA,
                    "the features have %lld bins in all, and the limit is %lld; lower max_bin",
                    (long long)bins, (long long)most_bins);
    layout->features = ALLOCATE(binned_feature, cuts->count);
    layout->tiles = ALLOCATE(bin_tile, cuts->count / (TILE_BYTES / 2) + 2);
    layout->edges = ALLOCATE(float, bins);
    if (!layout->features || !layout->tiles || !layout->edges)
        return OUT_OF_MEMORY();
    add_features(data, cuts, 1, layout);
    add_tiles(1, layout);
    layout->narrow_tiles = layout->tile_count;
    add_features(data, cuts, 2, layout);
    add_tiles(2, layout);
    add_features(data, cuts, 0, layout);
    return GBT_OK;
}

gbt_status bin_layout_build(const table *data, int32_t max_bin, int threads, bin_layout *layout) {
    *layout = (bin_layout){0};
    table_cuts cuts;
    gbt_status status = cuts_build(data, max_bin, threads, &cuts);
    if (status == GBT_OK)
        status = lay_out(data, &cuts, layout);
    cuts_free(&cuts);
    return status;
}

void bin_layout_free(bin_layout *layout) {
    memory_free(layout->features);
    memory_free(layout->tiles);
    memory_free(layout->edges);
    *layout = (bin_layout){0};
}
