/* cd-root - show or change whether a device's shell is root. */
#include "emu/root.h"

#include "adb/shell.h"

struct args {
	const char *action;
};

static bool
root(struct cd_job *job, const void *parsed)
{
	const struct args *args = parsed;
	const char *debuggable;
	bool was;

	if (!cd_root_status(job, &was) || !cd_shell_ok(job, "getprop ro.debuggable", &debuggable))
		return false;
	bool now = cd_equal(args->action, "status") ? was : cd_equal(args->action, "on");
	if (now != was && !cd_root_set(job, now))
		return false;

	bool possible = now || was || debuggable[0] == '1';
	return cd_emit(job, "root", CD_BOOL("root", now), CD_BOOL("possible", possible),
	    CD_BOOL("changed", now != was),
	    CD_TEXT(now        ? "root"
	            : possible ? "not root"
	                       : "not root, and the image does not allow it"));
}

static const struct cd_tool tool = {
	.name = "cd-root",
	.summary = "show whether a device's shell is root, or restart adbd as root",
	.effect = CD_MUTATING,
	.idempotent = true,
	.args_size = sizeof(struct args),
	.params =
	    (const struct cd_param[]){
	        { "action", CD_ARG(struct args, action), .choices = CD_LIST("status", "on", "off"),
	            .fallback = "status", .help = "what to do" },
	        { 0 },
	    },
	.devices = &cd_fleet,
	.each_device = root,
};

int
main(int argc, char **argv)
{
	return cd_main(&tool, argc, argv);
}
