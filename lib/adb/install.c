/* Streaming install: `cmd package` reads the APK from its stdin, so no copy is left behind. */
#include <inttypes.h>
#include <sys/stat.h>

#include "adb/shell.h"
#include "adb/transfer.h"

enum { CHUNK = 256 * 1024, LONGEST_ANSWER = 1 << 20, ABANDON_MS = 5000 };

static bool
apk_size(struct cd_job *job, const char *apk, int64_t *size)
{
	struct stat info;

	if (stat(apk, &info))
		return cd_fail_errno(job, CD_E_INPUT, "cannot read %s", apk);
	*size = info.st_size;
	return (S_ISREG(info.st_mode) && *size) ||
	    cd_fail(job, CD_E_INPUT, NULL, "%s is empty or no regular file", apk);
}

static bool
send_file(struct cd_job *job, const char *path, int fd)
{
	char *chunk = cd_realloc(NULL, CHUNK);
	int file;
	bool ok = cd_file_open(job, path, &file);

	for (size_t got = 1; ok && got;)
		ok = cd_read_some(job, file, chunk, CHUNK, &got) &&
		    cd_write_all(job, fd, chunk, got);
	cd_close(&file);
	free(chunk);
	return ok;
}

/* Run `cmd package ARGUMENTS` with the APK, if there is one, as its input. */
static bool
package_command(struct cd_job *job, const char *arguments, const char *apk, const char **answer)
{
	struct cd_buf reply = { .arena = job->arena };
	int fd;

	if (!cd_adb_open(job, cd_fmt(job, "exec:cmd package %s", arguments), &fd))
		return false;

	/* The package manager may refuse, and say why, before it has read everything. */
	bool ok = (!apk || send_file(job, apk, fd) || cd_failed_with(job, CD_E_CLOSED)) &&
	    (cd_read_to_end(job, fd, LONGEST_ANSWER, &reply) || cd_failed_with(job, CD_E_CLOSED));
	cd_close(&fd);
	if (!ok)
		return false;
	cd_clear_error(job);
	cd_trace(job, "adb", "<", reply.data, reply.len);
	*answer = cd_trim(job->arena, cd_buf_str(&reply));
	return **answer ||
	    cd_fail(job, CD_E_CLOSED, "cd-app list", "the package manager gave no answer");
}

static bool
write_splits(struct cd_job *job, long session, struct cd_list apks, const char **answer)
{
	for (size_t i = 0; i < apks.count && cd_after(*answer, "Success"); i++) {
		int64_t size;

		if (!apk_size(job, apks.items[i], &size) ||
		    !package_command(job,
		        cd_fmt(job, "install-write -S %" PRId64 " %ld %zu.apk -", size, session, i),
		        apks.items[i], answer))
			return false;
	}
	return true;
}

bool
cd_adb_install(
    struct cd_job *job, struct cd_list apks, const char *const *options, const char **answer)
{
	int64_t total = 0;

	for (size_t i = 0; i < apks.count; i++) {
		int64_t size;

		if (!apk_size(job, apks.items[i], &size))
			return false;
		total += size;
	}

	const char *arguments =
	    cd_fmt(job, "%s -S %" PRId64, cd_quote_argv(job->arena, options), total);
	if (apks.count == 1)
		return package_command(
		    job, cd_fmt(job, "install %s", arguments), apks.items[0], answer);
	if (!package_command(job, cd_fmt(job, "install-create %s", arguments), NULL, answer))
		return false;

	const char *id = cd_after(*answer, "Success: created install session [");
	if (!id)
		return !cd_after(*answer, "Success") ||
		    cd_fail(job, CD_E_UNEXPECTED, "cd-doctor", "install-create answered \"%s\"",
		        *answer);

	long session = strtol(id, NULL, 10);
	bool ok = write_splits(job, session, apks, answer);
	if (ok && cd_after(*answer, "Success"))
		return package_command(
		    job, cd_fmt(job, "install-commit %ld", session), NULL, answer);

	struct cd_job cleanup = cd_cleanup_job(job, ABANDON_MS);
	package_command(
	    &cleanup, cd_fmt(job, "install-abandon %ld", session), NULL, &(const char *){ NULL });
	return ok;
}
