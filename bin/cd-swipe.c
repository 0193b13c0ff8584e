/* cd-swipe - scroll, swipe or drag. */
#include "flow/recorder.h"
#include "ui/action.h"
#include "ui/gesture.h"
#include "ui/shot.h"

enum { PERCENT = 50, ON_ELEMENT_PERCENT = 70, DRAG_MS = 300, FLING_MS = 80, LONGEST_MS = 60000 };

struct args {
	struct cd_list gesture;
	struct cd_selector selector, goal;
	const char *to;
	int64_t times, ms;
	bool fling, hold, picture, no_screen;

	int direction; /* or -1 */
	struct cd_point ends[2];
};

static bool
check(struct cd_job *job, void *parsed)
{
	struct args *args = parsed;
	struct cd_list words = args->gesture;
	int extra = cd_parse_points(job, words, args->ends, 2);

	args->direction = words.count == 1 ? cd_index_of(cd_direction_names, words.items[0]) : -1;
	if (!cd_selector_check(job, &args->selector, NULL, args->to))
		return false;
	if (args->picture && extra < 0)
		return cd_fail(job, CD_E_USAGE, NULL, "--picture needs points: X1 Y1 X2 Y2");
	if (args->to && words.count)
		return cd_fail(job, CD_E_USAGE, NULL, "--to takes the place of a direction");
	if (args->to)
		return cd_selector_word(job, &args->goal, args->to);
	if (args->direction >= 0)
		return true;
	if (extra < 0 || extra > 1 || !cd_selector_empty(&args->selector) ||
	    (extra &&
	        (!cd_parse_int(words.items[words.count - 1], &args->ms) || args->ms < 1 ||
	            args->ms > LONGEST_MS)))
		return cd_fail(job, CD_E_USAGE, NULL,
		    "expected up, down, left or right; or X1 Y1 X2 Y2 [MS] with no selector");
	return true;
}

static bool
plan_scroll(
    struct cd_job *job, const struct args *args, struct cd_action *action, struct cd_input *stroke)
{
	const struct cd_tree *tree = &action->before;
	bool chosen = !cd_selector_empty(&args->selector);

	if (!chosen)
		action->node = cd_main_scroller(tree, args->direction);
	else if (!cd_select_one(job, tree, &args->selector, &action->node) ||
	    !cd_aim(job, tree, action->node, &action->point))
		return false;
	*stroke = cd_scroll_input(
	    cd_scroll_area(
	        tree, chosen ? cd_swipe_target(action->node, args->direction) : action->node),
	    args->direction, chosen ? ON_ELEMENT_PERCENT : PERCENT);
	return true;
}

static bool
plan_drag(
    struct cd_job *job, const struct args *args, struct cd_action *action, struct cd_input *stroke)
{
	const struct cd_tree *tree = &action->before;
	struct cd_point ends[] = { args->ends[0], args->ends[1] };
	const struct cd_node *goal;

	if (args->to &&
	    !(cd_select_one(job, tree, &args->selector, &action->node) &&
	        cd_aim(job, tree, action->node, &ends[0]) &&
	        cd_select_one(job, tree, &args->goal, &goal) && cd_aim(job, tree, goal, &ends[1])))
		return false;
	for (size_t i = 0; i < CD_COUNT(ends); i++)
		if ((args->picture && !cd_from_picture(job, tree, &ends[i])) ||
		    !cd_on_screen(job, tree, ends[i]))
			return false;
	*stroke = cd_drag_input(ends[0], ends[1], args->ms ? (int)args->ms : DRAG_MS);
	return true;
}

static bool
record(struct cd_job *job, const struct args *args, const struct cd_action *action,
    const struct cd_input *stroke)
{
	bool directed = args->direction >= 0;

	if (directed && action->node && cd_selector_empty(&args->selector))
		return cd_recorded_scroll(job, args->direction, (int)args->times);
	return cd_recorded_swipe(job, &action->before, directed ? action->node : NULL,
	    args->direction, stroke, (int)args->times);
}

static bool
swipe(struct cd_job *job, const void *parsed)
{
	const struct args *args = parsed;
	struct cd_action action = { .no_screen = args->no_screen };
	struct cd_input stroke, *strokes = CD_NEW(job->arena, struct cd_input, (size_t)args->times);

	if (!cd_action_begin(job, &action) ||
	    !(args->direction >= 0 ? plan_scroll : plan_drag)(job, args, &action, &stroke))
		return false;
	stroke.hold_ms = args->hold ? CD_LONG_PRESS_MS : 0;
	stroke.rest_ms = args->fling ? 0 : stroke.rest_ms;
	stroke.move_ms = args->fling && !args->ms ? FLING_MS : stroke.move_ms;
	for (int64_t i = 0; i < args->times; i++)
		strokes[i] = stroke;
	return cd_ui_act(job, &action.ui, strokes, (size_t)args->times, &action.before,
	           cd_action_after(&action)) &&
	    record(job, args, &action, &stroke) &&
	    cd_action_report(job, &action, "swipe", "swiped",
	        CD_RAW("from", cd_fmt(job, "[%d,%d]", stroke.from.x, stroke.from.y)),
	        CD_RAW("to", cd_fmt(job, "[%d,%d]", stroke.to.x, stroke.to.y)),
	        CD_INT("times", args->times));
}

static const struct cd_tool tool = {
	.name = "cd-swipe",
	.summary = "scroll without a fling, swipe or drag, and show what changed",
	.effect = CD_MUTATING,
	.args_size = sizeof(struct args),
	.params =
	    (const struct cd_param[]){
	        { "gesture", CD_ARG(struct args, gesture),
	            .help = "the finger's way: up, down, left or right; or X1 Y1 X2 Y2 [MS]" },
	        { "times", CD_OPT(struct args, times), .value = "N", .fallback = "1", .min = 1,
	            .max = 50, .help = "how many strokes" },
	        CD_SELECTOR_PARAMS(struct args),
	        { "to", CD_OPT(struct args, to), .value = "ELEMENT",
	            .help = "drag the selected element onto this ref or text" },
	        { "hold", CD_OPT(struct args, hold), .help = "press long before moving" },
	        { "fling", CD_OPT(struct args, fling), .help = "lift the finger at speed" },
	        { "picture", CD_OPT(struct args, picture),
	            .help = "points are pixels of the last screenshot" },
	        CD_NO_SCREEN_PARAM(struct args),
	        { 0 },
	    },
	.devices = &cd_fleet,
	.check = check,
	.each_device = swipe,
};

int
main(int argc, char **argv)
{
	return cd_main(&tool, argc, argv);
}
