/* What the tools that act on a screen share: their selector options, and their report. */
#ifndef CD_UI_ACTION_H
#define CD_UI_ACTION_H

#include "device/crash.h"
#include "ui/outline.h"
#include "ui/select.h"
#include "ui/ui.h"

/* Parameters that fill `selector`, a struct cd_selector in the arguments. */
#define CD_SELECTOR_PARAMS(args) \
	{ "text", CD_OPT(args, selector.text), .value = "TEXT", \
		.help = "whole text, description or hint" }, \
	    CD_SELECTOR_PARAMS_BUT_TEXT(args)
#define CD_SELECTOR_PARAMS_BUT_TEXT(args) \
	{ "contains", CD_OPT(args, selector.contains), .value = "TEXT", \
		.help = "part of the text, in any case" }, \
	    { "id", CD_OPT(args, selector.id), .value = "ID", .help = "resource id or test tag" }, \
	    { "desc", CD_OPT(args, selector.description), .alias = "description", .value = "TEXT", \
		    .help = "content description" }, \
	    { "class", CD_OPT(args, selector.class_name), .value = "CLASS", \
		    .help = "view class" }, \
	    { "index", CD_OPT(args, selector.index), .value = "N", .max = 100000, \
		    .help = "which of several matches, from 0" }, \
	{ \
		"ref", CD_OPT(args, selector.ref), .value = "N", .min = 1, .max = 1000000, \
		                                   .help = "number in the outline" \
	}
#define CD_NO_SCREEN_PARAM(args) \
	{ \
		"no-screen", CD_OPT(args, no_screen), \
		    .help = "do not wait for the screen or print it" \
	}

/* Finish a selector that those parameters filled. `word` is an operand or NULL: "3" and "[3]" are
 * refs, and anything else is text. With `required`, an empty selector is CD_E_USAGE. */
bool cd_selector_check(
    struct cd_job *job, struct cd_selector *selector, const char *word, bool required);
/* Set the ref or the text from such a word. */
bool cd_selector_word(struct cd_job *job, struct cd_selector *selector, const char *word);
bool cd_selector_empty(const struct cd_selector *selector);
/* Read `count` points from operands: "X Y", or "X,Y" and "@X,Y" as an outline prints them. Returns
 * how many numbers follow them, or -1 if the words are not that many numbers. */
int cd_parse_points(
    struct cd_job *job, struct cd_list words, struct cd_point *points, size_t count);

/* One action of a tool. Start with { .no_screen = ... }. */
struct cd_action {
	bool no_screen;
	struct cd_ui ui;
	struct cd_tree before, after;
	const struct cd_node *node; /* what was chosen, in `before`; NULL if nothing was */
	struct cd_point point;
	bool crashed;
	bool crashes_known; /* they have been looked for and written */
};

/* Read `before`, and make `after` the same. */
bool cd_action_begin(struct cd_job *job, struct cd_action *action);
/* `after`, or NULL when the tool is not to wait: the last argument of a gesture. */
struct cd_tree *cd_action_after(struct cd_action *action);

/* Set `node` and `point` for a tap on what the selector names in that tree, or refuse. */
bool cd_action_choose(struct cd_job *job, struct cd_action *action, const struct cd_tree *tree,
    const struct cd_selector *selector);

/* Write a crash as the action's doing. */
void cd_action_blame(struct cd_job *job, struct cd_action *action, const struct cd_crash *crash);
/* For an action that has failed: write any crash that explains it. Yields false. */
bool cd_action_fail(struct cd_job *job, struct cd_action *action);
/* Write the crashes and ANRs that the action caused (exit status 1), then its own record, whose
 * text is `summary`, then the screen: only its changes if that is shorter. */
#define cd_action_report(job, action, type, summary, ...) \
	cd_action_report_fields((job), (action), (type), (summary), CD_FIELDS(__VA_ARGS__))
bool cd_action_report_fields(struct cd_job *job, struct cd_action *action, const char *type,
    const char *summary, const struct cd_field *fields);

/* The crashes and ANRs between two trees. It asks the device only if the trees give cause: a
 * window closed, a system dialog opened, or an app did not answer. */
bool cd_crashes_between(struct cd_job *job, const struct cd_tree *before,
    const struct cd_tree *after, struct cd_crashes *crashes);

/* Fail, naming the image that has `what`, if job->serial is known to run an ATD image. */
bool cd_image_has(struct cd_job *job, const char *what);

#endif
