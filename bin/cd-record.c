/* cd-record - turn what the screen tools do into a Maestro flow. */
#include "device/app.h"
#include "flow/recording.h"
#include "ui/ui.h"

struct args {
	const char *verb, *name, *app;
	bool clear, force;
};

static bool
check(struct cd_job *job, void *parsed)
{
	struct args *args = parsed;
	bool starts = cd_equal(args->verb, "start");

	if (starts && !args->name)
		return cd_fail(job, CD_E_USAGE, NULL, "start needs a name for the flow");
	if (!starts && (args->app || args->clear))
		return cd_fail(job, CD_E_USAGE, NULL, "--app and --clear go with start");
	if (args->name && cd_ends_with(args->name, ".yaml"))
		args->name =
		    cd_strndup(job->arena, args->name, strlen(args->name) - strlen(".yaml"));
	return (!args->name || cd_recording_check_name(job, args->name)) &&
	    (!args->app || cd_package_check(job, args->app));
}

static bool
start(struct cd_job *job, const struct args *args)
{
	struct cd_ui ui = { 0 };
	struct cd_tree tree;

	/* Erasing the data of whatever happens to be in front would be a nasty surprise. */
	if (args->clear && !args->app)
		return cd_fail(job, CD_E_USAGE, NULL, "--clear needs --app");
	if (!cd_ui_read(job, &ui, 0, &tree))
		return false;
	const char *app = args->app ? args->app : cd_tree_focus(&tree);
	if (!app || !cd_is_package(app))
		return cd_fail(job, CD_E_NOT_FOUND, "cd-record start NAME --app PACKAGE",
		    "no app is in front");
	return cd_recording_start(job, args->name, app, args->clear, args->force) &&
	    cd_ui_rest(job, &ui, &tree);
}

static bool
record(struct cd_job *job, const void *parsed)
{
	const struct args *args = parsed;

	if (cd_equal(args->verb, "start"))
		return start(job, args);
	if (cd_equal(args->verb, "save"))
		return cd_recording_save(job, args->name, args->force);
	return cd_recording_cancel(job);
}

static const struct cd_param params[] = {
	{ "verb", CD_ARG(struct args, verb), .required = true,
	    .choices = CD_LIST("start", "save", "cancel"),
	    .help = "begin, write the flow and end, or end with nothing written" },
	{ "name", CD_ARG(struct args, name), .help = "the flow becomes .maestro/NAME.yaml" },
	{ "app", CD_OPT(struct args, app), .value = "PACKAGE",
	    .help = "the app to restart; else the one in front" },
	{ "clear", CD_OPT(struct args, clear),
	    .help = "erase the app's data first, now and in each replay" },
	{ "force", CD_OPT(struct args, force), .help = "replace a flow of that name" },
	{ 0 },
};

static const struct cd_tool tool = {
	.name = "cd-record",
	.summary = "record taps, typing and assertions as a Maestro flow",
	.effect = CD_MUTATING,
	.args_size = sizeof(struct args),
	.params = params,
	.devices = &cd_fleet,
	.check = check,
	.each_device = record,
};

int
main(int argc, char **argv)
{
	return cd_main(&tool, argc, argv);
}
