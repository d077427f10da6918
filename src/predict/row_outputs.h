/* Turns a row's margins into the output that was asked for. Both backends compile this. */
#ifndef GBT_PREDICT_ROW_OUTPUTS_H
#define GBT_PREDICT_ROW_OUTPUTS_H

#include "loss/formulas.h"
#include "params/params.h"

/* For values, margins and classes. `result` is where row 0's go. */
PORTABLE void write_row(const scored_rows *rows, int64_t row, output_kind output, float *result) {
    if (output != OUTPUT_CLASS)
        write_outputs(rows, row, output == OUTPUT_MARGIN, result);
    else if (has_classes(rows->objective))
        result[row] = (float)likeliest_class(rows, row);
    else
        for (int32_t k = 0; k < rows->outputs; k++)
            result[row * rows->outputs + k] = row_margin(rows, row, k) > 0 ? 1 : 0;
}

#endif
