/* Device profiles: the bundled ones and those in users' files. See crewdeck-profiles(5). */
#ifndef CD_EMU_PROFILE_H
#define CD_EMU_PROFILE_H

#include "core/core.h"

struct cd_display {
	int width, height, density;
};

struct cd_profile {
	const char *name;
	const char *model;
	struct cd_display display;
	int min_api;
	int cores, ram_mb; /* 0 where the profile has no wish */
	bool folds;
	struct cd_display cover, main; /* the two sides, if it folds */
};

struct cd_profiles {
	struct cd_profile *items;
	size_t count;
};

/* Append the profiles of one file; append all the bundled ones. */
bool cd_profiles_load(struct cd_job *job, const char *path, struct cd_profiles *profiles);
bool cd_profiles_bundled(struct cd_job *job, struct cd_profiles *profiles);
/* The first with that name, in any letter case, or CD_E_USAGE naming the choices. */
bool cd_profile_find(struct cd_job *job, const struct cd_profiles *profiles, const char *name,
    const struct cd_profile **profile);

/* "WxH" or "WxH@DPI". The density left out is the one that makes the short side 360 dp. */
bool cd_display_parse(struct cd_job *job, const char *text, struct cd_display *display);
/* "1080x2340@450" */
const char *cd_display_format(struct cd_arena *arena, struct cd_display display);

#endif
