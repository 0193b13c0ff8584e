/* Naming an element so that a flow finds it again, on this screen size or another. */
#ifndef CD_FLOW_NAMING_H
#define CD_FLOW_NAMING_H

#include "ui/select.h"

/* A selector of literal texts. What is NULL is left out. */
struct cd_name {
	const char *text, *part, *id;
	const char *beside; /* the text of a sibling, which tells one row of a list from another */
	bool has_index;
	size_t index;
	const char *states; /* further lines, such as "checked: true\n" */
};

/* The simplest name that means only this node, or what a tap on it would act on. False if it has
 * no text and no id. */
bool cd_name_node(struct cd_arena *arena, const struct cd_tree *tree, const struct cd_node *node,
    struct cd_name *name);
/* What a node is known by, whatever has been typed into it; "" if nothing. */
const char *cd_lasting_label(const struct cd_node *node);

/* What follows "KEY:" in a flow for that selector, with its fields at `indent`, and a newline. */
const char *cd_name_yaml(struct cd_arena *arena, const struct cd_name *name, int indent);
/* A YAML string that a flow reads back as this text, ${...} and all. */
const char *cd_literal_yaml(struct cd_arena *arena, const char *text);

#endif
