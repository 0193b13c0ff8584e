#include "ui/gesture.h"

enum {
	BETWEEN_TAPS_MS = 80, /* a double tap needs from 40 to 300 */
	REST_MS = 120,        /* velocity trackers look back 100 ms */
	SCROLL_MS = 120,
	KEYBOARD_GONE_MS = 3000,
};

const char *const cd_direction_names[] = { "up", "down", "left", "right", NULL };

bool
cd_tap(struct cd_job *job, struct cd_ui *ui, enum cd_tap_kind kind, struct cd_point point,
    const struct cd_tree *before, struct cd_tree *after)
{
	const struct cd_input tap = { CD_INPUT_STROKE, point, point,
		.hold_ms = kind == CD_TAP_LONG ? CD_LONG_PRESS_MS : 0 };
	const struct cd_input inputs[] = { tap, { CD_INPUT_PAUSE, .hold_ms = BETWEEN_TAPS_MS },
		tap };

	return cd_ui_act(
	    job, ui, inputs, kind == CD_TAP_DOUBLE ? CD_COUNT(inputs) : 1, before, after);
}

struct cd_input
cd_drag_input(struct cd_point from, struct cd_point to, int ms)
{
	return (struct cd_input){ CD_INPUT_STROKE, from, to, .move_ms = ms, .rest_ms = REST_MS };
}

struct cd_input
cd_scroll_input(struct cd_rect area, enum cd_direction direction, int percent)
{
	struct cd_point middle = cd_rect_centre(area);
	int sign = direction == CD_UP || direction == CD_LEFT ? -1 : 1;
	int dx = direction >= CD_LEFT ? sign * (area.right - area.left) * percent / 200 : 0;
	int dy = direction >= CD_LEFT ? 0 : sign * (area.bottom - area.top) * percent / 200;

	return cd_drag_input((struct cd_point){ middle.x - dx, middle.y - dy },
	    (struct cd_point){ middle.x + dx, middle.y + dy }, SCROLL_MS);
}

bool
cd_scrolls_sideways(const struct cd_node *scroller)
{
	const struct cd_node *first = scroller + 1;

	if (strstr(scroller->class_name, "Horizontal") || strstr(scroller->class_name, "ViewPager"))
		return true;
	if (cd_ends_with(scroller->class_name, "ScrollView") || first >= scroller->end ||
	    first->end == scroller->end)
		return false;
	/* Android does not say; children that all stand in one row do. */
	for (const struct cd_node *child = first->end; child < scroller->end; child = child->end)
		if (child->bounds.top >= first->bounds.bottom ||
		    child->bounds.left < first->bounds.right)
			return false;
	return true;
}

const struct cd_node *
cd_main_scroller(const struct cd_tree *tree, enum cd_direction direction)
{
	const struct cd_node *best = NULL;

	for (const struct cd_node *node = tree->nodes; node < tree->nodes + tree->count; node++) {
		if (best && node->window != best->window)
			break;
		/* Of two that fill the same space, the inner one takes the stroke. */
		if (node->flags & CD_NODE_SCROLLABLE && node->window->type != CD_WINDOW_KEYBOARD &&
		    cd_scrolls_sideways(node) == (direction >= CD_LEFT) &&
		    (!best || cd_rect_area(node->bounds) >= cd_rect_area(best->bounds)) &&
		    !cd_rect_empty(cd_scroll_area(tree, node)))
			best = node;
	}
	return best;
}

const struct cd_node *
cd_swipe_target(const struct cd_node *node, enum cd_direction direction)
{
	const struct cd_node *scroller = cd_node_up(node, CD_NODE_SCROLLABLE), *row = node;

	if (scroller &&
	    (scroller == node || cd_scrolls_sideways(scroller) == (direction >= CD_LEFT)))
		return scroller;
	/* The widest part of the row that is still about as high as the node. */
	while (row->parent && row->parent != scroller &&
	    row->parent->bounds.bottom - row->parent->bounds.top <=
	        (int64_t)4 * (node->bounds.bottom - node->bounds.top))
		row = row->parent;
	return row;
}

bool
cd_press(struct cd_job *job, struct cd_ui *ui, int code, int times, const struct cd_tree *before,
    struct cd_tree *after)
{
	const struct cd_input input = { CD_INPUT_KEY, .key_code = code, .times = times };

	return cd_ui_act(job, ui, &input, 1, before, after);
}

bool
cd_hide_keyboard(struct cd_job *job, struct cd_ui *ui, struct cd_tree *tree)
{
	if (!cd_tree_keyboard(tree))
		return true;
	if (!cd_press(job, ui, CD_KEY_BACK, 1, tree, tree))
		return false;
	for (int64_t give_up = cd_now() + KEYBOARD_GONE_MS; cd_tree_keyboard(tree);) {
		if (cd_now() >= give_up)
			return cd_fail(job, CD_E_READ_BACK, "cd-screen",
			    "the keyboard still shows after Back");
		if (!cd_ui_await_change(job, ui, give_up - cd_now(), tree))
			return false;
	}
	return true;
}
