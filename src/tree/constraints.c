/* Parses constraints, as XGBoost and Python write them, and finds their features. */
#include "tree/grower.h"

#include <stdlib.h>
#include <strings.h>

#include "data/binned.h"

typedef struct parser {
    const char *key, *example;
    const char *text, *at;
    const schema *columns;
    const bin_layout *layout;
    const int32_t *origins;
} parser;

typedef struct word {
    const char *text;
    int length;
    bool quoted;
} word;

static const char blanks[] = " \t\r\n";

/* Passes over blanks, and then over `mark` if it is next. */
static bool accept(parser *self, char mark) {
    self->at += strspn(self->at, blanks);
    if (*self->at != mark)
        return false;
    self->at += mark != '\0';
    return true;
}

static gbt_status expected(const parser *self, const char *what) {
    return FAIL(GBT_ERROR_ARGUMENT,
                "%s: expected %s at character %d of '%.200s'; write it as in %s", self->key, what,
                (int)(self->at - self->text) + 1, self->text, self->example);
}

/* In either kind of quotes, or else up to the next punctuation. */
static gbt_status read_word(parser *self, word *found) {
    bool quoted = accept(self, '"') || accept(self, '\'');
    const char *end =
        quoted ? strchr(self->at, self->at[-1]) : self->at + strcspn(self->at, ",:()[]{}");
    if (!end)
        return expected(self, "a closing quote");
    *found = (word){self->at, (int)(end - self->at), quoted};
    while (!quoted && found->length > 0 && strchr(blanks, found->text[found->length - 1]))
        found->length--;
    if (found->length == 0)
        return expected(self, "a name or a number");
    self->at = end + quoted;
    return GBT_OK;
}

static bool is_integer(word text, long long *value) {
    char *end;
    *value = strtoll(text.text, &end, 10);
    return !text.quoted && end == text.text + text.length;
}

/* An exact match wins over one in another case. -1 if there is none. */
static int32_t find_name(const string_list *names, word name) {
    int32_t found = -1;
    for (int32_t f = 0; f < names->count; f++) {
        if (strncasecmp(names->items[f], name.text, (size_t)name.length) != 0 ||
            names->items[f][name.length])
            continue;
        if (memcmp(names->items[f], name.text, (size_t)name.length) == 0)
            return f;
        found = found < 0 ? f : found;
    }
    return found;
}

static gbt_status find_feature(const parser *self, word name, int32_t *id) {
    long long index;
    *id = find_name(&self->columns->names, name);
    if (!is_integer(name, &index))
        return *id >= 0
                   ? GBT_OK
                   : FAIL(GBT_ERROR_ARGUMENT,
                          "%s: no feature is named '%.*s'; use a name from the header, or an index",
                          self->key, name.length, name.text);
    if (*id >= 0 && *id != index)
        return FAIL(
            GBT_ERROR_ARGUMENT,
            "%s: %lld could be an index, or the name of feature %d; write \"%lld\" for the name",
            self->key, index, *id, index);
    if (index < 0 || index >= self->columns->features)
        return FAIL(GBT_ERROR_ARGUMENT,
                    "%s: there is no feature %.*s; they count from 0 to %d, without the label",
                    self->key, name.length, name.text, self->columns->features - 1);
    *id = (int32_t)index;
    return GBT_OK;
}

enum { UNSAID = 2 };

/* One sign for the feature at `position`, or a feature, a colon and a sign. */
static gbt_status read_sign(parser *self, int32_t position, bool by_name, int8_t *signs) {
    word text;
    int32_t id = position;
    TRY(read_word(self, &text));
    if (by_name) {
        TRY(find_feature(self, text, &id));
        if (!accept(self, ':'))
            return expected(self, "a colon");
        TRY(read_word(self, &text));
    } else if (id >= self->columns->features) {
        return FAIL(GBT_ERROR_ARGUMENT,
                    "%s has more signs than the %d features; the label takes none", self->key,
                    self->columns->features);
    }
    long long sign;
    if (!is_integer(text, &sign) || sign < -1 || sign > 1) {
        self->at = text.text;
        return expected(self, "1, 0 or -1");
    }
    const char *name = self->columns->names.count > 0 ? self->columns->names.items[id] : "unnamed";
    if (sign != 0 && is_categorical(self->columns, id))
        return FAIL(GBT_ERROR_ARGUMENT,
                    "%s: feature %d (%s) is categorical, and has no order to follow; give it 0",
                    self->key, id, name);
    int32_t index = bin_layout_find(self->layout, id);
    if (index >= 0 && signs[index] != UNSAID && signs[index] != sign)
        return FAIL(GBT_ERROR_ARGUMENT, "%s gives feature %d (%s) both %d and %lld; keep one",
                    self->key, id, name, signs[index], sign);
    if (index >= 0)
        signs[index] = (int8_t)sign;
    return GBT_OK;
}

/* Passes over an opening bracket, and returns its closing one; or NUL if there is none. */
static char open_list(parser *self) {
    return accept(self, '(') ? ')' : accept(self, '[') ? ']' : accept(self, '{') ? '}' : '\0';
}

/* After an item: a comma, which may also trail, or the list's end. */
static gbt_status end_item(parser *self, char closing) {
    return accept(self, ',') || *self->at == closing
               ? GBT_OK
               : expected(self, "a comma or a closing bracket");
}

static gbt_status read_monotone(parser *self, arena *memory, constraints *result) {
    int32_t count = self->layout->feature_count;
    int8_t *signs = ARENA_ARRAY(memory, int8_t, count);
    if (!signs)
        return OUT_OF_MEMORY();
    memset(signs, UNSAID, (size_t)count);
    char closing = open_list(self);
    bool by_name = strchr(self->text, ':');
    for (int32_t position = 0; !accept(self, closing); position++) {
        TRY(read_sign(self, position, by_name, signs));
        TRY(end_item(self, closing));
    }
    for (int32_t f = 0; f < count; f++) {
        signs[f] = (int8_t)(signs[f] == UNSAID ? 0 : signs[f]);
        result->monotone = signs[f] ? signs : result->monotone;
    }
    return accept(self, '\0') ? GBT_OK : expected(self, "the end");
}

static gbt_status read_group(parser *self, int64_t group, int64_t words, uint64_t *groups) {
    char closing = open_list(self);
    if (!closing)
        return expected(self, "a group in brackets");
    while (!accept(self, closing)) {
        word name;
        int32_t id;
        TRY(read_word(self, &name));
        TRY(find_feature(self, name, &id));
        const int32_t end = self->origins ? self->columns->features : id + 1;
        for (int32_t f = id; f < end; f++) {
            const int32_t index = !self->origins || f == id || self->origins[f] == id
                                      ? bin_layout_find(self->layout, f)
                                      : -1;
            if (index >= 0)
                groups[index * words + group / 64] |= (uint64_t)1 << group % 64;
        }
        TRY(end_item(self, closing));
    }
    return GBT_OK;
}

static gbt_status read_groups(parser *self, arena *memory, constraints *result) {
    int64_t brackets = 0, group = 0;
    for (const char *at = self->text; *at; at++)
        brackets += strchr("([{", *at) != NULL;
    int64_t words = divide_up(brackets, 64);
    uint64_t *groups = ARENA_ZEROED(memory, uint64_t, words * self->layout->feature_count);
    if (!groups)
        return OUT_OF_MEMORY();
    char closing = open_list(self);
    for (; !accept(self, closing); group++) {
        TRY(read_group(self, group, words, groups));
        TRY(end_item(self, closing));
    }
    result->groups = groups;
    result->group_words = group > 0 ? (int32_t)words : 0;
    return accept(self, '\0') ? GBT_OK : expected(self, "the end");
}

gbt_status constraints_read(const params *settings, const schema *columns, const int32_t *origins,
                            const bin_layout *layout, arena *memory, constraints *result) {
    *result = (constraints){0};
    const char *signs = settings->monotone_constraints, *groups = settings->interaction_constraints;
    if (signs)
        TRY(read_monotone(&(parser){"monotone_constraints", "(1,0,-1) or age:1,debt:-1", signs,
                                    signs, columns, layout, origins},
                          memory, result));
    if (groups)
        TRY(read_groups(&(parser){"interaction_constraints", "[[0,1],[age,debt]]", groups, groups,
                                  columns, layout, origins},
                        memory, result));
    return GBT_OK;
}
