/* In place of libFuzzer: runs a target on each file that is named. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "fuzz.h"

static int replay(const char *path) {
    struct stat facts;
    FILE *file = stat(path, &facts) == 0 ? fopen(path, "rb") : NULL;
    if (!file)
        return 1;
    size_t size = (size_t)facts.st_size;
    uint8_t *data = malloc(size ? size : 1);
    puts(path);
    fflush(stdout);
    int failed = !data || fread(data, 1, size, file) != size || LLVMFuzzerTestOneInput(data, size);
    free(data);
    fclose(file);
    return failed;
}

int main(int argc, char **argv) {
    int failed = argc < 2;
    for (int i = 1; i < argc; i++)
        failed |= replay(argv[i]);
    return failed;
}
