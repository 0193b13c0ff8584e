/* cd-up - start emulators, and report each one as it becomes ready to drive. */
#include "device/load.h"
#include "device/net.h"
#include "emu/report.h"
#include "emu/up.h"
#include "ui/ui.h"

struct args {
	struct cd_request request;
	bool ensure, wifi, allow_no_helper;
	const char *load;
	int64_t base_port;

	struct cd_plan *plan;
	const char **via; /* how the screen of this process's device was read */
};

static bool
check(struct cd_job *job, void *parsed)
{
	struct args *args = parsed;

	args->plan = CD_NEW(job->arena, struct cd_plan, 1);
	args->via = CD_NEW(job->arena, const char *, 1);
	return cd_plan_make(job, &args->request, args->plan);
}

static bool
finish(struct cd_job *job, const void *context)
{
	const struct args *args = context;
	struct cd_net net;

	if (!cd_ui_ready(job, args->via))
		return false;
	if (!cd_equal(*args->via, "helper") && !args->allow_no_helper)
		return cd_fail(job, CD_CODE("no_helper", CD_BROKEN), "cd-up --allow-no-helper",
		    "the helper did not start");
	return (!args->wifi || cd_net_links(job, CD_LINK_BOTH, &net)) &&
	    (!args->load || cd_load_set(job, args->load, false));
}

static bool
report(struct cd_job *job, const void *context, const struct cd_planned *planned)
{
	const struct args *args = context;

	return cd_device_emit(job, &planned->device, "ready",
	    CD_FIELDS(CD_STR("via", *args->via), CD_FLAG("reused", planned->reused)),
	    planned->reused ? " (reused)" : "");
}

static bool
up(struct cd_job *job, const void *parsed)
{
	const struct args *args = parsed;
	struct cd_up fleet = { { args->plan, (int)args->base_port, args->ensure }, finish, report,
		args };

	return cd_up(job, &fleet);
}

static const struct cd_tool tool = {
	.name = "cd-up",
	.summary = "start emulators and wait until each is ready to drive",
	.effect = CD_MUTATING,
	.args_size = sizeof(struct args),
	.params =
	    (const struct cd_param[]){
	        { "count", CD_OPT(struct args, request.count), .letter = 'n', .value = "N",
	            .min = 1, .max = CD_MAX_FLEET,
	            .help = "how many devices; else one for each profile" },
	        { "profiles", CD_OPT(struct args, request.profiles), .alias = "profile",
	            .commas = true, .value = "NAME",
	            .help = "phones to imitate; see cd-ls --profiles" },
	        { "profiles-file", CD_OPT(struct args, request.profiles_file), .value = "FILE",
	            .help = "further profiles; by itself, start all of them" },
	        { "screen", CD_OPT(struct args, request.screens), .commas = true,
	            .value = "WxH[@DPI]", .help = "a device with this screen" },
	        { "api", CD_OPT(struct args, request.api), .value = "N", .min = 21, .max = 1000,
	            .help = "Android API level" },
	        { "tag", CD_OPT(struct args, request.tag), .value = "TAG",
	            .help = "kind of image; google_apis has a keyboard, toasts and Settings" },
	        { "cores", CD_OPT(struct args, request.cores), .value = "N", .min = 1, .max = 64,
	            .help = "CPU cores of each device" },
	        { "ram", CD_OPT(struct args, request.ram_mb), .value = "MB", .min = 512,
	            .max = 65536, .help = "memory of each device" },
	        { "avd", CD_OPT(struct args, request.avd), .value = "NAME",
	            .help = "start this AVD, which keeps its data, instead of a clone" },
	        { "ensure", CD_OPT(struct args, ensure), .help = "reuse your running devices" },
	        { "window", CD_OPT(struct args, request.window), .help = "show the screens" },
	        { "wifi", CD_OPT(struct args, wifi),
	            .help = "wait for Wi-Fi as well as mobile data" },
	        { "load", CD_OPT(struct args, load), .choices = cd_load_levels,
	            .help = "make the devices busy, as cd-load does" },
	        { "allow-no-helper", CD_OPT(struct args, allow_no_helper),
	            .help = "accept a device whose screen can only be read slowly" },
	        { "idle-minutes", CD_OPT(struct args, request.idle_minutes), .value = "N",
	            .max = 1e6, .fallback = "60",
	            .help = "stop a device that is unused for this long; 0 for never" },
	        { "base-port", CD_OPT(struct args, base_port), .value = "PORT", .min = 1024,
	            .max = 65000, .help = "first console port to try" },
	        { 0 },
	    },
	.timeout = 1200,
	.traps_signals = true,
	.check = check,
	.run = up,
};

int
main(int argc, char **argv)
{
	return cd_main(&tool, argc, argv);
}
