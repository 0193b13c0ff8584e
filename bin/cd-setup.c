/* cd-setup - install the parts of the Android SDK that a fleet needs, without Java. */
#include "adb/adb.h"
#include "emu/host.h"
#include "emu/license.h"
#include "emu/setup.h"

struct args {
	struct cd_setup setup;
	struct cd_list images, only;
	bool dry_run, licenses, yes;
};

static bool
check(struct cd_job *job, void *parsed)
{
	struct args *args = parsed;
	struct cd_setup *setup = &args->setup;
	const char *const *parts =
	    args->only.count ? args->only.items : CD_LIST("platform-tools", "emulator", "images");

	setup->sdk = cd_absolute(job->arena, setup->sdk ? setup->sdk : cd_sdk_root(job->arena));
	if (!cd_given("repository") && cd_env("CD_SDK_REPOSITORY"))
		setup->repository = cd_env("CD_SDK_REPOSITORY");
	if (cd_ends_with(setup->repository, "/"))
		setup->repository =
		    cd_strndup(job->arena, setup->repository, strlen(setup->repository) - 1);
	if (cd_index_of(parts, "platform-tools") >= 0)
		cd_setup_want_tool(job, setup, "platform-tools");
	if (cd_index_of(parts, "emulator") >= 0)
		cd_setup_want_tool(job, setup, "emulator");
	for (size_t i = 0; cd_index_of(parts, "images") >= 0 && i < args->images.count; i++)
		if (!cd_setup_want_image(job, setup, args->images.items[i]))
			return false;
	return !setup->update || args->dry_run ||
	    cd_may_destroy(job, "replacing the SDK's packages");
}

static void
report(struct cd_job *job, const struct cd_wanted *item, const char *state)
{
	const struct cd_package *package = item->package;
	const char *revision =
	    cd_revision_format(job->arena, package ? package->revision : item->installed);

	cd_emit(job, "package", CD_STR("path", item->path), CD_STR("state", state),
	    CD_STR("revision", revision), CD_IF(package, CD_INT("bytes", package->size)),
	    CD_IF(package, CD_STR("license", package->license)),
	    CD_TEXT(cd_fmt(job, "%-9s %s %s%s%s", state, item->path, revision, package ? ", " : "",
	        package ? cd_size_format(job->arena, package->size) : "")));
}

/* Show, or get consent to, each licence of what is due, before anything is downloaded. */
static bool
settle_licenses(struct cd_job *job, const struct args *args, const struct cd_setup *setup)
{
	struct cd_list seen = { 0 };

	for (size_t i = 0; i < setup->count; i++) {
		const struct cd_wanted *item = &setup->items[i];
		const struct cd_license *license = item->package
		    ? cd_manifest_license(item->manifest, item->package->license)
		    : NULL;

		if (!license || cd_index_of(seen.items, license->text) >= 0)
			continue;
		cd_list_add(job->arena, &seen, license->text);
		if (args->licenses)
			cd_emit(job, "license", CD_STR("id", license->id),
			    CD_STR("text", license->text),
			    CD_BOOL("accepted", cd_license_accepted(job, setup->sdk, license)),
			    CD_TEXT(cd_fmt(job, "%s:\n%s", license->id, license->text)));
		else if (!args->dry_run && !cd_license_consent(job, setup->sdk, license, args->yes))
			return false;
	}
	return true;
}

static bool
set_up(struct cd_job *job, const void *parsed)
{
	const struct args *args = parsed;
	struct cd_setup setup = args->setup;
	bool looking = args->dry_run || args->licenses;
	int64_t bytes = 0;

	if (!cd_setup_resolve(job, &setup) || !settle_licenses(job, args, &setup))
		return false;
	for (size_t i = 0; i < setup.count; i++) {
		const struct cd_wanted *item = &setup.items[i];

		if (item->package && !looking && !cd_setup_install(job, &setup, item))
			return false;
		report(job, item, !item->package ? "present" : looking ? "due" : "installed");
		bytes += item->package ? item->package->size : 0;
	}
	bool elsewhere = !cd_equal(setup.sdk, cd_absolute(job->arena, cd_sdk_root(job->arena)));
	return cd_emit(job, "sdk", CD_STR("root", setup.sdk), CD_INT("bytes", bytes),
	    CD_FLAG("dryRun", looking),
	    CD_TEXT(cd_fmt(job, "%s %s %s%s", cd_size_format(job->arena, bytes),
	        looking ? "to download into" : "downloaded into", setup.sdk,
	        elsewhere ? "; set ANDROID_HOME to use it" : "")));
}

static const struct cd_tool tool = {
	.name = "cd-setup",
	.summary = "install adb, the emulator and system images",
	.effect = CD_MUTATING,
	.idempotent = true,
	.args_size = sizeof(struct args),
	.params =
	    (const struct cd_param[]){
	        { "images", CD_OPT(struct args, images), .alias = "image", .commas = true,
	            .value = "API[/TAG]", .fallback = "34",
	            .help = "images; the tag is google_atd unless given" },
	        { "only", CD_OPT(struct args, only), .commas = true,
	            .help = "install only these parts",
	            .choices = CD_LIST(
	                "platform-tools", "emulator", "images", "jdk", "cmdline-tools", "helper") },
	        { "sdk", CD_OPT(struct args, setup.sdk), .value = "DIR",
	            .help = "the SDK's folder" },
	        { "update", CD_OPT(struct args, setup.update),
	            .help = "replace older or broken packages" },
	        { "dry-run", CD_OPT(struct args, dry_run),
	            .help = "only say what is due, with sizes" },
	        { "licenses", CD_OPT(struct args, licenses),
	            .help = "as --dry-run, and print the licences" },
	        { "yes", CD_OPT(struct args, yes), .letter = 'y', .help = "accept the licences" },
	        { "repository", CD_OPT(struct args, setup.repository), .value = "URL",
	            .runs_host = true, .fallback = "https://dl.google.com/android/repository",
	            .help = "where the manifests are" },
	        { 0 },
	    },
	.timeout = -1,
	.traps_signals = true,
	.check = check,
	.run = set_up,
};

int
main(int argc, char **argv)
{
	return cd_main(&tool, argc, argv);
}
