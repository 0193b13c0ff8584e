/* The commands of a flow: their fields, and what carries them out. */
#include <limits.h>

#include "flow/actions.h"

#define FIELDS(...) ((const struct cd_flow_field[]){ __VA_ARGS__, { 0 } })
#define BARE CD_FLOW_BARE
#define PASSIVE CD_FLOW_PASSIVE
#define LOOKS CD_FLOW_LOOKS
#define LENIENT CD_FLOW_LENIENT

const char *const cd_flow_orientations[] = { "PORTRAIT", "LANDSCAPE_LEFT", "UPSIDE_DOWN",
	"LANDSCAPE_RIGHT", NULL };

static void
complain(struct cd_loader *loader, const struct cd_step *step, const char *need)
{
	cd_problem(&loader->problems, step->place, "%s needs %s", step->command->name, need);
}

static void
check_body(struct cd_loader *loader, const struct cd_step *step)
{
	if (!cd_yaml_get(step->args, "file") == !cd_yaml_get(step->args, "commands"))
		complain(loader, step, "either file or commands");
}

static void
check_wait(struct cd_loader *loader, const struct cd_step *step)
{
	if (!cd_yaml_get(step->args, "visible") && !cd_yaml_get(step->args, "notVisible"))
		complain(loader, step, "visible or notVisible");
}

static void
check_swipe(struct cd_loader *loader, const struct cd_step *step)
{
	const char *start = cd_yaml_text(step->args, "start"),
	           *end = cd_yaml_text(step->args, "end");
	bool directed = cd_yaml_get(step->args, "direction");

	if (directed ? start || end : !start || !end)
		complain(loader, step, "either direction, or both start and end");
	else if (!directed && !strchr(start, '%') != !strchr(end, '%'))
		complain(loader, step, "start and end both in pixels or both in percentages");
}

static void
check_key(struct cd_loader *loader, const struct cd_step *step)
{
	const char *key = cd_yaml_text(step->args, "key");

	if (cd_flow_key_code(key) < 0)
		cd_problem(&loader->problems, step->place, "there is no key \"%s\"", key);
}

static void
check_travel(struct cd_loader *loader, const struct cd_step *step)
{
	struct cd_flow_point point;

	CD_YAML_EACH(item, cd_yaml_get(step->args, "points"))
	if (!cd_flow_parse_point(item->text, &point) || point.percent)
		cd_problem(&loader->problems, item->place,
		    "a point is LATITUDE,LONGITUDE, not \"%s\"", item->text);
	if (cd_arg_number(step->args, "speed", 1) <= 0)
		complain(loader, step, "a speed above 0");
}

static void
check_media(struct cd_loader *loader, const struct cd_step *step)
{
	CD_YAML_EACH(item, cd_yaml_get(step->args, "files"))
	{
		const char *path = cd_path_beside(loader->job->arena, step->flow->path, item->text);
		if (!cd_file_exists(path))
			cd_problem(&loader->problems, item->place, "there is no file %s", path);
		else if (!cd_flow_media_folder(path))
			cd_problem(&loader->problems, item->place,
			    "%s is not a png, jpg, jpeg, gif, webp or mp4 file", path);
	}
}

static void
check_env(struct cd_loader *loader, const struct cd_step *step)
{
	if (!cd_yaml_get(step->args, "font") && !cd_yaml_get(step->args, "locale") &&
	    !cd_yaml_get(step->args, "dark") && !cd_yaml_get(step->args, "rotate"))
		complain(loader, step, "font, locale, dark or rotate");
}

static const struct cd_flow_field app[] = { { "appId", CD_FLOW_TEXT }, { 0 } };
static const struct cd_flow_field text[] = { { "text", CD_FLOW_TEXT, true }, { 0 } };
static const struct cd_flow_field length[] = { { "length", CD_FLOW_NUMBER, .max = 10000 }, { 0 } };
static const struct cd_flow_field on_off[] = {
	{ "value", CD_FLOW_CHOICE, true, CD_LIST("disabled", "enabled") },
	{ 0 },
};
static const struct cd_flow_field launch[] = {
	{ "appId", CD_FLOW_TEXT },
	{ "clearState", CD_FLOW_BOOL },
	{ "clearKeychain", CD_FLOW_BOOL },
	{ "stopApp", CD_FLOW_BOOL },
	{ "permissions", CD_FLOW_MAP },
	{ "arguments", CD_FLOW_MAP },
	{ 0 },
};
static const struct cd_flow_field link_fields[] = {
	{ "link", CD_FLOW_TEXT, true },
	{ "browser", CD_FLOW_BOOL },
	{ "autoVerify", CD_FLOW_BOOL },
	{ 0 },
};
static const struct cd_flow_field swipe[] = {
	{ "direction", CD_FLOW_CHOICE, .choices = cd_direction_names },
	{ "start", CD_FLOW_POINT },
	{ "end", CD_FLOW_POINT },
	{ "from", CD_FLOW_SELECTOR },
	{ "duration", CD_FLOW_NUMBER },
	{ "waitToSettleTimeoutMs", CD_FLOW_NUMBER },
	{ 0 },
};
static const struct cd_flow_field scroll_until[] = {
	{ "element", CD_FLOW_SELECTOR, true },
	{ "direction", CD_FLOW_CHOICE, .choices = cd_direction_names },
	{ "speed", CD_FLOW_NUMBER, .max = 10000 },
	{ "visibilityPercentage", CD_FLOW_NUMBER, .min = INT_MIN },
	{ "centerElement", CD_FLOW_BOOL },
	{ "waitToSettleTimeoutMs", CD_FLOW_NUMBER },
	{ 0 },
};
static const struct cd_flow_field net[] = {
	{ "state", CD_FLOW_CHOICE, true,
	    CD_LIST("online", "airplane", "nodata", "slow", "flaky", "wifi", "cellular") },
	{ "delayMs", CD_FLOW_NUMBER },
	{ "rateKbit", CD_FLOW_NUMBER },
	{ "lossPercent", CD_FLOW_NUMBER, .max = 100 },
	{ "seed", CD_FLOW_NUMBER },
	{ 0 },
};
static const struct cd_flow_field env[] = {
	{ "font", CD_FLOW_NUMBER, .max = 3 },
	{ "locale", CD_FLOW_TEXT },
	{ "dark", CD_FLOW_BOOL },
	{ "rotate", CD_FLOW_CHOICE, .choices = CD_LIST("0", "90", "180", "270") },
	{ 0 },
};
static const struct cd_flow_field shell[] = {
	{ "command", CD_FLOW_TEXT, true, .late = true },
	{ "host", CD_FLOW_BOOL },
	{ "outputVariable", CD_FLOW_TEXT },
	{ 0 },
};

/* clang-format off */
const struct cd_flow_command cd_flow_commands[] = {
	{ "tapOn", cd_step_tap, LOOKS, "text", cd_flow_selector_fields },
	{ "doubleTapOn", cd_step_tap, LOOKS, "text", cd_flow_selector_fields },
	{ "longPressOn", cd_step_tap, LOOKS, "text", cd_flow_selector_fields },
	{ "swipe", cd_step_swipe, LOOKS | LENIENT, NULL, swipe, check_swipe },
	{ "scroll", cd_step_scroll, BARE },
	{ "scrollUntilVisible", cd_step_scroll_until, LOOKS, NULL, scroll_until },

	{ "assertVisible", cd_step_assert_visible, LOOKS | PASSIVE, "text", cd_flow_selector_fields },
	{ "assertNotVisible", cd_step_assert_not_visible, LOOKS | PASSIVE, "text", cd_flow_selector_fields },
	{ "extendedWaitUntil", cd_step_wait_until, LOOKS | PASSIVE, NULL,
	    FIELDS({ "visible", CD_FLOW_SELECTOR }, { "notVisible", CD_FLOW_SELECTOR }), check_wait },
	{ "assertTrue", cd_step_assert_true, PASSIVE | LENIENT, "condition",
	    FIELDS({ "condition", CD_FLOW_TEXT, true, .late = true }) },

	{ "inputText", cd_step_input, LENIENT, "text", text },
	{ "inputRandomText", cd_step_input_random, BARE, NULL, length },
	{ "inputRandomNumber", cd_step_input_random, BARE, NULL, length },
	{ "inputRandomEmail", cd_step_input_random, BARE },
	{ "inputRandomPersonName", cd_step_input_random, BARE },
	{ "inputRandomCityName", cd_step_input_random, BARE },
	{ "inputRandomCountryName", cd_step_input_random, BARE },
	{ "inputRandomColorName", cd_step_input_random, BARE },
	{ "eraseText", cd_step_erase, BARE, "charactersToErase",
	    FIELDS({ "charactersToErase", CD_FLOW_NUMBER, .max = 100000 }) },
	{ "pressKey", cd_step_key, 0, "key", FIELDS({ "key", CD_FLOW_TEXT, true }), check_key },
	{ "back", cd_step_key, BARE },
	{ "hideKeyboard", cd_step_hide_keyboard, BARE },
	{ "copyTextFrom", cd_step_copy, LOOKS | PASSIVE, "text", cd_flow_selector_fields },
	{ "setClipboard", cd_step_set_clipboard, PASSIVE, "text", text },
	{ "pasteText", cd_step_paste, BARE },

	{ "launchApp", cd_step_launch, BARE, "appId", launch },
	{ "stopApp", cd_step_stop, BARE, "appId", app },
	{ "killApp", cd_step_kill, BARE, "appId", app },
	{ "clearState", cd_step_clear, BARE, "appId", app },
	{ "clearKeychain", cd_step_nothing, BARE | PASSIVE },
	{ "setPermissions", cd_step_permissions, PASSIVE, NULL,
	    FIELDS({ "permissions", CD_FLOW_MAP, true }, { "appId", CD_FLOW_TEXT }) },
	{ "openLink", cd_step_open_link, 0, "link", link_fields },
	{ "openBrowser", cd_step_open_link, 0, "link", link_fields },

	{ "runFlow", cd_step_run_flow, PASSIVE, "file",
	    FIELDS({ "file", CD_FLOW_SUBFLOW }, { "commands", CD_FLOW_COMMANDS },
	        { "env", CD_FLOW_MAP, .late = true }, { "when", CD_FLOW_CONDITION }), check_body },
	{ "repeat", cd_step_repeat, PASSIVE, NULL,
	    FIELDS({ "commands", CD_FLOW_COMMANDS, true }, { "times", CD_FLOW_TEXT },
	        { "while", CD_FLOW_CONDITION, .late = true }) },
	{ "retry", cd_step_retry, PASSIVE, NULL,
	    FIELDS({ "file", CD_FLOW_SUBFLOW }, { "commands", CD_FLOW_COMMANDS },
	        { "env", CD_FLOW_MAP, .late = true }, { "maxRetries", CD_FLOW_TEXT }), check_body },
	{ "runScript", cd_step_run_script, 0, "file",
	    FIELDS({ "file", CD_FLOW_SCRIPT, true }, { "env", CD_FLOW_MAP, .late = true },
	        { "when", CD_FLOW_CONDITION }) },
	{ "evalScript", cd_step_eval_script, LENIENT, "script",
	    FIELDS({ "script", CD_FLOW_TEXT, true, .late = true }) },

	{ "takeScreenshot", cd_step_screenshot, LOOKS | PASSIVE, "path",
	    FIELDS({ "path", CD_FLOW_TEXT, true }, { "cropOn", CD_FLOW_SELECTOR }) },
	{ "assertScreenshot", cd_step_assert_screenshot, LOOKS | PASSIVE, "path",
	    FIELDS({ "path", CD_FLOW_TEXT, true }, { "cropOn", CD_FLOW_SELECTOR },
	        { "thresholdPercentage", CD_FLOW_NUMBER, .max = 100 }) },
	{ "waitForAnimationToEnd", cd_step_wait_for_animation, BARE | LOOKS },
	{ "startRecording", cd_step_start_video, PASSIVE, "path", FIELDS({ "path", CD_FLOW_TEXT, true }) },
	{ "stopRecording", cd_step_stop_video, BARE | PASSIVE },
	{ "addMedia", cd_step_add_media, 0, "files",
	    FIELDS({ "files", CD_FLOW_TEXTS, true, .late = true }), check_media },

	{ "setLocation", cd_step_location, 0, NULL,
	    FIELDS({ "latitude", CD_FLOW_NUMBER, true, .min = -90, .max = 90 },
	        { "longitude", CD_FLOW_NUMBER, true, .min = -180, .max = 180 }) },
	{ "travel", cd_step_travel, 0, NULL,
	    FIELDS({ "points", CD_FLOW_TEXTS, true }, { "speed", CD_FLOW_NUMBER }), check_travel },
	{ "setOrientation", cd_step_orientation, 0, "orientation",
	    FIELDS({ "orientation", CD_FLOW_CHOICE, true, cd_flow_orientations }) },
	{ "setAirplaneMode", cd_step_airplane, 0, "value", on_off },
	{ "toggleAirplaneMode", cd_step_airplane, BARE },
	{ "setDarkMode", cd_step_dark, 0, "value", on_off },
	{ "toggleDarkMode", cd_step_dark, BARE },
	{ "assertDarkMode", cd_step_assert_dark, BARE | PASSIVE },
	{ "assertLightMode", cd_step_assert_dark, BARE | PASSIVE },

	{ "assertWithAI", cd_step_ask_ai, CD_FLOW_OPTIONAL | PASSIVE, "assertion",
	    FIELDS({ "assertion", CD_FLOW_TEXT, true }) },
	{ "assertNoDefectsWithAI", cd_step_ask_ai, BARE | CD_FLOW_OPTIONAL | PASSIVE },
	{ "extractTextWithAI", cd_step_ask_ai, CD_FLOW_OPTIONAL | PASSIVE, "query",
	    FIELDS({ "query", CD_FLOW_TEXT, true }, { "outputVariable", CD_FLOW_TEXT }) },

	/* Not in Maestro. */
	{ "net", cd_step_net, 0, "state", net },
	{ "env", cd_step_env, 0, NULL, env, check_env },
	{ "fold", cd_step_fold, 0, "posture",
	    FIELDS({ "posture", CD_FLOW_CHOICE, true, CD_LIST("open", "closed") }) },
	{ "shell", cd_step_shell, 0, "command", shell },
	{ 0 },
};
/* clang-format on */
