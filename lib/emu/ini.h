/* The KEY=VALUE files of the SDK: config.ini, source.properties, build.prop. */
#ifndef CD_EMU_INI_H
#define CD_EMU_INI_H

#include "core/core.h"

struct cd_ini {
	struct cd_list keys, values;
};

/* The text of a small file, or "" if it is missing or cannot be read. */
const char *cd_read_if_there(struct cd_arena *arena, const char *path);

/* A file that is missing or cannot be read has no keys. */
struct cd_ini cd_ini_read(struct cd_arena *arena, const char *path);
/* The last value given for that key, or NULL. */
const char *cd_ini_get(const struct cd_ini *ini, const char *key);
/* The whole number that the value starts with. */
int cd_ini_int(const struct cd_ini *ini, const char *key, int otherwise);

#endif
