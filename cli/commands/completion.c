/* Writes the tables of commands and keys as a completion script. */
#include <string.h>

#include "commands/commands.h"

/* Bash cuts words at = and :, so the whole word comes from the line, and what precedes the
 * shell's own piece is taken off the answers again. Without an answer it completes file names. */
static const char logic[] =
    "_gbt() {\n"
    "  local line=${COMP_LINE:0:$COMP_POINT} words files=\n"
    "  local word=${line##*[[:space:]]} piece=$2\n"
    "  if ((COMP_CWORD == 1)); then\n"
    "    words=$(_gbt_commands)\n"
    "  elif [[ ${COMP_WORDS[1]} == help ]]; then\n"
    "    words=\"$(_gbt_commands) $(_gbt_keys | tr -d =)\"\n"
    "  elif [[ $word == *=* ]]; then\n"
    "    words=$(_gbt_values \"${word%%=*}\")\n"
    "  else\n"
    "    words=$(_gbt_keys)\n"
    "    [[ -n $word ]] || words=$(_gbt_main_keys \"${COMP_WORDS[1]}\")\n"
    "    [[ $word != \"$piece\" ]] || files=$(compgen -f -- \"$word\")\n"
    "  fi\n"
    "  local answer\n"
    "  COMPREPLY=()\n"
    "  while IFS= read -r answer; do\n"
    "    [[ -z $answer || $answer != \"$word\"* ]] ||\n"
    "      COMPREPLY+=(\"${answer#\"${word%\"$piece\"}\"}\")\n"
    "  done < <(tr ' ' '\\n' <<<\"$words\")\n"
    "  if ((${#COMPREPLY[@]} > 0)) && [[ -n $files ]]; then\n"
    "    while IFS= read -r answer; do COMPREPLY+=(\"$answer\"); done <<<\"$files\"\n"
    "  elif [[ ${#COMPREPLY[@]} == 1 && ${COMPREPLY[*]} == *[=[] ]]; then\n"
    "    compopt -o nospace\n"
    "  fi\n"
    "}\n"
    "complete -o default -F _gbt gbt\n";

/* As it is typed, up to its value or to the part that the user names. */
static void print_key(const char *name) {
    const char *open = strchr(name, '[');
    printf("%.*s%s ", (int)strcspn(name, "["), name, open ? "[" : "=");
}

static void print_commands(void) {
    fputs("_gbt_commands() { echo '", stdout);
    for (int i = 0; i < command_count; i++)
        printf("%s ", commands[i].name);
    puts("'; }\n_gbt_main_keys() {\n  case $1 in");
    for (int i = 0; i < command_count; i++) {
        printf("  %s) echo '", commands[i].name);
        for (const char *const *key = commands[i].keys; key && *key; key++)
            print_key(*key);
        puts("' ;;");
    }
    puts("  esac\n}");
}

static void print_keys(void) {
    fputs("_gbt_keys() { echo '", stdout);
    gbt_key key;
    for (int i = 0; gbt_key_at(i, &key); i++)
        if (key.role != GBT_KEY_FOREIGN)
            print_key(key.name);
    puts("'; }");
}

static bool accepts(const gbt_key *key, const char *value, gbt_params *trial) {
    int64_t number;
    return (key->role == GBT_KEY_LIBRARY ? gbt_params_set(trial, key->name, value)
                                         : gbt_key_number(key->name, value, &number)) == GBT_OK;
}

/* Those words of the description that the key accepts, unless it takes any text or a number. */
static void print_values(gbt_key *key, gbt_params *trial) {
    if (key->role == GBT_KEY_FOREIGN || accepts(key, "?", trial) ||
        strstr(key->values, "a number") || strstr(key->values, "an integer") ||
        strstr(key->values, "numbers from"))
        return;
    printf("  %s) echo '", key->name);
    for (char *rest = key->values, *word; (word = strsep(&rest, " "));) {
        word[strcspn(word, ",")] = '\0';
        if (*word && accepts(key, word, trial))
            printf("%s=%s ", key->name, word);
    }
    puts("' ;;");
}

outcome print_completion(void) {
    gbt_params *trial;
    CALL(gbt_params_create(&trial));
    puts("# Completion for gbt, as `gbt help completion` prints it.");
    print_commands();
    print_keys();
    puts("_gbt_values() {\n  case $1 in");
    gbt_key key;
    for (int i = 0; gbt_key_at(i, &key); i++)
        print_values(&key, trial);
    printf("  esac\n}\n%s", logic);
    gbt_params_free(trial);
    return DONE;
}
