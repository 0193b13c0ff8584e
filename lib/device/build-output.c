/* The Android Gradle plugin describes each variant's APKs in an output-metadata.json beside them.
 */
#include "device/build.h"

#include <string.h>
#include <strings.h>

#if defined(__aarch64__)
#define EMULATOR_ABI "arm64-v8a"
#else
#define EMULATOR_ABI "x86_64"
#endif

enum { MODULE_DEPTH = 4, FLAVOR_DEPTH = 2 };

struct output {
	struct cd_doc doc;
	const char *module, *variant;
	bool exact;
};

struct search {
	const struct cd_build *build;
	struct output *outputs;
	size_t count;
};

/* assembleDebug builds every flavor's debug variant, so those count too. */
static bool
consider(struct cd_job *job, struct search *search, const char *path, const char *module)
{
	const char *wanted = search->build->variant;
	struct output output = { .module = module };

	if (!cd_doc_load(job, path, CD_MIB, &output.doc))
		return false;
	output.variant = cd_json_get_string(job->arena, output.doc.root, "variantName");
	if (!output.variant)
		return true;

	size_t len = strlen(output.variant);
	output.exact = len == strlen(wanted);
	if (len >= strlen(wanted) && strcasecmp(output.variant + len - strlen(wanted), wanted) == 0)
		*CD_PUSH(job->arena, search->outputs, search->count) = output;
	return true;
}

static bool
search_outputs(
    struct cd_job *job, struct search *search, const char *dir, const char *module, int depth)
{
	struct cd_list names = { 0 };

	if (!cd_dir_list(job, dir, &names))
		return false;
	for (size_t i = 0; i < names.count; i++) {
		const char *path = cd_fmt(job, "%s/%s", dir, names.items[i]);

		if (cd_equal(names.items[i], "output-metadata.json") &&
		    !consider(job, search, path, module))
			return false;
		if (depth && cd_is_dir(path) &&
		    !search_outputs(job, search, path, module, depth - 1))
			return false;
	}
	return true;
}

/* `module` is Gradle's path of the folder, without its first colon. */
static bool
search_modules(
    struct cd_job *job, struct search *search, const char *dir, const char *module, int depth)
{
	static const char *const no_modules[] = { "build", "src", "node_modules", NULL };
	const char *wanted = search->build->module;
	struct cd_list names = { 0 };

	if ((!wanted || cd_equal(wanted, module)) &&
	    !search_outputs(
	        job, search, cd_fmt(job, "%s/build/outputs/apk", dir), module, FLAVOR_DEPTH))
		return false;
	if (depth && !cd_dir_list(job, dir, &names))
		return false;
	for (size_t i = 0; i < names.count; i++) {
		const char *name = names.items[i], *path = cd_fmt(job, "%s/%s", dir, name);

		if (*name != '.' && cd_index_of(no_modules, name) < 0 && cd_is_dir(path) &&
		    !search_modules(job, search, path,
		        *module ? cd_fmt(job, "%s:%s", module, name) : name, depth - 1))
			return false;
	}
	return true;
}

/* The element with no filter, else the one for the emulator's processor. */
static bool
choose_apk(struct cd_job *job, const struct output *output, const char **apk)
{
	const char *file = NULL;

	CD_JSON_EACH (element, cd_json_get(output->doc.root, "elements")) {
		const struct cd_json *filter = cd_json_first(cd_json_get(element, "filters"));

		if (!filter ||
		    (!file && !filter->next &&
		        cd_json_equals(cd_json_get(filter, "value"), EMULATOR_ABI)))
			file = cd_json_get_string(job->arena, element, "outputFile");
	}
	if (!file)
		return cd_fail(job, CD_E_BUILD, "add it to the project's ABI splits",
		    "%s lists no APK for " EMULATOR_ABI ", which this machine's emulators run",
		    output->doc.path);
	*apk = cd_path_beside(job->arena, output->doc.path, file);
	return !cd_ends_with(file, "-unsigned.apk") ||
	    cd_fail(job, CD_E_BUILD, "cd-build --variant debug",
	        "%s cannot be installed: the variant %s has no signingConfig", *apk,
	        output->variant);
}

bool
cd_build_output(struct cd_job *job, const struct cd_build *build, const char **apk)
{
	struct search search = { build };
	struct cd_list choices = { 0 };
	const struct output *chosen = NULL;
	bool any_exact = false;

	if (!(build->kind == CD_PROJECT_FLUTTER
	            ? search_outputs(job, &search,
	                  cd_fmt(job, "%s/build/app/outputs/apk", build->dir), "app", FLAVOR_DEPTH)
	            : search_modules(job, &search, build->dir, "", MODULE_DEPTH)))
		return false;
	for (size_t i = 0; i < search.count; i++)
		any_exact |= search.outputs[i].exact;
	/* "freeDebug" is one variant, whereas "debug" stands for that of every flavor. */
	any_exact &= strpbrk(build->variant + 1, "ABCDEFGHIJKLMNOPQRSTUVWXYZ") != NULL;
	for (size_t i = 0; i < search.count; i++) {
		if (any_exact && !search.outputs[i].exact)
			continue;
		chosen = &search.outputs[i];
		cd_list_add(job->arena, &choices,
		    cd_fmt(job, "--module %s --variant %s", chosen->module, chosen->variant));
	}
	if (!chosen)
		return cd_fail(job, CD_E_BUILD, "cd-install APK",
		    "the build passed, but no output-metadata.json under %s lists a %s APK",
		    build->dir, build->variant);
	if (choices.count > 1)
		return cd_fail(job, CD_CODE("several_apks", CD_USAGE),
		    cd_fmt(job, "cd-build %s", choices.items[0]),
		    "the project has several apps: %s", cd_join(job->arena, choices.items, ", "));
	return choose_apk(job, chosen, apk);
}
