/* cd-key - press a key, or hide the keyboard. */
#include "flow/recorder.h"
#include "ui/action.h"
#include "ui/gesture.h"

enum { KEY_NOTIFICATION = 83, KEY_SETTINGS = 176, KEY_APP_SWITCH = 187 };

struct args {
	const char *key;
	int64_t times;
	bool no_screen;

	int code; /* 0 to hide the keyboard */
};

static bool
check(struct cd_job *job, void *parsed)
{
	struct args *args = parsed;

	return cd_equal(args->key, "hide-keyboard") || cd_key_code(job, args->key, &args->code);
}

static bool
hide_keyboard(struct cd_job *job, struct cd_action *action)
{
	if (!cd_action_begin(job, action))
		return false;

	bool shown = cd_tree_keyboard(&action->before);
	return cd_hide_keyboard(job, &action->ui, &action->after) &&
	    (!shown || cd_recorded_key(job, 0, 1)) &&
	    cd_action_report(job, action, "key", shown ? "hid the keyboard" : "no keyboard shows",
	        CD_STR("key", "hide-keyboard"), CD_BOOL("sent", shown));
}

static bool
press(struct cd_job *job, const void *parsed)
{
	const struct args *args = parsed;
	struct cd_action action = { .no_screen = args->no_screen };
	int code = args->code;

	if (!code)
		return hide_keyboard(job, &action);
	if ((code == KEY_NOTIFICATION || code == KEY_SETTINGS || code == KEY_APP_SWITCH) &&
	    !cd_image_has(job, "notification shade, Settings or recent apps"))
		return false;
	return (args->no_screen || cd_action_begin(job, &action)) &&
	    cd_press(job, &action.ui, code, (int)args->times, &action.before,
	        cd_action_after(&action)) &&
	    cd_recorded_key(job, code, (int)args->times) &&
	    cd_action_report(job, &action, "key", cd_fmt(job, "pressed %s", args->key),
	        CD_STR("key", args->key), CD_INT("code", code), CD_BOOL("sent", true));
}

static const struct cd_tool tool = {
	.name = "cd-key",
	.summary = "press a key, and show what changed",
	.effect = CD_MUTATING,
	.args_size = sizeof(struct args),
	.params =
	    (const struct cd_param[]){
	        { "key", CD_ARG(struct args, key), .required = true,
	            .help = "back, home, enter, delete, tab, hide-keyboard or any KEYCODE_ name" },
	        { "times", CD_OPT(struct args, times), .value = "N", .fallback = "1", .min = 1,
	            .max = 1000, .help = "how many presses" },
	        CD_NO_SCREEN_PARAM(struct args),
	        { 0 },
	    },
	.devices = &cd_fleet,
	.check = check,
	.each_device = press,
};

int
main(int argc, char **argv)
{
	return cd_main(&tool, argc, argv);
}
