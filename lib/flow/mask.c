#include "flow/mask.h"

#include "ui/words.h"

/* A field may show a secret in other case or with other punctuation, as it does a card number. */
static bool
holds_reformatted(
    const struct cd_secrets *secrets, struct cd_arena *arena, const struct cd_node *node)
{
	for (size_t i = 0; node->flags & CD_NODE_EDITABLE && i < secrets->values.count; i++) {
		const char *bare = cd_bare(arena, secrets->values.items[i]);
		if (*bare && strstr(cd_bare(arena, node->text), bare))
			return true;
	}
	return false;
}

struct cd_tree
cd_mask_tree(const struct cd_secrets *secrets, struct cd_arena *arena, const struct cd_tree *tree)
{
	struct cd_tree copy = *tree;

	copy.nodes = CD_NEW(arena, struct cd_node, tree->count + 1);
	copy.windows = CD_NEW(arena, struct cd_window, tree->window_count + 1);
	for (size_t i = 0; i < tree->window_count; i++) {
		const struct cd_node *root = tree->windows[i].root;
		copy.windows[i] = tree->windows[i];
		copy.windows[i].root = root ? copy.nodes + (root - tree->nodes) : NULL;
	}
	for (size_t i = 0; i < tree->count; i++) {
		struct cd_node *node = &copy.nodes[i];
		*node = tree->nodes[i];
		node->window = copy.windows + (node->window - tree->windows);
		node->parent = node->parent ? copy.nodes + (node->parent - tree->nodes) : NULL;
		node->end = copy.nodes + (node->end - tree->nodes);

		const char **texts[] = { &node->text, &node->description, &node->hint, &node->error,
			&node->state };
		for (size_t j = 0; j < CD_COUNT(texts); j++)
			*texts[j] = cd_mask(secrets, arena, *texts[j]);
		if ((*node->text && node->flags & CD_NODE_PASSWORD) ||
		    holds_reformatted(secrets, arena, node))
			node->text = "***";
	}
	return copy;
}

void
cd_masked_crash_emit(
    const struct cd_job *job, const struct cd_secrets *secrets, struct cd_crash crash)
{
	crash.exception = cd_mask(secrets, job->arena, crash.exception);
	crash.cause = cd_mask(secrets, job->arena, crash.cause);
	cd_crash_emit(job, &crash);
}
