#include "ui/layout.h"

#include <string.h>

enum {
	TARGET_DP = 48,
	OVERLAP_PERCENT = 20,
	PREVIEW_CHARACTERS = 30, /* text that shows this many before its ellipsis is a preview */
};

const char *const cd_finding_kinds[] = { "wrap", "clip", "offscreen", "overlap", "target", "crash",
	"flow", NULL };

static const char *const list_classes[] = { "RecyclerView", "ListView", "GridView", NULL };
static const char *const panning_classes[] = { "ScrollView", "ViewPager", "DrawerLayout",
	"SlidingPaneLayout", NULL };
static const char *const button_classes[] = { "Button", "Chip", "Tab", "TabView", NULL };

/* What a node gets from its ancestors. */
struct context {
	const struct cd_node *scroller, *button;
	bool in_list, in_control;
};

/* Something that nothing else should be drawn over. */
struct piece {
	const struct cd_node *node, *scroller;
	struct cd_rect ink;
};

struct check {
	struct cd_arena *arena;
	const struct cd_tree *tree;
	struct cd_findings *found;
	struct piece *pieces;
	size_t piece_count;
};

static void
add(struct check *check, enum cd_finding_kind kind, const struct cd_node *node, const char *detail)
{
	*CD_PUSH(check->arena, check->found->items, check->found->count) =
	    (struct cd_finding){ kind, node, NULL, node->bounds, detail };
}

static bool
class_is(const struct cd_node *node, const char *const *endings)
{
	while (*endings && !cd_ends_with(node->class_name, *endings))
		endings++;
	return *endings != NULL;
}

const char *
cd_layout_label(const struct cd_node *node)
{
	for (const struct cd_node *inside = node; inside < node->end; inside++)
		if (*cd_node_label(inside))
			return cd_node_label(inside);
	return "";
}

/* Compose makes a button a clickable node with a child of the same size that has the class. */
static bool
is_button(const struct cd_node *node)
{
	if (class_is(node, button_classes))
		return !(node->flags & CD_NODE_CHECKABLE) || cd_ends_with(node->class_name, "Chip");
	for (const struct cd_node *child = node + 1; child < node->end; child = child->end)
		if (node->flags & CD_NODE_CLICKABLE && !*cd_node_label(child) &&
		    cd_ends_with(child->class_name, ".Button") &&
		    memcmp(&child->bounds, &node->bounds, sizeof(node->bounds)) == 0)
			return true;
	return false;
}

/* Android clips bounds, so what touches such an edge may go on beyond it. */
static bool
touches_side(const struct cd_node *node, struct cd_rect frame)
{
	return node->bounds.left <= frame.left || node->bounds.right >= frame.right;
}

static bool
touches_end(const struct cd_node *node, struct cd_rect frame)
{
	return node->bounds.top <= frame.top || node->bounds.bottom >= frame.bottom;
}

static bool
may_be_scrolled_away(const struct cd_node *node, const struct cd_node *scroller)
{
	if (!scroller)
		return false;

	bool fills_width = node->bounds.left <= scroller->bounds.left &&
	    node->bounds.right >= scroller->bounds.right;
	return touches_end(node, scroller->bounds) ||
	    (touches_side(node, scroller->bounds) && !fills_width);
}

static void
check_text(struct check *check, const struct cd_node *node, struct context context,
    struct cd_drawn_text drawn)
{
	bool preview = !context.button && (context.in_list || drawn.shown >= PREVIEW_CHARACTERS);

	if (drawn.broken_word)
		add(check, CD_FINDING_WRAP, node,
		    cd_format(check->arena, "a line ends inside \"%s\"", drawn.broken_word));
	else if (context.button && drawn.lines > 1 && !strchr(node->text, '\n'))
		add(check, CD_FINDING_WRAP, node,
		    cd_format(check->arena, "a button's label takes %d lines", drawn.lines));

	if (drawn.ellipsized && !preview)
		add(check, CD_FINDING_CLIP, node,
		    cd_format(check->arena, "an ellipsis hides %d characters", drawn.ellipsized));
	else if (drawn.cut && drawn.shown && !preview &&
	    !may_be_scrolled_away(node, context.scroller))
		add(check, CD_FINDING_CLIP, node,
		    cd_format(check->arena, "%d characters are cut off", drawn.cut));
}

static void
check_target(struct check *check, const struct cd_node *node, struct context context)
{
	struct cd_rect screen = cd_tree_rect(check->tree);
	struct cd_rect frame =
	    context.scroller ? cd_rect_overlap(context.scroller->bounds, screen) : screen;
	int least = cd_tree_dp(check->tree, TARGET_DP) - 1, inch = cd_tree_dp(check->tree, 160);
	int width = node->bounds.right - node->bounds.left;
	int height = node->bounds.bottom - node->bounds.top;

	if (inch &&
	    ((width < least && !touches_side(node, frame)) ||
	        (height < least && !touches_end(node, frame))))
		add(check, CD_FINDING_TARGET, node,
		    cd_format(check->arena, "%.0fx%.0f dp is under %d dp", width * 160.0 / inch,
		        height * 160.0 / inch, TARGET_DP));
}

/* A view that is not laid out at all is empty both ways, and is hidden on purpose. */
static void
check_hidden(struct check *check, const struct cd_node *node)
{
	struct cd_rect bounds = node->bounds;
	bool squeezed = (bounds.left == bounds.right) != (bounds.top == bounds.bottom);
	bool unplaced = bounds.left == bounds.right && bounds.top == bounds.bottom;

	if (!unplaced)
		add(check, CD_FINDING_OFFSCREEN, node,
		    squeezed ? "no room is left for it"
		             : "it is out of sight, and nothing scrolls to it");
}

static void
visit(struct check *check, const struct cd_node *node, struct context context)
{
	bool control = node->flags & CD_NODE_CLICKABLE;
	bool matters = control || *node->text || *node->description;

	if (cd_is_web(node))
		return;
	if (cd_rect_empty(cd_rect_overlap(node->bounds, cd_tree_rect(check->tree)))) {
		if (matters && !context.scroller)
			check_hidden(check, node);
		if (matters)
			return;
	} else if (node->flags & CD_NODE_VISIBLE) {
		struct cd_drawn_text drawn = cd_drawn_text(check->arena, node);

		context.button = is_button(node) ? node : context.button;
		if (!(node->flags & CD_NODE_EDITABLE))
			check_text(check, node, context, drawn);
		if (control && node->flags & CD_NODE_ENABLED)
			check_target(check, node, context);
		if (control || (matters && !context.in_control))
			*CD_PUSH(check->arena, check->pieces, check->piece_count) =
			    (struct piece){ node, context.scroller,
				    control ? node->bounds : drawn.ink };
	}
	context.in_control |= control;
	context.in_list |= class_is(node, list_classes);
	if (node->flags & CD_NODE_SCROLLABLE || class_is(node, list_classes) ||
	    class_is(node, panning_classes))
		context.scroller = node;
	for (const struct cd_node *child = node + 1; child < node->end; child = child->end)
		visit(check, child, context);
}

/* A badge on a picture, an icon or a label inside a field. */
static bool
is_backdrop(const struct piece *under, struct cd_rect shared, const struct piece *over)
{
	return (under->node->flags & CD_NODE_EDITABLE || !*under->node->text) &&
	    cd_rect_area(shared) == cd_rect_area(over->ink);
}

static void
check_pair(struct check *check, const struct piece *a, const struct piece *b)
{
	struct cd_rect shared = cd_rect_overlap(a->ink, b->ink);
	int64_t area_a = cd_rect_area(a->ink), area_b = cd_rect_area(b->ink);
	int64_t smaller = area_a < area_b ? area_a : area_b, larger = area_a + area_b - smaller;

	/* What floats over content that scrolls beneath it is meant to. */
	if (cd_rect_area(shared) * 100 <= smaller * OVERLAP_PERCENT || a->scroller != b->scroller ||
	    larger * 2 >= cd_rect_area(cd_tree_rect(check->tree)) ||
	    cd_node_within(b->node, a->node) || is_backdrop(a, shared, b) ||
	    is_backdrop(b, shared, a))
		return;
	*CD_PUSH(check->arena, check->found->items, check->found->count) =
	    (struct cd_finding){ CD_FINDING_OVERLAP, a->node, b->node, shared,
		    cd_format(check->arena, "it shares %d%% with \"%s\"",
		        (int)(cd_rect_area(shared) * 100 / smaller), cd_layout_label(b->node)) };
}

void
cd_layout_check(struct cd_arena *arena, const struct cd_tree *tree, struct cd_findings *found)
{
	struct check check = { arena, tree, found };

	for (size_t i = 0; i < tree->window_count; i++)
		if (tree->windows[i].focused && tree->windows[i].root)
			visit(&check, tree->windows[i].root, (struct context){ 0 });
	for (size_t a = 0; a < check.piece_count; a++)
		for (size_t b = a + 1; b < check.piece_count; b++)
			check_pair(&check, &check.pieces[a], &check.pieces[b]);
}
