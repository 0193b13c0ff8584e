/* What a model may do next on a screen: numbered options, less those that would go round in
 * circles. */
#ifndef CD_FLOW_MENU_H
#define CD_FLOW_MENU_H

#include "flow/variables.h"
#include "ui/gesture.h"
#include "ui/outline.h"

enum cd_move_kind {
	CD_MOVE_CLICK,
	CD_MOVE_HOLD,
	CD_MOVE_TYPE,
	CD_MOVE_SCROLL, /* this and those before it have a node */
	CD_MOVE_KEY,
	CD_MOVE_LAUNCH,
	CD_MOVE_WAIT,
	CD_MOVE_DONE,
	CD_MOVE_BLOCKED,
};

struct cd_move {
	enum cd_move_kind kind;
	const char *option, *description;
	const struct cd_node *node; /* to click, hold, type into or scroll */
	int detail;                 /* which text or app; the key's code; the way of the finger */
	uint64_t identity;          /* the same for the same move on a later screen */
	bool changed;               /* once it has been made: whether the screen did */
};

struct cd_moves {
	struct cd_move *items;
	size_t count;
};

struct cd_goal {
	const char *text;
	struct cd_list texts, apps; /* what may be typed and launched */
	struct cd_list
	    text_names;      /* what the model is told of each text: itself, or a secret's name */
	size_t first_secret; /* the texts from here on are secrets */
	struct cd_secrets secrets;
};

struct cd_menu {
	struct cd_moves moves;
	const char
	    *state; /* the goal, the screen and the history, as a JSON object without secrets */
};

/* The moves point into the tree, whose texts are left as they were. */
struct cd_menu cd_menu(struct cd_job *job, const struct cd_goal *goal, const struct cd_tree *tree,
    struct cd_moves history);

#endif
