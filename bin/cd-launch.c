/* cd-launch - start an app, installing it first if it is an APK. */
#include "device/apk.h"
#include "device/app.h"
#include "flow/recorder.h"
#include "ui/action.h"
#include "ui/black.h"

struct args {
	const char *app;
	struct cd_start start;
	struct cd_install install;
	bool no_screen;
};

static bool
check(struct cd_job *job, void *parsed)
{
	struct args *args = parsed;

	args->start.package = args->app;
	if (cd_ends_with(cd_caseless(job->arena, args->app), ".apk") || strchr(args->app, '/')) {
		struct cd_apk apk;

		if (!cd_apk_read(job, args->app, &apk))
			return false;
		cd_list_add(job->arena, &args->install.apks, args->app);
		args->start.package = apk.package;
	} else if (args->install.grant) {
		return cd_fail(job, CD_E_USAGE, "cd-app --help", "--grant goes with an APK");
	}
	return cd_package_check(job, args->start.package) &&
	    cd_extras_check(job, args->start.extras);
}

/* The app may be behind a permission dialog or another app by design, so only death is an error. */
static bool
check_alive(struct cd_job *job, struct cd_action *action, const char *package,
    const struct cd_started *started)
{
	struct cd_crashes crashes;
	int pid = started->pid;

	action->crashes_known = true;
	if (!cd_crashes_since(job, started->since, &crashes))
		return false;
	for (size_t i = 0; i < crashes.count; i++)
		if (cd_equal(crashes.items[i].package, package))
			cd_action_blame(job, action, &crashes.items[i]);
	if (action->crashed || cd_equal(cd_tree_focus(&action->after), package))
		return true;
	return cd_app_pid(job, package, &pid) &&
	    (pid ||
	        cd_fail(job, CD_CODE("app_died", CD_NO), cd_fmt(job, "cd-triage --app %s", package),
	            "%s died as it started, and logged no crash", package));
}

static bool
show_first_screen(struct cd_job *job, struct cd_action *action, const struct args *args,
    const struct cd_started *started)
{
	bool cold = !started->state || cd_equal(started->state, "COLD");

	struct cd_tree *after = &action->after;

	/* Accessibility may learn of the new window a moment after its first frame. */
	return cd_ui_act(job, &action->ui, NULL, 0, after, after) &&
	    (cd_equal(cd_tree_focus(after), args->start.package) ||
	        cd_ui_act(job, &action->ui, NULL, 0, after, after)) &&
	    (!cold || !cd_equal(cd_tree_focus(&action->after), args->start.package) ||
	        cd_recover_black(job, &action->ui, args->start.package, &action->after));
}

static bool
launch(struct cd_job *job, const void *parsed)
{
	const struct args *args = parsed;
	const char *package = args->start.package;
	struct cd_action action = { .no_screen = args->no_screen };
	struct cd_started started;

	/* Flutter builds its tree only if the helper is connected by the time the app starts. */
	if ((args->install.apks.count && !cd_app_install(job, &args->install)) ||
	    (!args->no_screen && !cd_action_begin(job, &action)))
		return false;
	if (!cd_app_start(job, &args->start, &started)) {
		if (cd_failed_with(job, CD_E_NOT_INSTALLED) &&
		    cd_equal(package, "com.android.settings"))
			cd_image_has(job, "Settings");
		return false;
	}
	if ((!args->no_screen && !show_first_screen(job, &action, args, &started)) ||
	    !check_alive(job, &action, package, &started) || !cd_recorded_launch(job, &args->start))
		return false;
	return cd_action_report(job, &action, "launch",
	    started.only_raised ? "raised it as it was (--restart starts anew)" : "launched",
	    CD_STR("pkg", package), CD_STR("component", started.component),
	    CD_STR("state", started.state), CD_IF(started.pid, CD_INT("pid", started.pid)),
	    CD_IF(started.total_ms >= 0, CD_INT("totalMs", started.total_ms)),
	    CD_FLAG("installed", args->install.apks.count),
	    CD_FLAG("onlyRaised", started.only_raised));
}

static const struct cd_tool tool = {
	.name = "cd-launch",
	.summary = "start an app, and show its first screen",
	.effect = CD_MUTATING,
	.args_size = sizeof(struct args),
	.params =
	    (const struct cd_param[]){
	        { "app", CD_ARG(struct args, app), .required = true,
	            .help = "a package, or an APK to install first" },
	        { "extras", CD_ARG(struct args, start.extras),
	            .help = "intent arguments, after --, such as --es KEY VALUE" },
	        { "activity", CD_OPT(struct args, start.activity), .value = "NAME",
	            .help = "start this one and not the launcher's" },
	        { "restart", CD_OPT(struct args, start.restart), .help = "stop the app first" },
	        { "grant", CD_OPT(struct args, install.grant),
	            .help = "give an APK all its permissions" },
	        CD_NO_SCREEN_PARAM(struct args),
	        { 0 },
	    },
	.timeout = 120,
	.devices = &cd_fleet,
	.check = check,
	.each_device = launch,
};

int
main(int argc, char **argv)
{
	return cd_main(&tool, argc, argv);
}
