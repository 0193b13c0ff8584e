#include "core/state.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/clock.h"
#include "core/file.h"
#include "core/io.h"

const char *
cd_state_path(struct cd_arena *arena, const char *name)
{
	if (cd_env("CD_STATE_DIR"))
		return cd_format(arena, "%s/%s", cd_env("CD_STATE_DIR"), name);
	if (cd_env("XDG_STATE_HOME"))
		return cd_format(arena, "%s/crewdeck/%s", cd_env("XDG_STATE_HOME"), name);
	return cd_format(arena, "%s/.local/state/crewdeck/%s", cd_home(), name);
}

bool
cd_state_prepare(struct cd_job *job, const char *name, const char **path)
{
	*path = cd_state_path(job->arena, name);
	return cd_make_dirs(job, cd_dirname(job->arena, *path), 0700);
}

bool
cd_state_read(struct cd_job *job, const char *name, int version, const struct cd_json **root)
{
	const char *path = cd_state_path(job->arena, name);
	struct cd_buf text = { .arena = job->arena };
	int fd = open(path, O_RDONLY | O_CLOEXEC);

	*root = NULL;
	if (fd < 0)
		return errno == ENOENT || cd_fail_errno(job, CD_E_STATE, "cannot read %s", path);

	/* Undoing needs the state most when time is up or a signal has come. */
	struct cd_job reading = { job->arena, job->outcome, CD_FOREVER, .ignores_signals = true };
	bool ok = cd_read_to_end(&reading, fd, 64 * CD_MIB, &text);
	close(fd);
	if (!ok)
		return cd_fail_during(job, "%s", path);

	const struct cd_json *parsed = cd_json_parse(job->arena, text.data, text.len, NULL);
	int64_t found = cd_json_get_int(parsed, "version", 0);
	if (found < 1)
		return cd_fail(job, CD_E_STATE, cd_fmt(job, "rm %s", path), "%s is damaged", path);
	if (found > version)
		return cd_fail(job, CD_E_STATE, "the newer crewdeck",
		    "%s was written by a newer crewdeck", path);
	*root = parsed;
	return true;
}

bool
cd_state_write(struct cd_job *job, const char *name, int version, const struct cd_field *fields)
{
	struct cd_buf text = { .arena = job->arena };
	const char *path;

	cd_buf_printf(&text, "{\"version\":%d", version);
	cd_json_members(&text, fields);
	cd_buf_puts(&text, "}\n");
	return cd_state_prepare(job, name, &path) &&
	    cd_file_write(job, path, text.data, text.len, 0600);
}

bool
cd_state_remove(struct cd_job *job, const char *name)
{
	return cd_remove_tree(job, cd_state_path(job->arena, name));
}

bool
cd_state_list(struct cd_job *job, const char *folder, struct cd_list *names)
{
	struct cd_list files;

	*names = (struct cd_list){ 0 };
	if (!cd_dir_list(job, cd_state_path(job->arena, folder), &files))
		return false;
	for (size_t i = 0; i < files.count; i++) {
		const char *file = files.items[i];

		if (cd_ends_with(file, ".json"))
			cd_list_add(job->arena, names,
			    cd_strndup(job->arena, file, strlen(file) - strlen(".json")));
	}
	return true;
}

/* A lock on a file that its last holder removed excludes nobody. */
static bool
still_named(int fd, const char *path)
{
	struct stat held, named;

	return !fstat(fd, &held) && !stat(path, &named) && held.st_ino == named.st_ino;
}

bool
cd_state_lock(struct cd_job *job, const char *name, unsigned how, int *fd)
{
	const char *path;

	*fd = -1;
	if (!cd_state_prepare(job, name, &path))
		return false;
	for (int64_t pause = 1;; pause += pause < 20) {
		*fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
		if (*fd < 0)
			return cd_fail_errno(job, CD_E_STATE, "cannot open %s", path);

		int error =
		    flock(*fd, (how & CD_LOCK_SHARED ? LOCK_SH : LOCK_EX) | LOCK_NB) ? errno : 0;
		if (!error && still_named(*fd, path))
			return true;
		cd_close(fd);
		errno = error;
		if (!error)
			continue;
		if (error != EWOULDBLOCK)
			return cd_fail_errno(job, CD_E_STATE, "cannot lock %s", path);
		if (how & CD_LOCK_NO_WAIT || !cd_remaining(job))
			return cd_fail(job, CD_E_BUSY, "cd-ls", "another command holds %s", path);
		if (!cd_pause(job, pause) && !cd_failed_with(job, CD_E_TIMEOUT))
			return false;
	}
}

const char *
cd_owner(struct cd_arena *arena)
{
	char here[PATH_MAX];

	if (cd_env("CD_OWNER"))
		return cd_env("CD_OWNER");
	if (!getcwd(here, sizeof here))
		return "/";

	char *folder = cd_strdup(arena, here);
	for (char *slash; (slash = strrchr(folder, '/')); *slash = '\0')
		if (cd_file_exists(cd_format(arena, "%s/.git", folder)))
			return folder;
	return cd_strdup(arena, here);
}
