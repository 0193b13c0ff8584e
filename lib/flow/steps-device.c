/* Steps that set the phone's conditions, and the shell step. */
#include "adb/shell.h"
#include "device/env.h"
#include "device/net.h"
#include "flow/actions.h"
#include "flow/lookup.h"
#include "flow/template.h"

static bool
chose(const struct cd_step *step, const char *key, const char *choice)
{
	return cd_flow_parse_choice(CD_LIST(choice), cd_yaml_text(step->args, key)) == 0;
}

bool
cd_step_location(struct cd_runner *run, const struct cd_step *step)
{
	struct cd_place place = { .latitude = cd_arg_number(step->args, "latitude", 0),
		.longitude = cd_arg_number(step->args, "longitude", 0) };
	bool seen;

	return cd_env_location(run->job, place, &seen);
}

bool
cd_step_travel(struct cd_runner *run, const struct cd_step *step)
{
	struct cd_place *places = NULL;
	struct cd_flow_point point;
	size_t count = 0;
	bool seen;

	CD_YAML_EACH(item, cd_yaml_get(step->args, "points"))
	if (cd_flow_parse_point(item->text, &point))
		*CD_PUSH(run->job->arena, places, count) =
		    (struct cd_place){ .latitude = point.x, .longitude = point.y };
	run->job->deadline = run->limit;
	return !count ||
	    cd_env_route(run->job, places, count, cd_arg_number(step->args, "speed", 4), &seen);
}

bool
cd_step_orientation(struct cd_runner *run, const struct cd_step *step)
{
	return cd_env_rotate(run->job,
	           cd_flow_parse_choice(
	               cd_flow_orientations, cd_yaml_text(step->args, "orientation"))) &&
	    cd_lookup_settle(run);
}

bool
cd_step_airplane(struct cd_runner *run, const struct cd_step *step)
{
	bool toggles = !cd_yaml_get(step->args, "value");
	struct cd_net net;

	if (!cd_net_get(run->job, &net))
		return false;
	bool wanted = toggles ? !net.airplane : chose(step, "value", "enabled");
	return wanted == net.airplane ||
	    (wanted ? cd_net_airplane(run->job, &net) : cd_net_online(run->job, &net));
}

static bool
is_dark(struct cd_job *job, bool *dark)
{
	const char *answer;

	if (!cd_shell_ok(job, "cmd uimode night", &answer))
		return false;
	*dark = strstr(answer, "Night mode: yes");
	return strstr(answer, "Night mode: ") ||
	    cd_fail(job, CD_E_UNEXPECTED, NULL, "cmd uimode night answered \"%s\"", answer);
}

bool
cd_step_dark(struct cd_runner *run, const struct cd_step *step)
{
	bool dark;

	if (cd_yaml_get(step->args, "value"))
		return cd_env_dark(run->job, chose(step, "value", "enabled")) &&
		    cd_lookup_settle(run);
	return is_dark(run->job, &dark) && cd_env_dark(run->job, !dark) && cd_lookup_settle(run);
}

bool
cd_step_assert_dark(struct cd_runner *run, const struct cd_step *step)
{
	bool dark;

	return is_dark(run->job, &dark) &&
	    (dark == cd_equal(step->command->name, "assertDarkMode") ||
	        cd_fail(run->job, CD_E_ASSERTION, NULL, "dark mode is %s", dark ? "on" : "off"));
}

bool
cd_step_net(struct cd_runner *run, const struct cd_step *step)
{
	struct cd_job *job = run->job;
	struct cd_shape shape = { (int)cd_arg_number(step->args, "delayMs", 0),
		(int)cd_arg_number(step->args, "rateKbit", 0),
		cd_arg_number(step->args, "lossPercent", 0) };
	struct cd_net net;

	if (!shape.delay_ms && !shape.rate_kbit && shape.loss_percent == 0)
		shape = CD_SLOW_SHAPE;
	if (chose(step, "state", "online"))
		return cd_net_online(job, &net);
	if (chose(step, "state", "airplane"))
		return cd_net_airplane(job, &net);
	if (chose(step, "state", "nodata"))
		return cd_net_nodata(job, &net);
	if (chose(step, "state", "slow"))
		return cd_net_slow(job, shape, &net);
	if (chose(step, "state", "flaky"))
		return cd_net_flaky(job, (int64_t)cd_arg_number(step->args, "seed", 1), &net);
	return cd_net_links(
	    job, chose(step, "state", "wifi") ? CD_LINK_WIFI : CD_LINK_CELLULAR, &net);
}

bool
cd_step_env(struct cd_runner *run, const struct cd_step *step)
{
	struct cd_job *job = run->job;
	const struct cd_yaml *args = step->args;
	const char *locale = cd_yaml_text(args, "locale"), *package;

	return (!cd_yaml_get(args, "font") || cd_env_font(job, cd_arg_number(args, "font", 1))) &&
	    (!cd_yaml_get(args, "dark") || cd_env_dark(job, cd_yaml_flag(args, "dark", false))) &&
	    (!cd_yaml_get(args, "rotate") ||
	        cd_env_rotate(job, (int)cd_arg_number(args, "rotate", 0) / 90)) &&
	    (!locale ||
	        (cd_locale_check(job, locale) && cd_app_of_step(run, step, &package) &&
	            cd_env_locale(job, package, locale))) &&
	    cd_lookup_settle(run);
}

bool
cd_step_fold(struct cd_runner *run, const struct cd_step *step)
{
	struct cd_display display;
	bool changed;

	return cd_env_fold(run->job, chose(step, "posture", "closed"), &display, &changed) &&
	    cd_lookup_settle(run);
}

/* The quote that is open in a shell after reading this text, given the one open before; or 0. */
static char
quote_after(char quote, const char *text, const char *end)
{
	for (; text < end; text++) {
		if (*text == '\\' && quote != '\'')
			text++;
		else if (*text == quote)
			quote = 0;
		else if (!quote && (*text == '"' || *text == '\''))
			quote = *text;
	}
	return quote;
}

/* Each ${...} becomes a shell variable that holds its value, so that no value is read as code. */
static bool
shell_script(struct cd_runner *run, const char *text, const char **script)
{
	struct cd_arena *arena = run->job->arena;
	struct cd_buf values = { .arena = arena }, code = { .arena = arena };
	struct cd_placeholder found;
	const char *value;
	char quote = 0;

	for (int n = 1; cd_placeholder_find(text, &found); text = found.end, n++) {
		quote = quote_after(quote, text, found.start);
		cd_buf_add(&code, text, (size_t)(found.start - text) - found.escaped);
		if (found.escaped) {
			cd_buf_add(&code, found.start, (size_t)(found.end - found.start));
			continue;
		}
		if (!cd_script_value(run->job, &run->scripts,
		        cd_strndup(arena, found.body, found.body_len), &value))
			return false;
		const char *mark = quote == '"' ? "" : "\"", *pause = quote == '\'' ? "'" : "";
		cd_buf_printf(&values, "cd_value%d=%s\n", n, cd_quote(arena, value));
		cd_buf_printf(&code, "%s%s${cd_value%d}%s%s", pause, mark, n, mark, pause);
	}
	*script = cd_format(arena, "%s%s%s", cd_buf_str(&values), cd_buf_str(&code), text);
	return true;
}

bool
cd_step_shell(struct cd_runner *run, const struct cd_step *step)
{
	struct cd_job *job = run->job;
	const char *variable = cd_yaml_text(step->args, "outputVariable"), *script;
	/* The script comes on stdin, which keeps the values out of every argv. */
	struct cd_command host = { CD_LIST("sh", "-c", "eval \"$(cat)\""),
		CD_LIST(cd_fmt(job, "ANDROID_SERIAL=%s", job->serial)),
		cd_dirname(job->arena, step->flow->path), .own_session = true };
	struct cd_captured result;

	if (!shell_script(run, cd_yaml_text(step->args, "command"), &script) ||
	    !(cd_yaml_flag(step->args, "host", false) ? cd_capture(job, &host, script, &result)
	                                              : cd_shell(job, script, &result)))
		return false;
	const char *out = cd_trim(job->arena, cd_buf_str(&result.out));
	const char *err = cd_trim(job->arena, cd_buf_str(&result.err));
	if (result.status != 0)
		return cd_fail(job, CD_CODE("shell_failed", CD_NO), NULL, "exit status %d: %.1000s",
		    result.status, cd_runner_mask(run, *err ? err : out));
	if (variable)
		cd_variable_set(&run->scripts.variables, variable, out);
	return true;
}
