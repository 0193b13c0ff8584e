#include "emu/sdk.h"

#include <sys/file.h>
#include <unistd.h>

#include "adb/adb.h"
#include "emu/host.h"
#include "emu/ini.h"

struct cd_revision
cd_revision_parse(const char *text)
{
	int parts[3] = { 0 };
	char *end;

	for (size_t i = 0; text && i < CD_COUNT(parts); i++) {
		parts[i] = (int)(strtol(text, &end, 10) % 100000000);
		text = *end == '.' ? end + 1 : NULL;
	}
	return (struct cd_revision){ parts[0], parts[1], parts[2] };
}

int
cd_revision_compare(struct cd_revision a, struct cd_revision b)
{
	if (a.major != b.major)
		return a.major - b.major;
	return a.minor != b.minor ? a.minor - b.minor : a.micro - b.micro;
}

const char *
cd_revision_format(struct cd_arena *arena, struct cd_revision revision)
{
	return cd_format(arena, "%d.%d.%d", revision.major, revision.minor, revision.micro);
}

bool
cd_emulator_find(struct cd_job *job, struct cd_emulator *emulator)
{
	const char *root = cd_absolute(job->arena, cd_sdk_root(job->arena));
	struct cd_ini source =
	    cd_ini_read(job->arena, cd_fmt(job, "%s/emulator/source.properties", root));
	const char *build = cd_ini_get(&source, "Pkg.BuildId");

	emulator->program = cd_fmt(job, "%s/emulator/emulator", root);
	if (access(emulator->program, X_OK) != 0)
		return cd_fail(job, CD_E_SDK, "cd-setup", "the SDK in %s has no emulator", root);
	emulator->revision = cd_revision_parse(cd_ini_get(&source, "Pkg.Revision"));
	emulator->build = cd_revision_format(job->arena, emulator->revision);
	if (build)
		emulator->build = cd_fmt(job, "%s (%s)", emulator->build, build);
	return true;
}

bool
cd_emulator_check_acceleration(
    struct cd_job *job, const struct cd_emulator *emulator, const char **how)
{
	struct cd_command check = { .argv = CD_LIST(emulator->program, "-accel-check"),
		.err = CD_STDIO_STDOUT };
	struct cd_captured result;
	struct cd_list words = { 0 };

	if (!cd_capture(job, &check, NULL, &result))
		return false;
	/* The answer is framed: "accel:", a number, the message, "accel". */
	struct cd_list lines = cd_split(job->arena, cd_buf_str(&result.out), "\r\n");
	for (size_t i = 0; i < lines.count; i++)
		if (!cd_after(lines.items[i], "accel") && strlen(lines.items[i]) > 2)
			cd_list_add(job->arena, &words, lines.items[i]);
	*how = cd_join(job->arena, words.items, " ");
	if (result.status == 0)
		return true;
	if (result.status >= 126)
		return cd_fail(job, CD_E_SDK, "cd-doctor", "the emulator does not run: %s", *how);
	return cd_fail(job, CD_E_NO_ACCELERATION,
	    cd_file_exists("/dev/kvm") ? "sudo usermod -aG kvm $USER, then log in again"
	                               : "turn on virtualization in the firmware or the VM",
	    "the emulator has no hardware acceleration: %s", *how);
}

bool
cd_tag_is_atd(const char *tag)
{
	return tag && cd_ends_with(tag, "_atd");
}

static int
tag_weight(const char *tag)
{
	int known = cd_index_of(CD_LIST("google_atd", "aosp_atd", "google_apis", "default"), tag);

	return known < 0 ? 100 : known;
}

static int
compare_images(const void *left, const void *right)
{
	const struct cd_image *a = left, *b = right;

	if (a->api != b->api)
		return a->api - b->api;
	int lighter = tag_weight(a->tag) - tag_weight(b->tag);
	return lighter ? lighter : strcmp(a->sysdir, b->sysdir);
}

static bool
list_level(struct cd_job *job, const char *root, const char *level, struct cd_images *images)
{
	const char *folder = cd_fmt(job, "system-images/android-%s", level);
	struct cd_list tags = { 0 };

	if (!cd_dir_list(job, cd_fmt(job, "%s/%s", root, folder), &tags))
		return false;
	for (size_t i = 0; i < tags.count; i++) {
		struct cd_image image = { level, cd_revision_parse(level).major, tags.items[i] };

		image.sysdir = cd_fmt(job, "%s/%s/" CD_HOST_ABI "/", folder, image.tag);
		image.dir = cd_fmt(job, "%s/%s", root, image.sysdir);
		if (image.api > 0 && cd_file_exists(cd_fmt(job, "%ssystem.img", image.dir)))
			*CD_PUSH(job->arena, images->items, images->count) = image;
	}
	return true;
}

bool
cd_images_list(struct cd_job *job, struct cd_images *images)
{
	const char *root = cd_absolute(job->arena, cd_sdk_root(job->arena));
	struct cd_list folders = { 0 };

	*images = (struct cd_images){ 0 };
	if (!cd_dir_list(job, cd_fmt(job, "%s/system-images", root), &folders))
		return false;
	for (size_t i = 0; i < folders.count; i++) {
		const char *level = cd_after(folders.items[i], "android-");
		if (level && !list_level(job, root, level, images))
			return false;
	}
	if (images->count)
		qsort(images->items, images->count, sizeof *images->items, compare_images);
	return true;
}

static struct cd_images
filter(struct cd_arena *arena, const struct cd_images *all, int api, const char *tag, bool only_atd)
{
	struct cd_images kept = { 0 };

	for (size_t i = 0; i < all->count; i++) {
		const struct cd_image *image = &all->items[i];
		if ((!api || image->api == api) && (!tag || cd_equal(image->tag, tag)) &&
		    (!only_atd || cd_tag_is_atd(image->tag)) &&
		    (!kept.count || kept.items[kept.count - 1].api != image->api))
			*CD_PUSH(arena, kept.items, kept.count) = *image;
	}
	return kept;
}

bool
cd_images_choose(struct cd_job *job, int api, const char *tag, struct cd_images *images)
{
	struct cd_images all;

	if (!cd_images_list(job, &all))
		return false;
	*images = filter(job->arena, &all, api, tag, true);
	if (!images->count)
		*images = filter(job->arena, &all, api, tag, false);
	if (images->count)
		return true;
	return cd_fail(job, CD_E_SDK,
	    cd_fmt(job, "cd-setup --images %d/%s", api ? api : 34, tag ? tag : "google_atd"),
	    "the SDK in %s has no %s image%s", cd_sdk_root(job->arena), tag ? tag : "system",
	    api ? cd_fmt(job, " of API %d", api) : "");
}

bool
cd_image_name_parse(struct cd_job *job, const char *text, const char **level, const char **tag)
{
	const char *name = cd_after(text, "android-") ? cd_after(text, "android-") : text;
	struct cd_list parts = cd_split(job->arena, name, "/");

	if (!parts.count || parts.count > 2 || cd_revision_parse(parts.items[0]).major <= 0 ||
	    name[strspn(name, "0123456789abcdefghijklmnopqrstuvwxyz_-./")] || strstr(name, ".."))
		return cd_fail(job, CD_E_USAGE, NULL,
		    "an image is API or API/TAG, such as 34/google_atd, not \"%s\"", text);
	*level = parts.items[0];
	*tag = parts.items[1];
	return true;
}

bool
cd_image_named(struct cd_job *job, const char *text, struct cd_image *image)
{
	struct cd_images images;
	const char *level, *tag;

	if (!cd_image_name_parse(job, text, &level, &tag) ||
	    !cd_images_choose(job, cd_revision_parse(level).major, tag, &images))
		return false;
	*image = images.items[0];
	return true;
}

static bool
make_adb_key(struct cd_job *job, const char *private)
{
	const char *adb = cd_adb_program(job->arena);
	struct cd_captured result;

	if (!adb)
		return cd_fail(job, CD_E_SDK, "cd-setup", "there is no adb in the SDK or on PATH");
	struct cd_command keygen = { .argv = CD_LIST(adb, "keygen", private) };
	if (!cd_capture(job, &keygen, NULL, &result))
		return false;
	return result.status == 0 ||
	    cd_fail(job, CD_E_SDK, "cd-doctor", "adb keygen: %s", cd_buf_str(&result.err));
}

bool
cd_adb_key(struct cd_job *job, const char **key)
{
	const char *private = cd_home_path(job->arena, ".android/adbkey");
	int lock;

	if (!cd_lock_folder(job, cd_dirname(job->arena, private), LOCK_EX, &lock))
		return false;
	bool ok = cd_file_exists(private) || make_adb_key(job, private);
	*key = cd_read_if_there(job->arena, private);
	cd_close(&lock);
	return ok;
}
