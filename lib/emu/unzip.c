#include "emu/unzip.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zip.h>

#include "emu/sparse.h"

struct entry {
	zip_uint64_t index, size;
	const char *name;   /* in the archive */
	const char *target; /* on the disk */
	size_t depth;       /* folders between the top folder and it */
	mode_t mode;
};

struct archive {
	zip_t *zip;
	const char *dir;
	const char *top;
	char *block;
};

static bool
refuse(struct cd_job *job, const struct entry *entry, const char *why)
{
	return cd_fail(
	    job, CD_E_ARCHIVE, "cd-setup", "the archive's entry %s %s", entry->name, why);
}

static bool
describe(struct cd_job *job, struct archive *archive, zip_uint64_t index, struct entry *entry)
{
	zip_uint32_t attributes = 0;
	zip_uint8_t system = 0;
	zip_stat_t stat;

	if (zip_stat_index(archive->zip, index, 0, &stat) != 0)
		return cd_fail(job, CD_E_ARCHIVE, "cd-setup", "%s", zip_strerror(archive->zip));
	zip_file_get_external_attributes(archive->zip, index, 0, &system, &attributes);
	*entry = (struct entry){ index, stat.size, stat.name,
		.mode = system == ZIP_OPSYS_UNIX ? (mode_t)(attributes >> 16) : 0 };
	if (cd_ends_with(entry->name, "/"))
		entry->mode = S_IFDIR;

	struct cd_list parts = cd_split(job->arena, entry->name, "/");
	if (!parts.count || entry->name[0] == '/' || cd_index_of(parts.items, "..") >= 0 ||
	    cd_index_of(parts.items, ".") >= 0)
		return refuse(job, entry, "leads out of its folder");
	archive->top = archive->top ? archive->top : parts.items[0];
	if (!cd_equal(parts.items[0], archive->top) || (parts.count == 1 && !S_ISDIR(entry->mode)))
		return refuse(job, entry, "is not in the one top folder");
	entry->depth = parts.count > 1 ? parts.count - 2 : 0;
	entry->target =
	    cd_fmt(job, "%s/%s", archive->dir, cd_join(job->arena, parts.items + 1, "/"));
	return true;
}

static bool
copy_out(struct cd_job *job, struct archive *archive, const struct entry *entry, zip_file_t *from,
    int to)
{
	zip_uint64_t total = 0;
	zip_int64_t got;

	while ((got = zip_fread(from, archive->block, CD_SPARSE_BLOCK)) > 0) {
		total += (zip_uint64_t)got;
		if (total > entry->size)
			return refuse(job, entry, "is longer than it says");
		if (!cd_sparse_append(job, to, entry->target, archive->block, (size_t)got))
			return false;
	}
	if (got < 0)
		return refuse(job, entry, cd_fmt(job, "is damaged: %s", zip_file_strerror(from)));
	return cd_sparse_finish(job, to, entry->target);
}

static bool
make_file(struct cd_job *job, struct archive *archive, const struct entry *entry, zip_file_t *from)
{
	mode_t mode = entry->mode & 0777 ? (entry->mode & 0777) | 0600 : 0644;
	int fd = open(entry->target, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);

	if (fd < 0)
		return cd_fail_errno(job, CD_E_SYSTEM, "cannot write %s", entry->target);
	bool ok = copy_out(job, archive, entry, from, fd);
	if (close(fd) != 0 && ok)
		return cd_fail_errno(job, CD_E_SYSTEM, "cannot write %s", entry->target);
	return ok;
}

/* A link may go up, as far as the top folder, and then only down: a ".." after a name could
 * follow another link. */
static bool
make_link(struct cd_job *job, struct archive *archive, const struct entry *entry, zip_file_t *from)
{
	zip_int64_t got = zip_fread(from, archive->block, CD_SPARSE_BLOCK);
	const char *points_to = cd_strndup(job->arena, archive->block, got > 0 ? (size_t)got : 0);
	struct cd_list parts = cd_split(job->arena, points_to, "/");
	size_t ups = 0;

	while (ups < parts.count && cd_equal(parts.items[ups], ".."))
		ups++;
	if (!parts.count || points_to[0] == '/' || ups > entry->depth ||
	    cd_index_of(parts.items + ups, "..") >= 0)
		return refuse(job, entry, "is a link that leads out of its folder");
	if (symlink(points_to, entry->target) == 0)
		return true;
	return errno == EEXIST ? refuse(job, entry, "is both a link and something else")
	                       : cd_fail_errno(job, CD_E_SYSTEM, "cannot write %s", entry->target);
}

static bool
extract(struct cd_job *job, struct archive *archive, const struct entry *entry)
{
	zip_file_t *from = zip_fopen_index(archive->zip, entry->index, 0);

	if (!from)
		return refuse(
		    job, entry, cd_fmt(job, "is damaged: %s", zip_strerror(archive->zip)));
	bool ok = (S_ISLNK(entry->mode) ? make_link : make_file)(job, archive, entry, from);
	zip_fclose(from);
	return ok;
}

/* Every folder is made before any link is, so that no path to a file can pass through a link. */
static bool
unpack(struct cd_job *job, struct archive *archive)
{
	size_t count = (size_t)zip_get_num_entries(archive->zip, 0);
	struct entry *entries = CD_NEW(job->arena, struct entry, count + 1);

	for (size_t i = 0; i < count; i++) {
		struct entry *entry = &entries[i];
		if (!describe(job, archive, i, entry) ||
		    !cd_make_dirs(job,
		        S_ISDIR(entry->mode) ? entry->target
		                             : cd_dirname(job->arena, entry->target),
		        0777))
			return false;
	}
	for (size_t i = 0; i < count; i++)
		if (!S_ISDIR(entries[i].mode) && !extract(job, archive, &entries[i]))
			return false;
	return count || cd_fail(job, CD_E_ARCHIVE, "cd-setup", "the archive is empty");
}

bool
cd_unzip(struct cd_job *job, const char *path, const char *dir)
{
	int code = 0;
	struct archive archive = { zip_open(path, ZIP_RDONLY, &code), dir,
		.block = cd_alloc(job->arena, CD_SPARSE_BLOCK) };

	if (!archive.zip) {
		zip_error_t error;
		zip_error_init_with_code(&error, code);
		cd_set_error(job, CD_E_ARCHIVE, "cd-setup", "%s", zip_error_strerror(&error));
		zip_error_fini(&error);
		return false;
	}
	bool ok = unpack(job, &archive);
	zip_discard(archive.zip);
	return ok;
}
