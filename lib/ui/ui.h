/* Reading one device's screen and sending it input: through the helper, which is started when
 * needed, or else through `uiautomator dump` and `input`. Results live in the job's arena. */
#ifndef CD_UI_H
#define CD_UI_H

#include "ui/tree.h"

/* Start zeroed. It connects to job->serial on first use and stays connected. */
struct cd_ui {
	enum { CD_UI_CLOSED, CD_UI_HELPER, CD_UI_FALLBACK } path;
	int fd;
	bool busy;        /* another program holds UiAutomation, so no tree can be read */
	char reason[240]; /* why this is the fallback */
};

void cd_ui_close(struct cd_ui *ui);

/* Start the helper and prove a first screen read. *via is "helper" or "fallback". */
bool cd_ui_ready(struct cd_job *job, const char **via);

enum cd_read_option {
	CD_READ_HIDDEN = 1,     /* keep the nodes that Android marks invisible (helper only) */
	CD_READ_CHARACTERS = 2, /* character boxes (helper only) */
};

/* A fresh tree, without waiting for the screen to rest. */
bool cd_ui_read(struct cd_job *job, struct cd_ui *ui, unsigned options, struct cd_tree *tree);
/* The screen once it has stopped changing, or at the cap with CD_TREE_RESTLESS. */
bool cd_ui_rest(struct cd_job *job, struct cd_ui *ui, struct cd_tree *tree);
/* Replace *tree with a fresh one as soon as the screen differs from it, or after at most `ms`.
 * The device does the waiting. Call it in a loop: it may also return early with no change. */
bool cd_ui_await_change(struct cd_job *job, struct cd_ui *ui, int64_t ms, struct cd_tree *tree);

/* The helper's Input.java has the same numbers. */
enum cd_input_kind {
	CD_INPUT_STROKE = 1, /* touch `from`, hold, move to `to`, rest, lift */
	CD_INPUT_PAUSE,      /* for hold_ms */
	CD_INPUT_KEY,        /* key_code, so many times */
	CD_INPUT_KEYS,       /* text, of printable ASCII, as key events */
	CD_INPUT_SET_TEXT,   /* the focused field's whole value (helper only) */
	CD_INPUT_PASTE,      /* text, through the clipboard, which is put back (helper only) */
	CD_INPUT_TO_END,     /* move the focused field's cursor to its end */
};

struct cd_input {
	enum cd_input_kind kind;
	struct cd_point from, to;
	int hold_ms, move_ms, rest_ms;
	int key_code, times;
	const char *text;
};

/* Send input, once: if the reply is lost that is CD_E_UNKNOWN. Then wait for the screen to differ
 * from `before` and come to rest, in the same round trip. With no input it only waits, as after a
 * launch. With a NULL `after` it only sends, and `before` may be NULL. The two may be one tree. */
bool cd_ui_act(struct cd_job *job, struct cd_ui *ui, const struct cd_input *inputs, size_t count,
    const struct cd_tree *before, struct cd_tree *after);

/* The clipboard's text ("" for none), after setting it unless `text` is NULL. Helper only. */
bool cd_ui_clipboard(struct cd_job *job, struct cd_ui *ui, const char *text, const char **now);

#endif
