/* The plain loops over text, and the choice among levels. */
#include "io/columns/text_loops.h"

#include "base/cpu_level.h"
#include "io/csv/split_body.h"

static void parse_numbers(cell_list cells, char mark, float *numbers) {
    for (int64_t i = 0; i < cells.count; i++)
        if (!parse_plain((span){cells.begins[i], cells.nexts[i] - 1}, mark, &numbers[i]))
            numbers[i] = NAN;
}

const text_loops *text_loops_for(cpu_level level) {
    static const text_loops plain = {.split_records = split_records,
                                     .skip_records = skip_records,
                                     .parse_numbers = parse_numbers};
    static const text_loops *const tables[] = {
        [CPU_BASELINE] = &plain, [CPU_AVX2] = &avx2_text_loops, [CPU_AVX512] = &avx512_text_loops};
    return tables[level == CPU_AUTO || level > cpu_best_level() ? cpu_best_level() : level];
}
