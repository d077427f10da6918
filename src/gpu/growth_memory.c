/* What a GPU holds to grow trees. With pages, only a margin, a label and a node are kept for every
 * row: gradients, lists and tiles are made again for each page. */
#include "data/bin_pages.h"
#include "gpu/state.h"

static void upload_layout(gpu_state *self) {
    gpu *device = &self->device;
    const bin_layout *layout = self->job->layout;
    self->layout = *layout;
    self->layout.features = GPU_COPY(device, layout->features, layout->feature_count);
    self->layout.tiles = GPU_COPY(device, layout->tiles, layout->tile_count);
    self->all_features = self->job->samples_features
                             ? GPU_COPY(device, layout->features, layout->feature_count)
                             : self->layout.features;
    const constraints *limits = &self->job->limits;
    self->base.tree.limits = (constraints){
        GPU_COPY(device, limits->monotone, layout->feature_count),
        GPU_COPY(device, limits->groups, (int64_t)layout->feature_count * limits->group_words),
        limits->group_words};
}

static void allocate_rows(gpu_state *self) {
    const training_job *job = self->job;
    gpu *device = &self->device;
    const int64_t rows = training_rows(job), at_once = job->page_rows ? job->page_rows : rows;
    if (job->page_rows) {
        gpu_pages_allocate(&self->pages, job, device, &self->memory);
    } else {
        self->bins = block_of_rows(job, 0, rows);
        self->bins.start = GPU_ARRAY(device, uint8_t, self->bins.bytes);
    }
    self->tiles = GPU_ARRAY(device, uint8_t, padded(at_once) * job->tree_tile_bytes);
    self->pairs = GPU_ARRAY(device, gradient_pair, at_once);
    self->places.lists = GPU_ARRAY(device, int32_t, at_once);
    self->places.node_of_row = GPU_ARRAY(device, int32_t, rows);
}

void gpu_allocate_growth(gpu_state *self) {
    enum { WARPS_PER_MULTIPROCESSOR = 64 };
    const training_job *job = self->job;
    gpu *device = &self->device;
    const int64_t slots = job->slots;
    backend_allocate(job, gpu_memory(device), &self->base);
    upload_layout(self);
    allocate_rows(self);
    self->places.regions = GPU_ARRAY(device, node_rows, job->most_nodes);
    self->rows_before = GPU_ARRAY(device, int32_t, slots + 1);
    self->list_start = GPU_ARRAY(device, int32_t, slots);
    self->search_warps = device->multiprocessors * WARPS_PER_MULTIPROCESSOR;
    self->candidates = GPU_ARRAY(device, split, max_i64(self->search_warps, 2 * slots));
}

gbt_status gpu_load_bins(gpu_state *self) {
    const training_job *job = self->job;
    if (job->page_rows)
        return gpu_pages_fill(&self->pages, job, &self->device);
    TRY(block_fill(job, &self->bins, &self->device));
    return job->samples_features ? GBT_OK : gpu_fill_tiles(self, &self->bins, self->bins.start);
}
