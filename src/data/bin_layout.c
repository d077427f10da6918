/* Sorts features into narrow tiles, wide tiles and sparse entries. */
#include "data/binned.h"

/* A cell costs about a fifth of a sparse entry in a histogram, and half its memory. */
enum { CELLS_PER_ENTRY = 5, UNUSED = -1 };

/* The feature's cell_bytes, or UNUSED. */
static int storage_of(const table_cuts *all, const feature_cuts *cuts) {
    int32_t codes = cuts->bins + (cuts->present < all->rows);
    if (codes < 2)
        return UNUSED;
    if (all->sparse && cuts->present * CELLS_PER_ENTRY < all->rows)
        return 0;
    return codes <= NARROW_CODES ? 1 : codes <= UINT16_MAX + 1 ? 2 : 4;
}

/* Puts the features that aren't sparse into tiles, and gives them their bins. */
static void make_tiles(bin_layout *layout) {
    layout->total_bins = layout->sparse_bins;
    bin_tile *tile = NULL;
    for (int32_t f = 0; f < layout->feature_count && layout->features[f].cell_bytes; f++) {
        binned_feature *feature = &layout->features[f];
        int32_t bytes = feature->cell_bytes;
        if (!tile || tile->cell_bytes != bytes || tile->features * bytes == TILE_BYTES) {
            tile = &layout->tiles[layout->tile_count++];
            *tile = (bin_tile){
                .first_feature = f, .cell_bytes = bytes, .stride = 4, .offset = layout->tile_bytes};
            layout->narrow_tiles += bytes == 1;
        }
        tile->stride *= ++tile->features * bytes > tile->stride ? 2 : 1;
        layout->tile_bytes = tile->offset + tile->stride;
        layout->tiled_features++;
        feature->first_bin = layout->total_bins;
        layout->total_bins += feature->bins;
    }
}

static void add_features(const table_cuts *cuts, int cell_bytes, bin_layout *layout) {
    int32_t place = -1;
    for (const feature_cuts *feature = cuts->features; feature < cuts->features + cuts->count;
         feature++) {
        place += storage_of(cuts, feature) != UNUSED;
        if (storage_of(cuts, feature) != cell_bytes)
            continue;
        int32_t index = layout->feature_count++;
        layout->ids[place] = feature->id;
        layout->with_id[place] = index;
        layout->features[index] = (binned_feature){.id = feature->id,
                                                   .index = index,
                                                   .place = place,
                                                   .first_bin = layout->sparse_bins,
                                                   .bins = feature->bins,
                                                   .column_offset = layout->column_bytes,
                                                   .cell_bytes = (uint8_t)cell_bytes,
                                                   .categorical = feature->categorical};
        layout->sparse_bins += cell_bytes ? 0 : feature->bins;
        layout->row_entries += cell_bytes ? 0 : (double)feature->present / (double)cuts->rows;
        layout->column_bytes += cell_bytes;
        if (feature->categorical)
            layout->most_categories = max_i32(layout->most_categories, feature->bins);
    }
}

gbt_status bin_layout_build(const table_cuts *cuts, bin_layout *layout) {
    *layout = (bin_layout){0};
    const int64_t most_bins = 1 << 29;
    int64_t bins = 0, tiled = 0;
    for (int32_t f = 0; f < cuts->count; f++) {
        bins += cuts->features[f].bins;
        tiled += storage_of(cuts, &cuts->features[f]) > 0;
    }
    if (bins > most_bins)
        return FAIL(GBT_ERROR_DATA,
                    "the features have %lld bins in all, and the limit is %lld; lower max_bin",
                    (long long)bins, (long long)most_bins);
    layout->features = ALLOCATE(binned_feature, cuts->count);
    layout->tiles = ALLOCATE(bin_tile, tiled / (TILE_BYTES / 4) + 3);
    layout->edges = ALLOCATE(float, bins);
    layout->ids = ALLOCATE(int32_t, cuts->count);
    layout->with_id = ALLOCATE(int32_t, cuts->count);
    if (!layout->features || !layout->tiles || !layout->edges || !layout->ids || !layout->with_id)
        return OUT_OF_MEMORY();
    static const int cell_sizes[] = {1, 2, 4, 0};
    for (size_t i = 0; i < COUNT_OF(cell_sizes); i++)
        add_features(cuts, cell_sizes[i], layout);
    make_tiles(layout);
    for (int32_t f = 0; f < cuts->count; f++) {
        int32_t index = bin_layout_find(layout, cuts->features[f].id);
        if (index >= 0 && cuts->features[f].bins > 0)
            memcpy(layout->edges + layout->features[index].first_bin, cuts->features[f].edges,
                   (size_t)cuts->features[f].bins * sizeof(float));
    }
    return GBT_OK;
}

int32_t bin_layout_find(const bin_layout *layout, int32_t id) {
    int32_t place =
        layout->feature_count > 0 ? find_i32(layout->ids, layout->feature_count, id) : -1;
    return place < 0 ? -1 : layout->with_id[place];
}

void bin_layout_of_part(const bin_layout *whole, int32_t count, bin_layout *part) {
    *part = (bin_layout){.feature_count = count,
                         .sparse_bins = whole->sparse_bins,
                         .features = part->features,
                         .tiles = part->tiles};
    make_tiles(part);
}

int64_t bin_layout_bytes(const bin_layout *layout) {
    return layout->feature_count * (int64_t)(sizeof(binned_feature) + 2 * sizeof(int32_t)) +
           layout->tile_count * (int64_t)sizeof(bin_tile) +
           layout->total_bins * (int64_t)sizeof(float);
}

void bin_layout_free(bin_layout *layout) {
    memory_free(layout->features);
    memory_free(layout->tiles);
    memory_free(layout->edges);
    memory_free(layout->ids);
    memory_free(layout->with_id);
    *layout = (bin_layout){0};
}
