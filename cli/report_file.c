/* Saves the report. */
#include "report_file.h"

#include <stdlib.h>

#include "page.h"

static outcome write_whole(const char *path, const char *text, size_t size, gbt_output **output) {
    CALL(gbt_output_open(path, output));
    CALL(gbt_output_write(*output, text, (int64_t)size));
    return checked(gbt_output_commit(*output));
}

outcome save_report(const job *call, const char *path) {
    const bool is_page = has_ending(path, ".html") || has_ending(path, ".htm");
    char *bytes = NULL;
    size_t size = 0;
    FILE *text = call->report.failed ? NULL : open_memstream(&bytes, &size);
    if (!text)
        return NO_MEMORY();
    outcome result = is_page ? page_print(call, text) : report_print_json(&call->report, text);
    const bool failed = ferror(text);
    if ((fclose(text) != 0 || failed || !bytes) && result == DONE)
        result = NO_MEMORY();
    gbt_output *output = NULL;
    if (result == DONE && call->rank == 0)
        result = write_whole(path, bytes, size, &output);
    if (result == DONE && is_page)
        log_text(LOG_NORMAL, "the report is in %s\n", path);
    gbt_output_free(output);
    free(bytes);
    return result;
}
