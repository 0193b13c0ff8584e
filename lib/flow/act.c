#include "flow/act.h"

#include "flow/mask.h"
#include "flow/recorder.h"
#include "ui/action.h"
#include "ui/words.h"

#define SURE 0.6 /* less confidence than this is not enough to give up on */
enum { WAIT_MS = 2000, SCROLL_PERCENT = 50, LONGEST_SHOWN = 200 };

struct pursuit {
	struct cd_job *job;
	const struct cd_goal *goal;
	struct cd_model *model;
	struct cd_ui ui;
	struct cd_tree tree;
	struct cd_moves history;
	bool crashed;
};

bool
cd_goal_prepare(struct cd_job *job, struct cd_goal *goal, struct cd_list secret_names)
{
	goal->secrets.arena = job->arena;
	goal->first_secret = goal->texts.count;
	for (size_t i = 0; i < goal->texts.count; i++)
		cd_list_add(job->arena, &goal->text_names,
		    cd_quoted(job->arena, goal->texts.items[i], LONGEST_SHOWN));
	for (size_t i = 0; i < secret_names.count; i++) {
		const char *name = secret_names.items[i], *value;
		if (!cd_secret_from_environment(job, name, &value))
			return false;
		cd_secret_add(&goal->secrets, value);
		cd_list_add(job->arena, &goal->texts, value);
		cd_list_add(job->arena, &goal->text_names, cd_fmt(job, "the secret %s", name));
	}
	for (size_t i = 0; i < goal->texts.count; i++)
		if (!cd_utf8_valid(goal->texts.items[i], strlen(goal->texts.items[i])))
			return cd_fail(job, CD_E_USAGE, NULL, "a text to type is not UTF-8");
	for (size_t i = 0; i < goal->apps.count; i++)
		if (!cd_package_check(job, goal->apps.items[i]))
			return false;
	return *cd_trim(job->arena, goal->text) ||
	    cd_fail(job, CD_E_USAGE, NULL, "the goal is empty");
}

static bool
ask(struct pursuit *pursuit, const struct cd_menu *menu, size_t offered, struct cd_answer *answer)
{
	struct cd_question question = { menu->state };

	for (size_t i = 0; i < offered; i++) {
		cd_list_add(pursuit->job->arena, &question.options, menu->moves.items[i].option);
		cd_list_add(
		    pursuit->job->arena, &question.descriptions, menu->moves.items[i].description);
	}
	return cd_model_ask(pursuit->job, pursuit->model, &question, answer);
}

static bool
choose(struct pursuit *pursuit, struct cd_move *move, struct cd_answer *answer)
{
	struct cd_menu menu =
	    cd_menu(pursuit->job, pursuit->goal, &pursuit->tree, pursuit->history);

	if (!ask(pursuit, &menu, menu.moves.count, answer))
		return false;
	/* `blocked` is the last option. */
	if (menu.moves.items[answer->option].kind == CD_MOVE_BLOCKED && answer->confidence >= 0 &&
	    answer->confidence < SURE && !ask(pursuit, &menu, menu.moves.count - 1, answer))
		return false;
	*move = menu.moves.items[answer->option];
	return true;
}

/* The model takes its time, and the screen may have moved on. *node is NULL if its element has. */
static bool
find_again(struct pursuit *pursuit, const struct cd_node **node)
{
	const struct cd_node *was = *node;
	struct cd_tree *tree = &pursuit->tree;

	if (!cd_ui_read(pursuit->job, &pursuit->ui, 0, tree))
		return false;
	*node = NULL;
	for (const struct cd_node *now = tree->nodes; was && now < tree->nodes + tree->count; now++)
		if (now->depth == was->depth && now->window->id == was->window->id &&
		    memcmp(&now->bounds, &was->bounds, sizeof(now->bounds)) == 0 &&
		    cd_equal(now->id, was->id) && cd_equal(cd_node_label(now), cd_node_label(was)))
			*node = now;
	return true;
}

static bool
tap(struct pursuit *pursuit, const struct cd_node *node, enum cd_tap_kind kind)
{
	struct cd_job *job = pursuit->job;
	const struct cd_tree before = pursuit->tree;
	struct cd_point point;

	return cd_aim(job, &before, node, &point) &&
	    cd_tap(job, &pursuit->ui, kind, point, &before, &pursuit->tree) &&
	    cd_recorded_tap(job, &before, node, point, kind);
}

static bool
type(struct pursuit *pursuit, const struct cd_node *field, size_t which)
{
	struct cd_job *job = pursuit->job;
	const struct cd_tree before = pursuit->tree;
	struct cd_typing typing = { pursuit->goal->texts.items[which],
		.clear = field && *field->text, .secret = which >= pursuit->goal->first_secret };

	return cd_focus_field(job, &pursuit->ui, field, &pursuit->tree) &&
	    cd_type(job, &pursuit->ui, &typing, &pursuit->tree) &&
	    cd_recorded_type(job, &before, field, &typing, false);
}

static bool
make(struct pursuit *pursuit, const struct cd_move *move, const struct cd_node *node)
{
	struct cd_job *job = pursuit->job;
	struct cd_tree *tree = &pursuit->tree;
	struct cd_started started;

	if (!node && move->kind <= CD_MOVE_SCROLL)
		return cd_fail(job, CD_E_STALE, NULL, "the screen changed first");
	switch (move->kind) {
	case CD_MOVE_CLICK:
	case CD_MOVE_HOLD:
		return tap(pursuit, node, move->kind == CD_MOVE_HOLD ? CD_TAP_LONG : CD_TAP_SINGLE);
	case CD_MOVE_TYPE:
		return type(pursuit, node, (size_t)move->detail);
	case CD_MOVE_KEY:
		return cd_press(job, &pursuit->ui, move->detail, 1, tree, tree) &&
		    cd_recorded_key(job, move->detail, 1);
	case CD_MOVE_SCROLL: {
		struct cd_input stroke =
		    cd_scroll_input(cd_scroll_area(tree, node), move->detail, SCROLL_PERCENT);
		return cd_ui_act(job, &pursuit->ui, &stroke, 1, tree, tree) &&
		    (!(tree->flags & CD_TREE_CHANGED) || cd_recorded_scroll(job, move->detail, 1));
	}
	case CD_MOVE_LAUNCH: {
		struct cd_start start = { pursuit->goal->apps.items[move->detail] };
		return cd_app_start(job, &start, &started) && cd_ui_rest(job, &pursuit->ui, tree) &&
		    cd_recorded_launch(job, &start);
	}
	default:
		return cd_ui_await_change(
		           job, &pursuit->ui, cd_setting_ms("CD_ACT_WAIT_MS", WAIT_MS), tree) &&
		    cd_ui_rest(job, &pursuit->ui, tree);
	}
}

/* Make the move. One that does not work out is the model's to get around, and *trouble says why. */
static bool
attempt(struct pursuit *pursuit, struct cd_move *move, const char **trouble)
{
	struct cd_job *job = pursuit->job;
	const struct cd_node *node = move->node;
	struct cd_crashes crashes;

	if (!find_again(pursuit, &node))
		return false;
	const struct cd_tree before = pursuit->tree;
	if (!make(pursuit, move, node)) {
		if (job->outcome->code.status != CD_NO && job->outcome->code.status != CD_BUSY)
			return false;
		/* The message may quote a field, and this goes to the model. */
		*trouble = job->outcome->code.name;
		cd_clear_error(job);
	}
	move->changed = pursuit->tree.hash != before.hash;
	if (!cd_crashes_between(job, &before, &pursuit->tree, &crashes))
		return false;
	for (size_t i = 0; i < crashes.count; i++) {
		cd_masked_crash_emit(job, &pursuit->goal->secrets, crashes.items[i]);
		pursuit->crashed |= crashes.items[i].fatal || crashes.items[i].kind == CD_CRASH_ANR;
	}
	return true;
}

static bool
finish(struct pursuit *pursuit, const char *outcome, enum cd_status status, double goal_met)
{
	struct cd_job *job = pursuit->job;
	struct cd_tree masked = cd_mask_tree(&pursuit->goal->secrets, job->arena, &pursuit->tree);
	struct cd_outline outline = cd_outline(job->arena, &masked);
	struct cd_buf screen = { .arena = job->arena };

	/* Without refs, since only those that cd-screen prints can be tapped. */
	cd_buf_puts(&screen, cd_outline_header(job->arena, &outline));
	for (size_t i = 0; i < outline.count; i++)
		cd_buf_printf(&screen, "\n%s",
		    cd_element_line(job->arena, &outline, &outline.elements[i], CD_LINE_NO_REF));
	cd_set_status(job, status);
	return cd_emit(job, "act", CD_STR("outcome", outcome),
	    CD_INT("steps", pursuit->history.count),
	    CD_IF(goal_met >= 0, CD_NUM("goalMet", goal_met)), CD_STR("outline", screen.data),
	    CD_TEXT(cd_fmt(
	        job, "%s after %zu steps\n%s", outcome, pursuit->history.count, screen.data)));
}

bool
cd_act(struct cd_job *job, const struct cd_goal *goal, struct cd_model *model, size_t max_steps)
{
	struct pursuit pursuit = { job, goal, model };
	struct cd_answer answer;
	struct cd_move move;

	if (!cd_ui_rest(job, &pursuit.ui, &pursuit.tree))
		return false;
	while (choose(&pursuit, &move, &answer)) {
		const char *trouble = NULL;
		if (move.kind == CD_MOVE_DONE)
			return finish(&pursuit, "done", CD_YES, answer.goal_met);
		if (move.kind == CD_MOVE_BLOCKED)
			return finish(&pursuit, "blocked", CD_NO, answer.goal_met);
		if (pursuit.history.count == max_steps)
			return finish(&pursuit, "out_of_steps", CD_INCONCLUSIVE, answer.goal_met);
		if (!attempt(&pursuit, &move, &trouble))
			return false;
		if (trouble)
			move.description =
			    cd_fmt(job, "%s, which failed: %s", move.description, trouble);
		*CD_PUSH(job->arena, pursuit.history.items, pursuit.history.count) = move;
		cd_emit(job, "move", CD_INT("step", pursuit.history.count),
		    CD_STR("option", move.option), CD_STR("description", move.description),
		    CD_BOOL("changed", move.changed),
		    CD_IF(answer.confidence >= 0, CD_NUM("confidence", answer.confidence)),
		    CD_TEXT(cd_fmt(job, "%zu. %s", pursuit.history.count, move.description)));
		if (pursuit.crashed)
			return finish(&pursuit, "crashed", CD_NO, -1);
	}
	return false;
}
