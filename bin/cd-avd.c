/* cd-avd - manage virtual devices and the snapshots that clones start from. */
#include "emu/prepare.h"
#include "emu/slim.h"
#include "emu/stop.h"

struct args {
	const char *action;
	struct cd_list names, images;
	struct cd_request request;
	int64_t base_port;
	bool force;
};

static bool
check(struct cd_job *job, void *parsed)
{
	const struct args *args = parsed;
	bool needs_name = cd_index_of(CD_LIST("create", "wipe", "remove"), args->action) >= 0;
	const char *level, *tag;

	if (needs_name && !args->names.count)
		return cd_fail(
		    job, CD_E_USAGE, "cd-avd list", "%s needs an AVD's name", args->action);
	if (!needs_name && args->names.count)
		return cd_fail(job, CD_E_USAGE, NULL, "%s takes no name", args->action);
	if (args->request.profiles.count + args->request.screens.count > 1 ||
	    (cd_equal(args->action, "create") && args->images.count > 1))
		return cd_fail(job, CD_E_USAGE, NULL, "an AVD has one screen and one image");
	for (size_t i = 0; i < args->images.count; i++)
		if (!cd_image_name_parse(job, args->images.items[i], &level, &tag))
			return false;
	return true;
}

static bool
list(struct cd_job *job)
{
	struct cd_avd *avds;
	size_t count;

	if (!cd_avds_load(job, &avds, &count))
		return false;
	for (size_t i = 0; i < count; i++)
		if (!cd_avd_emit(job, &avds[i]))
			return false;
	return true;
}

/* Every name is looked up before any AVD is touched. */
static bool
destroy(struct cd_job *job, struct cd_list names, bool whole)
{
	struct cd_avd *avds = CD_NEW(job->arena, struct cd_avd, names.count);
	const char *done = whole ? "removed" : "wiped";

	for (size_t i = 0; i < names.count; i++)
		if (!cd_avd_load(job, names.items[i], &avds[i]) ||
		    !cd_may_destroy(job, cd_fmt(job, "deleting the data of %s", names.items[i])))
			return false;
	for (size_t i = 0; i < names.count; i++) {
		if (!(whole ? cd_avd_remove : cd_avd_wipe)(job, &avds[i]))
			return false;
		cd_emit(job, done, CD_STR("name", avds[i].name),
		    CD_TEXT(cd_fmt(job, "%s: %s", avds[i].name, done)));
	}
	return true;
}

/* `image` is NULL for the one that cd-up would choose. */
static bool
act_on_image(struct cd_job *job, const struct args *args, const char *image)
{
	struct cd_request request = args->request;
	const char *level = "0";

	if (image && !cd_image_name_parse(job, image, &level, &request.tag))
		return false;
	request.api = cd_revision_parse(level).major;
	if (cd_equal(args->action, "key"))
		return cd_base_key(job, &request);
	if (cd_equal(args->action, "prepare"))
		return cd_base_prepare(job, &request, (int)args->base_port, args->force);
	for (size_t i = 0; i < args->names.count; i++)
		if (!cd_avd_create(job, args->names.items[i], &request))
			return false;
	return true;
}

static bool
manage(struct cd_job *job, const void *parsed)
{
	const struct args *args = parsed;

	if (!cd_sweep(job, NULL))
		return false;
	if (cd_equal(args->action, "list"))
		return list(job);
	if (cd_equal(args->action, "slim"))
		return cd_slim(job, args->images);
	if (cd_equal(args->action, "wipe") || cd_equal(args->action, "remove"))
		return destroy(job, args->names, cd_equal(args->action, "remove"));
	for (size_t i = 0; i < args->images.count; i++)
		if (!act_on_image(job, args, args->images.items[i]))
			return false;
	return args->images.count || act_on_image(job, args, NULL);
}

static const struct cd_tool tool = {
	.name = "cd-avd",
	.summary = "list, create, prepare, slim, wipe or remove virtual devices",
	.effect = CD_MUTATING,
	.args_size = sizeof(struct args),
	.params =
	    (const struct cd_param[]){
	        { "action", CD_ARG(struct args, action), .fallback = "list", .help = "what to do",
	            .choices =
	                CD_LIST("list", "create", "prepare", "key", "slim", "wipe", "remove") },
	        { "names", CD_ARG(struct args, names), .value = "NAME",
	            .help = "the AVDs to create, wipe or remove" },
	        { "image", CD_OPT(struct args, images), .alias = "images", .commas = true,
	            .value = "API[/TAG]", .help = "the system image" },
	        { "profile", CD_OPT(struct args, request.profiles), .value = "NAME",
	            .help = "the phone to imitate" },
	        { "screen", CD_OPT(struct args, request.screens), .value = "WxH[@DPI]",
	            .help = "the screen of a new AVD" },
	        { "cores", CD_OPT(struct args, request.cores), .value = "N", .min = 1, .max = 64,
	            .help = "CPU cores" },
	        { "ram", CD_OPT(struct args, request.ram_mb), .value = "MB", .min = 512,
	            .max = 65536, .help = "memory" },
	        { "force", CD_OPT(struct args, force),
	            .help = "prepare even a snapshot that is good" },
	        { "base-port", CD_OPT(struct args, base_port), .value = "PORT", .min = 1024,
	            .max = 65000, .help = "first console port to try" },
	        { 0 },
	    },
	.timeout = 1800,
	.traps_signals = true,
	.check = check,
	.run = manage,
};

int
main(int argc, char **argv)
{
	return cd_main(&tool, argc, argv);
}
