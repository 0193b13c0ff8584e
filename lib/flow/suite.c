#include "flow/suite.h"

#include "adb/shell.h"
#include "device/change.h"
#include "flow/lookup.h"

enum { PROBE_MS = 2000, LARGEST_OUTPUT = 64 * 1024 };

/* What lasts from one flow to the next on a device. */
struct session {
	struct cd_job *job;
	const struct cd_suite *suite;
	struct cd_run_settings settings;
	struct cd_secrets secrets;
	struct cd_flow_screen screen;
	size_t shard;
};

static void
set_variables(struct session *session, struct cd_runner *run)
{
	struct cd_variables *variables = &run->scripts.variables;
	const struct cd_list *given = &session->suite->variables;
	struct cd_job *job = run->job;

	variables->secrets = &session->secrets;
	CD_YAML_EACH(member, session->suite->plan.env)
	cd_variable_set(variables, member->key, member->text);
	for (size_t i = 0; i < given->count; i++) {
		size_t len = strcspn(given->items[i], "=");
		cd_variable_set(variables, cd_strndup(job->arena, given->items[i], len),
		    given->items[i] + len + 1);
	}
	cd_variable_set(variables, "MAESTRO_FILENAME", run->flow->stem);
	cd_variable_set(variables, "MAESTRO_DEVICE_UDID", job->serial);
	cd_variable_set(variables, "MAESTRO_SHARD_ID", cd_fmt(job, "%zu", session->shard + 1));
	cd_variable_set(variables, "MAESTRO_SHARD_INDEX", cd_fmt(job, "%zu", session->shard));
}

static enum cd_flow_status
status_of_error(struct cd_job *job)
{
	struct cd_captured answer;

	if (job->outcome->code.status == CD_NO)
		return CD_FLOW_FAILED;
	if (cd_signal_pending() || cd_remaining(job) == 0)
		return CD_FLOW_ERROR;
	struct cd_job probe = cd_cleanup_job(job, PROBE_MS);
	return cd_shell_read(&probe, "true", &answer) ? CD_FLOW_ERROR : CD_FLOW_LOST;
}

/* The header's properties, evaluated if they can be, and without secrets. */
static const struct cd_yaml *
properties(struct cd_runner *run)
{
	struct cd_job job = cd_cleanup_job(run->job, PROBE_MS);
	struct cd_yaml *map = CD_NEW(job.arena, struct cd_yaml, 1);

	CD_YAML_EACH(member, cd_yaml_get(run->flow->header, "properties"))
	{
		const char *value = member->text;
		cd_script_expand(&job, &run->scripts, value, &value);
		cd_yaml_add(job.arena, map, member->key, cd_runner_mask(run, value));
	}
	return map;
}

/* What scripts left in `output`, without secrets; NULL if that is nothing, or is not JSON. */
static const struct cd_json *
output(struct cd_runner *run)
{
	struct cd_job job = cd_cleanup_job(run->job, PROBE_MS);
	const char *text;

	if (!run->scripts.engine || !cd_script_run(&job, &run->scripts, "output", NULL, &text) ||
	    strlen(text) > LARGEST_OUTPUT)
		return NULL;
	text = cd_runner_mask(run, text);
	const struct cd_json *value = cd_json_parse(job.arena, text, strlen(text), NULL);
	return cd_json_first(value) ? value : NULL;
}

/* Leaves the error of a flow that did not pass in the job. */
static void
attempt(struct session *session, struct cd_flow_result *result)
{
	struct cd_job *job = session->job;
	struct cd_runner run = { .job = job,
		.settings = session->settings,
		.secrets = &session->secrets,
		.screen = &session->screen,
		.flow = result->flow };

	cd_clear_error(job);
	set_variables(session, &run);
	result->attempts++;
	if (cd_runner_run(&run)) {
		result->status = result->attempts > 1 ? CD_FLOW_FLAKY : CD_FLOW_PASSED;
	} else {
		result->status = status_of_error(job);
		result->message = run.failure_message
		    ? run.failure_message
		    : cd_strdup(job->arena, cd_runner_mask(&run, cd_error_message(job)));
		result->details = run.failure_text ? run.failure_text : result->message;
	}
	result->properties = properties(&run);
	result->output = output(&run);
	cd_scripts_free(&run.scripts);
}

static void
run_flow(struct session *session, struct cd_flow_result *result)
{
	struct cd_job *job = session->job;
	int64_t retries = cd_arg_number(result->flow->header, "retries", session->settings.retries);
	int64_t started = cd_now();

	do
		attempt(session, result);
	while (result->status == CD_FLOW_FAILED && result->attempts <= retries);
	result->ms = cd_now() - started;
	if (result->status == CD_FLOW_FAILED) {
		cd_set_status(job, CD_NO);
		cd_clear_error(job);
	} else if (result->status > CD_FLOW_FAILED) {
		struct cd_code code =
		    result->status == CD_FLOW_LOST ? CD_E_DEVICE_LOST : job->outcome->code;
		cd_set_error(job, code, result->status == CD_FLOW_LOST ? "cd-ls" : NULL, "%s",
		    result->message);
		cd_report_error(job);
	}
}

static void
emit_result(struct cd_job *job, const struct cd_flow_result *result)
{
	static const char *const words[] = { "PASS", "FLAKY", "FAIL", "ERROR", "LOST", "SKIP" };
	const struct cd_flow *flow = result->flow;

	cd_emit(job, "flow", CD_STR("name", flow->name), CD_STR("file", flow->path),
	    CD_STR("status", cd_flow_status_names[result->status]), CD_INT("ms", result->ms),
	    CD_INT("attempts", result->attempts), CD_STR("message", result->message),
	    CD_VALUE("output", result->output),
	    CD_TEXT(result->attempts
	            ? cd_fmt(job, "%s %s (%.1f s%s)", words[result->status], flow->name,
	                  (double)result->ms / 1000,
	                  result->attempts > 1 ? cd_fmt(job, ", %d attempts", result->attempts)
	                                       : "")
	            : cd_fmt(job, "SKIP %s: %s", flow->name, result->message)));
}

static bool
stop_animations(struct cd_job *job)
{
	static const char *const keys[] = { "window_animation_scale", "transition_animation_scale",
		"animator_duration_scale" };
	struct cd_job soon = cd_within(job, 30000);
	struct cd_change changes[CD_COUNT(keys)];

	for (size_t i = 0; i < CD_COUNT(keys); i++)
		changes[i] =
		    (struct cd_change){ cd_setting_knob(job->arena, "global", keys[i]), "0" };
	return cd_changes_make(&soon, changes, CD_COUNT(keys));
}

static struct session
open_session(struct cd_job *job, const struct cd_suite *suite)
{
	struct session session = { job, suite, suite->settings, { job->arena } };
	int shard = cd_index_of(suite->shards.items, job->serial);
	const char *folder = suite->settings.output_dir;

	session.shard = shard < 0 ? 0 : (size_t)shard;
	cd_list_add_all(job->arena, &session.secrets.names, suite->secret_names.items);
	/* Devices that run the same flows side by side would write the same files. */
	if (cd_output.label_serials && !suite->splits)
		session.settings.output_dir =
		    folder ? cd_fmt(job, "%s/%s", folder, job->serial) : job->serial;
	return session;
}

/* Why the flows after this result cannot run, or NULL. */
static const char *
reason_to_stop(const struct cd_job *job, const struct cd_flow_result *result)
{
	if (result->status == CD_FLOW_LOST)
		return "the device was lost";
	if (result->status == CD_FLOW_ERROR && (cd_signal_pending() || cd_remaining(job) == 0))
		return "the run was cut short";
	return NULL;
}

static bool
run_on_device(struct cd_job *job, const void *context)
{
	const struct cd_suite *suite = context;
	const struct cd_plan *plan = &suite->plan;
	struct cd_flow_result *results = CD_NEW(job->arena, struct cd_flow_result, plan->count);
	struct session session = open_session(job, suite);
	const char *stopped = NULL, *out_of_order = NULL;
	size_t count = 0;

	if (plan->no_animations && !stop_animations(job)) {
		cd_report_error(job);
		stopped = "animations could not be turned off";
	}
	for (size_t i = 0; i < plan->count; i++) {
		if (suite->splits && session.shard != cd_plan_shard(plan, i, suite->shards.count))
			continue;
		struct cd_flow_result *result = &results[count++];
		*result = (struct cd_flow_result){ plan->flows[i], CD_FLOW_SKIPPED,
			.began = cd_wall_now(),
			.message = stopped || i >= plan->ordered ? stopped : out_of_order };
		if (!result->message)
			run_flow(&session, result);
		emit_result(job, result);
		stopped = stopped ? stopped : reason_to_stop(job, result);
		if (plan->stops_on_failure && result->status >= CD_FLOW_FAILED)
			out_of_order = "an earlier flow of executionOrder failed";
	}
	cd_flow_screen_free(&session.screen);
	struct cd_job writing = *job;
	writing.ignores_signals = true;
	writing.deadline = CD_FOREVER;
	return !suite->report.path || cd_flow_report_part(&writing, &suite->report, results, count);
}

/* With no device named, shards are taken from the caller's fleet. */
static bool
run_shards(struct cd_job *job, struct cd_suite *suite, size_t shards)
{
	struct cd_list serials = { 0 };

	if (cd_given("serial") ? !cd_chosen_devices(job, &serials)
	                       : !cd_fleet.owned(job, &serials) ||
	            (!serials.count && !cd_fleet.unowned(job, &serials)))
		return false;
	if (serials.count < shards)
		return cd_fail(job, CD_E_NO_DEVICE,
		    cd_fmt(job, "cd-up --count %zu", shards - serials.count),
		    "%zu shards need as many devices, but there are %zu", shards, serials.count);
	for (size_t i = 0; i < serials.count; i++) {
		struct cd_job spare = *job;
		spare.serial = serials.items[i];
		if (i < shards)
			cd_list_add(job->arena, &suite->shards, serials.items[i]);
		else if (cd_given("serial"))
			cd_done(&spare, CD_YES);
	}
	return cd_fan_out(job, suite->shards, run_on_device, suite);
}

bool
cd_suite_serve(struct cd_job *job, struct cd_suite *suite, size_t shards)
{
	struct cd_flow_report *report = &suite->report;

	if (report->path && !cd_temp_dir(job, &report->parts))
		return false;
	bool ok =
	    shards ? run_shards(job, suite, shards) : cd_each_device(job, run_on_device, suite);
	if (ok && suite->shares && !cd_signal_pending())
		cd_emit(job, "shard", CD_INT("index", suite->share), CD_INT("count", suite->shares),
		    CD_TEXT(""));
	if (!report->path)
		return ok;
	struct cd_job writing = *job, cleanup = cd_cleanup_job(job, PROBE_MS);
	writing.ignores_signals = true;
	writing.deadline = CD_FOREVER;
	ok = ok && cd_flow_report_join(&writing, report);
	cd_remove_tree(&cleanup, report->parts);
	return ok;
}
