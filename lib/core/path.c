/* Path arithmetic, and where our own programs and data are. */
#include <libgen.h>
#include <limits.h>
#include <pwd.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#ifdef __APPLE__
#include <mach-o/dyld.h>
#endif

#include "core/file.h"

const char *
cd_dirname(struct cd_arena *arena, const char *path)
{
	return cd_strdup(arena, dirname(cd_strdup(arena, path)));
}

const char *
cd_basename(const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash ? slash + 1 : path;
}

const char *
cd_path_beside(struct cd_arena *arena, const char *file, const char *path)
{
	if (*path == '/')
		return path;
	return cd_format(arena, "%.*s%s", (int)(cd_basename(file) - file), file, path);
}

static const char *
own_folder(struct cd_arena *arena)
{
	char started[PATH_MAX] = "/proc/self/exe", resolved[PATH_MAX];

#ifdef __APPLE__
	_NSGetExecutablePath(started, &(uint32_t){ sizeof started });
#endif
	return realpath(started, resolved) ? cd_dirname(arena, resolved) : ".";
}

const char *
cd_sibling(struct cd_arena *arena, const char *name)
{
	return cd_format(arena, "%s/%s", own_folder(arena), name);
}

const char *
cd_data_path(struct cd_arena *arena, const char *name)
{
	return cd_format(arena, "%s/share/crewdeck/%s", cd_dirname(arena, own_folder(arena)), name);
}

const char *
cd_home(void)
{
	const struct passwd *user = cd_env("HOME") ? NULL : getpwuid(getuid());

	return cd_env("HOME") ? cd_env("HOME") : user ? user->pw_dir : "";
}
