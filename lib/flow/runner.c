/* The order of steps, their time limits and their records. */
#include <limits.h>
#include <math.h>

#include "flow/actions.h"
#include "flow/lookup.h"

enum {
	ANSWER_MS = 60000, /* a device that says nothing for this long is lost */
	MAX_RETRIES = 3,   /* of the retry command, as in Maestro */
};

static int64_t
earlier(int64_t a, int64_t b)
{
	return a < b ? a : b;
}

void
cd_runner_allow(struct cd_runner *run, int64_t ms)
{
	run->job->deadline = earlier(run->limit, cd_now() + ms + ANSWER_MS);
}

bool
cd_runner_sleep(struct cd_runner *run, int64_t ms)
{
	cd_runner_allow(run, ms);
	return cd_pause(run->job, ms > 0 ? ms : 0);
}

const char *
cd_runner_mask(const struct cd_runner *run, const char *text)
{
	return cd_mask(run->secrets, run->job->arena, text);
}

bool
cd_runner_output(struct cd_runner *run, const char *name, const char *extension, const char **path)
{
	struct cd_job *job = run->job;
	const char *folder = name[0] == '/' ? NULL : run->settings.output_dir;

	if (!*name || cd_ends_with(name, "/"))
		return cd_fail(job, CD_E_VALUE, NULL, "the path \"%s\" names no file", name);
	*path = cd_fmt(job, "%s%s%s%s", folder ? folder : "", folder ? "/" : "", name, extension);
	return cd_make_dirs(job, cd_dirname(job->arena, *path), 0777);
}

/* Whether `optional` and `retry` may pass over the job's error. `limit` is the deadline around
 * them. */
static bool
forgivable(const struct cd_runner *run, int64_t limit)
{
	return run->job->outcome->code.status == CD_NO && !cd_failed_with(run->job, CD_E_SCRIPT) &&
	    cd_now() < limit;
}

static bool
will_be_forgiven(const struct cd_runner *run)
{
	for (const struct cd_frame *frame = run->frame; frame; frame = frame->outer)
		if (frame->forgives && forgivable(run, frame->outer_limit))
			return true;
	return false;
}

/* Errors that are the flow's own doing are its failure, and not the device's or the caller's. */
static void
classify_error(struct cd_runner *run)
{
	struct cd_job *job = run->job;

	if (job->outcome->code.status == CD_USAGE)
		cd_set_error(job, CD_E_VALUE, NULL, "%s", cd_error_message(job));
	else if ((cd_failed_with(job, CD_E_TIMEOUT) || cd_failed_with(job, CD_E_UNKNOWN)) &&
	    cd_now() >= run->limit && run->limit < run->run_deadline)
		cd_set_error(job, CD_E_TOO_SLOW, NULL, "the %s ran out of time",
		    run->limit == run->flow_deadline ? "flow" : "step");
}

static void
emit_step(struct cd_runner *run, const char *status, const char *description, int64_t started)
{
	struct cd_job *job = run->job;
	const struct cd_frame *frame = run->frame;
	const struct cd_step *step = frame->step;
	const char *message =
	    job->outcome->code.name ? cd_runner_mask(run, cd_error_message(job)) : NULL;
	bool warned = cd_equal(status, "warned");

	cd_emit(job, "step", CD_STR("flow", run->flow->name), CD_STR("file", step->place.file),
	    CD_INT("line", step->place.line), CD_IF(frame->depth, CD_INT("depth", frame->depth)),
	    CD_STR("command", step->command->name), CD_STR("description", description),
	    CD_STR("status", status), CD_INT("ms", cd_now() - started),
	    CD_STR("path", cd_runner_mask(run, frame->output)),
	    CD_STR("code", job->outcome->code.name), CD_STR("message", message),
	    CD_TEXT(cd_fmt(job, "%-7s %*s%s%s%s", status, 2 * frame->depth, "", description,
	        warned ? ": " : "", warned ? message : "")));
}

/* Evaluate and carry out the step of the innermost frame, in `step`, which is a copy of it. */
static bool
perform(struct cd_runner *run, struct cd_step *step)
{
	if (cd_signal_pending())
		return cd_fail(run->job, CD_E_INTERRUPTED, NULL, "interrupted");
	if (cd_now() >= run->limit)
		return cd_fail(run->job, CD_E_TIMEOUT, NULL, "the run's time is up");
	run->job->deadline = run->limit;
	if (!cd_runner_evaluate(run, step->args, step->command->fields, &step->args))
		return false;
	int64_t own_ms = cd_arg_timeout(step->args, 0);
	if (own_ms && !(step->command->traits & CD_FLOW_LOOKS))
		run->limit = earlier(run->limit, cd_now() + own_ms);
	cd_runner_allow(run, own_ms);
	run->screen->acted = false;
	return step->command->run(run, step);
}

static bool
conclude(struct cd_runner *run, const struct cd_step *step, bool ok, int64_t started)
{
	if (!ok)
		classify_error(run);
	const char *description = cd_runner_mask(run, cd_describe_step(run->job->arena, step));
	bool interacts = !run->frame->skipped && !(step->command->traits & CD_FLOW_PASSIVE);

	if (interacts && !(step->command->traits & CD_FLOW_LOOKS) && !run->screen->acted)
		run->screen->read_at = 0;
	if (ok) {
		if (interacts)
			run->last_interaction = cd_now();
		emit_step(run, run->frame->skipped ? "skipped" : "passed", description, started);
		return true;
	}
	if (step->optional && forgivable(run, run->frame->outer_limit)) {
		emit_step(run, "warned", description, started);
		cd_clear_error(run->job);
		return true;
	}
	emit_step(run, "failed", description, started);
	if (!run->explained && !will_be_forgiven(run)) {
		run->explained = true;
		cd_runner_explain(run, description);
	}
	return false;
}

static bool
run_step(struct cd_runner *run, const struct cd_step *step)
{
	struct cd_arena arena = { 0 };
	struct cd_job *outer_job = run->job, job = *outer_job;
	struct cd_frame *outer = run->frame;
	struct cd_frame frame = { step, outer, outer ? outer->depth + 1 : 0, run->limit,
		.forgives = step->optional };
	struct cd_step evaluated = *step;
	int64_t started = cd_now();

	job.arena = &arena;
	run->job = &job;
	run->frame = &frame;
	bool ok = conclude(run, &evaluated, perform(run, &evaluated), started);
	run->limit = frame.outer_limit;
	run->frame = outer;
	run->job = outer_job;
	run->wanted = NULL;
	cd_arena_free(&arena);
	return ok;
}

static bool
run_steps(struct cd_runner *run, struct cd_steps steps)
{
	for (size_t i = 0; i < steps.count; i++)
		if (!run_step(run, &steps.items[i]))
			return false;
	return true;
}

/* Every value is evaluated before any is set, so that none sees its siblings. */
static bool
define(struct cd_runner *run, const struct cd_yaml *env)
{
	struct cd_list values = { 0 };
	const char *value;
	size_t i = 0;

	run->job->deadline = run->limit;
	CD_YAML_EACH(member, env)
	{
		if (!cd_script_expand(run->job, &run->scripts, member->text, &value))
			return cd_fail_during(
			    run->job, "%s:%u", member->place.file, member->place.line);
		cd_list_add(run->job->arena, &values, value);
	}
	for (const struct cd_yaml *member = cd_yaml_first(env); i < values.count;
	     member = member->next)
		cd_variable_set(&run->scripts.variables, member->key, values.items[i++]);
	return true;
}

static void
declare_secrets(struct cd_runner *run, const struct cd_flow *flow)
{
	CD_YAML_EACH(name, cd_yaml_get(flow->header, "secrets"))
	{
		const char *value = cd_variable_get(&run->scripts.variables, name->text);
		if (cd_index_of(run->secrets->names.items, name->text) < 0)
			cd_list_add(run->secrets->arena, &run->secrets->names, name->text);
		if (value)
			cd_secret_add(run->secrets, value);
	}
}

/* The completion hook runs after a failure too, whose error it must not replace. */
static bool
complete_after_failure(struct cd_runner *run, const struct cd_flow *flow)
{
	struct cd_job *failed = run->job, job = *failed;
	struct cd_outcome outcome = { 0 };
	int64_t limit = run->limit;

	if (cd_signal_pending())
		return false;
	if (cd_now() >= limit)
		run->limit = earlier(run->run_deadline, cd_now() + ANSWER_MS);
	job.outcome = &outcome;
	run->job = &job;
	run_steps(run, flow->on_complete);
	run->job = failed;
	run->limit = limit;
	cd_arena_free(&outcome.arena);
	return false;
}

static bool
run_file(struct cd_runner *run, const struct cd_flow *flow)
{
	struct cd_run_settings outer = run->settings;

	run->settings.wait_ms = cd_arg_number(flow->header, "commandTimeout", outer.wait_ms);
	run->settings.condition_ms =
	    cd_arg_number(flow->header, "conditionTimeout", outer.condition_ms);
	declare_secrets(run, flow);
	bool ok = define(run, cd_yaml_get(flow->header, "env")) && run_steps(run, flow->on_start) &&
	    run_steps(run, flow->body);
	ok = ok ? run_steps(run, flow->on_complete) : complete_after_failure(run, flow);
	run->settings = outer;
	return ok;
}

static void
log_line(void *context, const char *line)
{
	struct cd_runner *run = context;
	struct cd_arena arena = { 0 };

	line = cd_mask(run->secrets, &arena, line);
	cd_emit(run->job, "log", CD_STR("flow", run->flow->name), CD_STR("message", line),
	    CD_TEXT(cd_format(&arena, "log     %s", line)));
	cd_arena_free(&arena);
}

bool
cd_runner_run(struct cd_runner *run)
{
	struct cd_job *outer = run->job, job = *outer;
	int64_t flow_ms = cd_arg_number(run->flow->header, "flowTimeout", run->settings.flow_ms);

	run->job = &job;
	run->arena = job.arena;
	run->started = run->last_interaction = cd_now();
	run->run_deadline = job.deadline;
	run->limit = run->flow_deadline =
	    flow_ms ? earlier(job.deadline, cd_now() + flow_ms) : job.deadline;
	run->scripts.time_limit = run->settings.script_ms;
	run->scripts.log = log_line;
	run->scripts.log_context = run;

	bool ok = run_file(run, run->flow);
	/* The video of a flow that failed is the one that people want. */
	job = cd_cleanup_job(outer, ANSWER_MS);
	run->limit = job.deadline;
	if (!cd_step_stop_video(run, NULL))
		cd_progress(
		    &job, "the video is lost: %s", cd_runner_mask(run, cd_error_message(&job)));
	cd_buf_free(&run->video.path);
	run->job = outer;
	return ok;
}

/* The commands or the file of a runFlow, repeat or retry, in a scope of their own. */
static bool
run_body(struct cd_runner *run, const struct cd_step *step)
{
	size_t scope = cd_scope_enter(&run->scripts.variables);
	bool ok = define(run, cd_yaml_get(step->args, "env")) &&
	    (step->subflow ? run_file(run, step->subflow) : run_steps(run, step->commands));

	cd_scope_leave(&run->scripts.variables, scope);
	return ok;
}

static bool
holds(struct cd_runner *run, const struct cd_yaml *condition, bool *result)
{
	const char *platform = cd_yaml_text(condition, "platform");
	const char *script = cd_yaml_text(condition, "true");

	*result = (!platform || cd_flow_parse_choice(CD_LIST("Android"), platform) == 0) &&
	    (!script || cd_script_truth(run->job->arena, script));
	return !*result || !condition || cd_lookup_condition(run, condition, result);
}

bool
cd_step_run_flow(struct cd_runner *run, const struct cd_step *step)
{
	bool wanted;

	if (!holds(run, cd_yaml_get(step->args, "when"), &wanted))
		return false;
	run->frame->skipped = !wanted;
	return !wanted || run_body(run, step);
}

/* One round of a repeat, if its condition holds. */
static bool
repeat_once(struct cd_runner *run, const struct cd_step *step, bool *ran)
{
	const struct cd_yaml *condition = cd_yaml_get(step->args, "while");

	run->job->deadline = run->limit;
	return cd_pause(run->job, 0) &&
	    (!condition ||
	        cd_runner_evaluate(run, condition, cd_flow_condition_fields, &condition)) &&
	    holds(run, condition, ran) && (!*ran || run_body(run, step));
}

bool
cd_step_repeat(struct cd_runner *run, const struct cd_step *step)
{
	int64_t times =
	    (int64_t)fmax(0, fmin(cd_arg_number(step->args, "times", INT_MAX), INT_MAX));
	struct cd_arena *lasting = run->job->arena, scratch = { 0 };
	bool ok = true, ran = true;

	run->frame->skipped = true;
	run->job->arena = &scratch;
	for (int64_t round = 0; ok && ran && round < times; round++) {
		ok = repeat_once(run, step, &ran);
		run->frame->skipped &= !ran;
		cd_arena_reset(&scratch);
	}
	run->job->arena = lasting;
	run->wanted = NULL;
	cd_arena_free(&scratch);
	return ok;
}

bool
cd_step_retry(struct cd_runner *run, const struct cd_step *step)
{
	int retries = (int)fmax(0, fmin(cd_arg_number(step->args, "maxRetries", 1), MAX_RETRIES));

	for (;; retries--) {
		run->frame->forgives = step->optional || retries > 0;
		if (run_body(run, step))
			return true;
		if (retries == 0 || !forgivable(run, run->limit))
			break;
		cd_clear_error(run->job);
	}
	run->frame->forgives = step->optional;
	return false;
}

bool
cd_step_run_script(struct cd_runner *run, const struct cd_step *step)
{
	const char *file =
	    cd_path_beside(run->job->arena, step->flow->path, cd_yaml_text(step->args, "file"));
	const char *value;
	bool wanted;

	if (!holds(run, cd_yaml_get(step->args, "when"), &wanted))
		return false;
	run->frame->skipped = !wanted;
	size_t scope = cd_scope_enter(&run->scripts.variables);
	bool ok = !wanted ||
	    (define(run, cd_yaml_get(step->args, "env")) &&
	        cd_script_run(run->job, &run->scripts, step->script, file, &value));
	cd_scope_leave(&run->scripts.variables, scope);
	return ok;
}

bool
cd_step_eval_script(struct cd_runner *run, const struct cd_step *step)
{
	const char *value;

	run->job->deadline = run->limit;
	return cd_script_expand(
	    run->job, &run->scripts, cd_yaml_text(step->args, "script"), &value);
}

bool
cd_step_assert_true(struct cd_runner *run, const struct cd_step *step)
{
	const char *condition = cd_yaml_text(step->args, "condition"), *value;

	run->job->deadline = run->limit;
	return cd_script_expand(run->job, &run->scripts, condition, &value) &&
	    (cd_script_truth(run->job->arena, value) ||
	        cd_fail(run->job, CD_E_ASSERTION, NULL, "%s is \"%s\"", condition, value));
}

bool
cd_step_ask_ai(struct cd_runner *run, const struct cd_step *step)
{
	return cd_fail(run->job, CD_CODE("needs_maestro_cloud", CD_NO), NULL,
	    "%s needs Maestro's cloud service, which is not used here", step->command->name);
}

bool
cd_step_nothing(struct cd_runner *run, const struct cd_step *step)
{
	(void)run, (void)step;
	return true;
}
