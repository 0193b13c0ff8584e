#include "emu/plan.h"

#include "emu/base.h"

#define DEFAULT_PROFILES \
	CD_LIST("s24ultra", "fold5-main", "flip7-main", "s22", "pixel8", "fold5-cover", \
	    "flip6-cover", "small-phone", "s26ultra", "tablet")

static bool
add_named(struct cd_job *job, const struct cd_profiles *known, const char *const *names,
    struct cd_profiles *chosen)
{
	const struct cd_profile *profile;

	for (; names && *names; names++) {
		if (!cd_profile_find(job, known, *names, &profile))
			return false;
		*CD_PUSH(job->arena, chosen->items, chosen->count) = *profile;
	}
	return true;
}

static bool
add_screens(struct cd_job *job, struct cd_list screens, struct cd_profiles *chosen)
{
	for (size_t i = 0; i < screens.count; i++) {
		struct cd_profile *profile = CD_PUSH(job->arena, chosen->items, chosen->count);
		if (!cd_display_parse(job, screens.items[i], &profile->display))
			return false;
		profile->name = profile->model = cd_display_format(job->arena, profile->display);
	}
	return true;
}

/* The profiles that the caller named, which may be none. A file by itself names all of its own. */
static bool
choose_profiles(struct cd_job *job, const struct cd_request *request, struct cd_profiles *known,
    struct cd_profiles *chosen)
{
	const char *file = request->profiles_file;

	if (!cd_profiles_bundled(job, known))
		return false;
	return (!file || cd_profiles_load(job, file, request->profiles.count ? known : chosen)) &&
	    add_named(job, known, request->profiles.items, chosen) &&
	    add_screens(job, request->screens, chosen);
}

static bool
is_paired(const struct cd_plan *plan, const struct cd_profile *profile, int api)
{
	for (size_t i = 0; i < plan->count; i++)
		if (plan->items[i].device.api == api &&
		    cd_equal(plan->items[i].device.profile.name, profile->name))
			return true;
	return false;
}

/* The oldest API that the phone was sold with or got later, and that it does not run yet in this
 * fleet. If every image is older than the phone, the newest. */
static const struct cd_image *
pick_image(
    const struct cd_images *images, const struct cd_profile *profile, const struct cd_plan *plan)
{
	const struct cd_image *oldest = NULL;

	for (size_t i = 0; i < images->count; i++) {
		const struct cd_image *image = &images->items[i];
		if (image->api < profile->min_api)
			continue;
		if (!is_paired(plan, profile, image->api))
			return image;
		oldest = oldest ? oldest : image;
	}
	return oldest ? oldest : &images->items[images->count - 1];
}

static struct cd_planned *
add_device(struct cd_job *job, const struct cd_request *request, const struct cd_spec *spec,
    struct cd_plan *plan)
{
	struct cd_planned *planned = CD_PUSH(job->arena, plan->items, plan->count);

	planned->spec = *spec;
	planned->device = (struct cd_device){
		.owner = cd_owner(job->arena),
		.api = spec->image.api,
		.tag = spec->image.tag,
		.cores = spec->cores,
		.ram_mb = spec->ram_mb,
		.window = request->window,
		.idle_ms = (int64_t)(request->idle_minutes * 60000 + 0.999),
	};
	return planned;
}

static bool
plan_clones(struct cd_job *job, const struct cd_request *request, size_t count,
    const struct cd_profiles *profiles, struct cd_plan *plan)
{
	struct cd_images images;

	if (!cd_emulator_find(job, &plan->emulator) ||
	    !cd_images_choose(job, (int)request->api, request->tag, &images))
		return false;
	for (size_t i = 0; i < count; i++) {
		const struct cd_profile *profile = &profiles->items[i % profiles->count];
		struct cd_spec spec = cd_spec_for(pick_image(&images, profile, plan),
		    request->cores ? (int)request->cores : profile->cores,
		    request->ram_mb ? (int)request->ram_mb : profile->ram_mb);
		struct cd_planned *planned = add_device(job, request, &spec, plan);

		planned->ours = planned->device.clone = true;
		planned->device.avd = cd_base_name(job->arena, &spec);
		planned->device.profile = *profile;
	}
	return true;
}

static bool
plan_persistent(struct cd_job *job, const struct cd_request *request,
    const struct cd_profiles *profiles, struct cd_plan *plan)
{
	struct cd_avd avd;

	if (request->count > 1 || profiles->count > 1)
		return cd_fail(job, CD_E_USAGE, NULL, "--avd starts one device");
	if (request->api || request->tag || request->cores || request->ram_mb)
		return cd_fail(job, CD_E_USAGE, "cd-avd create --help",
		    "an AVD has its own API, tag, cores and RAM");
	if (!cd_avd_load(job, request->avd, &avd))
		return false;
	if (avd.kind == CD_AVD_BASE)
		return cd_fail(job, CD_E_USAGE, "cd-avd create NAME",
		    "%s is the base of clones, and never runs writable", avd.name);
	if (!cd_emulator_find(job, &plan->emulator) || !cd_avd_check_image(job, &avd))
		return false;

	struct cd_planned *planned = add_device(job, request, &avd.spec, plan);
	planned->ours = avd.kind != CD_AVD_USER;
	planned->device.avd = avd.name;
	planned->device.profile.display = avd.spec.display;
	if (profiles->count)
		planned->device.profile = profiles->items[0];
	return true;
}

bool
cd_plan_make(struct cd_job *job, const struct cd_request *request, struct cd_plan *plan)
{
	struct cd_profiles known = { 0 }, chosen = { 0 };

	*plan = (struct cd_plan){ .request = *request };
	if (!choose_profiles(job, request, &known, &chosen))
		return false;
	if (request->avd)
		return plan_persistent(job, request, &chosen, plan);

	size_t count = request->count ? (size_t)request->count : chosen.count ? chosen.count : 1;
	if (count > CD_MAX_FLEET)
		return cd_fail(
		    job, CD_E_LIMIT, NULL, "a fleet has at most %d devices", CD_MAX_FLEET);
	return (chosen.count || add_named(job, &known, DEFAULT_PROFILES, &chosen)) &&
	    plan_clones(job, request, count, &chosen, plan);
}
