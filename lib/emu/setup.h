/* Installing parts of the Android SDK from Google's repository. */
#ifndef CD_EMU_SETUP_H
#define CD_EMU_SETUP_H

#include "emu/manifest.h"

/* In each package that cd-setup installed; and the folder of the SDK that holds work in hand. */
#define CD_SETUP_MARKER ".crewdeck-installed"
#define CD_SETUP_WORK ".crewdeck"

struct cd_wanted {
	const char *path;          /* of the package */
	const char *manifest_path; /* from the repository's root */
	const char *proof;         /* the file by which it counts as installed */

	bool present;
	struct cd_revision installed;
	const struct cd_manifest *manifest;
	const struct cd_package *package; /* NULL if it is left as it is */
};

struct cd_setup {
	const char *sdk;
	const char *repository;
	bool update; /* replace what is older than the repository's, or incomplete */
	struct cd_wanted *items;
	size_t count;
};

/* "platform-tools" or "emulator"; an image as in cd_image_name_parse. */
void cd_setup_want_tool(struct cd_job *job, struct cd_setup *setup, const char *name);
bool cd_setup_want_image(struct cd_job *job, struct cd_setup *setup, const char *name);

/* Decide what to install. It changes nothing, and asks the network only if something is due. */
bool cd_setup_resolve(struct cd_job *job, struct cd_setup *setup);
/* Install one package, whole or not at all. */
bool cd_setup_install(
    struct cd_job *job, const struct cd_setup *setup, const struct cd_wanted *item);

#endif
