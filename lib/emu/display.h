/* The size and density of a device's screen. Calls are about job->serial. */
#ifndef CD_EMU_DISPLAY_H
#define CD_EMU_DISPLAY_H

#include "emu/profile.h"

struct cd_display_state {
	struct cd_display physical;
	struct cd_display current; /* before rotation; the physical one unless overridden */
};

/* Read the output of "wm size; wm density". False if it lacks either. */
bool cd_display_state_parse(const char *text, struct cd_display_state *state);
bool cd_display_get(struct cd_job *job, struct cd_display_state *state);
/* Override both, and fail with CD_E_READ_BACK unless the window manager then shows them. */
bool cd_display_set(struct cd_job *job, struct cd_display display);
bool cd_display_equal(struct cd_display a, struct cd_display b);

#endif
