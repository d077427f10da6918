/* Turns JSON into UBJSON, token by token. Beyond the standard it takes NaN and Infinity, which
 * XGBoost writes, and comments, single quotes and trailing commas. fast_float reads the floats,
 * which a double would round twice, and json-c the escapes. */
#include <errno.h>
#include <json.h>
#include <strings.h>

#include "base/number.h"
#include "model/json/document.h"

typedef struct converter {
    const char *begin, *at, *end;
    byte_buffer *out;
} converter;

/* Without a closing brace to come, the fault is more likely a token that was cut in two. */
static gbt_status fault(const converter *self, const char *what) {
    return !memchr(self->at, '}', (size_t)(self->end - self->at))
               ? CUT_SHORT(self->end - self->begin)
               : DAMAGED("%s at byte %lld", what, (long long)(self->at - self->begin));
}

PORTABLE const char *skip_blanks(const char *at, const char *end) {
    while (at < end && *at <= ' ' && (is_space(*at) || is_line_end(*at)))
        at++;
    return at;
}

/* Steps over white space and comments, and gives the byte after them; NUL at the end. */
static char peek(converter *self) {
    for (;;) {
        const char *at = self->at = skip_blanks(self->at, self->end);
        if (self->end - at < 2 || *at != '/' || (at[1] != '/' && at[1] != '*'))
            return at < self->end ? *at : '\0';
        const char *close = at[1] == '/' ? "\n" : "*/";
        const char *found = memmem(at + 2, (size_t)(self->end - at - 2), close, strlen(close));
        self->at = found ? found + strlen(close) : self->end;
    }
}

/* `token` has its quotes. */
static gbt_status unescape(converter *self, span token) {
    errno = 0; /* json-c has no other way to tell that memory ran out */
    json_tokener *tokener = json_tokener_new_ex(1);
    json_object *string =
        tokener ? json_tokener_parse_ex(tokener, token.begin, (int)span_length(token)) : NULL;
    const gbt_status status = errno == ENOMEM ? OUT_OF_MEMORY()
                              : string        ? GBT_OK
                                              : fault(self, "a string has a bad escape");
    if (status == GBT_OK)
        put_counted(self->out, json_object_get_string(string), json_object_get_string_len(string));
    json_object_put(string);
    if (tokener)
        json_tokener_free(tokener);
    self->at = token.end;
    return status;
}

static gbt_status convert_string(converter *self) {
    const char quote = peek(self), *open = self->at, *close = open;
    if (quote != '"' && quote != '\'')
        return fault(self, "a quoted name is due");
    bool escaped = false;
    while (++close < self->end && *close != quote)
        if (*close == '\\' && close + 1 < self->end)
            escaped = true, close++;
    if (close == self->end)
        return CUT_SHORT(self->end - self->begin);
    if (close - open >= INT32_MAX)
        return fault(self, "a string is too long");
    if (escaped)
        return unescape(self, (span){open, close + 1});
    put_counted(self->out, open + 1, (size_t)(close - open - 1));
    self->at = close + 1;
    return GBT_OK;
}

/* Returns the end of the number, or NULL if there is none. Integers saturate. */
PORTABLE const char *convert_number(const char *start, const char *end, byte_buffer *out) {
    enum { INT64_DIGITS = 19 };
    const bool negative = *start == '-';
    const char *first = start + negative, *at = first;
    uint64_t size = 0;
    for (unsigned digit; at < end && (digit = (unsigned)(*at - '0')) < 10; at++)
        size = 10 * size + digit;
    if (at == first && !(at < end && is_letter(*at))) /* as NaN and Infinity start */
        return NULL;
    if (at == first || (at < end && (*at == '.' || (*at | ' ') == 'e'))) {
        float real;
        if ((at = parse_float(start, end, '.', &real)))
            put_binary(out, DOC_FLOAT, float_bits(real), sizeof real);
    } else if (__builtin_expect(size <= INT32_MAX && at - first <= INT64_DIGITS, 1)) {
        put_binary(out, DOC_INT32, negative ? -size : size, sizeof(int32_t));
    } else {
        if (at - first > INT64_DIGITS || size > INT64_MAX)
            size = (uint64_t)INT64_MAX + negative;
        put_binary(out, DOC_INT64, negative ? -size : size, sizeof size);
    }
    return at;
}

static gbt_status convert_word(converter *self) {
    static const char *const words[][2] = {{"null", "Z"}, {"true", "T"}, {"false", "F"}};
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        const int64_t length = (int64_t)strlen(words[i][0]);
        if (length <= self->end - self->at && strncasecmp(self->at, words[i][0], length) == 0) {
            buffer_add(self->out, words[i][1]);
            self->at += length;
            return GBT_OK;
        }
    }
    return fault(self, "a value is due");
}

/* In an array it goes on through a run of numbers, which nearly all of a model is. */
static gbt_status convert_scalars(converter *self, bool in_array) {
    byte_buffer *out = self->out;
    const char *end = self->end, *at = self->at, *last = NULL;
    while (at < end && (at = convert_number(at, end, out))) {
        last = at;
        if (!in_array || at == end || *at++ != ',')
            break;
        at = skip_blanks(at, end);
    }
    if (!last)
        return convert_word(self);
    self->at = last;
    return GBT_OK;
}

static gbt_status convert_container(converter *self, int depth);

static gbt_status convert_value(converter *self, int depth, bool in_array) {
    const char next = peek(self);
    if (next == '{' || next == '[')
        return depth < MAX_NESTING ? convert_container(self, depth) : TOO_DEEP();
    if (next != '"' && next != '\'')
        return convert_scalars(self, in_array);
    buffer_add(self->out, "S");
    return convert_string(self);
}

/* Both encodings have the same brackets. */
static gbt_status convert_container(converter *self, int depth) {
    const char close = *self->at == '{' ? '}' : ']';
    buffer_append(self->out, self->at++, 1);
    while (peek(self) != close) {
        if (close == '}') {
            TRY(convert_string(self));
            if (peek(self) != ':')
                return fault(self, "a colon is due");
            self->at++;
        }
        TRY(convert_value(self, depth + 1, close == ']'));
        const char next = peek(self);
        if (next != ',' && next != close)
            return fault(self, "a comma or a closing bracket is due");
        self->at += next == ',';
    }
    buffer_append(self->out, self->at++, 1);
    return self->out->status;
}

gbt_status json_parse(span text, byte_buffer *converted, doc_value *root) {
    converter self = {text.begin, text.begin, text.end, converted};
    *root = (doc_value){0};
    const char *nul = memchr(text.begin, '\0', span_length(text));
    if (nul)
        return DAMAGED("there is a NUL at byte %lld", (long long)(nul - text.begin));
    if (!buffer_reserve(converted, text.end - text.begin)) /* about what a model needs */
        return converted->status;
    TRY(convert_value(&self, 0, false));
    TRY(converted->status);
    if (peek(&self))
        return DAMAGED("%s", "there is more text after its end");
    return ubjson_parse((span){converted->bytes, converted->bytes + converted->size}, root);
}
