/* Where the SDK and its adb are. */
#include "adb/adb.h"

#ifdef __APPLE__
#define STUDIO_SDK "Library/Android/sdk"
#else
#define STUDIO_SDK "Android/Sdk"
#endif

const char *
cd_sdk_root(struct cd_arena *arena)
{
	const char *named =
	    cd_env("ANDROID_HOME") ? cd_env("ANDROID_HOME") : cd_env("ANDROID_SDK_ROOT");

	return named ? named : cd_format(arena, "%s/" STUDIO_SDK, cd_home());
}

const char *
cd_adb_program(struct cd_arena *arena)
{
	const char *in_sdk =
	    cd_find_program(arena, cd_format(arena, "%s/platform-tools/adb", cd_sdk_root(arena)));

	return in_sdk ? in_sdk : cd_find_program(arena, "adb");
}
