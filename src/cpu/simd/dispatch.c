/* Chooses the vector loops at run time. */
#include "cpu/backend.h"
#include "cpu/simd/loops.h"
#include "cpu/simd/loss_loops.h"

const cpu_loops *cpu_loops_for(cpu_level level) {
    static const cpu_loops *const tables[] = {
        [CPU_BASELINE] = &baseline_loops, [CPU_AVX2] = &avx2_loops, [CPU_AVX512] = &avx512_loops};
    return tables[level == CPU_AUTO ? cpu_best_level() : level];
}

const loss_loops *cpu_loss_loops_for(cpu_level level) {
    static const loss_loops *const tables[] = {[CPU_BASELINE] = &baseline_loss_loops,
                                               [CPU_AVX2] = &avx2_loss_loops,
                                               [CPU_AVX512] = &avx512_loss_loops};
    return tables[level == CPU_AUTO ? cpu_best_level() : level];
}
