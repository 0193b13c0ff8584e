#include "flow/match.h"

#include <math.h>
#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include "flow/geometry.h"
#include "flow/runner.h"
#include "ui/words.h"

enum { LONG_TEXT = 200 };

struct pattern {
	const char *text;
	pcre2_code *code;
	pcre2_match_data *data;
	bool gave_up;
};

/* What one search shares between the selectors nested in it. */
struct search {
	struct cd_job *job;
	const struct cd_tree *tree;
	bool *visible; /* by position */
	bool failed;
};

/* The fields of one selector that look at a node alone. */
struct test {
	struct search *search;
	const struct cd_yaml *selector;
	const struct cd_node *scope;
	struct pattern text, id;
	unsigned flags_tested, flags_wanted;
	double width, height, tolerance; /* a size of -1 is not tested */
	bool square, long_text, has_traits;
};

/* As Java would compile it; one that does not compile is taken literally. */
static struct pattern
compile(const char *text)
{
	const uint32_t whole = PCRE2_ANCHORED | PCRE2_ENDANCHORED | PCRE2_CASELESS | PCRE2_UTF |
	    PCRE2_MATCH_INVALID_UTF;
	struct pattern pattern = { text };
	PCRE2_SIZE offset;
	int error;

	if (!text)
		return pattern;
	pattern.code = pcre2_compile((PCRE2_SPTR)text, PCRE2_ZERO_TERMINATED,
	    whole | PCRE2_DOTALL | PCRE2_MULTILINE | (strstr(text, "\\u") ? PCRE2_ALT_BSUX : 0),
	    &error, &offset, NULL);
	if (!pattern.code)
		pattern.code = pcre2_compile((PCRE2_SPTR)text, PCRE2_ZERO_TERMINATED,
		    whole | PCRE2_LITERAL, &error, &offset, NULL);
	pattern.data = pcre2_match_data_create(1, NULL);
	return pattern;
}

static void
release(struct search *search, struct pattern *pattern)
{
	if (pattern->gave_up) {
		search->failed = true;
		cd_set_error(search->job, CD_E_SCRIPT, NULL,
		    "the pattern \"%s\" backtracks too much on this screen", pattern->text);
	}
	pcre2_match_data_free(pattern->data);
	pcre2_code_free(pattern->code);
}

static bool
fits(struct pattern *pattern, const char *value)
{
	if (!pattern->code || pattern->gave_up)
		return false;
	int result = pcre2_match(
	    pattern->code, (PCRE2_SPTR)value, PCRE2_ZERO_TERMINATED, 0, 0, pattern->data, NULL);
	pattern->gave_up = result < 0 && result != PCRE2_ERROR_NOMATCH;
	return result >= 0;
}

static bool
text_fits(struct test *test, const char *value)
{
	if (cd_equal(test->text.text, value) || fits(&test->text, value))
		return true;
	if (!strchr(value, '\n'))
		return false;
	char *one_line = cd_strdup(test->search->job->arena, value);
	for (char *at = one_line; (at = strchr(at, '\n'));)
		*at = ' ';
	return text_fits(test, one_line);
}

static bool
any_text_fits(struct test *test, const struct cd_node *node)
{
	return text_fits(test, node->text) || (*node->hint && text_fits(test, node->hint)) ||
	    (*node->description && text_fits(test, node->description)) ||
	    (*node->error && text_fits(test, node->error));
}

static bool
in_scope(const struct test *test, const struct cd_node *node)
{
	return test->search->visible[node - test->search->tree->nodes] &&
	    (!test->scope || cd_node_within(node, test->scope));
}

static bool
accepts(const struct cd_node *node, void *context)
{
	struct test *test = context;
	double width = node->bounds.right - node->bounds.left;
	double height = node->bounds.bottom - node->bounds.top;
	const char *slash = strrchr(node->id, '/');

	return in_scope(test, node) && (node->flags & test->flags_tested) == test->flags_wanted &&
	    (test->width < 0 || fabs(width - test->width) <= test->tolerance) &&
	    (test->height < 0 || fabs(height - test->height) <= test->tolerance) &&
	    (!test->square || (height > 0 && fabs(1 - width / height) < 0.03)) &&
	    (!test->long_text || cd_utf16_length(node->text) > LONG_TEXT) &&
	    (!test->id.text || fits(&test->id, node->id) ||
	        (slash && fits(&test->id, slash + 1))) &&
	    (!test->text.text || any_text_fits(test, node));
}

static struct test
read_test(struct search *search, const struct cd_yaml *selector, const struct cd_node *scope)
{
	static const struct {
		const char *key;
		unsigned flag;
	} states[] = { { "enabled", CD_NODE_ENABLED }, { "checked", CD_NODE_CHECKED },
		{ "focused", CD_NODE_FOCUSED }, { "selected", CD_NODE_SELECTED } };
	const char *traits = cd_yaml_text(selector, "traits");
	const char *folded = traits ? cd_caseless(search->job->arena, traits) : "";
	struct test test = { search, selector, scope,
		.text = compile(selector->text ? selector->text : cd_yaml_text(selector, "text")),
		.id = compile(cd_yaml_text(selector, "id")),
		.width = cd_arg_number(selector, "width", -1),
		.height = cd_arg_number(selector, "height", -1),
		.tolerance = cd_arg_number(selector, "tolerance", 0),
		.square = strstr(folded, "square"), .long_text = strstr(folded, "long"),
		.has_traits = traits };

	for (size_t i = 0; i < CD_COUNT(states); i++) {
		test.flags_tested |= cd_yaml_get(selector, states[i].key) ? states[i].flag : 0;
		test.flags_wanted |=
		    cd_yaml_flag(selector, states[i].key, false) ? states[i].flag : 0;
	}
	return test;
}

struct candidates {
	struct cd_nodes nodes;
	bool untested; /* the selector has only relations, so these are all the nodes */
};

static struct candidates
candidates(struct search *search, const struct cd_yaml *selector, const struct cd_node *scope)
{
	struct test test = read_test(search, selector, scope);
	struct cd_arena *arena = search->job->arena;
	struct candidates found = { .untested = !test.text.text && !test.id.text &&
		    !test.flags_tested && test.width < 0 && test.height < 0 && !test.has_traits };

	if (!found.untested)
		found.nodes = cd_select(arena, search->tree,
		    &(struct cd_selector){ .accept = accepts, .context = &test });
	for (size_t i = 0; found.untested && i < search->tree->count; i++)
		if (in_scope(&test, &search->tree->nodes[i]))
			*CD_PUSH(arena, found.nodes.items, found.nodes.count) =
			    &search->tree->nodes[i];
	release(search, &test.text);
	release(search, &test.id);
	return found;
}

enum relation { BELOW, ABOVE, LEFT_OF, RIGHT_OF, CONTAINS_CHILD, CONTAINS_DESCENDANT };

static bool
related(
    const struct cd_node *node, enum relation relation, const struct cd_node *anchor, bool untested)
{
	/* By its corner, the window itself is above and left of everything. */
	if (untested && relation < CONTAINS_CHILD && !(node->flags & CD_NODE_CLICKABLE) &&
	    cd_node_within(anchor, node))
		return false;
	switch (relation) {
	case BELOW:
		return node->bounds.top > anchor->bounds.top;
	case ABOVE:
		return node->bounds.top < anchor->bounds.top;
	case LEFT_OF:
		return node->bounds.left < anchor->bounds.left;
	case RIGHT_OF:
		return node->bounds.left > anchor->bounds.left;
	case CONTAINS_CHILD:
		return anchor->parent == node;
	default:
		return anchor != node && cd_node_within(anchor, node);
	}
}

static struct cd_nodes find(struct search *, const struct cd_yaml *, const struct cd_node *scope);

static void
keep_related(struct search *search, struct candidates *found, enum relation relation,
    const struct cd_yaml *selector, const struct cd_node *scope)
{
	struct cd_nodes *nodes = &found->nodes;

	if (!selector || !nodes->count)
		return;
	struct cd_nodes anchors = find(search, selector, scope);
	size_t kept = 0;
	for (size_t i = 0; i < nodes->count; i++) {
		size_t at = 0;
		while (at < anchors.count &&
		    !related(nodes->items[i], relation, anchors.items[at], found->untested))
			at++;
		if (at < anchors.count)
			nodes->items[kept++] = nodes->items[i];
	}
	nodes->count = kept;
}

static int
clickable_first(const void *first, const void *second)
{
	const struct cd_node *a = *(const struct cd_node *const *)first;
	const struct cd_node *b = *(const struct cd_node *const *)second;

	if ((a->flags ^ b->flags) & CD_NODE_CLICKABLE)
		return a->flags & CD_NODE_CLICKABLE ? -1 : 1;
	return a < b ? -1 : a > b;
}

static struct cd_nodes
at_index(struct cd_nodes nodes, const struct cd_yaml *selector)
{
	if (!cd_yaml_get(selector, "index"))
		return nodes;
	int64_t index = (int64_t)cd_arg_number(selector, "index", 0), count = (int64_t)nodes.count;
	index += index < 0 ? count : 0;
	return index >= 0 && index < count ? (struct cd_nodes){ nodes.items + index, 1 }
	                                   : (struct cd_nodes){ 0 };
}

static struct cd_nodes
find(struct search *search, const struct cd_yaml *selector, const struct cd_node *scope)
{
	static const char *const keys[] = { "below", "above", "leftOf", "rightOf",
		"containsChild" };
	const struct cd_yaml *parent = cd_yaml_get(selector, "childOf");

	if (parent) {
		struct cd_nodes parents = find(search, parent, scope);
		if (!parents.count)
			return parents;
		scope = parents.items[0];
	}
	struct candidates found = candidates(search, selector, scope);
	for (size_t i = 0; i < CD_COUNT(keys); i++)
		keep_related(
		    search, &found, (enum relation)i, cd_yaml_get(selector, keys[i]), scope);
	CD_YAML_EACH(descendant, cd_yaml_get(selector, "containsDescendants"))
	keep_related(search, &found, CONTAINS_DESCENDANT, descendant, scope);
	struct cd_nodes nodes = found.nodes;
	if (nodes.count > 1)
		qsort(nodes.items, nodes.count, sizeof(*nodes.items),
		    cd_yaml_get(selector, "index") ? cd_flow_by_position : clickable_first);
	return at_index(nodes, selector);
}

bool
cd_flow_match(struct cd_job *job, const struct cd_tree *tree, const struct cd_yaml *selector,
    struct cd_nodes *matches)
{
	struct search search = { job, tree, CD_NEW(job->arena, bool, tree->count + 1) };

	/* A node counts if a tenth of it is on the screen, or if one of its children counts. */
	for (size_t i = tree->count; i-- > 0;) {
		const struct cd_node *node = &tree->nodes[i];
		search.visible[i] |= cd_flow_visible_part(tree, node) >= CD_FLOW_VISIBLE;
		if (search.visible[i] && node->parent)
			search.visible[node->parent - tree->nodes] = true;
	}
	*matches = find(&search, selector, NULL);
	return !search.failed;
}

struct cd_nodes
cd_flow_match_plain(
    struct cd_arena *arena, const struct cd_tree *tree, const struct cd_yaml *selector)
{
	struct cd_selector plain = {
		.text = cd_yaml_text(selector, "text"),
		.contains = cd_yaml_text(selector, "textContains"),
		.id = cd_yaml_text(selector, "resourceId"),
		.description = cd_yaml_text(selector, "contentDesc"),
		.class_name = cd_yaml_text(selector, "className"),
	};

	return at_index(cd_select_distinct(arena, tree, &plain), selector);
}
