#include "ui/outline.h"

#include "ui/words.h"

enum { NEIGHBOURS = 4 };

const char *const cd_role_names[] = { "text", "img", "toast", "list", "web", "btn", "check",
	"slider", "edit" };

static bool
class_has(const struct cd_node *node, const char *const *parts)
{
	const char *dot = strrchr(node->class_name, '.');

	for (; *parts; parts++)
		if (strstr(dot ? dot : node->class_name, *parts))
			return true;
	return false;
}

static enum cd_role
role_of(const struct cd_node *node)
{
	bool takes_taps = node->flags & (CD_NODE_CLICKABLE | CD_NODE_LONG_CLICKABLE);

	if (node->window->type == CD_WINDOW_TOAST)
		return CD_ROLE_TOAST;
	if (node->flags & CD_NODE_EDITABLE)
		return CD_ROLE_EDIT;
	if (node->flags & CD_NODE_CHECKABLE)
		return CD_ROLE_CHECK;
	if (class_has(node, CD_LIST("SeekBar", "RatingBar")))
		return CD_ROLE_SLIDER;
	if (cd_is_web(node))
		return CD_ROLE_WEB;
	/* Flutter calls any row that can be swiped scrollable, and Android a closed Spinner. */
	if (takes_taps && (*cd_node_label(node) || class_has(node, CD_LIST("Spinner"))))
		return CD_ROLE_BUTTON;
	if (node->flags & CD_NODE_SCROLLABLE ||
	    class_has(node, CD_LIST("RecyclerView", "ListView", "GridView")))
		return CD_ROLE_LIST;
	/* Compose says of the tab that is selected, and of no other, that it takes no taps. */
	if (takes_taps || class_has(node, CD_LIST("Button")) ||
	    (node->flags & CD_NODE_SELECTED && node->end > node + 1))
		return CD_ROLE_BUTTON;
	return class_has(node, CD_LIST("Image")) ? CD_ROLE_IMAGE : CD_ROLE_TEXT;
}

static void
add_text(struct cd_arena *arena, struct cd_element *element, const char *text)
{
	size_t count = element->texts.count;

	if (!*(text = cd_squeeze(arena, text)) || cd_equal(text, element->hint))
		return;
	/* An icon's description often repeats the label beside it. */
	for (size_t i = count > NEIGHBOURS ? count - NEIGHBOURS : 0; i < count; i++)
		if (cd_equal(element->texts.items[i], text))
			return;
	cd_list_add(arena, &element->texts, text);
}

/* A field's texts are its value alone, exactly; whatever else it says is its hint. */
static void
add_labels(struct cd_arena *arena, struct cd_element *element, const struct cd_node *node)
{
	const char *labels[] = {
		node == element->node && element->role == CD_ROLE_EDIT ? "" : node->text,
		node->description, node->hint
	};

	for (size_t i = 0; i < CD_COUNT(labels); i++) {
		const char *label = cd_squeeze(arena, labels[i]);

		if (element->role != CD_ROLE_EDIT)
			add_text(arena, element, label);
		else if (*label && !element->hint)
			element->hint = label;
		else if (*label && !strstr(element->hint, label))
			element->hint = cd_format(arena, "%s, %s", element->hint, label);
	}
}

struct cd_element
cd_node_element(struct cd_arena *arena, const struct cd_node *node)
{
	struct cd_element element = { .role = role_of(node), .node = node };

	if (element.role == CD_ROLE_EDIT && *node->text)
		cd_list_add(arena, &element.texts, node->text);
	add_labels(arena, &element, node);
	return element;
}

static bool
absorbs(const struct cd_tree *tree, const struct cd_element *control, const struct cd_node *label)
{
	return control->role >= CD_ROLE_BUTTON && !cd_is_backdrop(tree, control->node) &&
	    cd_rect_holds(control->node->bounds, cd_rect_centre(label->bounds));
}

/* Compose puts a bare child with the class Button inside the node that takes the taps. */
static bool
is_label(const struct cd_element *element)
{
	return element->role <= CD_ROLE_IMAGE ||
	    (element->role == CD_ROLE_BUTTON &&
	        !(element->node->flags & (CD_NODE_CLICKABLE | CD_NODE_LONG_CLICKABLE)));
}

static void
add_elements(struct cd_arena *arena, struct cd_outline *outline, const struct cd_window *window)
{
	const struct cd_tree *tree = outline->tree;
	struct cd_element *open[CD_TREE_MAX_DEPTH + 1];
	int depth = 0;

	for (const struct cd_node *node = window->root; node < window->root->end; node++) {
		while (depth > 0 && !cd_node_within(node, open[depth - 1]->node))
			depth--;
		if (!cd_node_shown(tree, node))
			continue;

		struct cd_element element = cd_node_element(arena, node);
		struct cd_element *shows = depth ? open[depth - 1] : NULL;
		if (shows && is_label(&element) && absorbs(tree, shows, node)) {
			add_labels(arena, shows, node);
		} else if (element.role > CD_ROLE_IMAGE || element.texts.count || *node->state) {
			element.depth = depth;
			element.ref = (int)outline->count + 1;
			shows = open[depth++] = &outline->elements[outline->count++];
			*shows = element;
		} else {
			continue;
		}
		outline->of_node[node - tree->nodes] = shows;
	}
}

/* What a control says, leaving out what using it changes. */
static uint64_t
own_identity(const struct cd_element *element)
{
	const struct cd_node *node = element->node;
	uint64_t hash = cd_hash_bytes(element->role, &node->window->id, sizeof(node->window->id));

	hash = cd_hash_text(cd_hash_text(hash, node->id), node->class_name);
	if (element->role == CD_ROLE_EDIT || element->role == CD_ROLE_SLIDER)
		return hash;
	for (size_t i = 0; i < element->texts.count; i++)
		hash = cd_hash_text(hash, element->texts.items[i]);
	return hash;
}

/* A bare number beside a control is often what the control changes. */
static bool
is_number(const char *text)
{
	return !text[strspn(text, "0123456789 .,:%+-")];
}

/* The text that shares a line with an element and tells its row from the others, or "". */
static const char *
row_label(const struct cd_outline *outline, size_t at)
{
	const struct cd_node *node = outline->elements[at].node;

	for (size_t i = at > NEIGHBOURS ? at - NEIGHBOURS : 0;
	     i < outline->count && i <= at + NEIGHBOURS; i++) {
		const struct cd_element *other = &outline->elements[i];
		struct cd_rect bounds = other->node->bounds;
		int middle = cd_rect_centre(node->bounds).y, others = cd_rect_centre(bounds).y;
		bool level = (bounds.top <= middle && middle < bounds.bottom) ||
		    (node->bounds.top <= others && others < node->bounds.bottom);

		if (i != at && other->texts.count && !is_number(other->texts.items[0]) &&
		    other->role != CD_ROLE_EDIT && other->role != CD_ROLE_SLIDER && level &&
		    (other->role == CD_ROLE_TEXT || cd_node_within(node, other->node)))
			return other->texts.items[0];
	}
	return "";
}

static int
by_identity(const void *a, const void *b)
{
	uint64_t first = (*(struct cd_element *const *)a)->identity;
	uint64_t second = (*(struct cd_element *const *)b)->identity;

	return (first > second) - (first < second);
}

/* By element: whether another has its identity. */
static bool *
find_twins(struct cd_arena *arena, const struct cd_outline *outline)
{
	struct cd_element **sorted = CD_NEW(arena, struct cd_element *, outline->count + 1);
	bool *twin = CD_NEW(arena, bool, outline->count + 1);

	for (size_t i = 0; i < outline->count; i++)
		sorted[i] = &outline->elements[i];
	qsort(sorted, outline->count, sizeof(struct cd_element *), by_identity);
	for (size_t i = 1; i < outline->count; i++) {
		if (sorted[i]->identity == sorted[i - 1]->identity) {
			twin[sorted[i] - outline->elements] = true;
			twin[sorted[i - 1] - outline->elements] = true;
		}
	}
	return twin;
}

/* Twins are told apart by their row, else by their place and the label before them; never by their
 * order, because once a row is deleted the second "Delete" is another row's. */
static void
identify(struct cd_arena *arena, struct cd_outline *outline)
{
	const char *heading = "";

	for (size_t i = 0; i < outline->count; i++)
		outline->elements[i].identity = own_identity(&outline->elements[i]);

	const bool *twin = find_twins(arena, outline);
	for (size_t i = 0; i < outline->count; i++) {
		struct cd_element *element = &outline->elements[i];

		if (element->role >= CD_ROLE_BUTTON && (twin[i] || element->depth > 0))
			element->identity = cd_hash_text(element->identity, row_label(outline, i));
	}
	twin = find_twins(arena, outline);
	for (size_t i = 0; i < outline->count; i++) {
		struct cd_element *element = &outline->elements[i];
		const struct cd_node *node = element->node;
		const int place[] = { node->bounds.left, node->bounds.top, node->depth };

		if (twin[i])
			element->identity = cd_hash_bytes(
			    cd_hash_text(element->identity, heading), place, sizeof(place));
		else if (element->texts.count && element->role != CD_ROLE_EDIT)
			heading = element->texts.items[0];
	}
}

struct cd_outline
cd_outline(struct cd_arena *arena, const struct cd_tree *tree)
{
	struct cd_outline outline = { tree, CD_NEW(arena, struct cd_element, tree->count + 1),
		.of_node = CD_NEW(arena, const struct cd_element *, tree->count + 1) };

	/* A keyboard's keys would be most of the outline, and cd-type does their work. */
	for (size_t i = 0; i < tree->window_count; i++)
		if (tree->windows[i].root && tree->windows[i].type != CD_WINDOW_KEYBOARD)
			add_elements(arena, &outline, &tree->windows[i]);
	identify(arena, &outline);
	return outline;
}
