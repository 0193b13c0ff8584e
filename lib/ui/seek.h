/* Scrolling until something is in view. */
#ifndef CD_UI_SEEK_H
#define CD_UI_SEEK_H

#include "ui/gesture.h"
#include "ui/select.h"

struct cd_seek {
	const struct cd_selector *selector;
	enum cd_direction direction;
	bool turn_back; /* at the end, search the other way too */
	int max_swipes;

	/* Set on return. */
	int swipes;
	enum cd_direction last; /* the way of the last swipe of the search */
};

/* Scroll *tree, the present screen, until the selector matches and its match is clear of the
 * list's edge and of what covers it. Fails as cd_select_one does, once scrolling cannot help. */
bool cd_seek(struct cd_job *job, struct cd_ui *ui, struct cd_seek *seek, struct cd_tree *tree,
    const struct cd_node **node);

#endif
