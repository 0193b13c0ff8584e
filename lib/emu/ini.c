#include "emu/ini.h"

const char *
cd_read_if_there(struct cd_arena *arena, const char *path)
{
	struct cd_outcome ignored = { 0 };
	struct cd_job job = { arena, &ignored, CD_FOREVER, .ignores_signals = true };
	struct cd_buf text = { .arena = arena };
	bool found = cd_file_read_text(&job, path, CD_MIB, &text);

	cd_arena_free(&ignored.arena);
	return found ? cd_buf_str(&text) : "";
}

struct cd_ini
cd_ini_read(struct cd_arena *arena, const char *path)
{
	struct cd_list lines = cd_split(arena, cd_read_if_there(arena, path), "\r\n");
	struct cd_ini ini = { 0 };

	for (size_t i = 0; i < lines.count; i++) {
		char *line = cd_trim(arena, lines.items[i]);
		char *equals = strchr(line, '=');
		if (!equals || line[0] == '#' || line[0] == ';')
			continue;
		*equals = '\0';
		cd_list_add(arena, &ini.keys, cd_trim(arena, line));
		cd_list_add(arena, &ini.values, cd_trim(arena, equals + 1));
	}
	return ini;
}

const char *
cd_ini_get(const struct cd_ini *ini, const char *key)
{
	for (size_t i = ini->keys.count; i-- > 0;)
		if (cd_equal(ini->keys.items[i], key))
			return ini->values.items[i];
	return NULL;
}

int
cd_ini_int(const struct cd_ini *ini, const char *key, int otherwise)
{
	const char *value = cd_ini_get(ini, key);
	char *end;

	if (!value)
		return otherwise;
	long number = strtol(value, &end, 10);
	return end == value || number < 0 || number > INT32_MAX ? otherwise : (int)number;
}
