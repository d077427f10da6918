/* Room on a GPU for rows and for trees, which can be filled again and again. */
#ifndef GBT_GPU_RUNTIME_TRANSFER_H
#define GBT_GPU_RUNTIME_TRANSFER_H

#include "data/strided.h"
#include "gpu/runtime/device.h"
#include "predict/shap/trees.h"

typedef struct row_room {
    float *values;
    int64_t *row_start; /* NULL for dense rows */
    int32_t *index;
} row_room;

row_room room_for_rows(gpu *device, bool sparse, int64_t rows, int64_t values);
/* `view` receives the copy as kernels see it. */
gbt_status send_rows(const gpu *device, feature_rows rows, row_room room, feature_rows *view);

/* Likewise for a matrix that is on this GPU already. `room` holds all its values. */
gbt_status pack_rows(const gpu *device, strided cells, float *room, feature_rows *view);

flat_trees room_for_trees(gpu *device, int64_t trees, int64_t nodes, int64_t words,
                          int64_t features);
gbt_status send_trees(const gpu *device, const flat_trees *flat, flat_trees *room);

/* A copy as kernels see it. Test device->allocation afterwards. */
shap_trees upload_shap_trees(gpu *device, const shap_trees *trees, int32_t features);

#endif
