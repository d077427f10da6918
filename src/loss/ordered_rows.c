/* What is known of a set's orders before training: the totals of its curves, and its times. */
#include "loss/ordered_rows.h"

#include "base/exact_sum.h"

/* The least power of two of which `sum` is fewer than 2^51. */
static double unit_for(const exact_sum *sum) {
    int power;
    (void)frexp(exact_value(sum), &power);
    return double_power_of_two(power - 51);
}

curve curve_of(const table *data, int32_t output, bool of_classes) {
    curve result = {.of_classes = of_classes, .output = output};
    const float *labels = data->labels + (of_classes ? 0 : output * data->rows);
    exact_sum positive = {0}, negative = {0};
    for (int64_t row = 0; row < data->rows; row++) {
        sum_pair sides = sides_of(&result, labels[row], row_weight(data->weights, row));
        exact_add(&positive, sides.first);
        exact_add(&negative, sides.second);
    }
    result.unit = sum_pair_of(unit_for(&positive), unit_for(&negative));
    for (int64_t row = 0; row < data->rows; row++)
        add_pair(&result.total,
                 rounded_sides(&result, labels[row], row_weight(data->weights, row)));
    return result;
}

gbt_status order_times(const table *data, time_place *times, double *event_ends) {
    const int32_t rows = (int32_t)data->rows;
    uint64_t *entries = ALLOCATE(uint64_t, 2 * data->rows);
    if (!entries)
        return OUT_OF_MEMORY();
    for (int32_t row = 0; row < rows; row++)
        entries[row] = score_entry(fabsf(data->labels[row]), row);
    sort_by_high_half(entries, entries + rows, rows);
    for (int32_t at = rows - 1, last = at; at >= 0; at--) {
        const int32_t row = entry_row(entries[at]);
        last = entries[at] >> 32 == entries[last] >> 32 ? last : at;
        times[row] = (time_place){at, last};
        event_ends[at] = 0;
        event_ends[last] += data->labels[row] > 0 ? row_weight(data->weights, row) : 0;
    }
    memory_free(entries);
    return GBT_OK;
}
