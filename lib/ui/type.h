/* Typing, with the field read back. */
#ifndef CD_UI_TYPE_H
#define CD_UI_TYPE_H

#include "ui/ui.h"

#define CD_E_NO_FOCUS CD_CODE("no_focus", CD_NO)

struct cd_typing {
	const char *text;
	bool clear;  /* replace the value instead of adding to its end */
	bool secret; /* keep it out of errors, traces and the clipboard */
	bool keys;   /* key events alone, to whatever has the focus, with no read-back */

	/* Set on return. */
	bool verified;     /* false if the field has gone, or hides even its length */
	bool formatted;    /* it shows the text with other case, spacing or punctuation */
	const char *value; /* what it shows; NULL for a secret, or if unknown */
};

/* Whether the text can be sent as key events: printable ASCII. */
bool cd_typable_by_keys(const char *text);

/* Fail with CD_E_UNSUPPORTED if the path that `ui` is on cannot type it. */
bool cd_can_type(struct cd_job *job, const struct cd_ui *ui, const struct cd_typing *typing);

/* Tap a field of *tree unless it has the focus, and confirm that it then has: else
 * CD_E_NO_FOCUS. Updates *tree. */
bool cd_focus_field(
    struct cd_job *job, struct cd_ui *ui, const struct cd_node *field, struct cd_tree *tree);

/* Type into the focused field of *tree, which becomes the settled screen. No such field is
 * CD_E_NO_FOCUS, a value that differs CD_E_READ_BACK, and text that this path cannot type
 * CD_E_UNSUPPORTED, before anything is sent. */
bool cd_type(struct cd_job *job, struct cd_ui *ui, struct cd_typing *typing, struct cd_tree *tree);

/* Mask a typed secret wherever the tree shows it, as a field that is no password field does. */
void cd_hide_secret(struct cd_arena *arena, struct cd_tree *tree, const char *secret);

#endif
