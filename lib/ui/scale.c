/* Apart from shot.c, so that the tools that only tap link no picture library. */
#include "emu/device.h"
#include "ui/select.h"
#include "ui/shot.h"

bool
cd_from_picture(struct cd_job *job, const struct cd_tree *tree, struct cd_point *point)
{
	const struct cd_json *saved;

	if (!cd_state_read(job, cd_device_file(job, CD_SHOT_FILE), CD_SHOT_VERSION, &saved))
		return false;

	int width = cd_coordinate(cd_json_get_int(saved, "width", 0));
	int height = cd_coordinate(cd_json_get_int(saved, "height", 0));
	if (width < 1 || height < 1)
		return cd_fail(
		    job, CD_E_STALE, "cd-shot", "no picture has been taken of this device");
	if (cd_json_get_int(saved, "screenWidth", 0) != tree->width ||
	    cd_json_get_int(saved, "screenHeight", 0) != tree->height)
		return cd_fail(job, CD_E_STALE, "cd-shot",
		    "the screen has turned or changed size since the last picture");
	if (!cd_rect_holds((struct cd_rect){ 0, 0, width, height }, *point))
		return cd_fail(job, CD_E_OFF_SCREEN, "cd-shot",
		    "%d,%d is off the picture, which is %dx%d", point->x, point->y, width, height);
	point->x = (int)((point->x + 0.5) * tree->width / width);
	point->y = (int)((point->y + 0.5) * tree->height / height);
	return true;
}
