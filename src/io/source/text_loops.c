/* The plain loops over text, and the choice of an instruction set. */
#include "io/source/split_body.h"

csv_record csv_split(csv_splitter *self) {
    return split_record(self);
}

static void parse_numbers(cell_list cells, char mark, float *numbers) {
    for (int64_t i = 0; i < cells.count; i++)
        if (!parse_plain((span){cells.begins[i], cells.nexts[i] - 1}, mark, &numbers[i]))
            numbers[i] = NAN;
}

const text_loops *text_loops_for(cpu_level level) {
    static const text_loops plain = {.split_records = split_records,
                                     .skip_records = skip_records,
                                     .parse_numbers = parse_numbers,
                                     .checksum = checksum};
    static const text_loops *const tables[] = {
        [CPU_BASELINE] = &plain, [CPU_AVX2] = &avx2_text_loops, [CPU_AVX512] = &avx512_text_loops};
    return tables[path_cpu_level(PATH_VECTOR_TEXT, level)];
}
