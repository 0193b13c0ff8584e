#include "ui/expect.h"

#include "ui/outline.h"

enum { LONGEST_IN_MESSAGE = 200, LAST_LOOK_MS = 300 };

/* In pairs: the flag set, then clear. */
const char *const cd_state_names[] = { "enabled", "disabled", "checked", "unchecked", "focused",
	"unfocused", "selected", "unselected", NULL };
static const unsigned state_flags[] = { CD_NODE_ENABLED, CD_NODE_CHECKED, CD_NODE_FOCUSED,
	CD_NODE_SELECTED };

/* The only thing that can be checked in a control, such as the switch of a settings row. */
static const struct cd_node *
only_checkable(const struct cd_node *control)
{
	const struct cd_node *found = NULL;

	for (const struct cd_node *node = control; node < control->end; node++) {
		if (node->flags & CD_NODE_CHECKABLE && found && found != control)
			return NULL;
		if (node->flags & CD_NODE_CHECKABLE && !found)
			found = node;
	}
	return found;
}

/* A label has the state of its control. */
static bool
check_state(struct cd_job *job, const struct cd_node *node, const char *state)
{
	int position = cd_index_of(cd_state_names, state);
	unsigned flag = state_flags[position / 2];
	const struct cd_node *control = cd_tap_target(node);
	unsigned flags =
	    flag == CD_NODE_ENABLED ? node->flags & control->flags : node->flags | control->flags;

	if (flag == CD_NODE_CHECKED) {
		if (!(control = only_checkable(control)))
			return cd_fail(job, CD_E_ASSERTION, "cd-screen",
			    "%s is not something that can be checked",
			    cd_node_line(job->arena, node));
		flags = control->flags;
	}
	if (flag == CD_NODE_SELECTED && cd_node_up(node, flag))
		flags |= flag;
	return ((flags & flag) != 0) == (position % 2 == 0) ||
	    cd_fail(job, CD_E_ASSERTION, "cd-screen", "%s is %s, not %s",
	        cd_node_line(job->arena, node), cd_state_names[position ^ 1], state);
}

static bool
check_one(struct cd_job *job, const struct cd_expectation *expectation, const struct cd_node *node)
{
	for (size_t i = 0; i < expectation->states.count; i++)
		if (!check_state(job, node, expectation->states.items[i]))
			return false;
	return !expectation->value || cd_equal(node->text, expectation->value) ||
	    cd_fail(job, CD_E_ASSERTION, "cd-screen", "expected the text %s, but it is %s",
	        cd_quoted(job->arena, expectation->value, LONGEST_IN_MESSAGE),
	        cd_quoted(job->arena, node->text, LONGEST_IN_MESSAGE));
}

static bool
is_toast(const struct cd_node *node, void *context)
{
	(void)context;
	return node->window->type == CD_WINDOW_TOAST;
}

static bool
find_visible(struct cd_job *job, const struct cd_expectation *expectation,
    const struct cd_tree *tree, const struct cd_node **node)
{
	struct cd_selector selector = expectation->selector;
	struct cd_point point;

	selector.accept = expectation->toast ? is_toast : NULL;
	selector.wants_field = false;
	if (!cd_select_one(job, tree, &selector, node)) {
		if (!cd_failed_with(job, CD_E_AMBIGUOUS) || expectation->states.count ||
		    expectation->value)
			return false;
		cd_clear_error(job);
		*node = cd_select_distinct(job->arena, tree, &selector).items[0];
	}
	return !cd_under_window(tree, *node) || cd_aim(job, tree, *node, &point) ||
	    cd_fail(job, CD_E_NOT_FOUND, "cd-screen", "%s", cd_error_message(job));
}

static bool
check_absent(
    struct cd_job *job, const struct cd_expectation *expectation, const struct cd_tree *tree)
{
	const struct cd_node *node;

	if (find_visible(job, expectation, tree, &node))
		return cd_fail(job, CD_E_ASSERTION, "cd-screen", "%s is there",
		    cd_node_line(job->arena, node));
	if (!cd_failed_with(job, CD_E_NOT_FOUND) && !cd_failed_with(job, CD_E_STALE))
		return false;
	if (tree->flags & (CD_TREE_INCOMPLETE | CD_TREE_TRUNCATED | CD_TREE_STALLED))
		return cd_fail(job, CD_CODE("unread", CD_INCONCLUSIVE), "cd-screen",
		    "it was not seen, but not all of the screen could be read");
	cd_clear_error(job);
	return true;
}

bool
cd_expect(struct cd_job *job, struct cd_ui *ui, const struct cd_expectation *expectation,
    int64_t ms, struct cd_tree *tree, const struct cd_node **node)
{
	int64_t give_up = cd_now() + ms;

	for (*node = NULL;;) {
		if (expectation->absent ? check_absent(job, expectation, tree)
		                        : find_visible(job, expectation, tree, node) &&
		            check_one(job, expectation, *node))
			return true;
		if (cd_now() >= give_up || cd_remaining(job) < LAST_LOOK_MS)
			return false;
		cd_clear_error(job);
		if (!cd_ui_await_change(job, ui, give_up - cd_now(), tree))
			return false;
	}
}
