/* Trains on a GPU with memory from CUDA's stream-ordered pool, and counts what is taken. */
#include <cuda_runtime_api.h>
#include <gbt/gbt.h>
#include <stdatomic.h>
#include <stdio.h>

static atomic_size_t taken, returned;

static void *take(void *context, size_t bytes, int device, void *stream) {
    (void)context, (void)device;
    void *block;
    if (cudaMallocAsync(&block, bytes, stream) != cudaSuccess)
        return NULL;
    taken += bytes;
    return block;
}

static void give_back(void *context, void *block, size_t bytes, int device, void *stream) {
    (void)context, (void)device;
    if (cudaFreeAsync(block, stream) == cudaSuccess)
        returned += bytes;
}

int main(void) {
    const float x[] = {0, 1, 2, 3}, y[] = {0, 0, 5, 5};
    const gbt_arrays arrays = {.features = {.rows = 4, .columns = 1, .values = x}, .labels = y};
    gbt_params *params = NULL;
    gbt_dataset *data = NULL;
    gbt_model *model = NULL;
    bool failed =
        gbt_set_allocator(&(gbt_allocator){.device_allocate = take, .device_free = give_back}) ||
        gbt_params_create(&params) || gbt_params_set(params, "device", "cuda") ||
        gbt_dataset_borrow(&arrays, &data) ||
        gbt_train(&(gbt_training){.params = params, .data = data}, &model, NULL);
    if (failed)
        fprintf(stderr, "%s\n", gbt_last_error());
    else
        printf("%zu bytes from the pool, %zu not returned\n", taken, taken - returned);
    gbt_model_free(model);
    gbt_dataset_free(data);
    gbt_params_free(params);
    return failed;
}
