/* Screenshots. */
#ifndef CD_UI_SHOT_H
#define CD_UI_SHOT_H

#include "ui/ui.h"

struct cd_shot {
	const void *bytes; /* a whole PNG or JPEG file */
	size_t len;
	int width, height;
	int screen_width, screen_height;
	bool black; /* every pixel of it */
};

/* Capture the active display, upright, with neither edge over `max_edge` (0 for its own size). */
bool cd_ui_shot(
    struct cd_job *job, struct cd_ui *ui, int max_edge, bool jpeg, struct cd_shot *shot);

struct cd_mark {
	struct cd_rect bounds; /* on the screen, not the picture */
	int number;            /* drawn in its corner */
};

/* Draw numbered boxes on a shot, which stays in its format. */
bool cd_shot_mark(
    struct cd_job *job, struct cd_shot *shot, const struct cd_mark *marks, size_t count);

#endif
