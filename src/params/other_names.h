/* What other programs call our keys and values. They are never taken, as meanings and defaults
 * differ, but an error can say what to write. */
#ifndef GBT_PARAMS_OTHER_NAMES_H
#define GBT_PARAMS_OTHER_NAMES_H

/* Our word for another's key, or for its value of `key` unless that is NULL. NULL if none. */
const char *our_word_for(const char *key, const char *word);

#endif
