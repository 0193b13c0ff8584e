/* The life of the helper on job->serial. */
#ifndef CD_UI_HELPER_H
#define CD_UI_HELPER_H

#include "ui/ui.h"
#include "ui/wire.h"

struct cd_helper_status {
	bool running;
	int64_t uptime_ms, idle_limit_ms, requests;
};

/* Neither of these starts it. */
bool cd_helper_status(struct cd_job *job, struct cd_helper_status *status);
/* Make it give UiAutomation back and end. */
bool cd_helper_release(struct cd_job *job, bool *was_running);
/* Start it unless it runs, even if it failed to a moment ago; fail if it cannot be. */
bool cd_helper_start(struct cd_job *job);

/* For lib/ui: choose ui->path, unless that is done. */
bool cd_ui_open(struct cd_job *job, struct cd_ui *ui);
/* Fail with the reason why the helper cannot do `what`. */
bool cd_ui_needs_helper(struct cd_job *job, const struct cd_ui *ui, const char *what);
/* Turn the error of a lost reply into CD_E_UNKNOWN. */
bool cd_input_unknown(struct cd_job *job);
/* One exchange, on an open helper path. A request that is `repeatable` is sent again to a new
 * helper if this one dies; for another, that is CD_E_UNKNOWN. If no new helper starts, this
 * succeeds with nothing done and ui->path on the fallback. */
bool cd_helper_ask(struct cd_job *job, struct cd_ui *ui, struct cd_buf *request, bool repeatable,
    struct cd_reply *reply);

#endif
