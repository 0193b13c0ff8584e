#include "emu/avd.h"

#include <sys/file.h>

#include "adb/adb.h"
#include "emu/discovery.h"
#include "emu/host.h"
#include "emu/settings.h"

#define MARKER "crewdeck.ini"

const char *
cd_emulator_home(struct cd_arena *arena)
{
	const char *const *names = CD_LIST("ANDROID_EMULATOR_HOME", "ANDROID_USER_HOME");
	const char *const *parents = CD_LIST("ANDROID_PREFS_ROOT", "ANDROID_SDK_HOME");

	for (; *names; names++)
		if (cd_env(*names))
			return cd_absolute(arena, cd_env(*names));
	/* ANDROID_SDK_HOME is often set to the SDK by mistake, and then holds no .android. */
	for (; *parents; parents++)
		if (cd_env(*parents) &&
		    cd_is_dir(cd_format(arena, "%s/.android", cd_env(*parents))))
			return cd_format(
			    arena, "%s/.android", cd_absolute(arena, cd_env(*parents)));
	return cd_home_path(arena, ".android");
}

const char *
cd_avd_home(struct cd_arena *arena)
{
	if (cd_env("ANDROID_AVD_HOME"))
		return cd_absolute(arena, cd_env("ANDROID_AVD_HOME"));
	return cd_format(arena, "%s/avd", cd_emulator_home(arena));
}

const char *
cd_avd_kind_name(enum cd_avd_kind kind)
{
	return CD_LIST("user", "base", "persistent")[kind];
}

const char *
cd_avd_dir(struct cd_arena *arena, const char *name)
{
	return cd_format(arena, "%s/%s.avd", cd_avd_home(arena), name);
}

static const char *
pointer_path(struct cd_job *job, const char *name)
{
	return cd_fmt(job, "%s/%s.ini", cd_avd_home(job->arena), name);
}

bool
cd_avd_check_name(struct cd_job *job, const char *name)
{
	size_t good =
	    strspn(name, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-");

	if (good && good <= 100 && !name[good] && name[0] != '-' && name[0] != '.')
		return true;
	return cd_fail(job, CD_E_USAGE, "cd-avd list",
	    "an AVD's name is up to 100 letters, digits, '.', '_' and '-', not \"%s\"", name);
}

bool
cd_avd_exists(struct cd_job *job, const char *name)
{
	return cd_file_exists(pointer_path(job, name));
}

static struct cd_spec
read_spec(struct cd_job *job, const char *dir)
{
	struct cd_ini config = cd_ini_read(job->arena, cd_fmt(job, "%s/config.ini", dir));
	const char *sysdir = cd_ini_get(&config, "image.sysdir.1");
	const char *ram = cd_ini_get(&config, "hw.ramSize");
	struct cd_spec spec = {
		.image.tag = cd_ini_get(&config, "tag.id"),
		.image.sysdir = sysdir,
		.cores = cd_ini_int(&config, "hw.cpu.ncore", 2),
		.ram_mb = cd_ini_int(&config, "hw.ramSize", 2048),
		.display = { cd_ini_int(&config, "hw.lcd.width", 0),
		    cd_ini_int(&config, "hw.lcd.height", 0),
		    cd_ini_int(&config, "hw.lcd.density", 0) },
	};

	if (ram && strpbrk(ram, "Gg") && spec.ram_mb < 1024)
		spec.ram_mb *= 1024;
	if (!sysdir)
		return spec;
	const char *level = strstr(sysdir, "/android-");
	level = level ? strchr(level, '-') + 1 : "";
	spec.image.level = cd_strndup(job->arena, level, strcspn(level, "/"));
	spec.image.api = cd_revision_parse(level).major;
	spec.image.dir =
	    sysdir[0] == '/' ? sysdir : cd_fmt(job, "%s/%s", cd_sdk_root(job->arena), sysdir);
	return spec;
}

bool
cd_avd_load(struct cd_job *job, const char *name, struct cd_avd *avd)
{
	if (strchr(name, '/') || !cd_avd_exists(job, name))
		return cd_fail(job, CD_E_USAGE, "cd-avd list", "no AVD is named \"%s\" in %s", name,
		    cd_avd_home(job->arena));

	/* The pointer's path is out of date when the folder came from a cache or another machine.
	 */
	struct cd_ini pointer = cd_ini_read(job->arena, pointer_path(job, name));
	const char *dir = cd_ini_get(&pointer, "path"), *beside = cd_avd_dir(job->arena, name);
	if (!dir || !cd_file_exists(cd_fmt(job, "%s/config.ini", dir)) ||
	    cd_file_exists(cd_fmt(job, "%s/" MARKER, beside)))
		dir = beside;

	*avd = (struct cd_avd){ name, dir, CD_AVD_USER, read_spec(job, dir),
		cd_ini_read(job->arena, cd_fmt(job, "%s/" MARKER, dir)) };
	const char *kind = cd_ini_get(&avd->marker, "kind");
	if (kind && dir == beside)
		avd->kind = cd_equal(kind, "base") ? CD_AVD_BASE : CD_AVD_PERSISTENT;
	return true;
}

bool
cd_avds_load(struct cd_job *job, struct cd_avd **avds, size_t *count)
{
	struct cd_list files = { 0 };

	*avds = NULL;
	*count = 0;
	if (!cd_dir_list(job, cd_avd_home(job->arena), &files))
		return false;
	for (size_t i = 0; i < files.count; i++) {
		const char *file = files.items[i];
		if (cd_ends_with(file, ".ini") &&
		    !cd_avd_load(job, cd_strndup(job->arena, file, strlen(file) - strlen(".ini")),
		        CD_PUSH(job->arena, *avds, *count)))
			return false;
	}
	return true;
}

bool
cd_avd_check_image(struct cd_job *job, const struct cd_avd *avd)
{
	const struct cd_image *image = &avd->spec.image;

	if (!image->dir)
		return cd_fail(
		    job, CD_E_SDK, "cd-avd list", "%s/config.ini names no system image", avd->dir);
	if (cd_file_exists(cd_fmt(job, "%s/system.img", image->dir)))
		return true;
	return cd_fail(job, CD_E_SDK,
	    cd_fmt(job, "cd-setup --images %d/%s", image->api, image->tag ? image->tag : "default"),
	    "%s needs the image %s, which is not installed", avd->name, image->sysdir);
}

struct cd_spec
cd_spec_for(const struct cd_image *image, int cores, int ram_mb)
{
	/* Below 896 MB a restart of the framework fails; API 31 is that much smaller. */
	int least = !cd_tag_is_atd(image->tag) ? 2048 : image->api <= 31 ? 768 : 896;

	return (struct cd_spec){ *image, cores ? cores : 2, ram_mb ? ram_mb : least,
		{ 1080, 2340, 420 } };
}

static const char *
config_text(struct cd_job *job, const char *name, const struct cd_spec *spec)
{
	const char *const *present = CD_LIST("gpu.enabled", "keyboard", "battery", "audioInput",
	    "audioOutput", "gps", "accelerometer", "accelerometer_uncalibrated", "gyroscope",
	    "sensors.gyroscope_uncalibrated", "sensors.humidity", "sensors.light",
	    "sensors.magnetic_field", "sensors.magnetic_field_uncalibrated", "sensors.orientation",
	    "sensors.pressure", "sensors.proximity", "sensors.temperature");
	struct cd_buf text = { .arena = job->arena };

	cd_buf_printf(&text,
	    "avd.ini.encoding=UTF-8\nAvdId=%s\navd.ini.displayname=%s\nPlayStore.enabled=%s\n"
	    "abi.type=" CD_HOST_ABI "\nhw.cpu.arch=%s\nimage.sysdir.1=%s\ntag.id=%s\n"
	    "hw.cpu.ncore=%d\nhw.ramSize=%d\ndisk.dataPartition.size=2G\n"
	    "hw.lcd.width=%d\nhw.lcd.height=%d\nhw.lcd.density=%d\n"
	    "hw.camera.back=emulated\nhw.camera.front=none\nhw.mainKeys=no\n",
	    name, name, strstr(spec->image.tag, "playstore") ? "true" : "false",
	    cd_equal(CD_HOST_ABI, "x86_64") ? "x86_64" : "arm64", spec->image.sysdir,
	    spec->image.tag, spec->cores, spec->ram_mb, spec->display.width, spec->display.height,
	    spec->display.density);
	for (; *present; present++)
		cd_buf_printf(&text, "hw.%s=yes\n", *present);
	return text.data;
}

static bool
write_text(struct cd_job *job, const char *path, const char *text)
{
	return cd_file_write(job, path, text, strlen(text), 0644);
}

bool
cd_avd_mark(struct cd_job *job, const char *name, enum cd_avd_kind kind, const char *lines)
{
	return write_text(job, cd_fmt(job, "%s/" MARKER, cd_avd_dir(job->arena, name)),
	    cd_fmt(job, "version=1\nkind=%s\n%s", cd_avd_kind_name(kind), lines));
}

/* Remove the files of a folder that `goes` picks. */
static bool
remove_files(struct cd_job *job, const char *dir, bool (*goes)(const char *file))
{
	struct cd_list files = { 0 };

	if (!cd_dir_list(job, dir, &files))
		return false;
	for (size_t i = 0; i < files.count; i++)
		if (goes(files.items[i]) &&
		    !cd_remove_tree(job, cd_fmt(job, "%s/%s", dir, files.items[i])))
			return false;
	return true;
}

static bool
is_not_marker(const char *file)
{
	return !cd_equal(file, MARKER);
}

static bool
is_user_data(const char *file)
{
	return cd_equal(file, "snapshots") || cd_after(file, "userdata-qemu.img") ||
	    cd_after(file, "cache.img") || cd_after(file, "encryptionkey.img") ||
	    cd_equal(file, "sdcard.img.qcow2");
}

bool
cd_avd_write(
    struct cd_job *job, const char *name, enum cd_avd_kind kind, const struct cd_spec *spec)
{
	const char *dir = cd_avd_dir(job->arena, name);

	if (!cd_file_exists(cd_fmt(job, "%s/" MARKER, dir)) &&
	    (cd_avd_exists(job, name) || cd_file_exists(cd_fmt(job, "%s/config.ini", dir))))
		return cd_fail(job, CD_E_REFUSED, cd_fmt(job, "cd-avd remove %s", name),
		    "an AVD that crewdeck did not make is named %s", name);
	/* The marker comes first, so that whatever a kill leaves behind is known to be ours. */
	return cd_make_dirs(job, dir, 0777) && cd_avd_mark(job, name, kind, "") &&
	    remove_files(job, dir, is_not_marker) &&
	    write_text(job, cd_fmt(job, "%s/config.ini", dir), config_text(job, name, spec)) &&
	    write_text(job, pointer_path(job, name),
	        cd_fmt(job,
	            "avd.ini.encoding=UTF-8\npath=%s\npath.rel=avd/%s.avd\ntarget=android-%s\n",
	            dir, name, spec->image.level));
}

bool
cd_avd_check_stopped(struct cd_job *job, const char *name)
{
	struct cd_list serials;

	if (!cd_avd_serials(job, name, CD_LAUNCHED, &serials))
		return false;
	return !serials.count ||
	    cd_fail(job, CD_E_BUSY, "cd-ls", "%s is running as %s", name,
	        cd_join(job->arena, serials.items, ", "));
}

static bool
delete_stopped(struct cd_job *job, const struct cd_avd *avd, bool whole)
{
	int lock;

	if (!cd_lock_folder(job, avd->dir, LOCK_EX, &lock))
		return false;
	bool ok = cd_avd_check_stopped(job, avd->name) &&
	    (whole ? cd_remove_tree(job, pointer_path(job, avd->name)) &&
	                cd_remove_tree(job, avd->dir)
	           : remove_files(job, avd->dir, is_user_data)) &&
	    cd_settings_forget(job, avd->name);
	cd_close(&lock);
	return ok;
}

bool
cd_avd_wipe(struct cd_job *job, const struct cd_avd *avd)
{
	return delete_stopped(job, avd, false);
}

bool
cd_avd_remove(struct cd_job *job, const struct cd_avd *avd)
{
	return delete_stopped(job, avd, true);
}
