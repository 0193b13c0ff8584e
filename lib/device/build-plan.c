#include "device/build.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

const char *const cd_project_kinds[] = { "native", "react-native", "expo", "flutter", NULL };

static bool
holds(struct cd_job *job, const char *dir, const char *name)
{
	return cd_file_exists(cd_fmt(job, "%s/%s", dir, name));
}

static bool
is_gradle_root(struct cd_job *job, const char *dir)
{
	return holds(job, dir, "gradlew") || holds(job, dir, "settings.gradle") ||
	    holds(job, dir, "settings.gradle.kts");
}

static bool
depends_on(const struct cd_json *package, const char *name)
{
	return cd_json_get(cd_json_get(package, "dependencies"), name) ||
	    cd_json_get(cd_json_get(package, "devDependencies"), name);
}

/* Leaves *kind alone unless the folder is that of a Flutter, Expo or React Native app. */
static bool
detect_framework(struct cd_job *job, const char *dir, enum cd_project_kind *kind)
{
	struct cd_doc package;

	if (holds(job, dir, "pubspec.yaml") && holds(job, dir, "android")) {
		*kind = CD_PROJECT_FLUTTER;
	} else if (holds(job, dir, "package.json")) {
		if (!cd_doc_load(job, cd_fmt(job, "%s/package.json", dir), 4 * CD_MIB, &package))
			return false;
		if (depends_on(package.root, "expo"))
			*kind = CD_PROJECT_EXPO;
		else if (depends_on(package.root, "react-native"))
			*kind = CD_PROJECT_REACT_NATIVE;
	}
	return true;
}

static bool
find_project(struct cd_job *job, const char *start, struct cd_build *build)
{
	char *real = realpath(start, NULL);

	if (!real)
		return cd_fail_errno(job, CD_E_INPUT, "%s", start);
	build->dir = cd_strdup(job->arena, real);
	free(real);
	for (;; build->dir = cd_dirname(job->arena, build->dir)) {
		const char *android = cd_fmt(job, "%s/android", build->dir);

		/* A folder named android is judged from above, where its framework shows. */
		if (is_gradle_root(job, build->dir) &&
		    !cd_equal(cd_basename(build->dir), "android"))
			return true;
		if (!detect_framework(job, build->dir, &build->kind))
			return false;
		if (build->kind || is_gradle_root(job, android)) {
			build->dir = build->kind == CD_PROJECT_FLUTTER ? build->dir : android;
			return true;
		}
		if (cd_equal(build->dir, "/") || holds(job, build->dir, ".git"))
			return cd_fail(job, CD_E_INPUT, "cd-build DIR",
			    "%s is in no Gradle, React Native, Expo or Flutter project", start);
	}
}

/* A workspace keeps them further up. */
static bool
has_node_modules(struct cd_job *job, const char *dir)
{
	while (!holds(job, dir, "node_modules") && !cd_equal(dir, "/"))
		dir = cd_dirname(job->arena, dir);
	return holds(job, dir, "node_modules");
}

static bool
plan_gradle(struct cd_job *job, struct cd_build *build)
{
	const char *wrapper = cd_fmt(job, "%s/gradlew", build->dir);
	const char *module = build->module ? cd_fmt(job, ":%s:", build->module) : "";

	if (!is_gradle_root(job, build->dir))
		return cd_fail(job, CD_E_INPUT,
		    build->kind == CD_PROJECT_EXPO ? "npx expo prebuild --platform android" : NULL,
		    "%s is missing, so the project has no Android build yet", build->dir);
	if (build->kind && !has_node_modules(job, build->dir))
		return cd_fail(
		    job, CD_E_INPUT, "npm install", "the project's packages are not installed");
	/* A checkout from Windows or from an archive has lost the wrapper's execute bit. */
	if (cd_file_exists(wrapper) && access(wrapper, X_OK) != 0)
		cd_list_add(job->arena, &build->argv, "bash");
	cd_list_add_all(job->arena, &build->argv,
	    CD_LIST(cd_file_exists(wrapper) ? "./gradlew" : "gradle", "--console=plain",
	        cd_fmt(job, "%sassemble%c%s", module, toupper((unsigned char)*build->variant),
	            build->variant + 1)));
	return true;
}

static bool
plan_flutter(struct cd_job *job, struct cd_build *build)
{
	static const char *const modes[][2] = { { "debug", "Debug" }, { "profile", "Profile" },
		{ "release", "Release" } };

	for (size_t i = 0; i < CD_COUNT(modes); i++) {
		bool flavored = cd_ends_with(build->variant, modes[i][1]);

		if (!flavored && !cd_equal(build->variant, modes[i][0]))
			continue;

		size_t flavor_len = strlen(build->variant) - strlen(modes[i][1]);
		cd_list_add_all(job->arena, &build->argv,
		    CD_LIST("flutter", "build", "apk", cd_fmt(job, "--%s", modes[i][0])));
		if (flavor_len)
			cd_list_add_all(job->arena, &build->argv,
			    CD_LIST(
			        "--flavor", cd_strndup(job->arena, build->variant, flavor_len)));
		return true;
	}
	return cd_fail(job, CD_E_USAGE, "cd-build --variant freeDebug",
	    "a Flutter variant is debug, profile or release, after any flavor, not \"%s\"",
	    build->variant);
}

static bool
check_name(struct cd_job *job, const char *option, const char *name, const char *also)
{
	for (const char *at = name; at && (*at || at == name); at++)
		if (!isalnum((unsigned char)*at) && (at == name || !strchr(also, *at)))
			return cd_fail(
			    job, CD_E_USAGE, NULL, "\"%s\" is not a %s name", name, option);
	return true;
}

bool
cd_build_plan(struct cd_job *job, const char *start, struct cd_build *build)
{
	if (build->module && *build->module == ':')
		build->module++;
	if (!check_name(job, "variant", build->variant, "_") ||
	    !check_name(job, "module", build->module, "_-.:") || !find_project(job, start, build))
		return false;

	/* A debug build of React Native holds no JavaScript, and does not start without Metro. */
	bool scripted = build->kind == CD_PROJECT_REACT_NATIVE || build->kind == CD_PROJECT_EXPO;
	if (!build->variant)
		build->variant = scripted ? "release" : "debug";
	if (!build->module && scripted && holds(job, build->dir, "app"))
		build->module = "app";
	if (!(build->kind == CD_PROJECT_FLUTTER ? plan_flutter(job, build)
	                                        : plan_gradle(job, build)))
		return false;
	for (size_t i = 0; i < build->arguments.count; i++)
		cd_list_add(job->arena, &build->argv, build->arguments.items[i]);
	return true;
}
