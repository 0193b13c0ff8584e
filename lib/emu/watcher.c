#include "emu/watcher.h"

#include <signal.h>
#include <unistd.h>

#include "emu/host.h"
#include "emu/resident.h"
#include "emu/stop.h"

#define RECORD "watcher.json"

enum { VERSION = 1, ROUND_MS = 600000 };

bool
cd_watcher_find(struct cd_job *job, struct cd_process *watcher)
{
	const struct cd_json *root;

	if (!cd_state_read(job, RECORD, VERSION, &root))
		return false;
	*watcher = (struct cd_process){ (pid_t)cd_json_get_int(root, "pid", 0),
		cd_json_get_int(root, "start", 0) };
	if (!cd_process_alive(*watcher))
		watcher->pid = 0;
	return true;
}

bool
cd_watcher_recorded(struct cd_arena *arena)
{
	return cd_file_exists(cd_state_path(arena, RECORD));
}

static bool
record(struct cd_job *job, struct cd_process process, void *unused)
{
	(void)unused;
	return cd_state_write(job, RECORD, VERSION,
	    CD_FIELDS(CD_INT("pid", process.pid), CD_INT("start", process.start)));
}

static bool
start(struct cd_job *job)
{
	const char *state = cd_dirname(job->arena, cd_state_path(job->arena, RECORD));
	const struct cd_resident watcher = {
		.argv = CD_LIST(cd_sibling(job->arena, "cd-down"), "--watch"),
		.env = CD_LIST(cd_fmt(job, "CD_STATE_DIR=%s", cd_absolute(job->arena, state))),
		.record = record,
	};

	return cd_resident_start(job, &watcher);
}

bool
cd_watcher_adjust(struct cd_job *job)
{
	struct cd_list serials = { 0 };
	struct cd_process watcher;

	if (!cd_state_list(job, "devices", &serials) || !cd_watcher_find(job, &watcher))
		return false;
	if (serials.count)
		return watcher.pid || start(job);
	/* With no devices it has nothing in hand. It ends by itself when it is the caller. */
	if (watcher.pid != getpid() && !cd_resident_reap(job, watcher, NULL, 0))
		return false;
	return cd_remove_tree(job, cd_state_path(job->arena, RECORD));
}

/* One device's trouble must not keep the watcher from the others, and nobody reads its errors. */
static void
patrol(struct cd_job *job, cd_body *stop)
{
	struct cd_devices devices;

	if (!cd_sweep(job, NULL))
		cd_clear_error(job);
	if (!cd_devices_load(job, &devices))
		return;
	for (size_t i = 0; i < devices.count; i++) {
		const struct cd_device *device = &devices.items[i];

		job->serial = device->serial;
		if (device->ready && device->idle_ms && cd_device_idle_ms(job) >= device->idle_ms &&
		    !stop(job, device))
			cd_clear_error(job);
	}
}

bool
cd_watcher_run(struct cd_job *job, cd_body *stop)
{
	struct cd_arena arena = { 0 };
	struct cd_process watcher;
	bool ok;

	job->deadline = CD_FOREVER;
	for (;;) {
		struct cd_job round = *job;

		cd_arena_reset(&arena);
		round.arena = &arena;
		ok = cd_watcher_find(&round, &watcher) &&
		    (watcher.pid != getpid() ||
		        (cd_wait_out(&round, cd_setting_ms("CD_WATCH_MS", 30000)) &&
		            cd_watcher_find(&round, &watcher)));
		if (!ok || watcher.pid != getpid())
			break;
		round = cd_within(&round, ROUND_MS);
		patrol(&round, stop);
		cd_clear_error(&round);
	}
	cd_arena_free(&arena);
	return ok;
}
