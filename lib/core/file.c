#include "core/file.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/io.h"

bool
cd_file_open(struct cd_job *job, const char *path, int *fd)
{
	struct stat info;

	*fd = cd_equal(path, "-") ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC);
	if (*fd >= 0 && !fstat(*fd, &info) && S_ISDIR(info.st_mode)) {
		cd_close(fd);
		errno = EISDIR;
	}
	return *fd >= 0 || cd_fail_errno(job, CD_E_INPUT, "cannot read %s", path);
}

bool
cd_file_read(struct cd_job *job, const char *path, size_t limit, struct cd_buf *out)
{
	struct stat info;
	int fd;
	bool ok;

	*out = (struct cd_buf){ .arena = job->arena };
	if (!cd_file_open(job, path, &fd))
		return false;
	if (!fstat(fd, &info) && S_ISREG(info.st_mode) && (uint64_t)info.st_size > limit)
		ok = cd_fail(job, CD_E_LIMIT, NULL, "larger than the limit of %zu bytes", limit);
	else
		ok = cd_read_to_end(job, fd, limit, out);
	if (fd != STDIN_FILENO)
		close(fd);
	return ok || cd_fail_during(job, "%s", path);
}

bool
cd_strip_bom(struct cd_job *job, const char *name, struct cd_buf *text)
{
	const char *start = cd_buf_str(text);

	if (cd_after(start, "\xff\xfe") || cd_after(start, "\xfe\xff"))
		return cd_fail(job, CD_E_INPUT, cd_fmt(job, "iconv -f UTF-16 -t UTF-8 %s", name),
		    "%s:1: the text is UTF-16; save it as UTF-8", name);
	if (cd_after(start, "\xef\xbb\xbf"))
		cd_buf_consume(text, 3);
	return true;
}

bool
cd_file_read_text(struct cd_job *job, const char *path, size_t limit, struct cd_buf *out)
{
	return cd_file_read(job, path, limit, out) && cd_strip_bom(job, path, out);
}

bool
cd_draft_open(struct cd_job *job, const char *path, mode_t mode, struct cd_draft *draft)
{
	struct stat info;

	/* Renaming onto /dev/stdout or a pipe would replace it, and onto a link would cut it. */
	if (!stat(path, &info) && !S_ISREG(info.st_mode)) {
		*draft = (struct cd_draft){ .path = path, .fd = open(path, O_WRONLY | O_CLOEXEC) };
	} else {
		char *target = realpath(path, NULL);

		draft->path = cd_strdup(job->arena, target ? target : path);
		free(target);
		draft->temporary = cd_fmt(job, "%s.%ld.part", draft->path, (long)getpid());
		unlink(draft->temporary);
		draft->fd = open(draft->temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
	}
	return draft->fd >= 0 || cd_fail_errno(job, CD_E_SYSTEM, "cannot write %s", path);
}

bool
cd_draft_close(struct cd_job *job, struct cd_draft *draft, bool complete)
{
	bool ok = !close(draft->fd) && complete &&
	    (!draft->temporary || !rename(draft->temporary, draft->path));

	if (complete && !ok)
		cd_set_errno(job, CD_E_SYSTEM, "cannot write %s", draft->path);
	if (!ok && draft->temporary)
		unlink(draft->temporary);
	return ok;
}

bool
cd_file_write(struct cd_job *job, const char *path, const void *bytes, size_t len, mode_t mode)
{
	struct cd_draft draft;

	return cd_draft_open(job, path, mode, &draft) &&
	    cd_draft_close(job, &draft,
	        cd_write_all(job, draft.fd, bytes, len) || cd_fail_during(job, "%s", path));
}

bool
cd_file_exists(const char *path)
{
	return !access(path, F_OK);
}

bool
cd_is_dir(const char *path)
{
	struct stat info;

	return !stat(path, &info) && S_ISDIR(info.st_mode);
}

bool
cd_make_dirs(struct cd_job *job, const char *path, mode_t mode)
{
	if (cd_is_dir(path))
		return true;

	const char *parent = cd_dirname(job->arena, path);
	if (!cd_equal(parent, path) && !cd_make_dirs(job, parent, mode))
		return false;
	return !mkdir(path, mode) || (errno == EEXIST && cd_is_dir(path)) ||
	    cd_fail_errno(job, CD_E_SYSTEM, "cannot make the folder %s", path);
}

static int
by_name(const void *a, const void *b)
{
	return strcmp(*(const char *const *)a, *(const char *const *)b);
}

bool
cd_dir_list(struct cd_job *job, const char *path, struct cd_list *names)
{
	DIR *dir = opendir(path);

	*names = (struct cd_list){ 0 };
	if (!dir)
		return errno == ENOENT || cd_fail_errno(job, CD_E_SYSTEM, "cannot list %s", path);
	for (const struct dirent *entry; (entry = readdir(dir));)
		if (!cd_equal(entry->d_name, ".") && !cd_equal(entry->d_name, ".."))
			cd_list_add(job->arena, names, cd_strdup(job->arena, entry->d_name));
	closedir(dir);
	if (names->count)
		qsort(names->items, names->count, sizeof *names->items, by_name);
	return true;
}

static int
remove_entry(const char *path, const struct stat *info, int kind, struct FTW *walk)
{
	(void)info, (void)kind, (void)walk;
	return remove(path) && errno != ENOENT;
}

bool
cd_remove_tree(struct cd_job *job, const char *path)
{
	return !nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS) || errno == ENOENT ||
	    cd_fail_errno(job, CD_E_SYSTEM, "cannot remove %s", path);
}

bool
cd_temp_dir(struct cd_job *job, const char **path)
{
	const char *parent = cd_env("TMPDIR") ? cd_env("TMPDIR") : "/tmp";

	*path = mkdtemp(cd_fmt(job, "%s/crewdeck.XXXXXX", parent));
	return *path || cd_fail_errno(job, CD_E_SYSTEM, "cannot make a folder in %s", parent);
}
