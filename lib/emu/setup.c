#include "emu/setup.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/file.h>
#include <unistd.h>

#include "emu/download.h"
#include "emu/host.h"
#include "emu/ini.h"
#include "emu/unzip.h"

static void
want(struct cd_job *job, struct cd_setup *setup, struct cd_wanted item)
{
	for (size_t i = 0; i < setup->count; i++)
		if (cd_equal(setup->items[i].path, item.path))
			return;
	*CD_PUSH(job->arena, setup->items, setup->count) = item;
}

void
cd_setup_want_tool(struct cd_job *job, struct cd_setup *setup, const char *name)
{
	want(job, setup,
	    (struct cd_wanted){
	        name, "repository2-3.xml", cd_equal(name, "emulator") ? "emulator" : "adb" });
}

bool
cd_setup_want_image(struct cd_job *job, struct cd_setup *setup, const char *name)
{
	const char *level, *tag;

	if (!cd_image_name_parse(job, name, &level, &tag))
		return false;
	tag = tag ? tag : "google_atd";
	/* From 37 on, levels have a minor number. */
	if (cd_revision_parse(level).major >= 37 && !strpbrk(level, ".-"))
		level = cd_fmt(job, "%s.0", level);

	size_t site_len = strlen(tag) - (cd_ends_with(tag, "_ps16k") ? strlen("_ps16k") : 0);
	const char *site =
	    cd_equal(tag, "default") ? "android" : cd_strndup(job->arena, tag, site_len);
	want(job, setup,
	    (struct cd_wanted){ cd_fmt(job, "system-images;android-%s;%s;" CD_HOST_ABI, level, tag),
	        cd_fmt(job, "sys-img/%s/sys-img2-3.xml", site), "system.img" });
	return true;
}

static const char *
package_dir(struct cd_job *job, const struct cd_setup *setup, const char *path)
{
	return cd_fmt(job, "%s/%s", setup->sdk,
	    cd_join(job->arena, cd_split(job->arena, path, ";").items, "/"));
}

static struct cd_revision
installed_revision(struct cd_job *job, const char *dir)
{
	struct cd_ini source = cd_ini_read(job->arena, cd_fmt(job, "%s/source.properties", dir));

	return cd_revision_parse(cd_ini_get(&source, "Pkg.Revision"));
}

static bool
load_manifest(struct cd_job *job, const struct cd_setup *setup, struct cd_wanted *item)
{
	const char *url = cd_fmt(job, "%s/%s", setup->repository, item->manifest_path);
	struct cd_manifest *manifest = CD_NEW(job->arena, struct cd_manifest, 1);
	struct cd_buf text;

	for (const struct cd_wanted *earlier = setup->items; earlier < item; earlier++)
		if (earlier->manifest && cd_equal(earlier->manifest_path, item->manifest_path)) {
			item->manifest = earlier->manifest;
			return true;
		}
	item->manifest = manifest;
	return cd_fetch_text(job, url, &text) && cd_manifest_parse(job, url, &text, manifest);
}

/* Name the API levels that exist of the same tag and ABI. */
static bool
not_offered(struct cd_job *job, const struct cd_wanted *item)
{
	const char *image = cd_after(item->path, "system-images;android-");
	struct cd_list levels = { 0 };

	for (size_t i = 0; image && i < item->manifest->package_count; i++) {
		const char *other =
		    cd_after(item->manifest->packages[i].path, "system-images;android-");
		if (other && cd_equal(strchr(other, ';'), strchr(image, ';')))
			cd_list_add(job->arena, &levels,
			    cd_strndup(job->arena, other, strcspn(other, ";")));
	}
	return cd_fail(job, levels.count ? CD_E_USAGE : CD_E_UNSUPPORTED, NULL,
	    "the repository has no stable %s for this host%s%s", item->path,
	    levels.count ? "; it has the levels " : "", cd_join(job->arena, levels.items, ", "));
}

static bool
resolve_one(struct cd_job *job, const struct cd_setup *setup, struct cd_wanted *item)
{
	const char *dir = package_dir(job, setup, item->path);
	struct cd_list files = { 0 };

	item->present = cd_file_exists(cd_fmt(job, "%s/%s", dir, item->proof));
	item->installed = installed_revision(job, dir);
	if (item->present && !setup->update)
		return true;
	if (!cd_dir_list(job, dir, &files))
		return false;
	if (files.count && !setup->update)
		return cd_fail(job, CD_E_REFUSED, "cd-setup --update, which replaces it",
		    "%s is there, but has no %s", dir, item->proof);
	if (!load_manifest(job, setup, item))
		return false;

	const struct cd_package *package = cd_manifest_package(item->manifest, item->path);
	if (!package)
		return not_offered(job, item);
	if (package->size <= 0 || !package->sha1 || strlen(package->sha1) != 40 ||
	    package->sha1[strspn(package->sha1, "0123456789abcdefABCDEF")] ||
	    (package->license && !cd_manifest_license(item->manifest, package->license)))
		return cd_fail(job, CD_E_UNEXPECTED, "cd-setup",
		    "the manifest lacks the size, SHA-1 or licence of %s", item->path);
	if (!item->present || cd_revision_compare(package->revision, item->installed) > 0)
		item->package = package;
	return true;
}

static bool
check_emulator_suffices(struct cd_job *job, const struct cd_setup *setup)
{
	struct cd_revision emulator = installed_revision(job, package_dir(job, setup, "emulator"));

	for (size_t i = 0; i < setup->count; i++) {
		const struct cd_package *package = setup->items[i].package;

		if (package && cd_equal(package->path, "emulator"))
			emulator = package->revision;
		if (package && emulator.major &&
		    cd_revision_compare(emulator, package->min_emulator) < 0)
			return cd_fail(job, CD_E_SDK, "cd-setup --update --only emulator",
			    "%s needs the emulator %s, and the SDK has %s", package->path,
			    cd_revision_format(job->arena, package->min_emulator),
			    cd_revision_format(job->arena, emulator));
	}
	return true;
}

bool
cd_setup_resolve(struct cd_job *job, struct cd_setup *setup)
{
	for (size_t i = 0; i < setup->count; i++)
		if (!resolve_one(job, setup, &setup->items[i]))
			return false;
	return check_emulator_suffices(job, setup);
}

static bool
fetch(struct cd_job *job, const struct cd_setup *setup, const struct cd_wanted *item,
    const char *archive)
{
	const struct cd_package *package = item->package;
	const char *manifest_url = cd_fmt(job, "%s/%s", setup->repository, item->manifest_path);
	const struct cd_download download = { strstr(package->url, "://")
		    ? package->url
		    : cd_path_beside(job->arena, manifest_url, package->url),
		archive, package->size, package->sha1, package->path };
	/* Unpacked, with holes, a package is about twice the size of its archive. */
	int64_t needed = 3 * package->size - cd_allocated_bytes(job, archive);
	int64_t room = cd_free_bytes(job->arena, setup->sdk);

	if (needed > room)
		return cd_fail(job, CD_CODE("no_space", CD_BROKEN),
		    "cd-setup --sdk DIR, on another disk",
		    "about %" PRId64 " MB are needed, and %s has %" PRId64 " MB free",
		    needed / 1000000, setup->sdk, room / 1000000);
	return cd_download(job, &download);
}

static bool
add_file(struct cd_job *job, const char *dir, const char *name, const char *text)
{
	return cd_file_write(job, cd_fmt(job, "%s/%s", dir, name), text, strlen(text), 0644);
}

/* A kill between the two renames leaves the package absent, and its archive at hand. */
static bool
move_into_place(struct cd_job *job, const char *staged, const char *dir, const char *old)
{
	if (!cd_make_dirs(job, cd_dirname(job->arena, dir), 0777))
		return false;
	if (cd_file_exists(dir) && rename(dir, old) != 0)
		return cd_fail_errno(job, CD_E_SYSTEM, "cannot replace %s", dir);
	if (rename(staged, dir) == 0)
		return true;
	cd_set_errno(job, CD_E_SYSTEM, "cannot make %s", dir);
	rename(old, dir);
	return false;
}

static bool
install_locked(struct cd_job *job, const struct cd_setup *setup, const struct cd_wanted *item)
{
	const char *work = cd_fmt(job, "%s/" CD_SETUP_WORK, setup->sdk);
	const char *archive = cd_fmt(job, "%s/%s.part", work, item->package->sha1);
	const char *scratch = cd_fmt(job, "%s/scratch", work);
	const char *staged = cd_fmt(job, "%s/new", scratch);
	const char *dir = package_dir(job, setup, item->path);

	/* Another cd-setup may have done it while this one waited. */
	if (!item->present && cd_file_exists(cd_fmt(job, "%s/%s", dir, item->proof)))
		return true;
	bool ok = cd_remove_tree(job, scratch) && cd_make_dirs(job, work, 0777) &&
	    fetch(job, setup, item, archive) && cd_unzip(job, archive, staged) &&
	    (cd_file_exists(cd_fmt(job, "%s/%s", staged, item->proof)) ||
	        cd_fail(job, CD_E_ARCHIVE, "cd-setup", "the archive has no %s", item->proof)) &&
	    add_file(job, staged, "package.xml",
	        cd_package_xml(job->arena, item->manifest, item->package)) &&
	    add_file(job, staged, CD_SETUP_MARKER, "version=1\n") &&
	    move_into_place(job, staged, dir, cd_fmt(job, "%s/old", scratch));

	struct cd_job cleanup = cd_cleanup_job(job, 60000);
	if (ok || cd_failed_with(job, CD_E_ARCHIVE))
		unlink(archive);
	cd_remove_tree(&cleanup, scratch);
	rmdir(work);
	return ok;
}

bool
cd_setup_install(struct cd_job *job, const struct cd_setup *setup, const struct cd_wanted *item)
{
	int lock;

	if (!cd_lock_folder(job, setup->sdk, LOCK_EX, &lock))
		return false;
	/* The emulator takes a folder for an SDK only if it has platforms/. */
	bool ok = cd_make_dirs(job, cd_fmt(job, "%s/platforms", setup->sdk), 0777) &&
	    install_locked(job, setup, item);
	cd_close(&lock);
	return ok || cd_fail_during(job, "%s", item->path);
}
