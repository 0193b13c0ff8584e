/* Choosing the devices of a call. */
#include "core/devices.h"

#include <string.h>

#include "core/call.h"
#include "core/record.h"
#include "core/upstream.h"

bool
cd_is_emulator_serial(const char *text)
{
	const char *port = cd_after(text, "emulator-");
	size_t digits = port ? strspn(port, "0123456789") : 0;

	return digits && digits <= 5 && !port[digits];
}

void
cd_done(const struct cd_job *job, enum cd_status status)
{
	cd_emit(job, "done", CD_INT("status", status), CD_TEXT(""));
}

bool
cd_may_work_on(struct cd_job *job, const char *serial)
{
	const struct cd_tool *tool = cd_call.tool;
	struct cd_list own = { 0 };

	if (tool->effect != CD_DESTRUCTIVE || !cd_env("CD_OWN_ONLY"))
		return true;
	return tool->devices->owned(job, &own) &&
	    (cd_index_of(own.items, serial) >= 0 ||
	        cd_may_destroy(job, cd_fmt(job, "%s on %s", tool->name, serial)));
}

/* Add what a word of -s stands for, leaving out devices that were named before. */
static bool
add_named(struct cd_job *job, const char *name, struct cd_list *serials)
{
	const struct cd_tool *tool = cd_call.tool;
	const char *one = NULL;
	struct cd_list named = { 0 };

	if (cd_equal(name, "-"))
		return cd_fail(job, CD_E_USAGE, NULL, "-s - cannot be combined with other devices");
	if (!(cd_equal(name, "all") ? tool->devices->owned(job, &named)
	                            : tool->devices->resolve(job, name, &one)))
		return false;
	if (one)
		cd_list_add(job->arena, &named, one);
	for (size_t i = 0; i < named.count; i++)
		if (cd_index_of(serials->items, named.items[i]) < 0)
			cd_list_add(job->arena, serials, named.items[i]);
	return named.count || tool->all_by_default ||
	    cd_fail(job, CD_E_NO_DEVICE, "cd-up", "you have no device");
}

static bool
choose_default(struct cd_job *job, struct cd_list *serials)
{
	const struct cd_roster *roster = cd_call.tool->devices;

	if (cd_call.tool->all_by_default)
		return roster->owned(job, serials);
	if (cd_env("ANDROID_SERIAL"))
		return add_named(job, cd_env("ANDROID_SERIAL"), serials);
	if (!roster->owned(job, serials) || (!serials->count && !roster->unowned(job, serials)))
		return false;
	if (!serials->count)
		return cd_fail(
		    job, CD_E_NO_DEVICE, "cd-up", "you have no device, and no emulator is free");
	if (serials->count > 1)
		return cd_fail(job, CD_CODE("several_devices", CD_USAGE),
		    cd_fmt(job, "%s -s %s", cd_call.tool->name, serials->items[0]),
		    "choose a device with -s: %s", cd_join(job->arena, serials->items, ", "));
	return true;
}

static bool
from_stdin(void)
{
	return cd_call.common.serials.count == 1 && cd_equal(cd_call.common.serials.items[0], "-");
}

static bool
gather_upstream(struct cd_job *job, struct cd_list *serials)
{
	struct cd_upstream upstream;

	/* The time that the tools before us take is theirs. */
	job->deadline = CD_FOREVER;
	for (cd_upstream_open(&upstream); !upstream.lines.ended;)
		if (!cd_upstream_read(job, &upstream))
			return false;
	job->deadline = cd_call_deadline();
	for (size_t i = 0; i < upstream.count; i++)
		cd_list_add(job->arena, serials, upstream.arrivals[i].serial);
	return true;
}

bool
cd_chosen_devices(struct cd_job *job, struct cd_list *serials)
{
	struct cd_list names = cd_call.common.serials;

	*serials = (struct cd_list){ 0 };
	if (from_stdin())
		return gather_upstream(job, serials);
	for (size_t i = 0; i < names.count; i++)
		if (!add_named(job, names.items[i], serials))
			return false;
	if (!names.count && !choose_default(job, serials))
		return false;
	for (size_t i = 0; i < serials->count; i++)
		if (!cd_may_work_on(job, serials->items[i]))
			return false;
	return true;
}

bool
cd_fan_out(struct cd_job *job, struct cd_list serials, cd_body *body, const void *args)
{
	if (serials.count != 1)
		return cd_serve_forked(job, serials, NULL, body, args);

	struct cd_job device = *job;
	device.serial = serials.items[0];

	enum cd_status status = cd_serve(&device, body, args);
	cd_set_status(job, status);
	cd_done(&device, status);
	return true;
}

bool
cd_each_device(struct cd_job *job, cd_body *body, const void *args)
{
	struct cd_list serials = { 0 };
	struct cd_upstream upstream;

	if (!from_stdin())
		return cd_chosen_devices(job, &serials) && cd_fan_out(job, serials, body, args);
	cd_upstream_open(&upstream);
	return cd_serve_forked(job, serials, &upstream, body, args);
}
