/* The gbt program: runs a command, and reports how it went. */
#include <errno.h>
#include <signal.h>
#include <string.h>

#include "files.h"
#include "ranks.h"
#include "report_file.h"
#include "request.h"

static outcome run_job(job *call) {
    const char *report_path = settings_text(&call->settings, "report");
    report_path = report_path ? stream_or_path(report_path) : NULL;
    if (report_path)
        STEP(check_output(call, "report", report_path));
    if (call->params) /* help has none */
        STEP(progress_start(&call->report.log, &call->settings, call->params));
    STEP(call->command->run(call));
    if (fflush(stdout) != 0 || ferror(stdout))
        return COMPLAIN(FAILED, "can't write to standard output: %s", strerror(errno));
    report *done = &call->report;
    gbt_comm_info traffic;
    CALL(gbt_comm_describe(call->comm, &traffic));
    if (done->collective.calls == 0)
        done->collective = (report_traffic){traffic.calls, traffic.bytes, traffic.seconds};
    log_text(LOG_DETAIL, "seconds: read %.3f, bin %.3f, boost %.3f, predict %.3f, save %.3f\n",
             done->seconds.read, done->seconds.bin, done->seconds.boost, done->seconds.predict,
             done->seconds.save);
    return report_path ? save_report(call, report_path) : DONE;
}

int main(int argc, char **argv) {
    /* A file size limit then fails the write, and the temporary file is removed. */
    signal(SIGXFSZ, SIG_IGN);
    /* Whatever the parent chose, `gbt predict | head` ends without a word. */
    signal(SIGPIPE, SIG_DFL);
    setvbuf(stderr, NULL, _IOLBF, BUFSIZ);
    job call = {.ranks = 1, .report.devices = {"cpu", 1}};
    outcome result = ranks_join(&call, read_request(&call, argc - 1, argv + 1));
    if (result == DONE && (call.rank == 0 || call.command->shards))
        result = run_job(&call);
    log_clear();
    result = ranks_leave(&call, result);
    gbt_dataset_free(call.data);
    gbt_model_free(call.model);
    report_free(&call.report);
    gbt_params_free(call.params);
    settings_free(&call.settings);
    return result;
}
