/* cd-ls - list devices, ours and others, or the bundled profiles. */
#include "adb/adb.h"
#include "emu/discovery.h"
#include "emu/host.h"
#include "emu/report.h"
#include "emu/stop.h"

/* Our own devices are known without the adb server, so it is not waited for long. */
enum { ADB_MS = 10000 };

struct args {
	bool mine, profiles;
};

struct attached {
	struct cd_adb_device *items;
	size_t count;
};

static bool
list_profiles(struct cd_job *job)
{
	struct cd_profiles profiles = { 0 };

	if (!cd_profiles_bundled(job, &profiles))
		return false;
	for (size_t i = 0; i < profiles.count; i++) {
		const struct cd_profile *p = &profiles.items[i];
		const char *screen = cd_display_format(job->arena, p->display);
		cd_emit(job, "profile", CD_STR("name", p->name), CD_STR("model", p->model),
		    CD_STR("screen", screen), CD_INT("minApi", p->min_api),
		    CD_FLAG("folds", p->folds),
		    CD_TEXT(cd_fmt(job, "%-13s %-14s %s", p->name, screen, p->model)));
	}
	return true;
}

/* Strike a serial off adb's list, and yield the state that it had there. */
static const char *
take_state(struct attached *attached, const char *serial)
{
	for (size_t i = 0; i < attached->count; i++)
		if (cd_equal(attached->items[i].serial, serial)) {
			attached->items[i].serial = NULL;
			return attached->items[i].state;
		}
	return "offline";
}

static void
list_ours(struct cd_job *job, const struct cd_device *device, const char *adb_state, bool mine)
{
	bool usable = device->ready && cd_equal(adb_state, "device");
	int64_t idle = cd_device_idle_ms(job) / 1000;
	int64_t host_kb = cd_process_memory_kb(job->arena, device->emulator.pid);
	const char *note = cd_fmt(job, ", %d MB, idle %d min%s%s", (int)(host_kb / 1024),
	    (int)(idle / 60), mine ? "" : ", owner ", mine ? "" : device->owner);

	cd_device_emit(job, device,
	    usable              ? "ready"
	        : device->ready ? adb_state
	                        : "starting",
	    CD_FIELDS(CD_BOOL("ours", true), CD_BOOL("mine", mine), CD_INT("idleSeconds", idle),
	        CD_IF(host_kb >= 0, CD_INT("hostMB", host_kb / 1024))),
	    note);
	cd_done(job, !mine || !device->ready ? CD_BUSY : usable ? CD_YES : CD_BROKEN);
}

static bool
list_foreign(struct cd_job *job, const struct cd_adb_device *device)
{
	bool online = cd_equal(device->state, "device");
	struct cd_announced *announced;
	const char *avd = NULL;
	size_t count;

	if (!cd_discover(job, &announced, &count))
		return false;
	for (size_t i = 0; i < count; i++)
		if (cd_equal(announced[i].serial, device->serial))
			avd = announced[i].avd;
	const char *state = online ? "online" : device->state, *name = avd ? avd : device->model;
	const char *text = cd_fmt(job, "%s %s, not from cd-up", state, name ? name : "device");
	cd_emit(job, "device", CD_STR("state", state), CD_STR("model", device->model),
	    CD_STR("avd", avd), CD_BOOL("ours", false), CD_BOOL("mine", false),
	    CD_TEXT(cd_device_line(job, text)));
	cd_done(job, online ? CD_BUSY : CD_BROKEN);
	return true;
}

static bool
list(struct cd_job *job, const void *parsed)
{
	const struct args *args = parsed;
	struct attached attached = { 0 };
	struct cd_devices devices;

	if (args->profiles)
		return list_profiles(job);
	if (!cd_sweep(job, NULL) || !cd_devices_load(job, &devices))
		return false;
	struct cd_job about = cd_within(job, ADB_MS);
	if (!cd_attached_devices(&about, &attached.items, &attached.count))
		cd_report_error(job);
	for (size_t i = 0; i < devices.count; i++) {
		const struct cd_device *device = &devices.items[i];
		const char *state = take_state(&attached, device->serial);
		bool mine = cd_equal(device->owner, cd_owner(job->arena));

		about.serial = device->serial;
		if (mine || !args->mine)
			list_ours(&about, device, state, mine);
	}
	for (size_t i = 0; !args->mine && i < attached.count; i++) {
		about.serial = attached.items[i].serial;
		if (about.serial && !list_foreign(&about, &attached.items[i]))
			return false;
	}
	return true;
}

static const struct cd_tool tool = {
	.name = "cd-ls",
	.summary = "list devices with their owner, state, idle time and memory",
	.effect = CD_READ_ONLY,
	.args_size = sizeof(struct args),
	.params =
	    (const struct cd_param[]){
	        { "mine", CD_OPT(struct args, mine), .help = "only your own devices" },
	        { "profiles", CD_OPT(struct args, profiles),
	            .help = "list the bundled profiles instead" },
	        { 0 },
	    },
	.run = list,
};

int
main(int argc, char **argv)
{
	return cd_main(&tool, argc, argv);
}
