/* A phone's surroundings and settings. Calls are about job->serial. Each setter puts its change
 * on record (see change.h) and reads it back. */
#ifndef CD_DEVICE_ENV_H
#define CD_DEVICE_ENV_H

#include "device/change.h"
#include "emu/profile.h"

struct cd_place {
	double longitude, latitude, altitude;
};

/* Android takes a fix only while an app asks for one, so *seen may be false with no fault. */
bool cd_env_location(struct cd_job *job, struct cd_place place, bool *seen);
/* Pass through the places, on straight lines at `speed` m/s, with a fix every CD_ROUTE_STEP_MS. */
bool cd_env_route(
    struct cd_job *job, const struct cd_place *places, size_t count, double speed, bool *seen);
/* How long that takes. */
double cd_route_seconds(const struct cd_place *places, size_t count, double speed);

/* Quarter turns counter-clockwise, 0 to 3. */
bool cd_env_rotate(struct cd_job *job, int quarters);
bool cd_env_dark(struct cd_job *job, bool dark);
bool cd_env_font(struct cd_job *job, double scale);
/* One app's languages, "ko-KR,en", or "" for the system's. API 33 and later. */
bool cd_env_locale(struct cd_job *job, const char *package, const char *tags);
bool cd_locale_check(struct cd_job *job, const char *tags);
/* Spell the tags as Android gives them back: "ko_kr" is "ko-KR". NULL for what is no tag. */
const char *cd_locale_canonical(struct cd_arena *arena, const char *tags);

/* The screen's size and density. */
bool cd_env_display(struct cd_job *job, struct cd_display display);
/* Swap between the two screens of the device's profile; CD_E_UNSUPPORTED if it has one. */
bool cd_env_fold(struct cd_job *job, bool closed, struct cd_display *now, bool *changed);

/* For reading those values. */
extern const struct cd_knob cd_dark_knob, cd_size_knob, cd_density_knob;
struct cd_knob cd_font_knob(struct cd_arena *arena);

/* The names under which those changes are on record, to restore only some: "rotation", "dark",
 * "font", "locale:PACKAGE", "display". */

#endif
