/* What is installed in the Android SDK. */
#ifndef CD_EMU_SDK_H
#define CD_EMU_SDK_H

#include "core/core.h"

#define CD_E_SDK CD_CODE("sdk", CD_BROKEN)
#define CD_E_NO_ACCELERATION CD_CODE("no_acceleration", CD_BROKEN)

#if defined(__aarch64__)
#define CD_HOST_ABI "arm64-v8a"
#else
#define CD_HOST_ABI "x86_64"
#endif

struct cd_revision {
	int major, minor, micro;
};

struct cd_revision cd_revision_parse(const char *text);
/* Below, equal to or above zero, as strcmp. */
int cd_revision_compare(struct cd_revision a, struct cd_revision b);
const char *cd_revision_format(struct cd_arena *arena, struct cd_revision revision);

struct cd_emulator {
	const char *program;
	struct cd_revision revision;
	const char *build; /* "37.1.11 (15917651)" */
};

/* Fails with CD_E_SDK if the SDK has no emulator. */
bool cd_emulator_find(struct cd_job *job, struct cd_emulator *emulator);
/* Ask it whether it can use the CPU's virtualization. *how is its answer. */
bool cd_emulator_check_acceleration(
    struct cd_job *job, const struct cd_emulator *emulator, const char **how);

struct cd_image {
	const char *level; /* "34", "36.1" */
	int api;
	const char *tag;
	const char *sysdir; /* from the SDK's root: "system-images/android-34/google_atd/x86_64/" */
	const char *dir;
};

struct cd_images {
	struct cd_image *items;
	size_t count;
};

/* The images that this host can run, by rising API; within one API, the lightest first. */
bool cd_images_list(struct cd_job *job, struct cd_images *images);
/* Those with that API and tag (0 and NULL for any), one for each API. With no tag, heavier kinds
 * count only when no test image qualifies. None at all is CD_E_SDK. */
bool cd_images_choose(struct cd_job *job, int api, const char *tag, struct cd_images *images);
/* Whether the tag is that of an Automated Test Device, which runs in far less memory. */
bool cd_tag_is_atd(const char *tag);

/* "34", "34/google_apis" or "android-34/google_atd". The tag is NULL where it is left out. */
bool cd_image_name_parse(
    struct cd_job *job, const char *text, const char **level, const char **tag);
/* The installed image that such a name stands for. */
bool cd_image_named(struct cd_job *job, const char *text, struct cd_image *image);

/* adb's key, made first if there is none. A guest trusts only the key that it booted with. */
bool cd_adb_key(struct cd_job *job, const char **key);

#endif
