/* Running a flow's steps on job->serial. */
#ifndef CD_FLOW_RUNNER_H
#define CD_FLOW_RUNNER_H

#include "flow/schema.h"
#include "flow/script.h"
#include "ui/expect.h"

#define CD_E_VALUE CD_CODE("bad_value", CD_NO) /* found only once ${...} was evaluated */
#define CD_E_TOO_SLOW CD_CODE("too_slow", CD_NO)

/* What the command line says about how to run. Times are in ms, and 0 is no limit for a flow. */
struct cd_run_settings {
	int64_t wait_ms, condition_ms, flow_ms, script_ms;
	int64_t retries;
	const char *output_dir; /* of screenshots and videos that steps ask for, or NULL */
	const char *debug_dir;  /* of the screenshots of failures, or NULL */
};

/* A step that is under way, and the steps that it is inside. */
struct cd_frame {
	const struct cd_step *step;
	const struct cd_frame *outer;
	int depth;
	int64_t outer_limit; /* the deadline around it */
	const char *output;  /* the file that it made */
	bool skipped;
	bool forgives; /* a failure inside it will not fail the flow, at least this time */
};

struct cd_runner {
	struct cd_job *job; /* of the innermost step: its arena lasts as long as that step */
	struct cd_run_settings settings;
	struct cd_secrets *secrets;
	struct cd_scripts scripts;
	struct cd_flow_screen *screen;
	const struct cd_flow *flow;
	struct cd_frame *frame;

	int64_t run_deadline, flow_deadline;
	int64_t limit;            /* the earliest of those and of the open steps' deadlines */
	int64_t last_interaction; /* from which look-ups count their time */
	int64_t started;
	const struct cd_yaml *wanted; /* the selector that the failing step found nothing for */
	struct {
		int pid; /* of screenrecord on the device, or 0 */
		int64_t started;
		struct cd_buf path;
	} video;

	/* Of the first failure that nothing forgave; in the arena of the flow's own job. */
	struct cd_arena *arena;
	const char *failure_message, *failure_text;
	bool explained;
};

/* Run a flow with its hooks, writing a `step` record for each step. The caller sets job, settings,
 * secrets, screen and flow, and any variables; it ends with cd_scripts_free. */
bool cd_runner_run(struct cd_runner *run);

/* The rest is for the actions of steps, which get a copy of the step with ${...} evaluated. */

/* Let the step's next calls take `ms`, besides the time that any answer of a device may take. */
void cd_runner_allow(struct cd_runner *run, int64_t ms);
/* Wait, however little of the step's time is left. */
bool cd_runner_sleep(struct cd_runner *run, int64_t ms);
/* A number among checked and evaluated arguments. */
double cd_arg_number(const struct cd_yaml *args, const char *key, double otherwise);
/* Their `timeout`. As in Maestro, a negative one counts as none. */
int64_t cd_arg_timeout(const struct cd_yaml *args, int64_t otherwise);
/* A copy of a map that was checked against these fields, with its ${...} evaluated. Commands,
 * files and late fields stay as they are. */
bool cd_runner_evaluate(struct cd_runner *run, const struct cd_yaml *map,
    const struct cd_flow_field *fields, const struct cd_yaml **evaluated);
/* A short form of a step or a selector, for people. */
const char *cd_describe_step(struct cd_arena *arena, const struct cd_step *step);
const char *cd_describe_value(struct cd_arena *arena, const struct cd_yaml *value);
/* The text without secrets, in the step's arena. */
const char *cd_runner_mask(const struct cd_runner *run, const char *text);
/* Where a file that a step makes should go; its folders are made. */
bool cd_runner_output(
    struct cd_runner *run, const char *name, const char *extension, const char **path);
/* Where evidence of a failure of this flow on this device should go; its folder is made. */
bool cd_runner_debug_file(struct cd_runner *run, const char *ending, const char **path);
/* Write the `failure` record of the step that has just failed with the job's error. */
void cd_runner_explain(struct cd_runner *run, const char *description);

#endif
