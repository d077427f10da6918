/* Tells what the file is that a bare word of a call names. */
#ifndef GBT_CLI_FILE_KIND_H
#define GBT_CLI_FILE_KIND_H

typedef enum file_kind { CONFIG_FILE, DATA_FILE, MODEL_FILE, FILE_KINDS } file_kind;

/* By the name's ending, and failing that by the first bytes. What is in doubt, or can be read only
 * once, is a config file, whose reader refuses all else. */
file_kind file_kind_of(const char *word);

#endif
