/* What every test program shares: Check, a scratch folder and seeded random numbers. */
#ifndef GBT_TESTS_SUPPORT_H
#define GBT_TESTS_SUPPORT_H

#include <check.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* Each program defines this. Every test runs in a child process, in an empty folder of its own. */
void add_tests(TCase *tests);

void scratch_enter(void);
void scratch_remove_all(void);
void scratch_create_root(void);

/* Each returns `path`. */
const char *write_bytes(const char *path, const void *bytes, size_t size);
const char *write_text(const char *path, const char *text);

/* The whole file, ended by NUL, for free(). `size` may be NULL. */
char *read_text(const char *path, size_t *size);

#define ASSERT_CONTAINS(text, part)                                                                \
    ck_assert_msg(strstr(text, part), "\"%s\" lacks \"%s\"", text, part)

/* A seeded stream (a 64-bit linear congruence, of which only the high bits are used). */
static inline uint32_t draw(uint64_t *state) {
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(*state >> 32);
}

static inline uint32_t draw_below(uint64_t *state, uint32_t limit) {
    return (uint32_t)((uint64_t)draw(state) * limit >> 32);
}

/* In [0, 1). */
static inline float draw_unit(uint64_t *state) {
    return (float)(draw(state) >> 8) * 0x1p-24F;
}

#endif
