/* Steps that tap, swipe and scroll. Each gesture is sent once, unless the flow asks for more. */
#include <math.h>

#include "flow/actions.h"
#include "flow/compare.h"
#include "flow/geometry.h"
#include "flow/lookup.h"

enum {
	LONG_PRESS_MS = 3000,
	TAP_DELAY_MS = 100,
	SWIPE_MS = 400,
	SCROLL_UNTIL_MS = 20000,
	UNCOVER_MS = 10000,
	LOAD_MS = 500, /* for a list to show what it has, before it is scrolled */
	MAX_SETTLE_MS = 30000,
	MAX_ADJUSTMENTS = 5,
};

static int64_t
settle_limit(const struct cd_yaml *args)
{
	return (int64_t)fmin(cd_arg_number(args, "waitToSettleTimeoutMs", -1), MAX_SETTLE_MS);
}

/* A point in pixels or percentages, counted from the corner of an area. 100% is its last pixel. */
static struct cd_point
point_in(struct cd_rect area, struct cd_flow_point point)
{
	double width = area.right - area.left, height = area.bottom - area.top;

	if (point.percent)
		point = (struct cd_flow_point){ fmin(width * point.x / 100, width - 1),
			fmin(height * point.y / 100, height - 1) };
	return (struct cd_point){ area.left + (int)point.x, area.top + (int)point.y };
}

static struct cd_point
screen_point(const struct cd_runner *run, const char *text)
{
	struct cd_flow_point point = { 0 };

	cd_flow_parse_point(text, &point);
	return point_in(cd_tree_rect(&run->screen->tree), point);
}

/* The node's centre, or the selector's `point` within it. */
static bool
aim(struct cd_runner *run, const struct cd_yaml *selector, const struct cd_node *node,
    struct cd_point *point)
{
	const struct cd_tree *tree = &run->screen->tree;
	const char *text = cd_yaml_text(selector, "point");
	struct cd_flow_point within;

	if (text && cd_flow_parse_point(text, &within)) {
		*point = point_in(node->bounds, within);
		return cd_rect_holds(node->bounds, *point) ||
		    cd_fail(
		        run->job, CD_E_VALUE, NULL, "the point %s is outside the element", text);
	}
	*point = cd_rect_centre(cd_rect_overlap(node->bounds, cd_tree_rect(tree)));
	/* Maestro would hit the keyboard, and type a letter that nobody asked for. */
	const struct cd_node *hit = cd_node_at(tree, *point);
	return !hit || hit->window == node->window || !cd_reachable(tree, node) ||
	    cd_aim(run->job, tree, node, point);
}

static bool
tap_point(struct cd_runner *run, const struct cd_step *step, struct cd_point *point)
{
	const struct cd_node *node;

	if (cd_yaml_get(step->args, "point") && !cd_flow_selects(step->args)) {
		if (!cd_lookup_read(run))
			return false;
		*point = screen_point(run, cd_yaml_text(step->args, "point"));
		return true;
	}
	if (!cd_lookup_find(run, step, step->args, &node))
		return false;
	int64_t until =
	    cd_yaml_flag(step->args, "waitUntilVisible", false) ? cd_now() + UNCOVER_MS : 0;
	while (cd_now() < until && !cd_reachable(&run->screen->tree, node))
		if (!cd_lookup_wait(run, until) || !cd_lookup_find(run, step, step->args, &node))
			return false;
	return aim(run, step->args, node, point);
}

static bool
send_taps(struct cd_runner *run, const struct cd_step *step, struct cd_point point)
{
	bool twice = cd_equal(step->command->name, "doubleTapOn");
	size_t taps =
	    twice ? 2 : (size_t)fmin(fmax(cd_arg_number(step->args, "repeat", 1), 1), 1000);
	double delay = cd_arg_number(step->args, "delay", -1);
	struct cd_input *inputs = CD_NEW(run->job->arena, struct cd_input, 2 * taps);

	for (size_t i = 0; i < taps; i++) {
		inputs[2 * i] = (struct cd_input){ CD_INPUT_STROKE, point, point,
			.hold_ms = cd_equal(step->command->name, "longPressOn")
			    ? (int)cd_setting_ms("CD_FLOW_LONG_PRESS_MS", LONG_PRESS_MS)
			    : 0 };
		inputs[2 * i + 1] = (struct cd_input){ CD_INPUT_PAUSE,
			.hold_ms = delay < 0 ? TAP_DELAY_MS : (int)delay };
	}
	return cd_lookup_act(run, inputs, 2 * taps - 1, settle_limit(step->args));
}

bool
cd_step_tap(struct cd_runner *run, const struct cd_step *step)
{
	struct cd_picture before, after;
	struct cd_point point;

	if (!tap_point(run, step, &point))
		return false;
	if (!cd_yaml_flag(step->args, "retryTapIfNoChange", false))
		return send_taps(run, step, point);

	uint64_t hash = run->screen->tree.hash;
	if (!cd_picture_glance(run->job, &run->screen->ui, &before) || !send_taps(run, step, point))
		return false;
	if (run->screen->tree.hash != hash)
		return true;
	return cd_picture_glance(run->job, &run->screen->ui, &after) &&
	    (!cd_pictures_alike(&before, &after) || send_taps(run, step, point));
}

bool
cd_tap_if_shown(struct cd_runner *run, const char *id)
{
	struct cd_nodes found;

	if (!cd_lookup_read(run))
		return false;
	found = cd_select(run->job->arena, &run->screen->tree, &(struct cd_selector){ .id = id });
	if (!found.count)
		return true;
	struct cd_point point = cd_rect_centre(found.items[0]->bounds);
	return cd_lookup_act(run, &(struct cd_input){ CD_INPUT_STROKE, point, point }, 1, -1);
}

/* From a point to the 10% or 90% line of the screen. */
static struct cd_input
stroke_from(const struct cd_tree *tree, struct cd_point from, enum cd_direction direction, int ms)
{
	struct cd_input input = { CD_INPUT_STROKE, from, from, .move_ms = ms };

	if (direction == CD_UP || direction == CD_DOWN)
		input.to.y = tree->height * (direction == CD_UP ? 1 : 9) / 10;
	else
		input.to.x = tree->width * (direction == CD_LEFT ? 1 : 9) / 10;
	return input;
}

static struct cd_input
stroke_across(const struct cd_tree *tree, enum cd_direction direction, int ms)
{
	static const struct cd_flow_point starts[] = {
		[CD_UP] = { 50, 50, true },
		[CD_DOWN] = { 50, 20, true },
		[CD_LEFT] = { 90, 50, true },
		[CD_RIGHT] = { 10, 50, true },
	};

	return stroke_from(tree, point_in(cd_tree_rect(tree), starts[direction]), direction, ms);
}

static enum cd_direction
direction_of(const struct cd_step *step)
{
	const char *name = cd_yaml_text(step->args, "direction");

	return name ? (enum cd_direction)cd_flow_parse_choice(cd_direction_names, name) : CD_DOWN;
}

bool
cd_step_swipe(struct cd_runner *run, const struct cd_step *step)
{
	const struct cd_yaml *from = cd_yaml_get(step->args, "from");
	const struct cd_tree *tree = &run->screen->tree;
	int ms = (int)cd_arg_number(step->args, "duration", SWIPE_MS);
	struct cd_input input = { CD_INPUT_STROKE, .move_ms = ms };
	const struct cd_node *node;

	if (!cd_lookup_read(run))
		return false;
	if (!cd_yaml_get(step->args, "direction")) {
		input.from = screen_point(run, cd_yaml_text(step->args, "start"));
		input.to = screen_point(run, cd_yaml_text(step->args, "end"));
	} else if (!from) {
		input = stroke_across(tree, direction_of(step), ms);
	} else if (cd_lookup_find(run, step, from, &node) && aim(run, from, node, &input.from)) {
		input = stroke_from(tree, input.from, direction_of(step), ms);
	} else {
		return false;
	}
	return cd_lookup_act(run, &input, 1, settle_limit(step->args));
}

bool
cd_step_scroll(struct cd_runner *run, const struct cd_step *step)
{
	(void)step;
	if (!cd_lookup_read(run))
		return false;
	struct cd_input input = stroke_across(&run->screen->tree, CD_UP, SWIPE_MS);
	return cd_lookup_act(run, &input, 1, -1);
}

/* Maestro's stroke from the centre of the screen, unless that would miss the list, or move it by
 * more than it shows: as on a small screen. */
static struct cd_input
scroll_stroke(const struct cd_tree *tree, enum cd_direction finger, int ms)
{
	struct cd_input input = stroke_from(tree, cd_rect_centre(cd_tree_rect(tree)), finger, ms);
	const struct cd_node *scroller = cd_main_scroller(tree, finger);

	if (!scroller)
		return input;
	struct cd_rect area = cd_scroll_area(tree, scroller);
	bool large = finger == CD_UP || finger == CD_DOWN
	    ? 2 * (area.bottom - area.top) > tree->height
	    : 2 * (area.right - area.left) > tree->width;
	return large && cd_rect_holds(area, input.from) ? input : cd_scroll_input(area, finger, 60);
}

static bool
near_centre(const struct cd_tree *tree, const struct cd_node *node, enum cd_direction finger)
{
	struct cd_point centre = cd_rect_centre(node->bounds);
	double along = finger == CD_UP || finger == CD_DOWN ? (double)centre.y / tree->height
	                                                    : (double)centre.x / tree->width;

	return finger == CD_UP || finger == CD_LEFT ? along < 0.7 : along > 0.3;
}

/* Whether a node that shows is to be brought further in; if so, `input` may become a shorter
 * stroke. */
static bool
needs_adjusting(const struct cd_tree *tree, const struct cd_step *step, const struct cd_node *node,
    enum cd_direction finger, struct cd_input *input)
{
	int further;

	if (cd_yaml_flag(step->args, "centerElement", false))
		return !near_centre(tree, node, finger);
	/* Android cuts bounds at the edge of a list, so a sliver looks whole. */
	const struct cd_node *scroller = cd_clipping_scroller(node, &further);
	if (!scroller || further != (int)finger ||
	    cd_arg_number(step->args, "visibilityPercentage", 100) < 100)
		return false;
	*input = cd_scroll_input(cd_scroll_area(tree, scroller), finger, 25);
	return true;
}

bool
cd_step_scroll_until(struct cd_runner *run, const struct cd_step *step)
{
	static const enum cd_direction opposite[] = { CD_DOWN, CD_UP, CD_RIGHT, CD_LEFT };
	const struct cd_yaml *selector = cd_yaml_get(step->args, "element");
	const struct cd_tree *tree = &run->screen->tree;
	enum cd_direction finger = opposite[direction_of(step)];
	int speed = (int)cd_arg_number(step->args, "speed", 40), adjustments = 0;
	int ms = speed > 100 ? 40 : 10 * (100 - speed) + 1;
	double wanted = fmin(cd_arg_number(step->args, "visibilityPercentage", 100), 100) / 100;
	int64_t until = cd_now() + cd_arg_timeout(step->args, SCROLL_UNTIL_MS);
	int64_t look_until = run->last_interaction + cd_setting_ms("CD_FLOW_ABSENT_MS", LOAD_MS);
	const struct cd_node *node;

	for (bool first = true, moved = true;; first = false) {
		if (!cd_lookup_until(run, selector, look_until, &node))
			return false;
		struct cd_input input = scroll_stroke(tree, finger, ms);
		bool shows = node && cd_flow_visible_part(tree, node) >= wanted;
		bool late = !first && cd_now() >= until;
		if (shows &&
		    (late || !moved || adjustments++ == MAX_ADJUSTMENTS ||
		        !needs_adjusting(tree, step, node, finger, &input)))
			return true;
		if (late)
			return cd_lookup_miss(run, selector);
		uint64_t hash = tree->hash;
		if (!cd_lookup_act(run, &input, 1, settle_limit(step->args)))
			return false;
		moved = tree->hash != hash;
		/* At its end, a list may be loading more. */
		look_until = moved ? 0 : cd_now() + LOAD_MS < until ? cd_now() + LOAD_MS : until;
	}
}
