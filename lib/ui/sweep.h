/* The layout sweep: one app under many screens, fonts, themes and locales. */
#ifndef CD_UI_SWEEP_H
#define CD_UI_SWEEP_H

#include "device/app.h"
#include "emu/profile.h"
#include "ui/layout.h"

struct cd_combo {
	const char *profile;
	struct cd_display display;
	double font;
	const char *theme, *locale; /* NULL leaves them as they are */
	const char *name;           /* "s24ultra-font1.3-dark-de" */
};

/* Patterns for fnmatch; NULL matches anything. */
struct cd_ignore {
	const char *kind, *text, *id, *combo;
};

struct cd_sweep {
	/* What the user asked for. */
	struct cd_start start;
	struct cd_list profiles, screens, fonts, themes, locales;
	const char *profiles_file, *ignore_file, *flow, *out;

	struct cd_combo *combos;
	size_t combo_count;
	struct cd_ignore *ignores;
	size_t ignore_count;
};

/* Check all that was asked for, with no device, and fill in the rest. */
bool cd_sweep_plan(struct cd_job *job, struct cd_sweep *sweep);
bool cd_sweep_ignores(
    const struct cd_sweep *sweep, const struct cd_combo *combo, const struct cd_finding *finding);

/* Share the combinations among the chosen devices, put each device back as it was, and write the
 * `finding`, `combo` and `layout` records. The job's status gives the verdict. */
bool cd_sweep_run(struct cd_job *job, const struct cd_sweep *sweep);

#endif
