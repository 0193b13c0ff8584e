/* Android Virtual Devices on disk. Ours carry a marker file; all others are the user's. */
#ifndef CD_EMU_AVD_H
#define CD_EMU_AVD_H

#include "emu/ini.h"
#include "emu/profile.h"
#include "emu/sdk.h"

enum cd_avd_kind {
	CD_AVD_USER,
	CD_AVD_BASE,       /* holds the snapshot that clones start from */
	CD_AVD_PERSISTENT, /* made by cd-avd create */
};

/* The hardware of an AVD of ours. */
struct cd_spec {
	struct cd_image image;
	int cores, ram_mb;
	struct cd_display display;
};

struct cd_avd {
	const char *name;
	const char *dir;
	enum cd_avd_kind kind;
	struct cd_spec spec; /* from its config.ini */
	struct cd_ini marker;
};

/* The emulator's folder for this user: ~/.android, unless the environment moves it. */
const char *cd_emulator_home(struct cd_arena *arena);
/* The folder that holds the AVDs, which may not exist yet. */
const char *cd_avd_home(struct cd_arena *arena);
const char *cd_avd_kind_name(enum cd_avd_kind kind);

/* Refuse a name that the emulator would, with CD_E_USAGE. */
bool cd_avd_check_name(struct cd_job *job, const char *name);
bool cd_avd_exists(struct cd_job *job, const char *name);
/* One that does not exist is CD_E_USAGE. */
bool cd_avd_load(struct cd_job *job, const char *name, struct cd_avd *avd);
bool cd_avds_load(struct cd_job *job, struct cd_avd **avds, size_t *count);
/* Fail with CD_E_SDK if its system image is not installed. */
bool cd_avd_check_image(struct cd_job *job, const struct cd_avd *avd);

/* The spec for an image; cores and ram_mb may be 0 for the lightest that works. */
struct cd_spec cd_spec_for(const struct cd_image *image, int cores, int ram_mb);

/* Where an AVD of ours with that name is, or would be. */
const char *cd_avd_dir(struct cd_arena *arena, const char *name);
/* Write an AVD of ours, dropping all that an earlier one of that name held. If the user has one of
 * that name, this is CD_E_REFUSED. */
bool cd_avd_write(
    struct cd_job *job, const char *name, enum cd_avd_kind kind, const struct cd_spec *spec);
/* Replace the marker; `lines` are further KEY=VALUE lines. */
bool cd_avd_mark(struct cd_job *job, const char *name, enum cd_avd_kind kind, const char *lines);

/* Fail with CD_E_BUSY while an emulator runs the AVD. */
bool cd_avd_check_stopped(struct cd_job *job, const char *name);
/* Delete its user data and snapshots; delete all of it. */
bool cd_avd_wipe(struct cd_job *job, const struct cd_avd *avd);
bool cd_avd_remove(struct cd_job *job, const struct cd_avd *avd);

#endif
