#include "emu/prepare.h"

#include "emu/base.h"
#include "emu/discovery.h"
#include "emu/host.h"
#include "emu/stop.h"
#include "emu/up.h"

bool
cd_avd_emit(struct cd_job *job, const struct cd_avd *avd)
{
	const struct cd_spec *spec = &avd->spec;
	const char *kind = cd_avd_kind_name(avd->kind), *problem = NULL;
	int64_t bytes = cd_allocated_bytes(job, avd->dir);
	struct cd_base_status base = { 0 };
	struct cd_list running;

	if (!cd_avd_serials(job, avd->name, CD_LAUNCHED, &running) ||
	    (avd->kind == CD_AVD_BASE && !cd_base_status_of(job, avd, &base)))
		return false;
	problem = cd_avd_check_image(job, avd) ? base.stale
	                                       : cd_strdup(job->arena, cd_error_message(job));
	cd_clear_error(job);
	return cd_emit(job, "avd", CD_STR("name", avd->name), CD_STR("kind", kind),
	    CD_INT("api", spec->image.api), CD_STR("tag", spec->image.tag),
	    CD_IF(spec->display.width,
	        CD_STR("screen", cd_display_format(job->arena, spec->display))),
	    CD_INT("cores", spec->cores), CD_INT("ramMB", spec->ram_mb), CD_STR("path", avd->dir),
	    CD_INT("diskBytes", bytes), CD_STRS("running", running.items), CD_STR("key", base.key),
	    CD_STR("problem", problem),
	    CD_TEXT(cd_fmt(job, "%s: %s, API %d, %s%s%s%s%s%s", avd->name, kind, spec->image.api,
	        cd_size_format(job->arena, bytes), running.count ? ", running" : "",
	        base.key ? ", key " : "", base.key ? base.key : "", problem ? "; " : "",
	        problem ? problem : "")));
}

static bool
emit_named(struct cd_job *job, const char *name)
{
	struct cd_avd avd;

	return cd_avd_load(job, name, &avd) && cd_avd_emit(job, &avd);
}

bool
cd_avd_create(struct cd_job *job, const char *name, const struct cd_request *request)
{
	struct cd_plan plan;

	if (!cd_avd_check_name(job, name))
		return false;
	if (cd_after(name, "crewdeck-"))
		return cd_fail(
		    job, CD_E_USAGE, NULL, "names that start with crewdeck- are for bases");
	if (!cd_plan_make(job, request, &plan))
		return false;
	if (cd_avd_exists(job, name))
		return cd_fail(job, CD_E_REFUSED, cd_fmt(job, "cd-avd remove %s", name),
		    "an AVD is already named %s", name);
	plan.items[0].spec.display = plan.items[0].device.profile.display;
	return cd_avd_write(job, name, CD_AVD_PERSISTENT, &plan.items[0].spec) &&
	    emit_named(job, name);
}

static bool
stop_trial(struct cd_job *job, const void *unused, const struct cd_planned *planned)
{
	(void)unused;
	return cd_device_stop(job, &planned->device);
}

bool
cd_base_prepare(struct cd_job *job, const struct cd_request *request, int base_port, bool force)
{
	struct cd_base_status status;
	struct cd_plan plan;
	struct cd_avd avd;

	if (!cd_plan_make(job, request, &plan))
		return false;
	struct cd_planned *trial = &plan.items[0];
	const char *name = trial->device.avd;
	if (force && cd_avd_exists(job, name) &&
	    (!cd_avd_load(job, name, &avd) || (avd.kind == CD_AVD_BASE && !cd_avd_wipe(job, &avd))))
		return false;
	if (!cd_base_status(job, &plan.emulator, &trial->spec, &status))
		return false;

	/* A screen too large for the snapshot would boot cold, and so prove nothing about it. */
	trial->device.profile = (struct cd_profile){ 0 };
	if (status.stale &&
	    !cd_up(job, &(struct cd_up){ { &plan, base_port }, .ready = stop_trial }))
		return false;
	return !cd_avd_exists(job, name) || emit_named(job, name);
}

bool
cd_base_key(struct cd_job *job, const struct cd_request *request)
{
	struct cd_base_status status;
	struct cd_plan plan;

	if (!cd_plan_make(job, request, &plan) ||
	    !cd_base_status(job, &plan.emulator, &plan.items[0].spec, &status))
		return false;
	const char *name = plan.items[0].device.avd;
	return cd_emit(job, "key", CD_STR("avd", name), CD_STR("key", status.key),
	    CD_STR("path", cd_avd_dir(job->arena, name)), CD_STR("problem", status.stale),
	    CD_TEXT(status.key));
}
