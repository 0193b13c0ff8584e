/* Hit testing: where a tap reaches a node, and what stands in its way. */
#include "ui/gesture.h"
#include "ui/outline.h"
#include "ui/select.h"

enum {
	TAKES_TAPS =
	    CD_NODE_CLICKABLE | CD_NODE_LONG_CLICKABLE | CD_NODE_CHECKABLE | CD_NODE_EDITABLE,
	THINNEST = 4, /* pixels of free room that are worth a tap */
	SLIVER_DP = 12,
	MOST_COVERS = 64,
};

struct cover {
	struct cd_rect rect;
	const struct cd_window *window;
	const struct cd_node *node; /* NULL for a whole window */
};

struct covers {
	struct cover items[MOST_COVERS];
	size_t count;
};

const struct cd_node *
cd_tap_target(const struct cd_node *node)
{
	const struct cd_node *target = cd_node_up(node, TAKES_TAPS);

	return target ? target : node;
}

static void
add_cover(struct covers *covers, struct cd_rect area, struct cover cover)
{
	if (covers->count < MOST_COVERS && !cd_rect_empty(cd_rect_overlap(area, cover.rect)))
		covers->items[covers->count++] = cover;
}

static void
add_windows_above(struct covers *covers, const struct cd_tree *tree, const struct cd_window *window,
    struct cd_rect area)
{
	for (const struct cd_window *above = tree->windows; above < window; above++)
		for (size_t i = 0; i < above->touchable_count; i++)
			add_cover(covers, area, (struct cover){ above->touchable[i], above });
}

/* Positive if `other` is known to be drawn over `node`, negative if under, else 0. Neither is the
 * other's ancestor. The order of the tree is for reading, and does not tell. */
static int
drawn_over(const struct cd_node *other, const struct cd_node *node)
{
	while (other->depth > node->depth)
		other = other->parent;
	while (node->depth > other->depth)
		node = node->parent;
	while (other->parent != node->parent) {
		other = other->parent;
		node = node->parent;
	}
	return other->drawing_order > 0 && node->drawing_order > 0
	    ? other->drawing_order - node->drawing_order
	    : 0;
}

/* Other controls of its window that are sure to take a tap meant for the target, or that may. */
static void
add_controls(struct covers *covers, const struct cd_node *target, struct cd_rect area, bool sure)
{
	const struct cd_node *root = target->window->root;

	for (const struct cd_node *other = root; other < root->end; other++) {
		if (!(other->flags & TAKES_TAPS) || !(other->flags & CD_NODE_VISIBLE) ||
		    cd_node_within(target, other) ||
		    cd_rect_empty(cd_rect_overlap(other->bounds, area)))
			continue;

		int over = cd_node_within(other, target) ? 0
		    : cd_is_log_box(other)               ? 1
		                                         : drawn_over(other, target);
		/* One that holds the whole target and may be under it is most likely a backdrop. */
		bool backdrop =
		    cd_rect_area(cd_rect_overlap(other->bounds, area)) == cd_rect_area(area);
		if (sure ? over > 0 : over == 0 && !backdrop)
			add_cover(
			    covers, area, (struct cover){ other->bounds, other->window, other });
	}
}

/* A part of `area` that none of the covers from `first` on touches: the largest, or empty. */
static struct cd_rect
free_part(struct cd_rect area, const struct covers *covers, size_t first)
{
	while (first < covers->count &&
	    cd_rect_empty(cd_rect_overlap(area, covers->items[first].rect)))
		first++;
	if (first == covers->count)
		return area;

	struct cd_rect taken = cd_rect_overlap(area, covers->items[first].rect), best = { 0 };
	const struct cd_rect sides[] = {
		{ area.left, area.top, area.right, taken.top },
		{ area.left, taken.bottom, area.right, area.bottom },
		{ area.left, taken.top, taken.left, taken.bottom },
		{ taken.right, taken.top, area.right, taken.bottom },
	};
	for (size_t i = 0; i < CD_COUNT(sides); i++) {
		struct cd_rect side = sides[i];

		if (side.right - side.left < THINNEST || side.bottom - side.top < THINNEST ||
		    cd_rect_area(side) <= cd_rect_area(best))
			continue;
		side = free_part(side, covers, first + 1);
		best = cd_rect_area(side) > cd_rect_area(best) ? side : best;
	}
	return best;
}

static bool
free_point(struct cd_rect area, const struct covers *covers, struct cd_point *point)
{
	bool covered = cd_rect_empty(area);

	*point = cd_rect_centre(area);
	for (size_t i = 0; i < covers->count; i++)
		covered |= cd_rect_holds(covers->items[i].rect, *point);
	if (!covered)
		return true;
	area = free_part(area, covers, 0);
	*point = cd_rect_centre(area);
	return !cd_rect_empty(area);
}

/* On failure, `sure` holds what is in the way. */
static bool
aim(const struct cd_tree *tree, const struct cd_node *node, struct covers *sure,
    struct cd_point *point)
{
	const struct cd_node *target = cd_tap_target(node);
	struct cd_rect whole = cd_rect_overlap(target->bounds, cd_tree_rect(tree));
	struct cd_rect own = cd_rect_overlap(node->bounds, whole);

	if (cd_rect_empty(own))
		own = whole = cd_rect_overlap(node->bounds, cd_tree_rect(tree));
	/* The rest of a backdrop is no stand-in for a label on it. */
	if (cd_is_backdrop(tree, target))
		whole = own;
	sure->count = 0;
	add_windows_above(sure, tree, node->window, whole);
	add_controls(sure, target, whole, true);

	struct covers all = *sure;
	if (target->flags & TAKES_TAPS)
		add_controls(&all, target, whole, false);
	return free_point(own, &all, point) || free_point(whole, &all, point) ||
	    free_point(own, sure, point) || free_point(whole, sure, point);
}

bool
cd_reachable(const struct cd_tree *tree, const struct cd_node *node)
{
	struct covers covers;
	struct cd_point point;

	return aim(tree, node, &covers, &point);
}

static bool
fail_covered(struct cd_job *job, const struct cd_node *node, const struct cover *cover)
{
	const struct cd_window *window = cover->window;
	const char *what = cd_node_line(job->arena, node);

	if (cover->node)
		return cd_fail(job, CD_E_COVERED, "cd-screen", "%s is covered by %s%s", what,
		    cd_is_log_box(cover->node) ? "the LogBox banner " : "",
		    cd_node_line(job->arena, cover->node));
	if (window->type == CD_WINDOW_KEYBOARD)
		return cd_fail(job, CD_E_COVERED, "cd-key hide-keyboard",
		    "%s is covered by the keyboard", what);
	return cd_fail(job, CD_E_COVERED, "cd-screen", "%s is covered by the window \"%s\" of %s",
	    what, window->title, window->root ? window->root->package : "the system");
}

bool
cd_aim(struct cd_job *job, const struct cd_tree *tree, const struct cd_node *node,
    struct cd_point *point)
{
	struct covers covers;

	if (aim(tree, node, &covers, point))
		return true;
	if (covers.count)
		return fail_covered(job, node, &covers.items[0]);
	return cd_fail(job, CD_E_OFF_SCREEN, "cd-screen", "%s has no place on the screen to touch",
	    cd_node_line(job->arena, node));
}

bool
cd_on_screen(struct cd_job *job, const struct cd_tree *tree, struct cd_point point)
{
	return cd_rect_holds(cd_tree_rect(tree), point) ||
	    cd_fail(job, CD_E_OFF_SCREEN, "cd-screen", "%d,%d is off the screen, which is %dx%d",
	        point.x, point.y, tree->width, tree->height);
}

static struct cd_rect
clear_of_windows(const struct cd_tree *tree, const struct cd_window *window, struct cd_rect area)
{
	struct covers covers;

	covers.count = 0;
	area = cd_rect_overlap(area, cd_tree_rect(tree));
	add_windows_above(&covers, tree, window, area);
	return free_part(area, &covers, 0);
}

bool
cd_under_window(const struct cd_tree *tree, const struct cd_node *node)
{
	return node->window->type != CD_WINDOW_TOAST &&
	    cd_rect_empty(clear_of_windows(tree, node->window, node->bounds));
}

struct cd_rect
cd_scroll_area(const struct cd_tree *tree, const struct cd_node *scroller)
{
	const struct cd_window *keyboard = cd_tree_keyboard(tree);

	if (scroller)
		return clear_of_windows(tree, scroller->window, scroller->bounds);
	return clear_of_windows(tree, keyboard ? keyboard + 1 : tree->windows, cd_tree_rect(tree));
}

const struct cd_node *
cd_node_at(const struct cd_tree *tree, struct cd_point point)
{
	for (size_t i = 0; i < tree->window_count; i++) {
		const struct cd_window *window = &tree->windows[i];
		const struct cd_node *found = NULL;
		bool touched = false;

		for (size_t j = 0; j < window->touchable_count; j++)
			touched |= cd_rect_holds(window->touchable[j], point);
		if (!touched)
			continue;
		/* A later empty container, such as an overlay's host, lets the touch through. */
		for (const struct cd_node *node = window->root; node && node < window->root->end;
		     node++)
			if (cd_rect_holds(node->bounds, point) &&
			    (!found || cd_node_within(node, found) || node->flags & TAKES_TAPS ||
			        (!cd_node_up(found, TAKES_TAPS) && *cd_node_label(node))))
				found = node;
		return found;
	}
	return NULL;
}

const struct cd_node *
cd_clipping_scroller(const struct cd_node *node, int *further)
{
	const struct cd_node *scroller = cd_node_up(node->parent, CD_NODE_SCROLLABLE);

	if (!scroller)
		return NULL;

	struct cd_rect inner = node->bounds, outer = scroller->bounds;
	bool sideways = cd_scrolls_sideways(scroller);
	bool at_end = sideways ? inner.right >= outer.right : inner.bottom >= outer.bottom;
	bool at_start = sideways ? inner.left <= outer.left : inner.top <= outer.top;
	unsigned ways = scroller->flags & (CD_NODE_SCROLLS_FORWARD | CD_NODE_SCROLLS_BACKWARD);
	if (at_end == at_start ||
	    (ways && !(ways & (at_end ? CD_NODE_SCROLLS_FORWARD : CD_NODE_SCROLLS_BACKWARD))))
		return NULL;
	*further = at_end ? (sideways ? CD_LEFT : CD_UP) : (sideways ? CD_RIGHT : CD_DOWN);
	return scroller;
}

bool
cd_is_sliver(const struct cd_tree *tree, const struct cd_node *node)
{
	int thin = cd_tree_dp(tree, SLIVER_DP), further;
	bool low = node->bounds.bottom - node->bounds.top < thin;
	bool narrow = node->bounds.right - node->bounds.left < thin;

	return (low || narrow) && cd_clipping_scroller(node, &further) &&
	    (further <= CD_DOWN ? low : narrow);
}
