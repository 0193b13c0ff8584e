/* cd-helper - start, inspect or release the on-device helper. */
#include "ui/helper.h"

struct args {
	const char *action;
};

static bool
manage(struct cd_job *job, const void *parsed)
{
	const struct args *args = parsed;
	struct cd_helper_status status;
	bool released;

	if (cd_equal(args->action, "release"))
		return cd_helper_release(job, &released) &&
		    cd_emit(job, "helper", CD_BOOL("running", false), CD_BOOL("released", released),
		        CD_TEXT(released ? "helper released" : "helper not running"));
	if ((cd_equal(args->action, "start") && !cd_helper_start(job)) ||
	    !cd_helper_status(job, &status))
		return false;
	if (!status.running)
		return cd_emit(
		    job, "helper", CD_BOOL("running", false), CD_TEXT("helper not running"));
	return cd_emit(job, "helper", CD_BOOL("running", true),
	    CD_INT("uptimeMs", status.uptime_ms), CD_INT("idleLimitMs", status.idle_limit_ms),
	    CD_INT("requests", status.requests),
	    CD_TEXT(cd_fmt(job, "helper running for %lld s; it ends after %lld s without a client",
	        (long long)status.uptime_ms / 1000, (long long)status.idle_limit_ms / 1000)));
}

static const struct cd_tool tool = {
	.name = "cd-helper",
	.summary = "start the on-device helper, or make it give UiAutomation back",
	.effect = CD_MUTATING,
	.idempotent = true,
	.args_size = sizeof(struct args),
	.params =
	    (const struct cd_param[]){
	        { "action", CD_ARG(struct args, action),
	            .choices = CD_LIST("status", "start", "release"), .fallback = "status",
	            .help = "what to do" },
	        { 0 },
	    },
	.devices = &cd_fleet,
	.each_device = manage,
};

int
main(int argc, char **argv)
{
	return cd_main(&tool, argc, argv);
}
