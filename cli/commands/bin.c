/* gbt bin. */
#include "commands/commands.h"

static outcome bin_and_save(job *call, const char *path, gbt_dataset **binned) {
    gbt_report *done = &call->report;
    const double start = now();
    if (call->log.has_bars)
        log_status("binning");
    CALL(gbt_dataset_bin(call->data, call->params, binned));
    done->seconds.bin = now() - start;
    CALL(gbt_dataset_save(*binned, call->params, path));
    done->seconds.save = now() - start - done->seconds.bin;
    log_text(LOG_NORMAL, "binned %lld rows; saved to %s\n", (long long)done->rows, path);
    return DONE;
}

outcome run_bin(job *call) {
    const settings *keys = &call->settings;
    const char *data = settings_text(keys, "data"), *path = settings_text(keys, "cache_out");
    if (!data)
        return COMPLAIN(WRONG_CALL, "there is nothing to bin; add data=FILE");
    if (!path)
        return COMPLAIN(WRONG_CALL, "the cache needs a name; add cache_out=FILE");
    path = stream_or_path(path);
    STEP(check_output(call, "cache_out", path));
    STEP(load_data(call, data));
    settings_log_notices(keys);
    gbt_dataset *binned = NULL;
    const outcome result = bin_and_save(call, path, &binned);
    gbt_dataset_free(binned);
    return result;
}
