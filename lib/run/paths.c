#include "run/paths.h"

const char *
cd_absolute_path(struct cd_arena *arena, const char *path)
{
	char *real = realpath(path, NULL);
	const char *absolute = real ? cd_strdup(arena, real) : path;

	free(real);
	return absolute;
}

const char *
cd_relative_path(struct cd_arena *arena, const char *from, const char *path)
{
	const char *absolute = cd_absolute_path(arena, path);
	struct cd_list start = cd_split(arena, cd_absolute_path(arena, from), "/");
	struct cd_list end = cd_split(arena, absolute, "/"), steps = { 0 };
	size_t shared = 0;

	while (shared < start.count && shared < end.count &&
	    cd_equal(start.items[shared], end.items[shared]))
		shared++;
	if (!shared)
		return absolute;
	for (size_t i = shared; i < start.count; i++)
		cd_list_add(arena, &steps, "..");
	cd_list_add_all(arena, &steps, end.items + shared);
	return steps.count ? cd_join(arena, steps.items, "/") : ".";
}
