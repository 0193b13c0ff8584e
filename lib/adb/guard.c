/* The one place that decides which devices may be touched. */
#include "adb/adb.h"

bool
cd_admit(struct cd_job *job, const char *serial)
{
	const char *allowed = cd_env("CD_ALLOW_DEVICE");

	if (cd_is_emulator_serial(serial) ||
	    (allowed && cd_index_of(cd_split(job->arena, allowed, ", ").items, serial) >= 0))
		return true;
	return cd_fail(job, CD_E_REFUSED, "cd-ls, or name a real device in CD_ALLOW_DEVICE",
	    "\"%s\" is neither an emulator's serial nor a running AVD", serial);
}
