/* cd-tap - tap an element or a point. */
#include "flow/recorder.h"
#include "ui/action.h"
#include "ui/gesture.h"
#include "ui/shot.h"

struct args {
	struct cd_list target;
	struct cd_selector selector;
	bool hold, twice, picture, no_screen;

	bool at_point;
	struct cd_point point;
};

static bool
check(struct cd_job *job, void *parsed)
{
	struct args *args = parsed;
	struct cd_list words = args->target;

	if (args->hold && args->twice)
		return cd_fail(job, CD_E_USAGE, NULL, "a tap is either --long or --double");
	args->at_point = cd_parse_points(job, words, &args->point, 1) == 0;
	if (args->at_point)
		return (cd_selector_empty(&args->selector) && !cd_given("index")) ||
		    cd_fail(job, CD_E_USAGE, NULL, "give a point or a selector, not both");
	if (args->picture)
		return cd_fail(job, CD_E_USAGE, NULL, "--picture needs a point: X Y");
	if (words.count > 1)
		return cd_fail(job, CD_E_USAGE, NULL, "expected a ref, X Y, or one quoted text");
	/* crewdroid spells a ref that way too. */
	if (!words.count && cd_selector_empty(&args->selector) && args->selector.index > 0) {
		args->selector.ref = args->selector.index;
		return true;
	}
	return cd_selector_check(job, &args->selector, words.count ? words.items[0] : NULL, true);
}

static bool
choose_point(struct cd_job *job, const struct args *args, struct cd_action *action)
{
	const char *word = args->target.items[0];

	if (args->target.count == 1 && *word != '@' &&
	    cd_select(job->arena, &action->before, &(struct cd_selector){ .text = word }).count)
		return cd_fail(job, CD_E_AMBIGUOUS, "cd-tap --text TEXT, or cd-tap X Y",
		    "\"%s\" is both a point and a text on the screen", word);
	action->point = args->point;
	if ((args->picture && !cd_from_picture(job, &action->before, &action->point)) ||
	    !cd_on_screen(job, &action->before, action->point))
		return false;
	action->node = cd_node_at(&action->before, action->point);
	return true;
}

static bool
tap(struct cd_job *job, const void *parsed)
{
	static const char *const kinds[] = { "tap", "long", "double" };
	static const char *const verbs[] = { "tapped", "held", "double-tapped" };
	const struct args *args = parsed;
	enum cd_tap_kind kind = args->hold ? CD_TAP_LONG
	    : args->twice                  ? CD_TAP_DOUBLE
	                                   : CD_TAP_SINGLE;
	struct cd_action action = { .no_screen = args->no_screen };

	if (!cd_action_begin(job, &action) ||
	    !(args->at_point ? choose_point(job, args, &action)
	                     : cd_action_choose(job, &action, &action.before, &args->selector)) ||
	    !cd_tap(
	        job, &action.ui, kind, action.point, &action.before, cd_action_after(&action)) ||
	    !cd_recorded_tap(
	        job, &action.before, args->at_point ? NULL : action.node, action.point, kind))
		return false;

	const char *target = action.node ? cd_node_line(job->arena, action.node) : NULL;
	bool disabled = action.node && !(cd_tap_target(action.node)->flags & CD_NODE_ENABLED);
	const char *where =
	    args->at_point ? cd_fmt(job, "%d,%d", action.point.x, action.point.y) : target;
	return cd_action_report(job, &action, "tap",
	    cd_fmt(job, "%s %s%s", verbs[kind], where, disabled ? ", which is disabled" : ""),
	    CD_STR("kind", kinds[kind]), CD_INT("x", action.point.x), CD_INT("y", action.point.y),
	    CD_STR("target", target), CD_FLAG("disabled", disabled));
}

static const struct cd_tool tool = {
	.name = "cd-tap",
	.summary = "tap an element or a point, and show what changed",
	.effect = CD_MUTATING,
	.args_size = sizeof(struct args),
	.params =
	    (const struct cd_param[]){
	        { "target", CD_ARG(struct args, target), .help = "a ref, a text, or X Y" },
	        CD_SELECTOR_PARAMS(struct args),
	        { "long", CD_OPT(struct args, hold), .help = "press and hold" },
	        { "double", CD_OPT(struct args, twice), .help = "tap twice" },
	        { "picture", CD_OPT(struct args, picture),
	            .help = "X Y are pixels of the last screenshot" },
	        CD_NO_SCREEN_PARAM(struct args),
	        { 0 },
	    },
	.devices = &cd_fleet,
	.check = check,
	.each_device = tap,
};

int
main(int argc, char **argv)
{
	return cd_main(&tool, argc, argv);
}
