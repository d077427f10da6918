/* Any bytes as libsvm: no crash, and one outcome whatever the chunks, threads, ranks and sources.
 */
#include "../csv/readings.h"
#include "base/portable.h"

#define LIBSVM "format=libsvm "
#define TRAINED "1 0:1 5:2\n-1 3:1\n", "objective=binary:logistic"

static const setting settings[] = {
    {.keys = LIBSVM},
    {.keys = LIBSVM "objective=binary:logistic"},
    {.keys = LIBSVM "objective=multi:softprob num_class=3"},
    {.keys = LIBSVM "objective=rank:ndcg"},
    {LIBSVM "objective=binary:logistic", TRAINED},
    {LIBSVM "predicting", TRAINED},
    {LIBSVM "predicting label_column=none", TRAINED},
    {LIBSVM "predicting label_column=0", TRAINED},
};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    fuzz_readings(data, size, settings, COUNT_OF(settings));
    return 0;
}
