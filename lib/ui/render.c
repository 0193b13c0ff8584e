/* The outline as text. Every word here is paid for by whoever reads it. */
#include "ui/outline.h"
#include "ui/select.h"

enum { LONGEST_TEXT = 8000, LONGEST_IN_MESSAGE = 80, DEEPEST_INDENT = 8 };

/* Obfuscated and generated ids tell a reader nothing. */
static bool
is_telling(const char *id)
{
	return strlen(id) > 2 && id[strspn(id, "0123456789")];
}

static void
put_quoted(struct cd_buf *line, const char *before, const char *text, size_t limit)
{
	if (!text || !*text)
		return;
	cd_buf_puts(line, before);
	cd_buf_puts(line, cd_quoted(line->arena, text, limit));
}

static void
put_id(struct cd_buf *line, const char *id, size_t limit)
{
	const char *at = id;

	while ((unsigned char)*at > ' ' && *at != '"')
		at++;
	if (*at) {
		put_quoted(line, " #", id, limit);
	} else {
		cd_buf_puts(line, " #");
		cd_buf_puts(line, id);
	}
}

static void
put_words(struct cd_buf *line, const struct cd_element *element, size_t limit)
{
	const char *id = cd_node_short_id(element->node);

	cd_buf_puts(line, cd_role_names[element->role]);
	for (size_t i = 0; i < element->texts.count; i++)
		put_quoted(line, " ", element->texts.items[i], limit);
	put_quoted(line, " hint ", element->hint, limit);
	if (is_telling(id))
		put_id(line, id, limit);
}

static void
put_state(struct cd_buf *line, const struct cd_tree *tree, const struct cd_element *element)
{
	const struct cd_node *node = element->node;
	const struct {
		bool holds;
		const char *word;
	} states[] = {
		{ node->flags & CD_NODE_FOCUSED && element->role >= CD_ROLE_BUTTON, " focused" },
		{ node->flags & CD_NODE_CHECKED, " checked" },
		{ node->flags & CD_NODE_SELECTED, " selected" },
		{ !(node->flags & CD_NODE_ENABLED), " disabled" },
		{ node->flags & CD_NODE_PASSWORD, " password" },
		{ element->role >= CD_ROLE_BUTTON && cd_is_sliver(tree, node), " clipped" },
		{ element->role >= CD_ROLE_BUTTON && cd_under_window(tree, node), " covered" },
		{ cd_is_opaque_web(node), " opaque" },
		{ cd_is_log_box(node), " logbox" },
	};

	for (size_t i = 0; i < CD_COUNT(states); i++)
		if (states[i].holds)
			cd_buf_puts(line, states[i].word);
	if (element->role != CD_ROLE_CHECK)
		put_quoted(line, " state ", node->state, LONGEST_TEXT);
	put_quoted(line, " error ", node->error, LONGEST_TEXT);
}

/* A place is a third of a line's tokens. A model taps by ref, and needs the place only of a control
 * that has nothing else to be known by. */
static bool
needs_place(const struct cd_element *element)
{
	return element->role >= CD_ROLE_BUTTON &&
	    (!(element->texts.count || element->hint) || !cd_equal(cd_env("CD_OUTLINE"), "brief"));
}

const char *
cd_element_line(struct cd_arena *arena, const struct cd_outline *outline,
    const struct cd_element *element, unsigned options)
{
	struct cd_buf line = { .arena = arena };
	struct cd_rect bounds = element->node->bounds;
	struct cd_point centre =
	    cd_rect_centre(cd_rect_overlap(bounds, cd_tree_rect(outline->tree)));

	if (!(options & CD_LINE_NO_REF))
		cd_buf_printf(&line, "[%d] ", element->ref);
	put_words(&line, element, LONGEST_TEXT);
	if (element->role != CD_ROLE_TOAST && !(options & CD_LINE_NO_PLACE)) {
		if (needs_place(element) || options & CD_LINE_BOUNDS)
			cd_buf_printf(&line, " @%d,%d", centre.x, centre.y);
		if (options & CD_LINE_BOUNDS)
			cd_buf_printf(&line, " %s", cd_rect_text(arena, bounds));
	}
	put_state(&line, outline->tree, element);
	return line.data;
}

const char *
cd_node_line(struct cd_arena *arena, const struct cd_node *node)
{
	struct cd_element element = cd_node_element(arena, node);
	struct cd_buf line = { .arena = arena };

	for (const struct cd_node *inner = node + 1;
	     inner < node->end && !element.texts.count && !element.hint; inner++)
		if (element.role != CD_ROLE_LIST && *cd_node_label(inner))
			cd_list_add(arena, &element.texts, cd_squeeze(arena, cd_node_label(inner)));
	put_words(&line, &element, LONGEST_IN_MESSAGE);
	return line.data;
}

static void
add_content_notes(struct cd_arena *arena, const struct cd_outline *outline, struct cd_list *notes)
{
	bool red_box = false, log_box = false, opaque = false, cut = false;

	for (size_t i = 0; i < outline->count; i++) {
		const struct cd_element *element = &outline->elements[i];

		red_box |= cd_is_red_box(element->node);
		log_box |= cd_is_log_box(element->node);
		opaque |= cd_is_opaque_web(element->node);
		for (size_t j = 0; j < element->texts.count; j++)
			cut |= strlen(element->texts.items[j]) > LONGEST_TEXT;
	}
	if (red_box)
		cd_list_add(arena, notes, "React Native error screen (RedBox); its text follows");
	if (log_box)
		cd_list_add(arena, notes, "a React Native LogBox banner hides what is under it");
	if (opaque)
		cd_list_add(arena, notes, "a WebView shows no tree; look with cd-shot");
	if (cut && cd_text_mode())
		cd_list_add(arena, notes, "long text is cut; cd-screen --tree has all of it");
}

struct cd_list
cd_outline_notes(struct cd_arena *arena, const struct cd_outline *outline)
{
	const struct cd_tree *tree = outline->tree;
	const struct {
		bool holds;
		const char *note;
	} cases[] = {
		{ tree->flags & CD_TREE_RESTLESS, "still changing" },
		{ tree->flags & CD_TREE_STALLED, "an app is not responding; see cd-triage" },
		{ tree->flags & CD_TREE_INCOMPLETE,
		    "the focused window is missing from this read" },
		{ tree->flags & CD_TREE_TRUNCATED,
		    "truncated at 20000 nodes, 500 levels or 8 s; cd-shot shows the rest" },
		{ outline->count == 0, "nothing to read; look with cd-shot" },
	};
	struct cd_list notes = { 0 };

	for (size_t i = 0; i < CD_COUNT(cases); i++)
		if (cases[i].holds)
			cd_list_add(arena, &notes, cases[i].note);
	add_content_notes(arena, outline, &notes);
	return notes;
}

const char *
cd_outline_header(struct cd_arena *arena, const struct cd_outline *outline)
{
	const struct cd_tree *tree = outline->tree;
	const struct cd_window *keyboard = cd_tree_keyboard(tree);
	const char *focus = cd_tree_focus(tree);
	struct cd_list notes = cd_outline_notes(arena, outline);
	struct cd_buf header = { .arena = arena };

	cd_buf_printf(&header, "%s %dx%d", focus ? cd_squeeze(arena, focus) : "no focused window",
	    tree->width, tree->height);
	if (keyboard)
		cd_buf_printf(&header, " keyboard from y=%d", keyboard->bounds.top);
	if (tree->fallback_reason)
		cd_buf_printf(&header, " via fallback (%s)", tree->fallback_reason);
	for (size_t i = 0; i < notes.count; i++)
		cd_buf_printf(&header, "\n! %s", notes.items[i]);
	return header.data;
}

const char *
cd_element_row(struct cd_arena *arena, const struct cd_outline *outline,
    const struct cd_element *element, const struct cd_element *previous, unsigned options)
{
	const struct cd_window *window = element->node->window;
	struct cd_buf row = { .arena = arena };
	bool opens = previous ? previous->node->window != window : !window->focused;

	if (opens && window->type != CD_WINDOW_TOAST) {
		cd_buf_printf(&row, "-- %s", cd_squeeze(arena, element->node->package));
		put_quoted(&row, " ", window->title, LONGEST_IN_MESSAGE);
		cd_buf_putc(&row, '\n');
	}
	for (int i = 0; i < element->depth && i < DEEPEST_INDENT; i++)
		cd_buf_putc(&row, ' ');
	cd_buf_puts(&row, cd_element_line(arena, outline, element, options));
	return row.data;
}

const char *
cd_outline_text(struct cd_arena *arena, const struct cd_outline *outline)
{
	struct cd_list rows = { 0 };

	cd_list_add(arena, &rows, cd_outline_header(arena, outline));
	for (const struct cd_element *element = outline->elements, *previous = NULL;
	     element < outline->elements + outline->count; previous = element++)
		cd_list_add(arena, &rows, cd_element_row(arena, outline, element, previous, 0));
	return cd_join(arena, rows.items, "\n");
}
