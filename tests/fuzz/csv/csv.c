/* Any bytes as CSV: no crash, and one outcome whatever the chunks, threads, ranks and sources. */
#include "base/portable.h"
#include "readings.h"

#define CSV "format=csv "
#define NAMED "y,a,b\nno,1,red\nyes,2,blue\n", "objective=binary:logistic"

static const setting settings[] = {
    {.keys = ""},
    {.keys = CSV "header=0"},
    {.keys = CSV "header=1 objective=binary:logistic"},
    {.keys = CSV "objective=multi:softprob categorical_columns=1"},
    {.keys = CSV "objective=rank:pairwise group_column=1 weight_column=2"},
    {.keys = CSV "label_column=0,1 base_margin_column=2"},
    {.keys = CSV "objective=survival:aft label_lower_bound=0 label_upper_bound=1"},
    {.keys = CSV "encoding=windows-1252"},
    {CSV "objective=binary:logistic", NAMED},
    {CSV "predicting", NAMED},
    {CSV "predicting", "1,2\n", ""},
    {CSV "predicting", "1,2,3\n", "base_margin_column=1"},
};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    fuzz_readings(data, size, settings, COUNT_OF(settings));
    return 0;
}
