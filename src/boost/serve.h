/* Carries out a prediction that has been checked. */
#ifndef GBT_BOOST_SERVE_H
#define GBT_BOOST_SERVE_H

#include "boost/predict.h"

/* What each row gets, and from which trees. */
typedef struct wanted_output {
    output_kind output;
    int64_t first_tree, trees;
    int64_t floats;
} wanted_output;

gbt_status serve(const predict_request *request, wanted_output asked);

#endif
