/* Sums and orders a table's weights. */
#include "base/exact_sum.h"
#include "data/table.h"

static int64_t rows_up_to(const table *self, float weight) {
    int64_t count = 0;
    for (int64_t row = 0; self->weights && row < self->rows; row++)
        count += self->weights[row] <= weight;
    return count;
}

bool table_has_weightless_rows(const table *self) {
    return rows_up_to(self, 0) > 0;
}

double total_weight(const table *self) {
    if (!self->weights)
        return (double)self->rows;
    exact_sum sum = {0};
    for (int64_t row = 0; row < self->rows; row++)
        exact_add(&sum, self->weights[row]);
    return exact_value(&sum);
}

/* The median is rarely needed, and then found by bisecting its bits, which takes no memory. */
double weight_scale(const table *self) {
    const double mean = total_weight(self) / (double)self->rows;
    uint32_t low = 0, high = float_bits((float)(mean / LIGHT_ROWS));
    if (2 * rows_up_to(self, float_from_bits(high)) < self->rows)
        return mean;
    while (low < high) {
        const uint32_t middle = low + (high - low) / 2;
        if (2 * rows_up_to(self, float_from_bits(middle)) < self->rows)
            low = middle + 1;
        else
            high = middle;
    }
    return (double)float_from_bits(high) * LIGHT_ROWS;
}
