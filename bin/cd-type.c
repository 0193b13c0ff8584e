/* cd-type - type text into a field and read it back. */
#include "flow/recorder.h"
#include "ui/action.h"
#include "ui/gesture.h"
#include "ui/type.h"

enum { LONGEST_TEXT = 100 * 1000, LONGEST_SHOWN = 200 };

struct args {
	struct cd_typing typing;
	const char *into;
	struct cd_selector selector;
	bool enter, from_stdin, no_screen;
};

static bool
read_secret(struct cd_job *job, struct cd_typing *typing)
{
	struct cd_buf secret;

	if (typing->text)
		return cd_fail(job, CD_E_USAGE, NULL, "give a text or --stdin, not both");
	if (!cd_claim_stdin(job, "the text") || !cd_file_read_text(job, "-", LONGEST_TEXT, &secret))
		return false;
	if (strlen(cd_buf_str(&secret)) != secret.len)
		return cd_fail(job, CD_E_INPUT, NULL, "the text on stdin holds a NUL");
	if (cd_ends_with(secret.data, "\n"))
		cd_buf_resize(&secret, secret.len - (cd_ends_with(secret.data, "\r\n") ? 2 : 1));
	typing->text = secret.data;
	typing->secret = true;
	return secret.len || cd_fail(job, CD_E_INPUT, NULL, "there is no text on stdin");
}

static bool
check(struct cd_job *job, void *parsed)
{
	struct args *args = parsed;
	struct cd_typing *typing = &args->typing;

	if (args->from_stdin && !read_secret(job, typing))
		return false;
	if (!typing->text && !typing->clear && !args->enter)
		return cd_fail(job, CD_E_USAGE, NULL, "give a text, --stdin, --clear or --enter");
	typing->text = typing->text ? typing->text : "";
	if (strlen(typing->text) > LONGEST_TEXT)
		return cd_fail(job, CD_E_LIMIT, NULL, "the text is over %d bytes", LONGEST_TEXT);
	if (!cd_utf8_valid(typing->text, strlen(typing->text)))
		return cd_fail(job, CD_E_USAGE, NULL, "the text is not UTF-8");
	if (typing->keys && !cd_typable_by_keys(typing->text))
		return cd_fail(job, CD_E_USAGE, NULL, "--keys types only printable ASCII");
	args->selector.wants_field = true;
	return cd_selector_check(job, &args->selector, args->into, false);
}

static bool
focus(struct cd_job *job, struct cd_selector selector, struct cd_action *action)
{
	if (cd_selector_empty(&selector)) {
		action->node = cd_tree_focused_field(&action->before);
		return true;
	}

	struct cd_selector by_id = selector;
	by_id.id = selector.text;
	by_id.text = NULL;
	if (by_id.id && !selector.id && !cd_select_fields(job->arena, &action->before, &selector) &&
	    cd_select_fields(job->arena, &action->before, &by_id))
		selector = by_id;
	if (!cd_select_one(job, &action->before, &selector, &action->node))
		return false;
	/* A tap on a button is not what was asked for, and cannot be taken back. */
	if (!(action->node->flags & CD_NODE_EDITABLE))
		return cd_fail(job, CD_E_NO_FOCUS, "cd-tap it, then cd-type TEXT",
		    "%s is not a text field", cd_node_line(job->arena, action->node));
	return cd_focus_field(job, &action->ui, action->node, &action->after);
}

static bool
type(struct cd_job *job, const void *parsed)
{
	const struct args *args = parsed;
	struct cd_typing typing = args->typing;
	struct cd_action action = { .no_screen = args->no_screen };

	if (!cd_action_begin(job, &action) || !cd_can_type(job, &action.ui, &typing))
		return false;
	if (!focus(job, args->selector, &action) ||
	    !cd_type(job, &action.ui, &typing, &action.after) ||
	    (args->enter &&
	        !cd_press(
	            job, &action.ui, CD_KEY_ENTER, 1, &action.after, cd_action_after(&action))))
		return cd_action_fail(job, &action);
	if (!cd_recorded_type(job, &action.before, action.node, &typing, args->enter))
		return false;
	if (typing.secret || (action.node && action.node->flags & CD_NODE_PASSWORD))
		cd_hide_secret(job->arena, &action.after, typing.text);

	const char *summary = !typing.verified ? "typed, not verified"
	    : typing.formatted && typing.value
	    ? cd_fmt(job, "typed, shown as %s", cd_quoted(job->arena, typing.value, LONGEST_SHOWN))
	    : "typed";
	return cd_action_report(job, &action, "type", summary, CD_STR("value", typing.value),
	    CD_BOOL("verified", typing.verified), CD_FLAG("formatted", typing.formatted));
}

static const struct cd_tool tool = {
	.name = "cd-type",
	.summary = "type any text into a field, and read it back",
	.effect = CD_MUTATING,
	.args_size = sizeof(struct args),
	.params =
	    (const struct cd_param[]){
	        { "text", CD_ARG(struct args, typing.text),
	            .help = "what to add to the field's end" },
	        { "into", CD_OPT(struct args, into), .value = "FIELD",
	            .help = "ref, text, hint or id of the field; else the focused one" },
	        { "clear", CD_OPT(struct args, typing.clear),
	            .help = "replace what the field holds" },
	        { "enter", CD_OPT(struct args, enter), .help = "press Enter afterwards" },
	        { "stdin", CD_OPT(struct args, from_stdin),
	            .help = "take the text from stdin, and keep it out of the output" },
	        { "keys", CD_OPT(struct args, typing.keys),
	            .help = "send key events to whatever has the focus, with no read-back" },
	        CD_SELECTOR_PARAMS_BUT_TEXT(struct args),
	        CD_NO_SCREEN_PARAM(struct args),
	        { 0 },
	    },
	.devices = &cd_fleet,
	.check = check,
	.each_device = type,
};

int
main(int argc, char **argv)
{
	return cd_main(&tool, argc, argv);
}
