/* Edit distances between words. */
#include "params/spelling.h"

#include "base/portable.h"

static int folded(char letter) {
    return letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter == '-' ? '_' : letter;
}

/* The insertions, deletions, replacements and swaps of neighbours that turn `a` into `b`. */
static int edit_distance(const char *a, int a_length, const char *b, int b_length) {
    int cost[SPELLING_MAX_LENGTH + 1][SPELLING_MAX_LENGTH + 1] = {{0}};
    for (int i = 0; i <= a_length; i++) {
        for (int j = 0; j <= b_length; j++) {
            int best = i + j;
            if (i > 0 && j > 0)
                best = min_i32(min_i32(cost[i - 1][j], cost[i][j - 1]) + 1,
                               cost[i - 1][j - 1] + (folded(a[i - 1]) != folded(b[j - 1])));
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                best = min_i32(best, cost[i - 2][j - 2] + 1);
            cost[i][j] = best;
        }
    }
    return cost[a_length][b_length];
}

bool spelling_offer(spelling *self, const char *candidate, size_t length) {
    size_t word_length = strlen(self->word);
    if (word_length > SPELLING_MAX_LENGTH || length > SPELLING_MAX_LENGTH)
        return false;
    int distance = edit_distance(self->word, (int)word_length, candidate, (int)length);
    bool is_part = word_length >= 4 && memmem(candidate, length, self->word, word_length);
    bool plausible = is_part || 3 * distance <= max_i32((int)word_length, (int)length);
    if (!plausible || (self->nearest[0] && distance >= self->distance))
        return false;
    self->distance = distance;
    memcpy(self->nearest, candidate, length);
    self->nearest[length] = '\0';
    return true;
}
