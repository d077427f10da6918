/* Assertions that the tests of model files share. */
#ifndef GBT_TESTS_MODEL_CHECKS_H
#define GBT_TESTS_MODEL_CHECKS_H

#include <stdlib.h>

#include "base/base.h"
#include "model/model_file.h"
#include "support/support.h"

#define ASSERT_WORKS(call) ck_assert_msg((call) == GBT_OK, "%s", failure_message())

#define ASSERT_FAILS(call, status, part)                                                           \
    do {                                                                                           \
        ck_assert_int_eq(call, status);                                                            \
        ASSERT_CONTAINS(failure_message(), part);                                                  \
    } while (0)

/* Quotes, the end of a comment, a trigraph, a backslash, a line end, an entity and an accent. */
#define AWKWARD "\"*/?\?/\\\n&lt;\xc3\xa9"

static inline bool file_holds(const char *path, const char *part) {
    size_t size;
    char *bytes = read_text(path, &size);
    bool found = memmem(bytes, size, part, strlen(part)) != NULL;
    free(bytes);
    return found;
}

static inline void add_name(string_list *list, const char *name) {
    ASSERT_WORKS(string_list_add(list, name, strlen(name)));
}

#endif
