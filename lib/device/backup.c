/* Backup and restore through the transport that keeps the data on the device. bmgr exits with 0
 * whatever happens, so only its words count. */
#include "adb/shell.h"
#include "device/app-orders.h"
#include "device/app.h"
#include "device/change.h"
#include "device/scan.h"

static const struct cd_knob manager = {
	"backup:enabled",
	.read = "bmgr enabled",
	.marker = "Backup Manager currently ",
	.write = "if [ $v = enabled ]; then bmgr enable true; else bmgr enable false; fi",
};
static const struct cd_knob transport = {
	"backup:transport",
	.read = "bmgr list transports",
	.marker = "* ",
	.write = "bmgr transport \"$v\"",
};

static bool
prepare(struct cd_job *job, const char *package)
{
	int api;

	if (!cd_app_require(job, package) || !cd_api_level(job, &api))
		return false;

	const struct cd_change changes[] = {
		{ manager, "enabled" },
		{ transport,
		    api >= 29 ? "com.android.localtransport/.LocalTransport"
		              : "android/com.android.internal.backup.LocalTransport" },
	};
	return cd_changes_make(job, changes, CD_COUNT(changes));
}

bool
cd_order_backup(struct cd_job *job, const struct cd_order *order)
{
	const char *package = order->package, *said;

	if (!prepare(job, package) ||
	    !cd_shell_ok(job, cd_fmt(job, "bmgr backupnow %s 2>&1", package), &said))
		return false;

	const char *own =
	    cd_scan_text(job->arena, said, cd_fmt(job, "Package %s with result: ", package), "");
	const char *whole = cd_scan_text(job->arena, said, "Backup finished with result: ", "");
	if (cd_equal(own, "Success") && cd_equal(whole, "Success"))
		return cd_emit_app(job, order, CD_NO_FIELDS);
	return cd_fail(job, CD_E_READ_BACK, cd_fmt(job, "cd-launch -s %s %s", job->serial, package),
	    "backup: wanted \"Success\", read \"%.300s\" (an app must allow backups, have data, and "
	    "not be stopped)",
	    own && !cd_equal(own, "Success") ? own : cd_trim(job->arena, said));
}

bool
cd_order_restore(struct cd_job *job, const struct cd_order *order)
{
	const char *package = order->package, *token = NULL, *said;

	if (!cd_may_erase_app(job, package) || !prepare(job, package) ||
	    !cd_shell_ok(job, "bmgr list sets", &said))
		return false;

	struct cd_list sets = cd_split(job->arena, said, "\r\n");
	for (size_t i = 0; i < sets.count; i++)
		if (strstr(sets.items[i], " : "))
			token = cd_scan_text(job->arena, sets.items[i], "", ":");
	if (token &&
	    !cd_shell_ok(
	        job, cd_quote_argv(job->arena, CD_LIST("bmgr", "restore", token, package)), &said))
		return false;
	if (token && cd_scan_int(said, "restoreFinished: ", -1))
		return cd_read_back_fail(
		    job, "restore", "restoreFinished: 0", cd_trim(job->arena, said));
	/* A set that holds nothing of the app finishes with 0 too, without naming it. */
	if (!token || !strstr(said, cd_fmt(job, " = %s\n", package)))
		return cd_fail(job, CD_E_NOT_FOUND,
		    cd_fmt(job, "cd-app -s %s %s backup", job->serial, package),
		    "the device has no backup of %s", package);
	return cd_emit_app(job, order, CD_STR("token", token));
}
