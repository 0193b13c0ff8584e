/* Paths that stay right when a schedule is moved along with the project that it tests. */
#ifndef CD_RUN_PATHS_H
#define CD_RUN_PATHS_H

#include "core/core.h"

/* With links resolved if it exists; otherwise as it is. */
const char *cd_absolute_path(struct cd_arena *arena, const char *path);
/* `path` as seen from the folder `from`. Both must exist. */
const char *cd_relative_path(struct cd_arena *arena, const char *from, const char *path);

#endif
