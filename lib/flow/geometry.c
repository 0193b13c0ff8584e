#include "flow/geometry.h"

double
cd_flow_visible_part(const struct cd_tree *tree, const struct cd_node *node)
{
	int64_t shown = cd_rect_area(cd_rect_overlap(node->bounds, cd_tree_rect(tree)));

	if (node->window->type == CD_WINDOW_TOAST || shown == cd_rect_area(cd_tree_rect(tree)))
		return 1;
	return shown ? (double)shown / (double)cd_rect_area(node->bounds) : 0;
}

int
cd_flow_by_position(const void *first, const void *second)
{
	const struct cd_node *a = *(const struct cd_node *const *)first;
	const struct cd_node *b = *(const struct cd_node *const *)second;

	if (a->bounds.top != b->bounds.top)
		return a->bounds.top < b->bounds.top ? -1 : 1;
	if (a->bounds.left != b->bounds.left)
		return a->bounds.left < b->bounds.left ? -1 : 1;
	return a < b ? -1 : a > b;
}
