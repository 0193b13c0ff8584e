/* cd-assert - wait until an element is visible, absent or in some state. */
#include "flow/recorder.h"
#include "ui/action.h"
#include "ui/expect.h"

struct args {
	const char *target;
	struct cd_selector selector;
	struct cd_expectation expectation;
	double wait;
};

static bool
check(struct cd_job *job, void *parsed)
{
	struct args *args = parsed;
	struct cd_expectation *expectation = &args->expectation;

	if (expectation->absent && (expectation->states.count || expectation->value))
		return cd_fail(job, CD_E_USAGE, NULL, "what is absent has no state or value");
	if (!cd_selector_check(job, &args->selector, args->target, true))
		return false;
	expectation->selector = args->selector;
	return true;
}

static bool
can_see_toasts(struct cd_job *job, const struct cd_ui *ui)
{
	return ui->path == CD_UI_HELPER ||
	    cd_fail(job, CD_E_UNSUPPORTED, "cd-helper start", "cannot see toasts: %s", ui->reason);
}

static bool
verify(struct cd_job *job, const void *parsed)
{
	const struct args *args = parsed;
	const struct cd_expectation *expectation = &args->expectation;
	struct cd_action action = { .no_screen = true };
	int64_t start = cd_now(), wait_ms = (int64_t)(args->wait * 1000);

	if (!cd_given("timeout"))
		job->deadline += wait_ms;
	if (!cd_action_begin(job, &action) ||
	    (expectation->toast && !can_see_toasts(job, &action.ui)))
		return false;

	bool holds = cd_expect(job, &action.ui, expectation, wait_ms, &action.after, &action.node);
	bool unseen = expectation->absent ? holds : cd_failed_with(job, CD_E_NOT_FOUND);
	if ((expectation->toast && unseen && !cd_image_has(job, "text toasts")) || !holds)
		return cd_action_fail(job, &action);
	if (!cd_recorded_assertion(job, &action.after, action.node, expectation))
		return false;

	const char *what = cd_selector_text(job->arena, &args->selector);
	const char *target = action.node ? cd_node_line(job->arena, action.node) : NULL;
	return cd_action_report(job, &action, "assert",
	    target ? cd_fmt(job, "ok: %s", target) : cd_fmt(job, "ok: no %s", what),
	    CD_BOOL("ok", true), CD_STR("selector", what), CD_STR("target", target),
	    CD_INT("ms", cd_now() - start));
}

static const struct cd_tool tool = {
	.name = "cd-assert",
	.summary = "wait until an element is visible, absent or in a state",
	.effect = CD_READ_ONLY,
	.idempotent = true,
	.args_size = sizeof(struct args),
	.params =
	    (const struct cd_param[]){
	        { "target", CD_ARG(struct args, target), .help = "a text or a ref" },
	        CD_SELECTOR_PARAMS(struct args),
	        { "absent", CD_OPT(struct args, expectation.absent),
	            .help = "it must not be visible" },
	        { "state", CD_OPT(struct args, expectation.states), .value = "STATE",
	            .commas = true, .choices = cd_state_names, .help = "it must be in this state" },
	        { "value", CD_OPT(struct args, expectation.value), .value = "TEXT",
	            .help = "its text must be exactly this" },
	        { "toast", CD_OPT(struct args, expectation.toast), .help = "it must be a toast" },
	        { "wait", CD_OPT(struct args, wait), .value = "SECONDS", .fallback = "5",
	            .max = 3600, .help = "how long to wait for it" },
	        { 0 },
	    },
	.devices = &cd_fleet,
	.check = check,
	.each_device = verify,
};

int
main(int argc, char **argv)
{
	return cd_main(&tool, argc, argv);
}
