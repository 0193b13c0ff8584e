/* For the targets that read trees. */
#ifndef FUZZ_SCREEN_H
#define FUZZ_SCREEN_H

#include "ui/gesture.h"
#include "ui/outline.h"
#include "ui/select.h"

/* Whatever is aimed at a node must be on the screen. */
static inline void
use_tree(struct cd_job *job, const struct cd_tree *tree)
{
	struct cd_outline outline = cd_outline(job->arena, tree);
	const struct cd_node *node;
	struct cd_point point;

	cd_outline_text(job->arena, &outline);
	cd_select_one(
	    job, tree, &(struct cd_selector){ .text = "Send", .wants_field = true }, &node);
	cd_scroll_input(cd_scroll_area(tree, cd_main_scroller(tree, CD_UP)), CD_UP, 70);
	for (size_t i = 0; i < tree->count && i < 50; i++) {
		if (!cd_aim(job, tree, &tree->nodes[i], &point))
			continue;
		if (!cd_rect_holds(cd_tree_rect(tree), point))
			abort();
		cd_node_at(tree, point);
		cd_swipe_target(&tree->nodes[i], CD_LEFT);
	}
}

#endif
