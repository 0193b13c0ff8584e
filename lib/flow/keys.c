#include "flow/keys.h"

#include <strings.h>

#include "core/core.h"

/* clang-format off */
static const struct {
	const char *name;
	int code;
} keys[] = {
	{ "Enter", 66 }, { "Backspace", 67 }, { "Back", 4 }, { "Home", 3 }, { "Lock", 276 },
	{ "Power", 26 }, { "Escape", 111 }, { "Tab", 61 }, { "Volume Up", 24 }, { "Volume Down", 25 },
	{ "Remote Dpad Up", 19 }, { "Remote Dpad Down", 20 }, { "Remote Dpad Left", 21 },
	{ "Remote Dpad Right", 22 }, { "Remote Dpad Center", 23 }, { "Remote Media Play Pause", 85 },
	{ "Remote Media Stop", 86 }, { "Remote Media Next", 87 }, { "Remote Media Previous", 88 },
	{ "Remote Media Rewind", 89 }, { "Remote Media Fast Forward", 90 },
	{ "Remote System Navigation Up", 280 }, { "Remote System Navigation Down", 281 },
	{ "Remote Button A", 96 }, { "Remote Button B", 97 }, { "Remote Menu", 82 },
	{ "TV Input", 178 }, { "TV Input HDMI 1", 243 }, { "TV Input HDMI 2", 244 },
	{ "TV Input HDMI 3", 245 },
};
/* clang-format on */

int
cd_flow_key_code(const char *name)
{
	for (size_t i = 0; i < CD_COUNT(keys); i++)
		if (strcasecmp(keys[i].name, name) == 0)
			return keys[i].code;
	return -1;
}

const char *
cd_flow_key_name(int code)
{
	for (size_t i = 0; i < CD_COUNT(keys); i++)
		if (keys[i].code == code)
			return keys[i].name;
	return NULL;
}
