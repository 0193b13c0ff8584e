#include "ui/select.h"

#include "ui/outline.h"
#include "ui/refs.h"

enum { MOST_LISTED = 8 };

typedef const char *normal_form(struct cd_arena *arena, const char *text);

/* A selector with its texts in the form in which they are compared. */
struct query {
	struct cd_arena *arena;
	const struct cd_tree *tree;
	const struct cd_selector *selector;
	normal_form *normal;
	const char *text, *description, *contains;
};

/* Flutter and React Native merge the labels of a row into one, a line each. */
static bool
reads(const struct query *query, const char *value, const char *wanted)
{
	if (!*value)
		return false;
	if (cd_equal(query->normal(query->arena, value), wanted))
		return true;
	if (!strchr(value, '\n'))
		return false;

	struct cd_list lines = cd_split(query->arena, value, "\n");
	for (size_t i = 0; i < lines.count; i++)
		if (cd_equal(query->normal(query->arena, lines.items[i]), wanted))
			return true;
	return false;
}

static bool
words_match(const struct query *query, const struct cd_node *node)
{
	const char *values[] = { node->text, node->description, node->hint, node->error };
	bool has_text = !query->text, has_part = !query->contains;

	for (size_t i = 0; i < CD_COUNT(values); i++) {
		has_text = has_text || reads(query, values[i], query->text);
		has_part =
		    has_part || strstr(cd_caseless(query->arena, values[i]), query->contains);
	}
	return has_text && has_part &&
	    (!query->description || reads(query, node->description, query->description));
}

static bool
matches(const struct query *query, const struct cd_node *node)
{
	const struct cd_selector *selector = query->selector;
	const char *dot = selector->class_name ? strrchr(node->class_name, '.') : NULL;

	if (selector->id && !cd_equal(node->id, selector->id) &&
	    !cd_equal(cd_node_short_id(node), selector->id))
		return false;
	if (selector->class_name && !cd_equal(node->class_name, selector->class_name) &&
	    !(dot && cd_equal(dot + 1, selector->class_name)))
		return false;
	return words_match(query, node) &&
	    (selector->accept ? selector->accept(node, selector->context)
	                      : cd_node_shown(query->tree, node));
}

static struct cd_nodes
select_in_form(struct cd_arena *arena, const struct cd_tree *tree,
    const struct cd_selector *selector, normal_form *normal)
{
	const struct query query = { arena, tree, selector, normal,
		.text = selector->text ? normal(arena, selector->text) : NULL,
		.description = selector->description ? normal(arena, selector->description) : NULL,
		.contains = selector->contains ? cd_caseless(arena, selector->contains) : NULL };
	struct cd_nodes found = { 0 };

	for (const struct cd_node *node = tree->nodes; node < tree->nodes + tree->count; node++) {
		if (!matches(&query, node))
			continue;
		if (found.count && cd_node_within(node, found.items[found.count - 1]))
			found.count--;
		*CD_PUSH(arena, found.items, found.count) = node;
	}
	return found;
}

struct cd_nodes
cd_select(struct cd_arena *arena, const struct cd_tree *tree, const struct cd_selector *selector)
{
	struct cd_nodes found = select_in_form(arena, tree, selector, cd_squeeze);

	return found.count || !(selector->text || selector->description)
	    ? found
	    : select_in_form(arena, tree, selector, cd_caseless);
}

/* The text field that a node is or is inside, or the only one that it or its parent holds. */
static const struct cd_node *
field_of(const struct cd_node *node)
{
	const struct cd_node *field = cd_node_up(node, CD_NODE_EDITABLE);
	const struct cd_node *scopes[] = { node, node->parent };

	for (size_t i = 0; !field && i < CD_COUNT(scopes) && scopes[i]; i++) {
		for (const struct cd_node *inner = scopes[i]; inner < scopes[i]->end; inner++) {
			if (inner->flags & CD_NODE_EDITABLE && field)
				return NULL;
			field = inner->flags & CD_NODE_EDITABLE ? inner : field;
		}
	}
	return field;
}

static const struct cd_node *
control_of(const struct cd_tree *tree, const struct cd_node *node)
{
	const struct cd_node *target = cd_tap_target(node);

	return cd_is_backdrop(tree, target) ? node : target;
}

static bool
is_field(const struct cd_tree *tree, const struct cd_node *node)
{
	(void)tree;
	return node->flags & CD_NODE_EDITABLE;
}

static bool
is_in_sight(const struct cd_tree *tree, const struct cd_node *node)
{
	return node->window->type != CD_WINDOW_KEYBOARD && !cd_under_window(tree, node);
}

/* Keep those that pass, unless none does. */
static void
prefer(struct cd_nodes *nodes, const struct cd_tree *tree,
    bool (*passes)(const struct cd_tree *, const struct cd_node *))
{
	size_t kept = 0;

	for (size_t i = 0; i < nodes->count; i++)
		if (passes(tree, nodes->items[i]))
			nodes->items[kept++] = nodes->items[i];
	nodes->count = kept ? kept : nodes->count;
}

struct cd_nodes
cd_select_distinct(
    struct cd_arena *arena, const struct cd_tree *tree, const struct cd_selector *selector)
{
	struct cd_nodes found = cd_select(arena, tree, selector);
	bool *taken = CD_NEW(arena, bool, tree->count + 1);
	size_t kept = 0;

	for (size_t i = 0; i < found.count; i++) {
		const struct cd_node *field =
		    selector->wants_field ? field_of(found.items[i]) : NULL;
		const struct cd_node *node = field ? field : found.items[i];
		bool *control_taken = &taken[control_of(tree, node) - tree->nodes];

		if (!*control_taken)
			found.items[kept++] = node;
		*control_taken = true;
	}
	found.count = kept;
	if (selector->wants_field)
		prefer(&found, tree, is_field);
	/* An index must count the same matches whether or not a keyboard is up. */
	if (!selector->has_index)
		prefer(&found, tree, is_in_sight);
	return found;
}

bool
cd_select_fields(
    struct cd_arena *arena, const struct cd_tree *tree, const struct cd_selector *selector)
{
	struct cd_nodes found = cd_select_distinct(arena, tree, selector);

	return found.count && is_field(tree, found.items[0]);
}

const char *
cd_selector_text(struct cd_arena *arena, const struct cd_selector *selector)
{
	const char *names[] = { "text", "contains", "id", "desc", "class" };
	const char *values[] = { selector->text, selector->contains, selector->id,
		selector->description, selector->class_name };
	struct cd_list parts = { 0 };

	if (selector->ref)
		return cd_format(arena, "[%lld]", (long long)selector->ref);
	for (size_t i = 0; i < CD_COUNT(names); i++)
		if (values[i])
			cd_list_add(arena, &parts,
			    cd_format(
			        arena, "%s %s", names[i], cd_quoted(arena, values[i], SIZE_MAX)));
	if (selector->has_index)
		cd_list_add(
		    arena, &parts, cd_format(arena, "index %lld", (long long)selector->index));
	return parts.count ? cd_join(arena, parts.items, " ") : "anything";
}

static const char *
list_nodes(struct cd_arena *arena, struct cd_nodes nodes, bool numbered)
{
	struct cd_buf list = { .arena = arena };

	for (size_t i = 0; i < nodes.count && i < MOST_LISTED; i++) {
		struct cd_point centre = cd_rect_centre(nodes.items[i]->bounds);

		cd_buf_puts(&list, i ? "; " : "");
		if (numbered)
			cd_buf_printf(&list, "%zu: ", i);
		cd_buf_printf(
		    &list, "%s @%d,%d", cd_node_line(arena, nodes.items[i]), centre.x, centre.y);
	}
	if (nodes.count > MOST_LISTED)
		cd_buf_printf(&list, "; and %zu more", nodes.count - MOST_LISTED);
	return cd_buf_str(&list);
}

/* Say what came nearest. */
static bool
fail_no_match(struct cd_job *job, const struct cd_tree *tree, const struct cd_selector *selector)
{
	const char *wanted = selector->text ? selector->text
	    : selector->contains            ? selector->contains
	    : selector->description         ? selector->description
	                                    : selector->id;
	struct cd_nodes nearest =
	    wanted ? cd_nearest_nodes(job->arena, tree, wanted, 3) : (struct cd_nodes){ 0 };
	const char *advice = cd_miss_advice(tree, selector->id != NULL);

	return cd_no_system_dialog(job, tree) &&
	    cd_fail(job, CD_E_NOT_FOUND, "cd-screen", "nothing matches %s%s%s%s%s",
	        cd_selector_text(job->arena, selector), nearest.count ? "; nearest: " : "",
	        list_nodes(job->arena, nearest, false), advice ? ". " : "", advice ? advice : "");
}

static bool
select_by_ref(struct cd_job *job, const struct cd_tree *tree, const struct cd_selector *selector,
    const struct cd_node **node)
{
	if (!cd_ref_resolve(job, tree, selector->ref, node))
		return false;
	if (selector->wants_field && field_of(*node))
		*node = field_of(*node);
	return true;
}

bool
cd_select_one(struct cd_job *job, const struct cd_tree *tree, const struct cd_selector *selector,
    const struct cd_node **node)
{
	if (selector->ref)
		return select_by_ref(job, tree, selector, node);

	struct cd_nodes found = cd_select_distinct(job->arena, tree, selector);
	if (!found.count)
		return fail_no_match(job, tree, selector);
	if (selector->has_index && (size_t)selector->index >= found.count)
		return cd_fail(job, CD_E_NOT_FOUND, "cd-screen",
		    "nothing matches %s; there are only: %s",
		    cd_selector_text(job->arena, selector), list_nodes(job->arena, found, true));
	if (found.count > 1 && !selector->has_index) {
		struct cd_selector indexed = *selector;

		indexed.has_index = true;
		found = cd_select_distinct(job->arena, tree, &indexed);
		return cd_fail(job, CD_E_AMBIGUOUS, "add --index N", "%s matches %zu elements: %s",
		    cd_selector_text(job->arena, selector), found.count,
		    list_nodes(job->arena, found, true));
	}
	*node = found.items[selector->has_index ? selector->index : 0];
	return true;
}
