#include "emu/stop.h"

#include <signal.h>

#include "emu/console.h"
#include "emu/host.h"
#include "emu/resident.h"
#include "emu/settings.h"
#include "emu/watcher.h"

enum {
	ASK_MS = 2000,
	CLONE_GRACE_MS = 5000,
	PERSISTENT_GRACE_MS = 90000, /* it saves its Quickboot snapshot on the way out */
	RESTORE_MS = 10000,
	STOP_MS = 120000,
};

const char *
cd_device_log(const struct cd_job *job)
{
	return cd_absolute(
	    job->arena, cd_state_path(job->arena, cd_device_file(job, "emulator.log")));
}

bool
cd_emulator_stop(struct cd_job *job, const struct cd_device *device, bool booted)
{
	struct cd_job ask = cd_within(job, ASK_MS);

	if (cd_process_alive(device->emulator) && (!booted || !cd_console(&ask, "kill", NULL))) {
		cd_clear_error(job);
		cd_process_signal(device->emulator, SIGTERM, false);
	}
	return cd_resident_reap(job, device->emulator, cd_device_log(job),
	    device->clone ? CLONE_GRACE_MS : PERSISTENT_GRACE_MS);
}

static bool
forget(struct cd_job *job, void *device)
{
	return cd_device_forget(job, device) && cd_watcher_adjust(job);
}

/* What cannot be put back now stays on record, for the next stop of that AVD. */
static void
restore_settings(const struct cd_job *job, const struct cd_device *device)
{
	struct cd_job restore = cd_within(job, RESTORE_MS);

	if (device->clone || !device->boot_ms || !cd_process_alive(device->emulator) ||
	    cd_settings_restore(&restore, device))
		return;
	cd_progress(
	    job, "the settings of %s were not put back: %s", device->avd, cd_error_message(job));
	cd_clear_error(&restore);
}

bool
cd_device_stop(struct cd_job *job, const struct cd_device *device)
{
	struct cd_device stopping = *device;
	struct cd_job stop = *job;

	stop.serial = device->serial;
	stop.deadline = cd_now() + STOP_MS;
	stop.ignores_signals = true;
	restore_settings(&stop, device);
	return cd_emulator_stop(&stop, device, device->ready) &&
	    cd_devices_locked(&stop, forget, &stopping);
}

void
cd_device_abandon(const struct cd_job *job, const struct cd_device *device)
{
	struct cd_job cleanup = cd_cleanup_job(job, STOP_MS);

	if (!cd_device_stop(&cleanup, device))
		cd_progress(job, "cannot stop %s: %s", device->serial, cd_error_message(&cleanup));
}

static bool
adjust_watcher(struct cd_job *job, void *unused)
{
	(void)unused;
	return cd_watcher_adjust(job);
}

bool
cd_sweep(struct cd_job *job, struct cd_list *swept)
{
	struct cd_devices devices;
	struct cd_process watcher;

	if (!cd_devices_load(job, &devices))
		return false;
	for (size_t i = 0; i < devices.count; i++) {
		struct cd_job about = *job;
		struct cd_device *device;

		if (cd_device_alive(&devices.items[i]))
			continue;
		/* Its cd-up may have made it ready, and ended, since that record was read. */
		about.serial = devices.items[i].serial;
		if (!cd_device_load(&about, &device))
			return false;
		if (!device || cd_device_alive(device))
			continue;
		if (!cd_device_stop(job, device))
			return false;
		if (swept)
			cd_list_add(job->arena, swept, device->serial);
	}
	if (!cd_watcher_find(job, &watcher))
		return false;
	return (devices.count ? watcher.pid > 0 : !cd_watcher_recorded(job->arena)) ||
	    cd_devices_locked(job, adjust_watcher, NULL);
}
