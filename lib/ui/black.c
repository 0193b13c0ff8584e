#include "ui/black.h"

#include "adb/shell.h"
#include "device/app.h"
#include "emu/device.h"
#include "ui/gesture.h"
#include "ui/shot.h"

enum { AFFECTED_API = 31, MOST_TRIES = 2, GLANCE_EDGE = 200, AWAY_MS = 1000, BACK_MS = 1500 };

static bool
glance(struct cd_job *job, struct cd_ui *ui, bool *black)
{
	struct cd_shot shot;

	if (!cd_ui_shot(job, ui, GLANCE_EDGE, false, &shot))
		return false;
	*black = shot.black;
	return true;
}

/* A screen is black by design while drawing is off, and under a secure window. */
static bool
is_black_in_error(struct cd_job *job, struct cd_ui *ui, bool *black)
{
	struct cd_captured reasons;

	if (!glance(job, ui, black))
		return false;
	if (!*black)
		return true;
	if (!cd_shell_read(job,
	        "[ \"$(getprop debug.hwui.drawing_enabled)\" = 0 ] || "
	        "dumpsys window windows | grep -q ' fl=.*SECURE'",
	        &reasons))
		return false;
	*black = reasons.status != 0;
	return true;
}

/* Nothing shows when the pauses are long enough; these are the ones known to work. */
static bool
leave_and_return(struct cd_job *job, struct cd_ui *ui, const char *package)
{
	struct cd_started started;

	return cd_press(job, ui, CD_KEY_HOME, 1, NULL, NULL) &&
	    cd_pause(job, cd_setting_ms("CD_BLACK_PAUSE_MS", AWAY_MS)) &&
	    cd_app_start(job, &(struct cd_start){ package }, &started) &&
	    cd_pause(job, cd_setting_ms("CD_BLACK_PAUSE_MS", BACK_MS));
}

bool
cd_recover_black(struct cd_job *job, struct cd_ui *ui, const char *package, struct cd_tree *tree)
{
	struct cd_device *device;
	bool black;
	int tries = 0;

	if (!package || cd_equal(package, "com.android.fakesystemapp"))
		return true;
	if (!cd_device_get(job, &device))
		return false;
	if (!device || device->api != AFFECTED_API)
		return true;
	if (!is_black_in_error(job, ui, &black))
		return false;
	for (; black && tries < MOST_TRIES; tries++)
		if (!leave_and_return(job, ui, package) || !glance(job, ui, &black))
			return false;
	if (!tries)
		return true;
	cd_emit(job, "blackRelaunch", CD_BOOL("black", true), CD_BOOL("recovered", !black),
	    CD_INT("tries", tries),
	    CD_TEXT(black ? "! the screen is black, and opening the app again did not help"
	                  : "! the screen was black, as API 31 can be; the app was opened again"));
	return cd_ui_rest(job, ui, tree);
}
