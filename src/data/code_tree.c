/* Builds and searches trees of cuts. */
#include "data/code_tree.h"

#include <math.h>

void code_tree_build(code_tree *self, const float *cuts, int32_t count, uint8_t missing) {
    *self = (code_tree){.missing = missing};
    while (1 << self->levels <= count)
        self->levels++;
    for (int32_t level = 0; level < self->levels; level++)
        for (int32_t i = 0; i < 1 << level; i++) {
            const int32_t at = ((2 * i + 1) << (self->levels - level - 1)) - 1;
            self->pivots[(1 << level) + i] = at < count ? cuts[at] : NAN;
        }
}

void code_values(const code_tree *self, const float *values, int32_t count, uint8_t *codes) {
    enum { GROUP = 8 }; /* searches that overlap */
    for (int32_t first = 0; first < count; first += GROUP) {
        const int32_t size = min_i32(GROUP, count - first);
        float own[GROUP];
        size_t nodes[GROUP];
        for (int i = 0; i < GROUP; i++) {
            own[i] = values[first + min_i32(i, size - 1)];
            nodes[i] = 1;
        }
        for (int32_t level = 0; level < self->levels; level++)
            for (int i = 0; i < GROUP; i++)
                nodes[i] += nodes[i] + (own[i] >= self->pivots[nodes[i]]);
        for (int i = 0; i < size; i++)
            codes[first + i] =
                isnan(own[i]) ? self->missing : (uint8_t)(nodes[i] - ((size_t)1 << self->levels));
    }
}
