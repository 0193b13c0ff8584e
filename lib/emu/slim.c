#include "emu/slim.h"

#include <sys/stat.h>
#include <unistd.h>

#include "emu/base.h"
#include "emu/discovery.h"
#include "emu/host.h"
#include "emu/setup.h"
#include "emu/sparse.h"
#include "emu/stop.h"

static void
report(struct cd_job *job, const char *what, const char *path, int64_t freed, int64_t *total)
{
	*total += freed;
	if (freed > 0)
		cd_emit(job, "slimmed", CD_STR("what", what), CD_STR("path", path),
		    CD_INT("freedBytes", freed),
		    CD_TEXT(cd_fmt(job, "%s freed: %s", cd_size_format(job->arena, freed), path)));
}

static bool
slim_image(struct cd_job *job, const struct cd_image *image, int64_t *total)
{
	struct cd_list files = { 0 };

	if (!cd_dir_list(job, image->dir, &files))
		return false;
	for (size_t i = 0; i < files.count; i++) {
		const char *path = cd_fmt(job, "%s%s", image->dir, files.items[i]);
		int64_t freed;

		if (!cd_ends_with(path, ".img"))
			continue;
		if (!cd_sparse_rewrite(job, path, &freed))
			return false;
		report(job, "image", path, freed, total);
	}
	return true;
}

static bool
slim_images(struct cd_job *job, struct cd_list named, int64_t *total)
{
	struct cd_images images;

	for (size_t i = 0; i < named.count; i++) {
		struct cd_image image;
		if (!cd_image_named(job, named.items[i], &image) || !slim_image(job, &image, total))
			return false;
	}
	if (!cd_images_list(job, &images))
		return false;
	for (size_t i = 0; i < images.count; i++)
		if (cd_file_exists(cd_fmt(job, "%s" CD_SETUP_MARKER, images.items[i].dir)) &&
		    !slim_image(job, &images.items[i], total))
			return false;
	return true;
}

static bool
slim_bases(struct cd_job *job, int64_t *total)
{
	struct cd_avd *avds;
	size_t count;

	if (!cd_avds_load(job, &avds, &count))
		return false;
	for (const struct cd_avd *avd = avds; avd && avd < avds + count; avd++) {
		struct cd_base_status status;

		if (avd->kind != CD_AVD_BASE)
			continue;
		if (!cd_base_status_of(job, avd, &status))
			return false;
		int64_t held = cd_allocated_bytes(job, avd->dir);
		if (status.stale && !cd_avd_remove(job, avd))
			return false;
		report(job, "base", avd->dir, status.stale ? held : 0, total);
	}
	return true;
}

bool
cd_overlays_list(struct cd_job *job, struct cd_list *paths)
{
	const char *user = cd_env("USER") ? cd_env("USER") : "unknown";
	const char *folder =
	    cd_env("ANDROID_TMP") ? cd_env("ANDROID_TMP") : cd_fmt(job, "/tmp/android-%s", user);
	struct cd_list names = { 0 };

	*paths = (struct cd_list){ 0 };
	if (access(folder, R_OK) == 0 && !cd_dir_list(job, folder, &names))
		return false;
	for (size_t i = 0; i < names.count; i++) {
		const char *path = cd_fmt(job, "%s/%s", folder, names.items[i]);
		const char *random = cd_after(names.items[i], "emulator-");
		struct stat file;

		/* The names come from mkstemp, with or without an ending such as .qcow2. */
		if (random && strcspn(random, ".") == strlen("XXXXXX") && lstat(path, &file) == 0 &&
		    S_ISREG(file.st_mode) && file.st_uid == getuid())
			cd_list_add(job->arena, paths, path);
	}
	return true;
}

static bool
remove_overlays(struct cd_job *job, int64_t *total)
{
	struct cd_list paths;

	if (!cd_overlays_list(job, &paths))
		return false;
	for (size_t i = 0; i < paths.count; i++) {
		int64_t held = cd_allocated_bytes(job, paths.items[i]);

		if (!cd_remove_tree(job, paths.items[i]))
			return false;
		report(job, "overlay", paths.items[i], held, total);
	}
	return true;
}

bool
cd_slim(struct cd_job *job, struct cd_list named)
{
	struct cd_announced *announced;
	struct cd_devices devices;
	int64_t total = 0;
	size_t count;

	if (!cd_sweep(job, NULL) || !cd_devices_load(job, &devices) ||
	    !cd_discover(job, &announced, &count))
		return false;
	if (devices.count || count)
		return cd_fail(job, CD_E_BUSY, "cd-ls",
		    "%s is running, and may be using those files",
		    devices.count ? devices.items[0].serial : announced[0].serial);
	return slim_images(job, named, &total) && slim_bases(job, &total) &&
	    remove_overlays(job, &total) &&
	    cd_emit(job, "slim", CD_INT("freedBytes", total),
	        CD_TEXT(cd_fmt(job, "%s freed in all", cd_size_format(job->arena, total))));
}
