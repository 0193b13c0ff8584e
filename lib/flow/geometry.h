/* Maestro's view of where nodes are. */
#ifndef CD_FLOW_GEOMETRY_H
#define CD_FLOW_GEOMETRY_H

#include "ui/tree.h"

/* With less of it on the screen, a node is not visible. */
#define CD_FLOW_VISIBLE 0.1

/* How much of a node's area is on the screen, from 0 to 1. */
double cd_flow_visible_part(const struct cd_tree *tree, const struct cd_node *node);
/* The order that `index` counts in, for qsort on pointers to the nodes of one tree. */
int cd_flow_by_position(const void *first, const void *second);

#endif
