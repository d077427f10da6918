/* C entry points to fast_float and std::to_chars: the library's only C++. */
#include "base/number.h"

#include <charconv>

#include <fast_float/fast_float.h>

template <typename Real>
static const char *parse(const char *text, const char *end, char decimal_mark, Real *value) {
    if (end - text > 1 && text[0] == '+' && text[1] != '-')
        text++; /* fast_float refuses a leading plus */
    const fast_float::parse_options options(fast_float::chars_format::general, decimal_mark);
    auto result = fast_float::from_chars_advanced(text, end, *value, options);
    return result.ec == std::errc::invalid_argument ? nullptr : result.ptr;
}

template <typename Real> static int format(Real value, char *text) {
    char *end = std::to_chars(text, text + NUMBER_TEXT_SIZE - 1, value).ptr;
    *end = '\0';
    return static_cast<int>(end - text);
}

const char *parse_float(const char *text, const char *end, char decimal_mark, float *value) {
    return parse(text, end, decimal_mark, value);
}

const char *parse_double(const char *text, const char *end, char decimal_mark, double *value) {
    return parse(text, end, decimal_mark, value);
}

int format_any_float(float value, char text[NUMBER_TEXT_SIZE]) {
    return format(value, text);
}

int format_double(double value, char text[NUMBER_TEXT_SIZE]) {
    return format(value, text);
}
