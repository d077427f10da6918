/* Chooses the vector instructions at run time. */
#include "cpu/backend.h"
#include "cpu/loops.h"
#include "cpu/loss_loops.h"

cpu_level cpu_best_level(void) {
#if defined(__x86_64__)
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("bmi2"))
        return CPU_BASELINE;
    bool avx512 = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
                  __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl");
    return avx512 ? CPU_AVX512 : CPU_AVX2;
#else
    return CPU_BASELINE;
#endif
}

const char *cpu_level_name(cpu_level level) {
    static const char *const names[] = {[CPU_AUTO] = "auto",
                                        [CPU_BASELINE] = "baseline",
                                        [CPU_AVX2] = "avx2",
                                        [CPU_AVX512] = "avx512"};
    return names[level];
}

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
