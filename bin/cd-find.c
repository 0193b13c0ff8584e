/* cd-find - scroll until an element is in view. */
#include "flow/recorder.h"
#include "ui/action.h"
#include "ui/present.h"
#include "ui/seek.h"

struct args {
	const char *target, *swipe;
	struct cd_selector selector;
	int64_t max_swipes;
	bool tap, no_screen;
};

static bool
check(struct cd_job *job, void *parsed)
{
	struct args *args = parsed;

	return cd_selector_check(job, &args->selector, args->target, true);
}

/* The ref of the element that shows a node, or 0. */
static bool
ref_of(struct cd_job *job, const struct cd_tree *tree, const struct cd_node *node, int *ref)
{
	struct cd_outline outline = cd_outline(job->arena, tree);
	const struct cd_element *element = outline.of_node[node - tree->nodes];

	if (!cd_number_outline(job, &outline))
		return false;
	*ref = element ? element->ref : 0;
	return true;
}

static bool
find(struct cd_job *job, const void *parsed)
{
	const struct args *args = parsed;
	struct cd_action action = { .no_screen = args->no_screen };
	struct cd_seek seek = { &args->selector,
		.direction = args->swipe ? cd_index_of(cd_direction_names, args->swipe) : CD_UP,
		.turn_back = !args->swipe, .max_swipes = (int)args->max_swipes };
	int ref = 0;

	if (!cd_action_begin(job, &action))
		return false;
	if (!cd_seek(job, &action.ui, &seek, &action.after, &action.node))
		return cd_action_fail(job, &action);

	const struct cd_tree found = action.after;
	action.point = cd_rect_centre(action.node->bounds);
	if (!args->tap && !ref_of(job, &found, action.node, &ref))
		return false;
	if (args->tap &&
	    (!cd_aim(job, &found, action.node, &action.point) ||
	        !cd_tap(job, &action.ui, CD_TAP_SINGLE, action.point, &found,
	            cd_action_after(&action))))
		return false;

	if (!cd_recorded_search(job, &found, action.node, seek.last, seek.swipes) ||
	    (args->tap && !cd_recorded_tap(job, &found, action.node, action.point, CD_TAP_SINGLE)))
		return false;

	const char *target = cd_node_line(job->arena, action.node);
	return cd_action_report(job, &action, "find",
	    cd_fmt(job, "%s %s%s after %d swipes", args->tap ? "tapped" : "found",
	        ref ? cd_fmt(job, "[%d] ", ref) : "", target, seek.swipes),
	    CD_IF(ref, CD_INT("ref", ref)), CD_STR("target", target), CD_INT("x", action.point.x),
	    CD_INT("y", action.point.y),
	    CD_RAW("bounds", cd_rect_text(job->arena, action.node->bounds)),
	    CD_INT("swipes", seek.swipes), CD_BOOL("tapped", args->tap));
}

static const struct cd_tool tool = {
	.name = "cd-find",
	.summary = "scroll until an element is in view",
	.effect = CD_MUTATING,
	.args_size = sizeof(struct args),
	.params =
	    (const struct cd_param[]){
	        { "target", CD_ARG(struct args, target), .help = "a text or a ref" },
	        CD_SELECTOR_PARAMS(struct args),
	        { "tap", CD_OPT(struct args, tap), .help = "tap it once it is found" },
	        { "swipe", CD_OPT(struct args, swipe), .value = "WAY",
	            .choices = cd_direction_names,
	            .help = "swipe only this way; else up to the end, then down" },
	        { "max-swipes", CD_OPT(struct args, max_swipes), .value = "N", .fallback = "40",
	            .min = 1, .max = 1000, .help = "give up after so many" },
	        CD_NO_SCREEN_PARAM(struct args),
	        { 0 },
	    },
	.timeout = 120,
	.devices = &cd_fleet,
	.check = check,
	.each_device = find,
};

int
main(int argc, char **argv)
{
	return cd_main(&tool, argc, argv);
}
