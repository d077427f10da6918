/* Decides which instruction set and which fast paths may be used. */
#include "base/fast_paths.h"

cpu_level cpu_level_limit = CPU_AVX512;
unsigned char path_states[PATH_COUNT];

static cpu_level detected_level(void) {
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

cpu_level cpu_best_level(void) {
    const cpu_level detected = detected_level();
    return detected < cpu_level_limit ? detected : cpu_level_limit;
}

cpu_level path_cpu_level(fast_path path, cpu_level asked) {
    const cpu_level best = path_is_on(path) ? cpu_best_level() : CPU_BASELINE;
    return asked == CPU_AUTO || asked > best ? best : asked;
}

const char *cpu_level_name(cpu_level level) {
    static const char *const names[] = {[CPU_AUTO] = "auto",
                                        [CPU_BASELINE] = "baseline",
                                        [CPU_AVX2] = "avx2",
                                        [CPU_AVX512] = "avx512"};
    return names[level];
}
