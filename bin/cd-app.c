/* cd-app - control one app, or list them. */
#include "device/app-orders.h"
#include "device/app.h"
#include "flow/recorder.h"

#define PERMISSIONS \
	{ \
		{ \
			"a permission", .check = cd_permission_check, .optional = true, \
			                .repeats = true \
		} \
	}

struct args {
	const char *package, *action;
	struct cd_list values;
	bool in_package, system;
	struct cd_order order;
};

static const struct cd_verb list = { "list", cd_order_list };
static const struct cd_verb verbs[] = {
	{ "stop", cd_order_stop },
	{ "kill", cd_order_kill },
	{ "clear", cd_order_clear },
	{ "uninstall", cd_order_uninstall },
	{ "perm show", cd_order_perm_show },
	{ "perm grant", cd_order_perm_grant, PERMISSIONS },
	{ "perm revoke", cd_order_perm_revoke, PERMISSIONS },
	{ "open", cd_order_open, { { "a link", .check = cd_uri_check } } },
	{ "links show", cd_order_links_show },
	{ "links force", cd_order_links_force, { { "a domain" } } },
	{ "links reset", cd_order_links_reset },
	{ "backup", cd_order_backup },
	{ "restore", cd_order_restore },
	{ "fill-storage", cd_order_fill_storage,
	    { { "the gigabytes", CD_LIST("full", "free"), .min = 0.1, .max = 100 } } },
	{ "pressure doze", cd_order_doze },
	{ "pressure standby", cd_order_standby, { { "the bucket", CD_LIST(CD_STANDBY_BUCKETS) } } },
	{ "pressure trim", cd_order_trim,
	    { { "the level",
	        CD_LIST("HIDDEN", "RUNNING_MODERATE", "BACKGROUND", "RUNNING_LOW", "MODERATE",
	            "RUNNING_CRITICAL", "COMPLETE") } } },
	{ "pressure bg-restrict", cd_order_restrict },
	{ "pressure battery-saver", cd_order_battery_saver },
	{ "pressure reset", cd_order_relieve },
	{ 0 },
};

static bool
check(struct cd_job *job, void *parsed)
{
	struct args *args = parsed;
	struct cd_list words = { 0 };

	args->order = (struct cd_order){ &list, .package = args->package,
		.in_package = args->in_package, .system = args->system };
	if (cd_equal(args->package, "list") && !args->action)
		return true;
	if (!cd_package_check(job, args->package))
		return false;
	if (!args->action)
		return cd_fail(job, CD_E_USAGE, NULL, "needs a package and then an action");
	cd_list_add(job->arena, &words, args->action);
	cd_list_add_all(job->arena, &words, args->values.items);
	return cd_order_parse(job, verbs, words, &args->order);
}

static bool
run(struct cd_job *job, const void *parsed)
{
	const struct args *args = parsed;

	return args->order.verb->run(job, &args->order) &&
	    (!cd_equal(args->order.verb->name, "open") ||
	        cd_recorded_link(job, args->order.words.items[0]));
}

static const struct cd_tool tool = {
	.name = "cd-app",
	.summary =
	    "list apps, or control one: stop, clear, permissions, links, backup, Doze, storage",
	.effect = CD_MUTATING,
	.args_size = sizeof(struct args),
	.params =
	    (const struct cd_param[]){
	        { "package", CD_ARG(struct args, package), .fallback = "list",
	            .help = "the app, or list to list them" },
	        { "action", CD_ARG(struct args, action),
	            .choices = CD_LIST("stop", "kill", "clear", "uninstall", "perm", "open",
	                "links", "backup", "restore", "fill-storage", "pressure"),
	            .help = "what to do" },
	        { "value", CD_ARG(struct args, values),
	            .help =
	                "perm show|grant|revoke [PERMISSION...]; open URI; links show|reset|force DOMAIN; "
	                "fill-storage GB|full|free; "
	                "pressure doze|standby BUCKET|trim LEVEL|bg-restrict|battery-saver|reset" },
	        { "pkg", CD_OPT(struct args, in_package),
	            .help = "open: offer the link to this app alone" },
	        { "system", CD_OPT(struct args, system), .help = "list: the system's apps too" },
	        { 0 },
	    },
	.timeout = 120,
	.devices = &cd_fleet,
	.all_operand = true,
	.check = check,
	.each_device = run,
};

int
main(int argc, char **argv)
{
	return cd_main(&tool, argc, argv);
}
