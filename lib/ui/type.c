#include "ui/type.h"

#include "ui/gesture.h"
#include "ui/helper.h"
#include "ui/outline.h"
#include "ui/select.h"

enum { KEY_FORWARD_DELETE = 112, LONGEST_IN_MESSAGE = 200 };

/* A field as it was before typing, and what it should become. */
struct plan {
	struct cd_typing *typing;
	const struct cd_node *field;
	const char *expected;
	bool hidden;       /* a password field: only its length can be read */
	bool may_be_empty; /* an old dump gives an empty field's hint as its text */
};

bool
cd_typable_by_keys(const char *text)
{
	while (*text >= ' ' && *text <= '~')
		text++;
	return !*text;
}

static bool
alike(const struct cd_node *a, const struct cd_node *b)
{
	return b->flags & CD_NODE_EDITABLE && a->window->id == b->window->id &&
	    cd_equal(a->id, b->id) && cd_equal(a->class_name, b->class_name);
}

/* The same field in a later tree, or NULL. Fields that look alike are told apart by their order,
 * unless one came or went, as when the keyboard pushes it away; then by their column and label. */
static const struct cd_node *
find_again(const struct cd_node *field, const struct cd_tree *tree)
{
	const struct cd_node *root = field->window->root, *by_order = NULL, *by_looks = NULL;
	size_t rank = 0, count = 0, count_now = 0;

	for (const struct cd_node *node = root; node < root->end; node++) {
		rank = node == field ? count : rank;
		count += alike(field, node);
	}
	for (const struct cd_node *node = tree->nodes; node < tree->nodes + tree->count; node++) {
		if (!alike(field, node))
			continue;
		by_order = count_now++ == rank ? node : by_order;
		if (node->flags & CD_NODE_FOCUSED && node->bounds.left == field->bounds.left &&
		    cd_equal(node->description, field->description) &&
		    cd_equal(node->hint, field->hint))
			by_looks = node;
	}
	return count_now == count ? by_order : by_looks;
}

bool
cd_focus_field(
    struct cd_job *job, struct cd_ui *ui, const struct cd_node *field, struct cd_tree *tree)
{
	const struct cd_node *focused = cd_tree_focused_field(tree), *was_focused = focused;
	struct cd_point point;

	if (focused == field)
		return true;
	if (!cd_aim(job, tree, field, &point) || !cd_tap(job, ui, CD_TAP_SINGLE, point, tree, tree))
		return false;
	focused = cd_tree_focused_field(tree);

	/* A search bar often hands the focus to a field that its tap has brought up. */
	const struct cd_node *again =
	    field->flags & CD_NODE_EDITABLE ? find_again(field, tree) : NULL;
	if (focused &&
	    (again ? again == focused : !was_focused || find_again(was_focused, tree) != focused))
		return true;
	return cd_fail(job, CD_E_NO_FOCUS, "cd-screen",
	    "%s did not take the focus when tapped%s%s; nothing was typed",
	    cd_node_line(job->arena, field), focused ? ", which is on " : "",
	    focused ? cd_node_line(job->arena, focused) : "");
}

/* Whether the field shows what it should. Fills in the results. */
static bool
read_back(struct cd_job *job, const struct plan *plan, const struct cd_tree *tree)
{
	struct cd_typing *typing = plan->typing;
	const struct cd_node *field = find_again(plan->field, tree);

	typing->verified = typing->formatted = false;
	typing->value = field && !typing->secret && !plan->hidden ? field->text : NULL;
	if (!field)
		return true;

	const char *value = field->text;
	if (plan->hidden)
		typing->verified = cd_utf16_length(value) == cd_utf16_length(plan->expected);
	else
		typing->verified = cd_equal(value, plan->expected);
	if (!typing->verified && plan->may_be_empty)
		typing->verified = plan->hidden
		    ? cd_utf16_length(value) == cd_utf16_length(typing->text)
		    : cd_equal(value, typing->text);
	if (!typing->verified && !plan->hidden && !cd_equal(value, plan->field->text)) {
		const char *bare = cd_bare(job->arena, plan->expected);

		typing->verified = typing->formatted =
		    *bare && cd_equal(cd_bare(job->arena, value), bare);
	}
	/* In such a dump, what an emptied field shows may be its hint. */
	return typing->verified || (plan->may_be_empty && !*plan->expected);
}

static bool
fail_read_back(struct cd_job *job, const struct plan *plan, const char *value)
{
	if (plan->hidden || plan->typing->secret)
		return cd_fail(job, CD_E_READ_BACK, "cd-screen",
		    "the field does not hold the secret: expected %zu characters, but it has %zu",
		    cd_utf16_length(plan->expected), cd_utf16_length(value));
	return cd_fail(job, CD_E_READ_BACK, "cd-type --clear --keys TEXT",
	    "expected %s, but the field holds %s",
	    cd_quoted(job->arena, plan->expected, LONGEST_IN_MESSAGE),
	    cd_quoted(job->arena, value, LONGEST_IN_MESSAGE));
}

/* What a user would do: go to the end, delete if asked to, then press keys or paste. */
static bool
send_as_input(struct cd_job *job, struct cd_ui *ui, const struct cd_typing *typing,
    const struct cd_node *field, struct cd_tree *tree)
{
	int old = field ? (int)cd_utf16_length(field->text) : 0;
	struct cd_input inputs[4];
	size_t count = 0;

	if (old)
		inputs[count++] = (struct cd_input){ CD_INPUT_TO_END };
	if (old && typing->clear)
		inputs[count++] =
		    (struct cd_input){ CD_INPUT_KEY, .key_code = CD_KEY_DELETE, .times = old };
	/* Without the helper, the end is only that of the cursor's line. */
	if (old && typing->clear && ui->path == CD_UI_FALLBACK)
		inputs[count++] =
		    (struct cd_input){ CD_INPUT_KEY, .key_code = KEY_FORWARD_DELETE, .times = old };
	if (*typing->text)
		inputs[count++] =
		    (struct cd_input){ cd_typable_by_keys(typing->text) ? CD_INPUT_KEYS
			                                                : CD_INPUT_PASTE,
			    .text = typing->text };
	return !count || cd_ui_act(job, ui, inputs, count, tree, tree);
}

static bool
type_and_check(struct cd_job *job, struct cd_ui *ui, const struct plan *plan, struct cd_tree *tree)
{
	const struct cd_typing *typing = plan->typing;
	bool by_keys = cd_typable_by_keys(typing->text);
	bool may_paste = !typing->secret && !plan->hidden;
	/* Setting the text replaces all of it, and of a password neither the old value nor the new
	 * can be read. */
	bool may_set = ui->path == CD_UI_HELPER &&
	    (!plan->hidden || (!by_keys && (typing->clear || !*plan->field->text)));
	const struct cd_node *field = plan->field;

	if (!may_set && !by_keys && ui->path == CD_UI_HELPER)
		return cd_fail(job, CD_E_UNSUPPORTED, "cd-type --clear",
		    "only printable ASCII can be added to a password that is partly typed");
	if (may_set) {
		const struct cd_input input = { CD_INPUT_SET_TEXT, .text = plan->expected };

		if (!cd_ui_act(job, ui, &input, 1, tree, tree))
			return false;
		if (read_back(job, plan, tree))
			return true;
		/* Only a field that took no notice is typed into: else the text would go in twice.
		 */
		field = find_again(plan->field, tree);
		if (!cd_equal(field->text, plan->field->text) ||
		    field != cd_tree_focused_field(tree) || !(by_keys || may_paste))
			return fail_read_back(job, plan, field->text);
	}
	if (!send_as_input(job, ui, typing, field, tree))
		return false;
	if (read_back(job, plan, tree))
		return true;
	return fail_read_back(job, plan, find_again(plan->field, tree)->text);
}

bool
cd_can_type(struct cd_job *job, const struct cd_ui *ui, const struct cd_typing *typing)
{
	if (cd_typable_by_keys(typing->text))
		return true;
	if (typing->keys)
		return cd_fail(job, CD_E_UNSUPPORTED, NULL, "only printable ASCII has keys");
	return ui->path != CD_UI_FALLBACK ||
	    cd_ui_needs_helper(job, ui, "type text other than printable ASCII");
}

bool
cd_type(struct cd_job *job, struct cd_ui *ui, struct cd_typing *typing, struct cd_tree *tree)
{
	const struct cd_node *field = cd_tree_focused_field(tree);

	typing->verified = typing->formatted = false;
	typing->value = NULL;
	if (!cd_ui_open(job, ui) || !cd_can_type(job, ui, typing))
		return false;
	if (typing->keys)
		return send_as_input(job, ui, typing, field, tree);
	if (!field)
		return cd_no_system_dialog(job, tree) &&
		    cd_fail(job, CD_E_NO_FOCUS, "cd-type --into FIELD TEXT",
		        "no text field has the focus; nothing was typed");

	const struct plan plan = { typing, field,
		.expected = cd_fmt(job, "%s%s", typing->clear ? "" : field->text, typing->text),
		.hidden = field->flags & CD_NODE_PASSWORD,
		.may_be_empty = ui->path == CD_UI_FALLBACK && !*field->hint };
	if (!plan.hidden && !plan.may_be_empty && cd_equal(plan.expected, field->text))
		return read_back(job, &plan, tree);
	return type_and_check(job, ui, &plan, tree);
}

void
cd_hide_secret(struct cd_arena *arena, struct cd_tree *tree, const char *secret)
{
	const struct cd_node *field = cd_tree_focused_field(tree);

	for (struct cd_node *node = tree->nodes; *secret && node < tree->nodes + tree->count;
	     node++) {
		const char **texts[] = { &node->text, &node->description, &node->error };

		/* A field may have reformatted it, and shows a password's last character for a
		 * while. */
		for (size_t i = 0; i < CD_COUNT(texts); i++)
			if (strstr(*texts[i], secret) ||
			    (i == 0 && *node->text && node->flags & CD_NODE_EDITABLE &&
			        (node->flags & CD_NODE_PASSWORD ||
			            (node == field && *cd_bare(arena, secret) &&
			                strstr(
			                    cd_bare(arena, node->text), cd_bare(arena, secret))))))
				*texts[i] = "•••";
	}
}
