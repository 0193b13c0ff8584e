#include "ui/present.h"

#include "ui/refs.h"
#include "ui/select.h"

/* One screen on its way out. */
struct page {
	struct cd_job *job;
	const struct cd_outline *outline;
	struct cd_refs was, now;
	enum fate { HIDDEN, WRITTEN, KNOWN, MOVED } * fates; /* by element */
	struct numbers {
		int *items;
		size_t count;
	} gone, moved;
	size_t written;
	bool only_changes;
};

static int
ascending(const void *a, const void *b)
{
	return *(const int *)a - *(const int *)b;
}

/* "3 5-9" */
static const char *
as_ranges(struct cd_arena *arena, struct numbers numbers)
{
	struct cd_buf out = { .arena = arena };

	for (size_t first = 0, last; first < numbers.count; first = last + 1) {
		for (last = first; last + 1 < numbers.count &&
		     numbers.items[last + 1] == numbers.items[last] + 1;)
			last++;
		cd_buf_printf(&out, "%s%d", first ? " " : "", numbers.items[first]);
		if (last > first)
			cd_buf_printf(&out, "-%d", numbers.items[last]);
	}
	return cd_buf_str(&out);
}

static const char *
as_array(struct cd_arena *arena, struct numbers numbers)
{
	struct cd_buf out = { .arena = arena };

	cd_buf_putc(&out, '[');
	for (size_t i = 0; i < numbers.count; i++)
		cd_buf_printf(&out, "%s%d", i ? "," : "", numbers.items[i]);
	cd_buf_putc(&out, ']');
	return out.data;
}

static const char *
changes_text(const struct page *page)
{
	struct cd_arena *arena = page->job->arena;

	if (!page->written && !page->gone.count && !page->moved.count)
		return "\nsame elements";
	return cd_format(arena, "\nchanges%s%s%s%s%s", page->gone.count ? "; gone " : "",
	    as_ranges(arena, page->gone), page->moved.count ? "; moved " : "",
	    as_ranges(arena, page->moved), page->written ? ":" : "");
}

static void
list_gone(struct page *page)
{
	struct cd_arena *arena = page->job->arena;
	int *kept = CD_NEW(arena, int, page->now.count + 1);

	for (size_t i = 0; i < page->now.count; i++)
		kept[i] = page->now.items[i].ref;
	qsort(kept, page->now.count, sizeof(int), ascending);
	for (size_t i = 0; i < page->was.count; i++)
		if (page->was.items[i].words &&
		    !bsearch(
		        &page->was.items[i].ref, kept, page->now.count, sizeof(int), ascending))
			*CD_PUSH(arena, page->gone.items, page->gone.count) =
			    page->was.items[i].ref;
	if (page->gone.count)
		qsort(page->gone.items, page->gone.count, sizeof(int), ascending);
	if (page->moved.count)
		qsort(page->moved.items, page->moved.count, sizeof(int), ascending);
}

static bool
grep_finds(struct cd_arena *arena, const char *folded, const char *text)
{
	return !folded || strstr(cd_caseless(arena, text), folded);
}

static bool
grep_finds_element(
    struct cd_arena *arena, const char *folded, const struct cd_element *element, const char *line)
{
	bool found = grep_finds(arena, folded, line);

	/* The line has its quotes escaped and its long texts cut. */
	for (size_t i = 0; !found && i < element->texts.count; i++)
		found = grep_finds(arena, folded, element->texts.items[i]);
	return found;
}

/* Decide what to write of each element, and note it as told. */
static void
sort_out(struct page *page, const struct cd_view *view)
{
	struct cd_arena *arena = page->job->arena;
	const char *grep = view->grep ? cd_caseless(arena, view->grep) : NULL;
	size_t spared = 0;

	for (size_t i = 0; i < page->outline->count; i++) {
		const struct cd_element *element = &page->outline->elements[i];
		const char *line = cd_element_line(
		    arena, page->outline, element, CD_LINE_NO_PLACE | CD_LINE_NO_REF);
		struct cd_told *told = &page->now.items[i];
		uint32_t words = (uint32_t)cd_hash_text(0, line) | 1;
		uint32_t place =
		    (uint32_t)cd_hash_bytes(0, &element->node->bounds, sizeof(struct cd_rect));

		if (!grep_finds_element(arena, grep, element, line))
			continue;
		page->fates[i] = !view->changes || words != told->words ? WRITTEN
		    : place != told->place                              ? MOVED
		                                                        : KNOWN;
		if (page->fates[i] == MOVED)
			*CD_PUSH(arena, page->moved.items, page->moved.count) = element->ref;
		page->written += page->fates[i] == WRITTEN;
		spared += page->fates[i] == WRITTEN ? 0 : strlen(line) + strlen("[1] \n");
		told->words = words;
		told->place = place;
	}
	if (view->changes) {
		list_gone(page);
		page->only_changes = spared > strlen(changes_text(page));
	}
}

static void
emit_screen(const struct page *page, const char *more_text)
{
	const struct cd_tree *tree = page->outline->tree;
	const struct cd_window *keyboard = cd_tree_keyboard(tree);
	struct cd_job *job = page->job;
	const char *focus = cd_tree_focus(tree);

	cd_emit(job, "screen", focus ? CD_STR("focus", focus) : CD_RAW("focus", "null"),
	    CD_STR("size", cd_fmt(job, "%dx%d", tree->width, tree->height)),
	    CD_INT("width", tree->width), CD_INT("height", tree->height),
	    CD_INT("rotation", tree->rotation), CD_STR("via", tree->via),
	    CD_STR("fallbackReason", tree->fallback_reason),
	    CD_INT("elements", page->outline->count),
	    CD_RAW("keyboard", keyboard ? cd_rect_text(job->arena, keyboard->bounds) : NULL),
	    CD_FLAG("restless", tree->flags & CD_TREE_RESTLESS),
	    CD_FLAG("truncated", tree->flags & CD_TREE_TRUNCATED),
	    CD_FLAG("incomplete", tree->flags & CD_TREE_INCOMPLETE),
	    CD_FLAG("stalled", tree->flags & CD_TREE_STALLED),
	    CD_STRS("notes", cd_outline_notes(job->arena, page->outline).items),
	    CD_FLAG("diff", page->only_changes),
	    CD_IF(page->only_changes, CD_RAW("gone", as_array(job->arena, page->gone))),
	    CD_IF(page->only_changes, CD_RAW("moved", as_array(job->arena, page->moved))),
	    CD_TEXT(cd_fmt(job, "%s%s", cd_outline_header(job->arena, page->outline), more_text)));
}

static const char *
unless_empty(const char *text)
{
	return *text ? text : NULL;
}

#define FLAG(key, name) CD_FLAG(key, node->flags &CD_NODE_##name)
#define NODE_FIELDS \
	CD_STR("class", node->class_name), CD_STR("desc", unless_empty(node->description)), \
	    CD_RAW("bounds", cd_rect_text(job->arena, node->bounds)), \
	    FLAG("clickable", CLICKABLE), FLAG("longClickable", LONG_CLICKABLE), \
	    FLAG("scrollable", SCROLLABLE), FLAG("editable", EDITABLE), FLAG("focused", FOCUSED), \
	    FLAG("checked", CHECKED), FLAG("selected", SELECTED), FLAG("password", PASSWORD), \
	    CD_FLAG("disabled", !(node->flags & CD_NODE_ENABLED)), \
	    CD_STR("state", unless_empty(node->state)), CD_STR("error", unless_empty(node->error))

static void
emit_element(struct cd_job *job, const struct cd_tree *tree, const struct cd_element *element)
{
	const struct cd_node *node = element->node;
	struct cd_point centre = cd_rect_centre(cd_rect_overlap(node->bounds, cd_tree_rect(tree)));
	struct cd_list texts = element->texts;

	cd_emit(job, "element", CD_INT("ref", element->ref),
	    CD_STR("role", cd_role_names[element->role]),
	    CD_STR(
	        "text", texts.count == 1 ? texts.items[0] : cd_join(job->arena, texts.items, " ")),
	    CD_IF(texts.count > 1, CD_STRS("texts", texts.items)), CD_STR("hint", element->hint),
	    CD_STR("id", unless_empty(cd_node_short_id(node))), CD_INT("x", centre.x),
	    CD_INT("y", centre.y), CD_INT("depth", element->depth), NODE_FIELDS,
	    CD_FLAG("covered", cd_under_window(tree, node)),
	    CD_FLAG("clipped", cd_is_sliver(tree, node)), CD_FLAG("opaque", cd_is_opaque_web(node)),
	    CD_FLAG("logbox", cd_is_log_box(node)));
}

static bool
number(struct page *page, struct cd_outline *outline)
{
	if (page->job->serial)
		return cd_refs_assign(page->job, outline, &page->was, &page->now);
	page->now.items = CD_NEW(page->job->arena, struct cd_told, outline->count + 1);
	return true;
}

bool
cd_number_outline(struct cd_job *job, struct cd_outline *outline)
{
	struct page page = { job, outline };

	return number(&page, outline) && (!job->serial || cd_refs_save(job, &page.now));
}

bool
cd_present(struct cd_job *job, struct cd_outline *outline, const struct cd_view *view)
{
	struct page page = { job, outline,
		.fates = CD_NEW(job->arena, enum fate, outline->count + 1) };
	const struct cd_element *previous = NULL;

	if (!number(&page, outline))
		return false;
	sort_out(&page, view);
	if (job->serial && !cd_refs_save(job, &page.now))
		return false;
	emit_screen(&page,
	    page.only_changes ? changes_text(&page)
	        : view->grep  ? cd_fmt(job, "\n%zu of %zu match", page.written, outline->count)
	                      : "");
	for (size_t i = 0; i < outline->count; i++) {
		const struct cd_element *element = &outline->elements[i];

		if (page.fates[i] == HIDDEN || (page.only_changes && page.fates[i] != WRITTEN))
			continue;
		if (cd_text_mode())
			cd_emit(job, "element",
			    CD_TEXT(cd_element_row(job->arena, outline, element, previous,
			        view->bounds ? CD_LINE_BOUNDS : 0)));
		else
			emit_element(job, outline->tree, element);
		previous = element;
	}
	if (view->grep && !page.written)
		cd_set_status(job, CD_NO);
	return true;
}

static const char *
node_text(struct cd_arena *arena, const struct cd_node *node, int ref)
{
	const char *names[] = { "", "desc ", "hint ", "id ", "state ", "error " };
	const char *values[] = { node->text, node->description, node->hint, cd_node_short_id(node),
		node->state, node->error };
	/* By bit; a word that starts with "!" is written when its bit is clear. */
	static const char *const flag_words[] = { "!hidden", "!disabled", "clickable",
		"long-clickable", "checkable", "checked", NULL, "focused", "selected", "scrollable",
		"editable", "password" };
	const char *dot = strrchr(node->class_name, '.');
	struct cd_buf line = { .arena = arena };

	cd_buf_printf(&line, "%*s%s%s", node->depth + 1, "",
	    ref ? cd_format(arena, "[%d] ", ref) : "",
	    cd_squeeze(arena, dot ? dot + 1 : node->class_name));
	for (size_t i = 0; i < CD_COUNT(values); i++)
		if (*values[i])
			cd_buf_printf(
			    &line, " %s%s", names[i], cd_quoted(arena, values[i], SIZE_MAX));
	cd_buf_printf(&line, " %s", cd_rect_text(arena, node->bounds));
	for (size_t bit = 0; bit < CD_COUNT(flag_words); bit++) {
		const char *word = flag_words[bit];

		if (word && (*word == '!') != (node->flags >> bit & 1))
			cd_buf_printf(&line, " %s", word + (*word == '!'));
	}
	return line.data;
}

static void
emit_window(struct cd_job *job, const struct cd_window *window)
{
	const char *kind = window->type == CD_WINDOW_APP ? "app"
	    : window->type == CD_WINDOW_KEYBOARD         ? "keyboard"
	    : window->type == CD_WINDOW_TOAST            ? "toast"
	                                                 : "system";

	cd_emit(job, "window", CD_STR("kind", kind),
	    CD_STR("pkg", window->root ? window->root->package : NULL),
	    CD_STR("title", unless_empty(window->title)),
	    CD_RAW("bounds", cd_rect_text(job->arena, window->bounds)),
	    CD_FLAG("focused", window->focused));
}

bool
cd_present_tree(struct cd_job *job, struct cd_outline *outline, const struct cd_view *view)
{
	const struct cd_tree *tree = outline->tree;
	const char *grep = view->grep ? cd_caseless(job->arena, view->grep) : NULL;
	bool any = false;

	if (!cd_number_outline(job, outline))
		return false;
	emit_screen(&(struct page){ job, outline }, "");
	for (size_t i = 0; i < tree->window_count; i++) {
		const struct cd_node *root = tree->windows[i].root;

		emit_window(job, &tree->windows[i]);
		for (const struct cd_node *node = root; root && node < root->end; node++) {
			const struct cd_element *element = outline->of_node[node - tree->nodes];
			int ref = element && element->node == node ? element->ref : 0;
			const char *line = node_text(job->arena, node, ref);

			if (!grep_finds(job->arena, grep, line))
				continue;
			any = cd_emit(job, "node", CD_INT("depth", node->depth),
			    CD_IF(ref, CD_INT("ref", ref)),
			    CD_STR("text", unless_empty(node->text)),
			    CD_STR("hint", unless_empty(node->hint)),
			    CD_STR("id", unless_empty(node->id)), NODE_FIELDS,
			    FLAG("checkable", CHECKABLE),
			    CD_FLAG("hidden", !(node->flags & CD_NODE_VISIBLE)), CD_TEXT(line));
		}
	}
	if (grep && !any)
		cd_set_status(job, CD_NO);
	return true;
}
