#include "adb/shell.h"
#include "adb/transfer.h"
#include "device/app.h"
#include "device/scan.h"

static const struct {
	const char *sign, *meaning, *hint;
} refusals[] = {
	{ "UPDATE_INCOMPATIBLE", "the installed app is signed with another key",
	    "cd-app PACKAGE uninstall" },
	{ "VERSION_DOWNGRADE", "a later version is installed", "cd-install --downgrade" },
	{ "INSUFFICIENT_STORAGE", "the device's storage is full", "cd-env reset" },
	{ "not enough space", "the device's storage is full", "cd-env reset" },
	{ "NO_MATCHING_ABIS", "it has no native code for the device's CPU", "cd-apk APK" },
	{ "OLDER_SDK", "its minSdk is above the device's API level", "cd-up --api LEVEL" },
	{ "DEPRECATED_SDK_VERSION", "its targetSdk is too old for this Android", "cd-up --api 31" },
	{ "MISSING_SPLIT", "it needs its split APKs too", "cd-install BASE.apk SPLIT.apk..." },
	{ "NO_CERTIFICATES", "it is not signed, or was changed after signing",
	    "apksigner verify APK" },
	{ "MISSING_SHARED_LIBRARY", "it needs a library that this image lacks",
	    "cd-up --tag google_apis" },
	{ "CONFLICTING_PROVIDER", "another app has a provider with the same authority",
	    "cd-app list" },
	{ "DUPLICATE_PERMISSION", "another app defines the same permission", "cd-app list" },
	{ "MANIFEST_MALFORMED", "its manifest breaks a rule of this Android", "cd-apk APK" },
	{ "native libraries, res=-2]", "its native libraries are compressed or misaligned",
	    "zipalign -c -v -P 16 4 APK" },
	{ "INVALID_APK", "the files are not one base APK and its splits", "cd-apk APK" },
	{ "INSTALL_PARSE_FAILED", "it is not a valid APK", "cd-apk APK" },
};

bool
cd_app_install(struct cd_job *job, const struct cd_install *install)
{
	struct cd_list options = { 0 };
	const char *answer;

	/* Android Studio marks its debug builds as test-only, which -t lets in. */
	cd_list_add_all(job->arena, &options, CD_LIST("-r", "-t"));
	if (install->grant)
		cd_list_add(job->arena, &options, "-g");
	if (install->downgrade)
		cd_list_add(job->arena, &options, "-d");
	if (!cd_adb_install(job, install->apks, options.items, &answer))
		return false;
	if (cd_after(answer, "Success"))
		return true;

	const char *name = cd_basename(install->apks.items[0]);
	/* From API 35 an app with a stale baseline profile is installed without that word. */
	if (cd_ends_with(answer, "\nSuccess") || strstr(answer, "\nCompleted with warning(s)")) {
		cd_progress(job, "%s: %.600s", name, answer);
		return true;
	}
	for (size_t i = 0; i < CD_COUNT(refusals); i++)
		if (strstr(answer, refusals[i].sign))
			return cd_fail(job, CD_E_INSTALL, refusals[i].hint, "%s: %s: %.600s", name,
			    refusals[i].meaning, answer);
	if (strstr(answer, "Failure ["))
		return cd_fail(job, CD_E_INSTALL, "cd-apk APK", "%s: %.600s", name, answer);
	return cd_scan_fail(job, "the package manager", answer);
}

bool
cd_app_require(struct cd_job *job, const char *package)
{
	const char *command = cd_fmt(job, "pm path %s", package);
	struct cd_captured path;

	if (!cd_package_check(job, package) || !cd_shell_read(job, command, &path))
		return false;
	if (cd_after(path.out.data, "package:"))
		return true;
	/* For an unknown package it prints nothing; anything else is a fault of the device. */
	if (path.out.len || path.err.len)
		return cd_scan_fail(job, command, path.err.len ? path.err.data : path.out.data);
	return cd_fail(job, CD_E_NOT_INSTALLED, cd_fmt(job, "cd-app -s %s list", job->serial),
	    "%s is not installed", package);
}

bool
cd_app_explain(struct cd_job *job, const char *package)
{
	struct cd_job look = cd_cleanup_job(job, cd_remaining(job));

	if (!cd_app_require(&look, package) && cd_failed_with(&look, CD_E_NOT_INSTALLED))
		return cd_fail(
		    job, CD_E_NOT_INSTALLED, look.outcome->hint, "%s", cd_error_message(&look));
	return false;
}
