/* cd-install - install an app from its APK, or from its splits. */
#include "device/apk.h"
#include "device/app.h"

struct app {
	const char *package;
	struct cd_list apks;
};

struct args {
	struct cd_list operands;
	bool grant, downgrade;
	struct app *apps;
	size_t count;
};

static bool
add_file(struct cd_job *job, struct args *args, const char *path)
{
	struct cd_apk apk;
	size_t at = 0;

	if (cd_ends_with(path, ".aab") || cd_ends_with(path, ".apks") ||
	    cd_ends_with(path, ".xapk"))
		return cd_fail(job, CD_E_INPUT, "bundletool build-apks --mode universal",
		    "%s: a bundle cannot be installed; give the APKs that are made from it", path);
	if (!cd_apk_read(job, path, &apk))
		return false;
	while (at < args->count && !cd_equal(args->apps[at].package, apk.package))
		at++;
	if (at == args->count)
		CD_PUSH(job->arena, args->apps, args->count)->package = apk.package;
	cd_list_add(job->arena, &args->apps[at].apks, path);
	return true;
}

static bool
add_folder(struct cd_job *job, struct args *args, const char *path)
{
	struct cd_list names = { 0 };

	if (!cd_dir_list(job, path, &names))
		return false;
	for (size_t i = 0; i < names.count; i++)
		if (cd_ends_with(names.items[i], ".apk") &&
		    !add_file(job, args, cd_fmt(job, "%s/%s", path, names.items[i])))
			return false;
	return true;
}

/* The records of cd-build. */
static bool
add_piped(struct cd_job *job, struct args *args)
{
	struct cd_lines lines;
	struct cd_line line;
	struct cd_job patient = *job;
	bool ok = cd_lines_open(job, "-", &lines);

	patient.deadline = CD_FOREVER;
	while (ok && (ok = cd_lines_next(&patient, &lines, &line)) && line.text) {
		const struct cd_json *record = cd_json_parse(job->arena, line.text, line.len, NULL);
		const struct cd_json *type = cd_json_get(record, "type");
		const char *path = cd_json_get_string(job->arena, record, "path");

		if (cd_json_equals(type, "apk") && path)
			ok = add_file(job, args, path);
		else if (cd_json_equals(type, "error"))
			ok = cd_fail(job, CD_E_INPUT, "cd-build",
			    "the tool before this one failed: %s",
			    cd_json_get_string(job->arena, record, "message"));
		else if (!type && *cd_trim(job->arena, line.text))
			ok = cd_fail(job, CD_E_INPUT, "cd-build --json",
			    "stdin:%zu: not a JSON record", lines.number);
	}
	cd_lines_close(&lines);
	return ok;
}

static bool
check(struct cd_job *job, void *parsed)
{
	struct args *args = parsed;

	for (size_t i = 0; i < args->operands.count; i++) {
		const char *path = args->operands.items[i];
		bool ok = cd_equal(path, "-") ? add_piped(job, args)
		    : cd_is_dir(path)         ? add_folder(job, args, path)
		                              : add_file(job, args, path);
		if (!ok)
			return false;
	}
	return args->count ||
	    cd_fail(job, CD_E_INPUT, "cd-build", "no APK in %s",
	        cd_join(job->arena, args->operands.items, ", "));
}

static bool
install(struct cd_job *job, const void *parsed)
{
	const struct args *args = parsed;

	for (const struct app *app = args->apps; app < args->apps + args->count; app++) {
		int64_t start = cd_now();

		if (!cd_app_install(
		        job, &(struct cd_install){ app->apks, args->grant, args->downgrade }))
			return false;
		cd_emit(job, "install", CD_STR("pkg", app->package),
		    CD_STRS("apks", app->apks.items), CD_INT("ms", cd_now() - start),
		    CD_TEXT(cd_fmt(job, "installed %s", app->package)));
	}
	return true;
}

static const struct cd_tool tool = {
	.name = "cd-install",
	.summary = "install apps from their APKs or splits, keeping their data",
	.effect = CD_MUTATING,
	.idempotent = true,
	.args_size = sizeof(struct args),
	.params =
	    (const struct cd_param[]){
	        { "apk", CD_ARG(struct args, operands), .required = true, .reads_stdin = true,
	            .help = "APKs or splits, a folder of them, or - for those of cd-build" },
	        { "grant", CD_OPT(struct args, grant), .help = "grant every runtime permission" },
	        { "downgrade", CD_OPT(struct args, downgrade),
	            .help = "replace a later version of a debuggable app" },
	        { 0 },
	    },
	.timeout = 300,
	.devices = &cd_fleet,
	.all_operand = true,
	.check = check,
	.each_device = install,
};

int
main(int argc, char **argv)
{
	return cd_main(&tool, argc, argv);
}
