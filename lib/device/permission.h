/* An app's runtime permissions. Calls are about job->serial. */
#ifndef CD_DEVICE_PERMISSION_H
#define CD_DEVICE_PERMISSION_H

#include "core/core.h"

struct cd_permission {
	const char *name; /* "android.permission.CAMERA" */
	bool granted;
};

struct cd_permissions {
	struct cd_permission *items;
	size_t count;
};

/* "camera" and "CAMERA" become "android.permission.CAMERA"; a malformed name is CD_E_USAGE. */
bool cd_permission_name(struct cd_job *job, const char *text, const char **name);
/* The runtime permissions that the app asks for. */
bool cd_permissions_get(struct cd_job *job, const char *package, struct cd_permissions *have);
/* Grant and revoke, and read back. One that the app does not ask for is CD_E_NOT_FOUND, and then
 * nothing changes. Android ends an app's process when it loses a permission. */
bool cd_permissions_set(struct cd_job *job, const char *package, struct cd_permissions wanted);

#endif
