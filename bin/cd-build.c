/* cd-build - build the project's app, and name its APK. */
#include "device/apk.h"
#include "device/build.h"

struct args {
	const char *dir;
	bool dry_run;
	struct cd_build build;
};

static bool
check(struct cd_job *job, void *parsed)
{
	struct args *args = parsed;

	/* In "cd-build -- --offline" the first operand is no folder. */
	if (*args->dir == '-') {
		struct cd_list arguments = { 0 };

		cd_list_add(job->arena, &arguments, args->dir);
		for (size_t i = 0; i < args->build.arguments.count; i++)
			cd_list_add(job->arena, &arguments, args->build.arguments.items[i]);
		args->build.arguments = arguments;
		args->dir = ".";
	}
	return cd_build_plan(job, args->dir, &args->build);
}

static bool
run(struct cd_job *job, const void *parsed)
{
	const struct args *args = parsed;
	const struct cd_build *build = &args->build;
	int64_t start = cd_now();
	const char *path;
	struct cd_apk apk;

	if (!args->dry_run &&
	    !(cd_build_run(job, build) && cd_build_output(job, build, &path) &&
	        cd_apk_read(job, path, &apk)))
		return false;
	cd_emit(job, "build", CD_STR("kind", cd_project_kinds[build->kind]),
	    CD_STR("dir", build->dir), CD_STR("variant", build->variant),
	    CD_STRS("command", build->argv.items),
	    CD_IF(!args->dry_run, CD_INT("ms", cd_now() - start)),
	    CD_TEXT(args->dry_run
	            ? cd_fmt(job, "%s project in %s: %s", cd_project_kinds[build->kind], build->dir,
	                  cd_join(job->arena, build->argv.items, " "))
	            : ""));
	if (!args->dry_run)
		cd_apk_emit(job, path, &apk, true);
	return true;
}

static const struct cd_tool tool = {
	.name = "cd-build",
	.summary = "build a native, React Native, Expo or Flutter app, and name its APK",
	.effect = CD_MUTATING,
	.idempotent = true,
	.runs_host = true,
	.args_size = sizeof(struct args),
	.params =
	    (const struct cd_param[]){
	        { "dir", CD_ARG(struct args, dir), .fallback = ".",
	            .help = "a folder of the project" },
	        { "arguments", CD_ARG(struct args, build.arguments),
	            .help = "for Gradle or Flutter, after --" },
	        { "variant", CD_OPT(struct args, build.variant), .value = "NAME",
	            .help = "such as freeRelease; debug by default, but release for React Native" },
	        { "module", CD_OPT(struct args, build.module), .value = "NAME",
	            .help = "the Gradle module of the app, if there are several" },
	        { "dry-run", CD_OPT(struct args, dry_run), .help = "only show the command" },
	        { 0 },
	    },
	.timeout = 1800,
	.traps_signals = true,
	.check = check,
	.run = run,
};

int
main(int argc, char **argv)
{
	return cd_main(&tool, argc, argv);
}
