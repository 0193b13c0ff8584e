/* The outline: one element for each thing on a screen that can be read or acted on. */
#ifndef CD_UI_OUTLINE_H
#define CD_UI_OUTLINE_H

#include "ui/tree.h"

enum cd_role {
	CD_ROLE_TEXT,
	CD_ROLE_IMAGE,
	CD_ROLE_TOAST,
	CD_ROLE_LIST,
	CD_ROLE_WEB,
	CD_ROLE_BUTTON, /* this and those after it are controls */
	CD_ROLE_CHECK,
	CD_ROLE_SLIDER,
	CD_ROLE_EDIT,
};
extern const char *const cd_role_names[];

struct cd_element {
	int ref; /* from 1 */
	enum cd_role role;
	const struct cd_node *node;
	struct cd_list texts; /* its own, then those of the labels inside a control */
	const char *hint;     /* of a text field, or NULL */
	int depth;            /* how many elements it is inside */
	uint64_t identity;    /* the same for the same element on a later screen */
};

struct cd_outline {
	const struct cd_tree *tree;
	struct cd_element *elements;
	size_t count;
	const struct cd_element **of_node; /* by position: the element that shows a node, or NULL */
};

/* The element that a node would be with no labels from inside it. */
struct cd_element cd_node_element(struct cd_arena *arena, const struct cd_node *node);

/* Refs count from 1; cd_refs_assign gives the lasting ones. */
struct cd_outline cd_outline(struct cd_arena *arena, const struct cd_tree *tree);

enum cd_line_option {
	CD_LINE_BOUNDS = 1,
	CD_LINE_NO_PLACE = 2,
	CD_LINE_NO_REF = 4,
};

/* `[3] btn "Send" #send @540,1210 disabled`, with no indent. */
const char *cd_element_line(struct cd_arena *arena, const struct cd_outline *outline,
    const struct cd_element *element, unsigned options);
/* The same, indented, after a line that names its window unless `previous` (or NULL) shares it. */
const char *cd_element_row(struct cd_arena *arena, const struct cd_outline *outline,
    const struct cd_element *element, const struct cd_element *previous, unsigned options);
/* A node in the same words, with no ref, for messages. */
const char *cd_node_line(struct cd_arena *arena, const struct cd_node *node);
/* What the reader must know besides the elements: that the screen is still changing, say. */
struct cd_list cd_outline_notes(struct cd_arena *arena, const struct cd_outline *outline);
/* Focus and size, then a line for each note. */
const char *cd_outline_header(struct cd_arena *arena, const struct cd_outline *outline);
/* The header and every element, indented, with no final newline. */
const char *cd_outline_text(struct cd_arena *arena, const struct cd_outline *outline);

#endif
