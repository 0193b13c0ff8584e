#include "emu/base.h"

#include <inttypes.h>
#include <sys/file.h>
#include <sys/stat.h>

#include "adb/shell.h"
#include "emu/console.h"
#include "emu/host.h"
#include "emu/identity.h"
#include "emu/root.h"
#include "emu/stop.h"

/* About one snapshot in four gives clones that never come online. */
enum { BUILD_TRIES = 3, SAVE_MS = 120000 };

const char *
cd_base_name(struct cd_arena *arena, const struct cd_spec *spec)
{
	return cd_format(arena, "crewdeck-%s-%s-r%d-c%d%s", spec->image.level, spec->image.tag,
	    spec->ram_mb, spec->cores, cd_equal(cd_gpu_mode(), "host") ? "-gpu" : "");
}

static const char *
digest(struct cd_job *job, const char *text)
{
	return cd_fmt(job, "%016" PRIx64, cd_hash_bytes(0, text, strlen(text)));
}

/* No file times or paths, so that a copy restored from a cache is the same image. */
static const char *
describe_image(struct cd_job *job, const struct cd_image *image)
{
	struct cd_ini source =
	    cd_ini_read(job->arena, cd_fmt(job, "%ssource.properties", image->dir));
	const char *build = cd_read_if_there(job->arena, cd_fmt(job, "%sbuild.prop", image->dir));
	struct stat system = { 0 };

	stat(cd_fmt(job, "%ssystem.img", image->dir), &system);
	return cd_fmt(job, "%s/%s/" CD_HOST_ABI " revision %d (%.8s)", image->level, image->tag,
	    cd_ini_int(&source, "Pkg.Revision", 0),
	    digest(job, cd_fmt(job, "%jd %s", (intmax_t)system.st_size, build)));
}

struct part {
	const char *key, *what, *value;
};

static const char *
find_mismatch(struct cd_job *job, const char *name, const struct part *parts)
{
	struct cd_avd avd;

	if (!cd_avd_exists(job, name) || !cd_avd_load(job, name, &avd))
		return "there is none yet";
	for (; parts->key; parts++) {
		const char *was = cd_ini_get(&avd.marker, parts->key);
		if (!was)
			return "the last one was not finished";
		if (!cd_equal(was, parts->value))
			return cd_fmt(
			    job, "%s changed from %s to %s", parts->what, was, parts->value);
	}
	if (!cd_file_exists(cd_fmt(job, "%s/snapshots/default_boot/ram.bin", avd.dir)))
		return "its memory image is missing";
	/* One that the emulator refuses still boots, only slowly, so it serves while it is in use.
	 */
	if (cd_ini_get(&avd.marker, "refused") && cd_avd_check_stopped(job, name))
		return "the emulator could not load it";
	cd_clear_error(job);
	return NULL;
}

static bool
assess(struct cd_job *job, const char *name, const struct cd_emulator *emulator,
    const struct cd_spec *spec, struct cd_base_status *status)
{
	struct cd_buf lines = { .arena = job->arena };
	const char *adb_key;

	if (!cd_adb_key(job, &adb_key))
		return false;
	const char *hardware = cd_fmt(job, "%d cores, %d MB, gpu %s, %s", spec->cores, spec->ram_mb,
	    cd_gpu_mode(), cd_emulator_features(emulator));
	const struct part parts[] = {
		{ "emulator", "the emulator", emulator->build },
		{ "image", "the system image", describe_image(job, &spec->image) },
		{ "adbKey", "adb's key", digest(job, adb_key) },
		{ cd_equal(name, cd_base_name(job->arena, spec)) ? "spec" : NULL, "the hardware",
		    hardware },
		{ 0 },
	};
	for (const struct part *part = parts; part->key; part++)
		cd_buf_printf(&lines, "%s=%s\n", part->key, part->value);
	*status = (struct cd_base_status){ digest(job, lines.data), lines.data,
		find_mismatch(job, name, parts) };
	return true;
}

bool
cd_base_status(struct cd_job *job, const struct cd_emulator *emulator, const struct cd_spec *spec,
    struct cd_base_status *status)
{
	return assess(job, cd_base_name(job->arena, spec), emulator, spec, status);
}

bool
cd_base_status_of(struct cd_job *job, const struct cd_avd *avd, struct cd_base_status *status)
{
	struct cd_emulator emulator;

	if (cd_emulator_find(job, &emulator) && cd_avd_check_image(job, avd))
		return assess(job, avd->name, &emulator, &avd->spec, status);
	*status = (struct cd_base_status){ .stale = cd_strdup(job->arena, cd_error_message(job)) };
	cd_clear_error(job);
	return true;
}

/* adbd is root in the snapshot, since restarting it in a clone can leave that offline for good.
 * Apps only draw if they start after the property is set, so it is set at once. */
static bool
prepare_guest(struct cd_job *job, struct cd_boot *boot)
{
	int64_t settle = cd_setting_ms("CD_BASE_SETTLE_MS", 10000);
	struct cd_captured ignored;

	boot->stage = "preparing the base";
	if (!cd_shell_read(job, "setprop debug.hwui.drawing_enabled 1", &ignored) ||
	    !cd_wait_out(job, settle))
		return false;
	if (cd_root_set(job, true)) {
		if (!cd_identity_clear(job, boot))
			return false;
	} else if (cd_failed_with(job, CD_E_NO_ROOT)) {
		cd_clear_error(job);
	} else {
		return false;
	}
	return cd_wait_out(job, settle) &&
	    cd_shell_read(job, "sync; echo 3 >/proc/sys/vm/drop_caches", &ignored);
}

static bool
build(struct cd_job *job, struct cd_boot *boot)
{
	if (!cd_avd_write(job, boot->device->avd, CD_AVD_BASE, &boot->spec) ||
	    !cd_boot_launch(job, boot, CD_LAUNCH_BASE) || !cd_boot_await(job, boot) ||
	    !prepare_guest(job, boot))
		return false;

	struct cd_job save = cd_within(job, SAVE_MS);
	boot->stage = "saving the base snapshot";
	return cd_console(&save, "avd snapshot save default_boot", NULL) &&
	    cd_emulator_stop(job, boot->device, true);
}

/* The emulator boots cold when it cannot load a snapshot, and only its log says so. */
static bool
snapshot_was_refused(struct cd_job *job)
{
	return strstr(cd_read_if_there(job->arena, cd_device_log(job)), "Failed to load snapshot");
}

static bool
build_until_a_clone_boots(struct cd_job *job, struct cd_boot *boot, const char *parts)
{
	for (int tries = 1;; tries++) {
		if (!build(job, boot) || !cd_boot_launch(job, boot, CD_LAUNCH_CLONE))
			return false;

		struct cd_job trial = cd_within(job, cd_setting_ms("CD_TRIAL_MS", 90000));
		if (cd_boot_await(&trial, boot))
			return cd_avd_mark(job, boot->device->avd, CD_AVD_BASE, parts);
		if (tries == BUILD_TRIES || !cd_failed_with(job, CD_E_TIMEOUT) ||
		    !cd_remaining(job))
			return false;
		cd_clear_error(job);
		cd_progress(
		    job, "a trial clone got stuck %s; building the snapshot again", boot->stage);
		if (!cd_emulator_stop(job, boot->device, false))
			return false;
	}
}

static bool
rebuild(struct cd_job *job, struct cd_boot *boot, const struct cd_base_status *status)
{
	const char *name = boot->device->avd;

	if (!cd_avd_check_stopped(job, name))
		return cd_fail_during(job, "the snapshot must be rebuilt (%s)", status->stale);
	cd_progress(
	    job, "building the snapshot of %s, which takes minutes: %s", name, status->stale);
	return build_until_a_clone_boots(job, boot, status->parts);
}

/* Take the base's lock: shared if its snapshot is good, else exclusive. */
static bool
lock_base(struct cd_job *job, struct cd_boot *boot, struct cd_base_status *status, int *lock)
{
	const char *dir = cd_avd_dir(job->arena, boot->device->avd);

	if (!cd_lock_folder(job, dir, LOCK_SH, lock) ||
	    !cd_base_status(job, boot->emulator, &boot->spec, status))
		return false;
	if (!status->stale)
		return true;
	cd_close(lock);
	return cd_lock_folder(job, dir, LOCK_EX, lock) &&
	    cd_base_status(job, boot->emulator, &boot->spec, status);
}

bool
cd_base_boot_clone(struct cd_job *job, struct cd_boot *boot)
{
	struct cd_base_status status = { 0 };
	int lock = -1;

	bool ok = lock_base(job, boot, &status, &lock) &&
	    (status.stale ? rebuild(job, boot, &status)
	                  : cd_boot_launch(job, boot, CD_LAUNCH_CLONE));
	cd_close(&lock);
	if (!ok || status.stale)
		return ok;
	if (!cd_boot_await(job, boot))
		return false;
	if (!snapshot_was_refused(job))
		return true;
	cd_progress(job, "the emulator could not load the snapshot, so this boot was cold");
	return cd_avd_mark(
	    job, boot->device->avd, CD_AVD_BASE, cd_fmt(job, "%srefused=yes\n", status.parts));
}
