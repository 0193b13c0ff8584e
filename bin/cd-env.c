/* cd-env - set a phone's surroundings, show them, or undo every change. */
#include "device/app.h"
#include "device/env-orders.h"
#include "device/env.h"
#include "ui/ui.h"

#define REGISTRATIONS CD_LIST("home", "roaming", "searching", "denied", "unregistered", "off", "on")

struct args {
	const char *setting;
	struct cd_list values;
	double speed;
	int64_t hold;
	struct cd_order order;
};

static bool
clipboard(struct cd_job *job, const struct cd_order *order)
{
	const char *text = order->words.items[0], *now;
	struct cd_ui ui = { 0 };

	if (!cd_ui_clipboard(job, &ui, text, &now))
		return false;
	if (text && !cd_equal(text, now))
		return cd_read_back_fail(job, "clipboard", text, now);
	return cd_emit_env(job, order, CD_STR("value", now));
}

static const struct cd_verb verbs[] = {
	{ "geo", cd_order_geo,
	    { { "the longitude", .min = -180, .max = 180 },
	        { "the latitude", .min = -90, .max = 90 },
	        { "the altitude", .min = -1e5, .max = 1e5, .optional = true } } },
	{ "route", cd_order_route,
	    { { "a first place", .check = cd_place_check },
	        { "a second place", .check = cd_place_check, .repeats = true } } },
	{ "battery", cd_order_battery,
	    { { "the level", .max = 100, .whole = true },
	        { "the power", CD_LIST("ac", "unplugged"), .optional = true } } },
	{ "rotate", cd_order_rotate, { { "the quarter turns", .max = 3, .whole = true } } },
	{ "dark", cd_order_dark, { { "the mode", CD_LIST("on", "off") } } },
	{ "font", cd_order_font, { { "the scale", .min = 0.5, .max = 3 } } },
	{ "locale", cd_order_locale,
	    { { "a package", .check = cd_package_check },
	        { "the languages", CD_LIST("system"), .check = cd_locale_check } } },
	{ "sensor", cd_order_sensor,
	    { { "a sensor", .check = cd_sensor_check },
	        { "a value", .check = cd_reading_check } } },
	{ "gsm data", cd_order_gsm_data, { { "the state", REGISTRATIONS } } },
	{ "gsm voice", cd_order_gsm_voice, { { "the state", REGISTRATIONS } } },
	{ "gsm signal", cd_order_gsm_signal, { { "the strength", .max = 31, .whole = true } } },
	{ "sms", cd_order_sms,
	    { { "a sender", .check = cd_phone_number_check },
	        { "a text", .check = cd_sms_check, .repeats = true } } },
	{ "call", cd_order_call,
	    { { "a caller", .check = cd_phone_number_check },
	        { "the action", CD_LIST("accept", "cancel"), .optional = true } } },
	{ "clipboard", clipboard, { { "a text", .optional = true } } },
	{ "show", cd_order_show },
	{ "reset", cd_order_reset,
	    { { "a name", .check = cd_change_name_check, .optional = true } } },
	{ 0 },
};

static bool
check(struct cd_job *job, void *parsed)
{
	struct args *args = parsed;
	struct cd_list words = { 0 };

	cd_list_add(job->arena, &words, args->setting);
	cd_list_add_all(job->arena, &words, args->values.items);
	args->order = (struct cd_order){ .speed = args->speed, .hold_seconds = args->hold };
	if (!cd_order_parse(job, verbs, words, &args->order))
		return false;
	return args->order.verb->run != cd_order_sms ||
	    cd_sms_check(job, cd_join(job->arena, args->order.words.items + 1, " "));
}

static bool
run(struct cd_job *job, const void *parsed)
{
	const struct args *args = parsed;

	return args->order.verb->run(job, &args->order);
}

static const struct cd_tool tool = {
	.name = "cd-env",
	.summary =
	    "set location, battery, rotation, theme, font, locale, sensors or phone events; undo all changes",
	.effect = CD_MUTATING,
	.args_size = sizeof(struct args),
	.params =
	    (const struct cd_param[]){
	        { "setting", CD_ARG(struct args, setting), .fallback = "show",
	            .choices = CD_LIST("geo", "route", "battery", "rotate", "dark", "font",
	                "locale", "sensor", "gsm", "sms", "call", "clipboard", "show", "reset"),
	            .help = "what to set" },
	        { "value", CD_ARG(struct args, values),
	            .help =
	                "geo LON LAT [ALT]; route LON,LAT LON,LAT...; battery 0-100 [ac|unplugged]; "
	                "rotate 0-3; dark on|off; font 0.5-3; locale PACKAGE TAGS|system; sensor NAME X[:Y:Z]; "
	                "gsm data|voice home|roaming|searching|denied|off; gsm signal 0-31; sms FROM TEXT; "
	                "call NUMBER [accept|cancel]; clipboard [TEXT]; reset [NAME]" },
	        { "speed", CD_OPT(struct args, speed), .fallback = "14", .min = 0.1, .max = 1000,
	            .help = "route: metres a second" },
	        { "hold", CD_OPT(struct args, hold), .value = "SECONDS", .min = 1, .max = 3600,
	            .help = "gsm signal: keep it up for this long" },
	        { 0 },
	    },
	.timeout = 120,
	.devices = &cd_fleet,
	.all_operand = true,
	.check = check,
	.each_device = run,
};

int
main(int argc, char **argv)
{
	return cd_main(&tool, argc, argv);
}
