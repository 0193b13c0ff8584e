/* Finding nodes, and the point at which a tap reaches one. See crewdeck-screen(7). */
#ifndef CD_UI_SELECT_H
#define CD_UI_SELECT_H

#include "ui/tree.h"
#include "ui/words.h"

#define CD_E_AMBIGUOUS CD_CODE("ambiguous", CD_NO)
#define CD_E_STALE CD_CODE("stale_ref", CD_BUSY)
#define CD_E_COVERED CD_CODE("covered", CD_BUSY)
#define CD_E_OFF_SCREEN CD_CODE("off_screen", CD_BUSY)

/* Every field that is set must hold, on one node. */
struct cd_selector {
	const char *text;     /* the whole text, description or hint, or a whole line of one */
	const char *contains; /* a part of one of those, in any case */
	const char *id;       /* with or without "PACKAGE:id/" */
	const char *description;
	const char *class_name; /* with or without its package */
	/* A further test, for other languages of selectors. */
	bool (*accept)(const struct cd_node *node, void *context);
	void *context;

	/* cd_select_one also takes these. */
	bool has_index;
	int64_t index;    /* among the matches, from 0 */
	int64_t ref;      /* as an outline printed it, in place of all the others; 0 for none */
	bool wants_field; /* take the text field that a match is, labels or holds */
};

struct cd_nodes {
	const struct cd_node **items;
	size_t count;
};

/* The nodes that match and have no descendant that does, in tree order. Text and description
 * match in any case only if nothing matches in the given one. With no `accept`, which then
 * decides, only shown nodes match. */
struct cd_nodes cd_select(
    struct cd_arena *arena, const struct cd_tree *tree, const struct cd_selector *selector);
/* The same as the screen tools see it: one match per control, and none that is wholly covered
 * while another is not. */
struct cd_nodes cd_select_distinct(
    struct cd_arena *arena, const struct cd_tree *tree, const struct cd_selector *selector);
/* Whether any of those is a text field. */
bool cd_select_fields(
    struct cd_arena *arena, const struct cd_tree *tree, const struct cd_selector *selector);
/* Exactly one of those. Several are CD_E_AMBIGUOUS, listing them; none is CD_E_NOT_FOUND, listing
 * the nearest; a ref whose element has changed or gone is CD_E_STALE. */
bool cd_select_one(struct cd_job *job, const struct cd_tree *tree,
    const struct cd_selector *selector, const struct cd_node **node);

/* `text "Send"` */
const char *cd_selector_text(struct cd_arena *arena, const struct cd_selector *selector);
/* Up to `limit` shown nodes whose label or id is most like `wanted`, best first. */
struct cd_nodes cd_nearest_nodes(
    struct cd_arena *arena, const struct cd_tree *tree, const char *wanted, size_t limit);
/* Why this screen may lack what was sought (a system dialog, Compose test tags, an opaque
 * WebView), or NULL. */
const char *cd_miss_advice(const struct cd_tree *tree, bool by_id);
/* Fail with CD_E_DEVICE_DIALOG if a dialog about System UI, not the app, holds the screen. */
#define CD_E_DEVICE_DIALOG CD_CODE("system_dialog", CD_BROKEN)
bool cd_no_system_dialog(struct cd_job *job, const struct cd_tree *tree);

/* What a tap on the node acts on: itself or its nearest ancestor that takes taps; else itself. */
const struct cd_node *cd_tap_target(const struct cd_node *node);
/* A point of the node, or else of its target, that nothing covers; its centre if that will do.
 * Fails with CD_E_COVERED, naming the cover, or CD_E_OFF_SCREEN. */
bool cd_aim(struct cd_job *job, const struct cd_tree *tree, const struct cd_node *node,
    struct cd_point *point);
/* Whether there is such a point. */
bool cd_reachable(const struct cd_tree *tree, const struct cd_node *node);
/* Whether other windows cover all of it. */
bool cd_under_window(const struct cd_tree *tree, const struct cd_node *node);
/* Fail with CD_E_OFF_SCREEN unless the point is on the screen. */
bool cd_on_screen(struct cd_job *job, const struct cd_tree *tree, struct cd_point point);
/* The deepest node at a point, in the topmost window that takes touches there, or NULL. */
const struct cd_node *cd_node_at(const struct cd_tree *tree, struct cd_point point);

/* The scroller whose edge the node touches, so that it may be cut off there, or NULL. *further is
 * the cd_direction of the swipe that would bring more of it in. */
const struct cd_node *cd_clipping_scroller(const struct cd_node *node, int *further);
/* Whether so little of it is left there that it cannot be read. */
bool cd_is_sliver(const struct cd_tree *tree, const struct cd_node *node);

#endif
