/* Numbers to text and back, the same in every locale. */
#ifndef GBT_BASE_NUMBER_H
#define GBT_BASE_NUMBER_H

#ifdef __cplusplus
extern "C" {
#endif

/* Each parses the number at the start of [text, end), which may have a sign and be "inf" or "nan",
 * and returns where it ends, or NULL if there is none. Overflow gives an infinity. */
const char *parse_float(const char *text, const char *end, char decimal_mark, float *value);
const char *parse_double(const char *text, const char *end, char decimal_mark, double *value);

enum { NUMBER_TEXT_SIZE = 32 };

/* Each writes the shortest text that reads back as `value`, ended by NUL; returns its length. */
int format_float(float value, char text[NUMBER_TEXT_SIZE]);
int format_double(double value, char text[NUMBER_TEXT_SIZE]);

/* What format_float calls unless the value is 0, or of a size from 2^-26 to 10^5. */
int format_any_float(float value, char text[NUMBER_TEXT_SIZE]);

#ifdef __cplusplus
}
#endif

#endif
