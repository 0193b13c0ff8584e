/* Defects of layout on one screen. cd-layout(1) states the rules. */
#ifndef CD_UI_LAYOUT_H
#define CD_UI_LAYOUT_H

#include "ui/tree.h"

enum cd_finding_kind {
	CD_FINDING_WRAP,
	CD_FINDING_CLIP,
	CD_FINDING_OFFSCREEN,
	CD_FINDING_OVERLAP,
	CD_FINDING_TARGET,
	CD_FINDING_CRASH,
	CD_FINDING_FLOW,
	CD_FINDING_KINDS,
};
extern const char *const cd_finding_kinds[];

struct cd_finding {
	enum cd_finding_kind kind;
	const struct cd_node *node, *other; /* NULL for a crash; `other` is what it overlaps */
	struct cd_rect bounds;
	const char *detail;
};

struct cd_findings {
	struct cd_finding *items;
	size_t count;
};

/* Append those of the focused window. The tree should be read with CD_READ_HIDDEN and
 * CD_READ_CHARACTERS: without them, offscreen, wrap and clip find nothing. */
void cd_layout_check(struct cd_arena *arena, const struct cd_tree *tree, struct cd_findings *found);
/* A node's own label, else the first one inside it; "" if there is none. */
const char *cd_layout_label(const struct cd_node *node);

/* How a node's text was drawn, from its character boxes. */
struct cd_drawn_text {
	int lines;
	const char *broken_word; /* the first that a line ends inside, or NULL */
	int shown;               /* characters that can be seen */
	int ellipsized, cut;     /* those that an ellipsis hides; those outside the view */
	struct cd_rect ink;      /* around what can be seen; the node's bounds if that is unknown */
};
struct cd_drawn_text cd_drawn_text(struct cd_arena *arena, const struct cd_node *node);

#endif
