/* What an APK declares, read from its binary manifest with no SDK. */
#ifndef CD_DEVICE_APK_H
#define CD_DEVICE_APK_H

#include "core/core.h"

struct cd_apk_link {
	const char *uri; /* "*" ends a path prefix and starts a suffix */
	const char *activity;
	bool verified; /* an App Link: its filter has autoVerify */
};

/* What the APK does not say is NULL. Class names are whole. */
struct cd_apk {
	const char *package;
	const char *split; /* the name of a split APK */
	const char *label, *version_name;
	int64_t version_code;
	int64_t min_sdk, target_sdk; /* CD_APK_PREVIEW for a release that has only a code name */
	struct cd_list permissions;
	const char *launcher;
	struct cd_list exported; /* the enabled activities and aliases that other apps may start */
	struct cd_apk_link *links;
	size_t link_count;
	struct cd_list abis; /* none if it has no native code */
	bool debuggable, test_only;
	bool cleartext; /* whether it may use plain HTTP, to hosts not named below */
	struct cd_list
	    cleartext_domains; /* hosts that its network security config allows that for */
};

enum { CD_APK_PREVIEW = 10000 };

/* A file that is no APK, or a damaged one, is CD_E_INPUT. */
bool cd_apk_read(struct cd_job *job, const char *path, struct cd_apk *apk);
/* Write an `apk` record. As text it is all that was read, or with `brief` only one line. */
void cd_apk_emit(const struct cd_job *job, const char *path, const struct cd_apk *apk, bool brief);

#endif
