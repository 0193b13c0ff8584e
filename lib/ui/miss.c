/* What to tell someone whose selector matched nothing. */
#include "ui/select.h"

enum { SAME = 0, UNLIKE = 100, TOO_UNLIKE = 70, COMPARED = 64 };

/* From SAME to UNLIKE. One text inside the other is nearer than any misspelling of the same size.
 */
static size_t
unlikeness(const char *wanted, const char *value)
{
	size_t wanted_len = strnlen(wanted, COMPARED), value_len = strnlen(value, COMPARED);
	size_t longer = wanted_len > value_len ? wanted_len : value_len;

	if (!wanted_len || !value_len)
		return UNLIKE;

	size_t share = cd_edit_distance(wanted, value) * UNLIKE / longer;
	return strstr(value, wanted) || (value_len > 2 && strstr(wanted, value)) ? share / 4
	                                                                         : share;
}

struct cd_nodes
cd_nearest_nodes(
    struct cd_arena *arena, const struct cd_tree *tree, const char *wanted, size_t limit)
{
	struct cd_nodes best = { CD_NEW(arena, const struct cd_node *, limit + 1) };
	size_t *scores = CD_NEW(arena, size_t, limit + 1);

	wanted = cd_caseless(arena, wanted);
	for (const struct cd_node *node = tree->nodes; node < tree->nodes + tree->count; node++) {
		const char *values[] = { node->text, node->description, node->hint,
			cd_node_short_id(node) };
		size_t score = UNLIKE, at = best.count;

		for (size_t i = 0; i < CD_COUNT(values); i++) {
			size_t own = unlikeness(wanted, cd_caseless(arena, values[i]));

			score = own < score ? own : score;
		}
		if (score >= TOO_UNLIKE || !cd_node_shown(tree, node))
			continue;
		for (; at > 0 && scores[at - 1] > score; at--) {
			scores[at] = scores[at - 1];
			best.items[at] = best.items[at - 1];
		}
		scores[at] = score;
		best.items[at] = node;
		best.count += best.count < limit;
	}
	return best;
}

/* The dialogs of com.android.server.am have buttons with ids that start so. */
static bool
is_error_dialog(const struct cd_node *node)
{
	return cd_after(node->id, "android:id/aerr_");
}

const char *
cd_miss_advice(const struct cd_tree *tree, bool by_id)
{
	const char *advice = NULL;

	if (tree->flags & CD_TREE_STALLED)
		return "The app is not responding";
	for (const struct cd_node *node = tree->nodes; node < tree->nodes + tree->count; node++) {
		if (is_error_dialog(node))
			return "A dialog says that an app crashed or is not responding; see cd-triage";
		if (cd_is_red_box(node))
			return "React Native's error screen is up";
		if (cd_is_opaque_web(node))
			advice = "A WebView here shows no tree; look with cd-shot";
		if (by_id && !advice && strstr(node->class_name, "ComposeView"))
			advice =
			    "Compose shows a testTag as an id only under "
			    "Modifier.semantics { testTagsAsResourceId = true }, which each dialog "
			    "needs again";
	}
	return advice;
}

bool
cd_no_system_dialog(struct cd_job *job, const struct cd_tree *tree)
{
	const char *title = NULL;
	bool is_dialog = false;

	for (const struct cd_node *node = tree->nodes; node < tree->nodes + tree->count; node++) {
		is_dialog |= is_error_dialog(node);
		if (cd_equal(node->package, "android") &&
		    (cd_after(node->text, "System UI ") || cd_after(node->text, "Process system ")))
			title = node->text;
	}
	return !is_dialog || !title ||
	    cd_fail(job, CD_E_DEVICE_DIALOG, "cd-tap --id aerr_wait",
	        "the device, not the app, is at fault: a dialog says \"%s\"", title);
}
