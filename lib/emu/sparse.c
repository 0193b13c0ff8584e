#include "emu/sparse.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "emu/host.h"

static bool
is_zero(const char *block, size_t len)
{
	return len && !block[0] && memcmp(block, block + 1, len - 1) == 0;
}

bool
cd_sparse_append(struct cd_job *job, int fd, const char *path, const void *block, size_t len)
{
	if (cd_signal_pending())
		return cd_fail(job, CD_E_INTERRUPTED, NULL, "interrupted");
	if (!is_zero(block, len))
		return cd_write_all(job, fd, block, len) ||
		    cd_fail(job, CD_E_SYSTEM, "make room on the disk", "%s: %s", path,
		        cd_error_message(job));
	return lseek(fd, (off_t)len, SEEK_CUR) >= 0 ||
	    cd_fail_errno(job, CD_E_SYSTEM, "cannot write %s", path);
}

bool
cd_sparse_finish(struct cd_job *job, int fd, const char *path)
{
	return ftruncate(fd, lseek(fd, 0, SEEK_CUR)) == 0 ||
	    cd_fail_errno(job, CD_E_SYSTEM, "cannot write %s", path);
}

struct rewrite {
	const char *path, *copy_path;
	int original, copy;
	struct stat was;
	char *block, *other;
	int64_t filled; /* bytes in blocks that are not all zeros */
};

typedef bool block_visitor(struct cd_job *job, struct rewrite *rewrite, off_t at, size_t len);

static bool
each_block(struct cd_job *job, struct rewrite *rewrite, block_visitor *visit)
{
	for (off_t at = 0; at < rewrite->was.st_size;) {
		ssize_t got = pread(rewrite->original, rewrite->block, CD_SPARSE_BLOCK, at);

		if (got <= 0)
			return cd_fail_errno(job, CD_E_SYSTEM, "cannot read %s", rewrite->path);
		if (!visit(job, rewrite, at, (size_t)got))
			return false;
		at += got;
	}
	return true;
}

static bool
count_block(struct cd_job *job, struct rewrite *rewrite, off_t at, size_t len)
{
	(void)job, (void)at;
	rewrite->filled += is_zero(rewrite->block, len) ? 0 : CD_SPARSE_BLOCK;
	return true;
}

static bool
copy_block(struct cd_job *job, struct rewrite *rewrite, off_t at, size_t len)
{
	(void)at;
	return cd_sparse_append(job, rewrite->copy, rewrite->copy_path, rewrite->block, len);
}

static bool
compare_block(struct cd_job *job, struct rewrite *rewrite, off_t at, size_t len)
{
	return (pread(rewrite->copy, rewrite->other, len, at) == (ssize_t)len &&
	           memcmp(rewrite->block, rewrite->other, len) == 0) ||
	    cd_fail(job, CD_E_SYSTEM, NULL, "the copy of %s differs from it", rewrite->path);
}

/* The copy has a fixed name, so that one left by a kill is written over by the next try. */
static bool
replace(struct cd_job *job, struct rewrite *rewrite)
{
	const struct timespec times[] = { { .tv_nsec = UTIME_OMIT }, rewrite->was.CD_MTIME };

	unlink(rewrite->copy_path);
	rewrite->copy = open(rewrite->copy_path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
	if (rewrite->copy < 0)
		return cd_fail_errno(job, CD_E_SYSTEM, "cannot write %s", rewrite->copy_path);
	bool ok = each_block(job, rewrite, copy_block) &&
	    cd_sparse_finish(job, rewrite->copy, rewrite->copy_path) &&
	    each_block(job, rewrite, compare_block) &&
	    ((fchmod(rewrite->copy, rewrite->was.st_mode & 0777) == 0 &&
	         futimens(rewrite->copy, times) == 0 && fsync(rewrite->copy) == 0 &&
	         rename(rewrite->copy_path, rewrite->path) == 0) ||
	        cd_fail_errno(job, CD_E_SYSTEM, "cannot replace %s", rewrite->path));
	cd_close(&rewrite->copy);
	if (!ok)
		unlink(rewrite->copy_path);
	return ok;
}

bool
cd_sparse_rewrite(struct cd_job *job, const char *path, int64_t *freed)
{
	struct rewrite rewrite = { path, cd_fmt(job, "%s.sparse", path),
		.block = cd_alloc(job->arena, CD_SPARSE_BLOCK),
		.other = cd_alloc(job->arena, CD_SPARSE_BLOCK) };
	int64_t before = cd_allocated_bytes(job, path);

	*freed = 0;
	if (lstat(path, &rewrite.was) != 0 || !S_ISREG(rewrite.was.st_mode) ||
	    rewrite.was.st_nlink > 1)
		return true;
	if (!cd_file_open(job, path, &rewrite.original))
		return false;
	/* A little more than the blocks themselves is the file system's bookkeeping. */
	bool ok = each_block(job, &rewrite, count_block) &&
	    (rewrite.filled + rewrite.filled / 100 >= before || replace(job, &rewrite));
	cd_close(&rewrite.original);
	*freed = before - cd_allocated_bytes(job, path);
	return ok;
}
