#include "emu/ready.h"

#include "adb/shell.h"

#define LOOK \
	"dumpsys window | grep -E " \
	"'mCurrentFocus=|mAwake=|isKeyguardShowing=|mDreamingLockscreen=|mShowingLockscreen='; true"

static bool
is_system_process(const char *name)
{
	return cd_after(name, "system}") || cd_after(name, "com.android.") ||
	    cd_after(name, "com.google.android.") || cd_after(name, "com.google.process.") ||
	    cd_after(name, "android.process.");
}

/* The window manager titles these dialogs after their process. */
static bool
has_system_dialog(const char *windows)
{
	const char *const *titles = CD_LIST("Application Not Responding: ", "Application Error: ");

	for (; *titles; titles++) {
		const char *title = strstr(windows, *titles);
		if (title && is_system_process(title + strlen(*titles)))
			return true;
	}
	return false;
}

static bool
is_clear(struct cd_job *job, struct cd_boot *boot)
{
	const char *windows, *remedy;

	if (!cd_shell_ok(job, LOOK, &windows))
		return false;
	if (strstr(windows, "mAwake=false")) {
		boot->stage = "waking the screen";
		remedy = "input keyevent KEYCODE_WAKEUP";
	} else if (has_system_dialog(windows)) {
		boot->stage = "closing a system error dialog";
		remedy = "am broadcast -a android.intent.action.CLOSE_SYSTEM_DIALOGS";
	} else if (strstr(windows, "isKeyguardShowing=true") ||
	    strstr(windows, "Lockscreen=true")) {
		boot->stage = "unlocking the screen, which must have no PIN";
		remedy = "wm dismiss-keyguard";
	} else {
		return strstr(windows, "mCurrentFocus=") != NULL;
	}
	cd_shell_ok(job, remedy, NULL);
	return false;
}

bool
cd_clear_screen(struct cd_job *job, struct cd_boot *boot)
{
	struct cd_job limited = cd_within(job, cd_setting_ms("CD_UNLOCK_MS", 60000));

	return cd_boot_poll(&limited, boot, "waiting for the window manager", is_clear);
}
