/* Asks the processor for its vector instructions. */
#include "base/cpu_level.h"

#include <stdbool.h>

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
