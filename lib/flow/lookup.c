#include "flow/lookup.h"

#include "flow/actions.h"
#include "flow/match.h"

enum {
	FRESH_MS = 100, /* how long the tree that one step ended with serves the next */
	QUIET_MS = 100, /* a screen that has not changed for this long has come to rest */
	LONGEST_WAIT_MS = 5000,
};

void
cd_flow_screen_free(struct cd_flow_screen *screen)
{
	cd_ui_close(&screen->ui);
	cd_arena_free(&screen->arenas[0]);
	cd_arena_free(&screen->arenas[1]);
}

/* A job for a call that replaces the tree. */
static struct cd_job
reading_job(struct cd_runner *run)
{
	struct cd_job job = *run->job;

	job.arena = &run->screen->arenas[!run->screen->newest];
	cd_arena_reset(job.arena);
	run->screen->newest = !run->screen->newest;
	return job;
}

static bool
took(struct cd_runner *run, bool ok, bool rested)
{
	struct cd_flow_screen *screen = run->screen;

	screen->read_at = ok ? cd_now() : 0;
	screen->rested = rested;
	/* A reply that we stopped waiting for must not be taken for the next one. */
	if (!ok && run->job->outcome->code.status != CD_NO)
		cd_ui_close(&screen->ui);
	return ok;
}

struct cd_job
cd_lookup_job(struct cd_runner *run)
{
	struct cd_job job = *run->job;

	job.arena = &run->screen->arenas[run->screen->newest];
	return job;
}

bool
cd_lookup_acted(struct cd_runner *run, bool ok)
{
	run->screen->acted = true;
	return took(run, ok, true);
}

bool
cd_lookup_read(struct cd_runner *run)
{
	struct cd_flow_screen *screen = run->screen;

	if (screen->read_at && cd_now() - screen->read_at <= FRESH_MS)
		return true;
	cd_runner_allow(run, 0);
	struct cd_job job = reading_job(run);
	return took(run, cd_ui_read(&job, &screen->ui, 0, &screen->tree), false);
}

static bool
rest(struct cd_runner *run)
{
	cd_runner_allow(run, 0);
	struct cd_job job = reading_job(run);
	return took(run, cd_ui_rest(&job, &run->screen->ui, &run->screen->tree), true);
}

bool
cd_lookup_settle(struct cd_runner *run)
{
	return run->screen->acted = rest(run);
}

bool
cd_lookup_wait(struct cd_runner *run, int64_t until)
{
	struct cd_flow_screen *screen = run->screen;
	uint64_t before = screen->tree.hash;
	int64_t ms = until - cd_now();

	ms = ms < 0 ? 0 : ms > LONGEST_WAIT_MS ? LONGEST_WAIT_MS : ms;
	cd_runner_allow(run, ms);
	struct cd_job job = reading_job(run);
	bool ok = cd_ui_await_change(&job, &screen->ui, ms, &screen->tree);
	return took(run, ok, screen->rested && screen->tree.hash == before);
}

static bool
settle_within(struct cd_runner *run, int64_t ms)
{
	int64_t until = cd_now() + ms;
	uint64_t before;

	run->screen->read_at = 0;
	if (!cd_lookup_read(run))
		return false;
	do {
		before = run->screen->tree.hash;
		if (!cd_lookup_wait(run, cd_now() + QUIET_MS < until ? cd_now() + QUIET_MS : until))
			return false;
	} while (run->screen->tree.hash != before && cd_now() < until);
	run->screen->rested = true;
	return true;
}

bool
cd_lookup_act(struct cd_runner *run, const struct cd_input *inputs, size_t count, int64_t settle_ms)
{
	struct cd_flow_screen *screen = run->screen;
	int64_t lasts = 0;

	if (!cd_lookup_read(run))
		return false;
	for (size_t i = 0; i < count; i++)
		lasts += (int64_t)inputs[i].hold_ms + inputs[i].move_ms + inputs[i].rest_ms;
	cd_runner_allow(run, lasts);
	struct cd_job job = reading_job(run);
	bool ok = cd_ui_act(
	    &job, &screen->ui, inputs, count, &screen->tree, settle_ms < 0 ? &screen->tree : NULL);
	return cd_lookup_acted(run, ok) && (settle_ms < 0 || settle_within(run, settle_ms));
}

/* What a selector means on the current tree, or NULL. */
static bool
find_now(struct cd_runner *run, const struct cd_yaml *selector, const struct cd_node **node)
{
	struct cd_arena scratch = { 0 };
	struct cd_job job = *run->job;
	struct cd_nodes matches = { 0 };
	bool ok = true;

	job.arena = &scratch;
	if (run->frame->step->flow->json)
		matches = cd_flow_match_plain(&scratch, &run->screen->tree, selector);
	else
		ok = cd_flow_match(&job, &run->screen->tree, selector, &matches);
	*node = matches.count ? matches.items[0] : NULL;
	cd_arena_free(&scratch);
	return ok;
}

bool
cd_lookup_until(struct cd_runner *run, const struct cd_yaml *selector, int64_t until,
    const struct cd_node **node)
{
	if (!cd_lookup_read(run) || !find_now(run, selector, node))
		return false;
	while (!*node && cd_now() < until)
		if (!cd_lookup_wait(run, until) || !find_now(run, selector, node))
			return false;
	return true;
}

/* An element is gone once it has stayed away for half a second, as in Maestro, since one that is
 * about to appear is absent too. The time since the last interaction counts towards that. */
static bool
wait_until_gone(struct cd_runner *run, const struct cd_yaml *selector, int64_t until, bool *gone)
{
	int64_t absent_ms = cd_setting_ms("CD_FLOW_ABSENT_MS", 500);
	int64_t sure_at = run->last_interaction + absent_ms;
	const struct cd_node *node;

	for (bool ok = cd_lookup_read(run); ok; ok = cd_lookup_wait(run, node ? until : sure_at)) {
		if (!find_now(run, selector, &node))
			return false;
		*gone = !node;
		if (node)
			sure_at = INT64_MAX;
		else if (sure_at == INT64_MAX)
			sure_at = cd_now() + absent_ms;
		if (cd_now() >= (node ? until : sure_at))
			return true;
	}
	return false;
}

/* Maestro's budgets run from the last interaction. A step's own `timeout` runs from its start. */
static int64_t
budget_end(const struct cd_runner *run, const struct cd_yaml *args, int64_t budget)
{
	if (cd_arg_timeout(args, -1) >= 0)
		return cd_now() + cd_arg_timeout(args, 0);
	return run->last_interaction + budget;
}

bool
cd_lookup_miss(struct cd_runner *run, const struct cd_yaml *selector)
{
	run->wanted = selector;
	return cd_no_system_dialog(run->job, &run->screen->tree) &&
	    cd_fail(run->job, CD_E_NOT_FOUND, "cd-screen", "no element matches %s",
	        cd_describe_value(run->job->arena, selector));
}

bool
cd_lookup_find(struct cd_runner *run, const struct cd_step *step, const struct cd_yaml *selector,
    const struct cd_node **node)
{
	const struct cd_run_settings *settings = &run->settings;
	int64_t until = budget_end(
	    run, step->args, step->optional ? settings->condition_ms : settings->wait_ms);

	/* An element that is still sliding in is not yet where a tap would have to go. */
	while (cd_lookup_until(run, selector, until, node)) {
		if (!*node)
			return cd_lookup_miss(run, selector);
		if (run->screen->rested)
			return true;
		if (!rest(run))
			break;
	}
	return false;
}

bool
cd_lookup_condition(struct cd_runner *run, const struct cd_yaml *condition, bool *holds)
{
	const struct cd_yaml *visible = cd_yaml_get(condition, "visible");
	const struct cd_yaml *not_visible = cd_yaml_get(condition, "notVisible");
	int64_t until = budget_end(run, condition, run->settings.condition_ms);
	const struct cd_node *node = NULL;

	if (visible && !cd_lookup_until(run, visible, until, &node))
		return false;
	*holds = !visible || node;
	return !*holds || !not_visible || wait_until_gone(run, not_visible, until, holds);
}

static bool
expect(struct cd_runner *run, const struct cd_yaml *selector, int64_t until)
{
	const struct cd_node *node;

	return cd_lookup_until(run, selector, until, &node) &&
	    (node || cd_lookup_miss(run, selector));
}

static bool
expect_gone(struct cd_runner *run, const struct cd_yaml *selector, int64_t until)
{
	bool gone;

	return wait_until_gone(run, selector, until, &gone) &&
	    (gone ||
	        cd_fail(run->job, CD_E_ASSERTION, "cd-screen", "an element still matches %s",
	            cd_describe_value(run->job->arena, selector)));
}

bool
cd_step_assert_visible(struct cd_runner *run, const struct cd_step *step)
{
	return expect(run, step->args, budget_end(run, step->args, run->settings.wait_ms));
}

bool
cd_step_assert_not_visible(struct cd_runner *run, const struct cd_step *step)
{
	return expect_gone(run, step->args, budget_end(run, step->args, run->settings.wait_ms));
}

bool
cd_step_wait_until(struct cd_runner *run, const struct cd_step *step)
{
	const struct cd_yaml *visible = cd_yaml_get(step->args, "visible");
	const struct cd_yaml *not_visible = cd_yaml_get(step->args, "notVisible");
	int64_t until = run->last_interaction + cd_arg_timeout(step->args, run->settings.wait_ms);

	return (!visible || expect(run, visible, until)) &&
	    (!not_visible || expect_gone(run, not_visible, until));
}
