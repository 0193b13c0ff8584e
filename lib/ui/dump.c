/* The XML that `uiautomator dump` writes: <hierarchy> holding nested <node> elements. */
#include <expat.h>

#include "ui/tree.h"

enum { LARGEST_DUMP = 64 * CD_MIB };

struct reader {
	struct cd_arena *arena;
	struct cd_tree *tree;
	XML_Parser parser;
	size_t *starts, start_count;
	int depth; /* open elements that are nodes */
	bool in_hierarchy, complete;
	const char *problem;
};

static const struct {
	const char *name;
	unsigned flag;
} flag_attributes[] = {
	{ "checkable", CD_NODE_CHECKABLE },
	{ "checked", CD_NODE_CHECKED },
	{ "clickable", CD_NODE_CLICKABLE },
	{ "enabled", CD_NODE_ENABLED },
	{ "focusable", CD_NODE_FOCUSABLE },
	{ "focused", CD_NODE_FOCUSED },
	{ "scrollable", CD_NODE_SCROLLABLE },
	{ "long-clickable", CD_NODE_LONG_CLICKABLE },
	{ "password", CD_NODE_PASSWORD },
	{ "selected", CD_NODE_SELECTED },
};

static void
give_up(struct reader *reader, const char *problem)
{
	reader->problem = reader->problem ? reader->problem : problem;
	XML_StopParser(reader->parser, XML_FALSE);
}

/* "[left,top][right,bottom]" */
static bool
parse_bounds(const char *text, struct cd_rect *rect)
{
	static const char *const before[] = { "[", ",", "][", "," };
	int *edges[] = { &rect->left, &rect->top, &rect->right, &rect->bottom };

	for (size_t i = 0; i < CD_COUNT(edges); i++) {
		const char *digits = cd_after(text, before[i]);
		char *end;

		if (!digits)
			return false;
		*edges[i] = cd_coordinate(strtoll(digits, &end, 10));
		if (end == digits)
			return false;
		text = end;
	}
	return cd_equal(text, "]");
}

static const char **
text_field(struct cd_node *node, const char *name)
{
	const struct {
		const char *name, **field;
	} fields[] = {
		{ "text", &node->text },
		{ "resource-id", &node->id },
		{ "class", &node->class_name },
		{ "package", &node->package },
		{ "content-desc", &node->description },
		{ "hint", &node->hint },
	};

	for (size_t i = 0; i < CD_COUNT(fields); i++)
		if (strcmp(name, fields[i].name) == 0)
			return fields[i].field;
	return NULL;
}

static void
set_flag(struct cd_node *node, const char *name, bool on)
{
	for (size_t i = 0; i < CD_COUNT(flag_attributes); i++) {
		unsigned flag = flag_attributes[i].flag;

		if (strcmp(name, flag_attributes[i].name) == 0)
			node->flags = on ? node->flags | flag : node->flags & ~flag;
	}
}

static bool
read_attributes(struct cd_arena *arena, struct cd_node *node, const char **attributes)
{
	bool has_bounds = false;

	for (; *attributes; attributes += 2) {
		const char *name = attributes[0], *value = attributes[1], **field;

		if (!*value)
			continue;
		if ((field = text_field(node, name)))
			*field = cd_strdup(arena, value);
		else if (strcmp(name, "bounds") == 0)
			has_bounds = parse_bounds(value, &node->bounds);
		else if (strcmp(name, "drawing-order") == 0)
			node->drawing_order = cd_coordinate(strtoll(value, NULL, 10));
		else
			set_flag(node, name, strcmp(value, "true") == 0);
	}
	if (*node->hint && cd_equal(node->text, node->hint))
		node->flags |= CD_NODE_SHOWING_HINT;
	return has_bounds;
}

static void
add_window(struct reader *reader, const struct cd_node *root)
{
	struct cd_tree *tree = reader->tree;

	*CD_PUSH(reader->arena, reader->starts, reader->start_count) = tree->count - 1;
	struct cd_window *window = CD_PUSH(reader->arena, tree->windows, tree->window_count);
	*window = (struct cd_window){ .type = CD_WINDOW_APP,
		.focused = tree->window_count == 1,
		.title = "",
		.bounds = root->bounds };
	/* A dump does not give the screen's size, only how far its windows reach. */
	tree->width = root->bounds.right > tree->width ? root->bounds.right : tree->width;
	tree->height = root->bounds.bottom > tree->height ? root->bounds.bottom : tree->height;
}

static void
add_node(struct reader *reader, const char **attributes)
{
	struct cd_tree *tree = reader->tree;
	struct cd_node *node = CD_PUSH(reader->arena, tree->nodes, tree->count);

	node->class_name = node->package = node->id = node->text = "";
	node->description = node->hint = node->error = node->state = "";
	node->flags = CD_NODE_VISIBLE | CD_NODE_ENABLED;
	node->depth = reader->depth++;
	if (reader->depth > CD_TREE_MAX_DEPTH)
		give_up(reader, "nodes are nested more than 500 deep");
	else if (!read_attributes(reader->arena, node, attributes))
		give_up(reader, "a node has no bounds of the form [left,top][right,bottom]");
	else if (node->depth == 0)
		add_window(reader, node);
}

static void XMLCALL
open_element(void *context, const char *name, const char **attributes)
{
	struct reader *reader = context;

	if (reader->in_hierarchy) {
		if (strcmp(name, "node") == 0)
			add_node(reader, attributes);
		else
			give_up(reader, "an element other than <node> is in <hierarchy>");
		return;
	}
	if (strcmp(name, "hierarchy") != 0)
		give_up(reader, "not a uiautomator dump: it does not start with <hierarchy>");
	reader->in_hierarchy = true;
	for (; *attributes; attributes += 2)
		if (strcmp(attributes[0], "rotation") == 0)
			reader->tree->rotation = (int)(strtol(attributes[1], NULL, 10) & 3);
}

/* Dumping to /dev/tty leaves a line of prose after the document, so reading stops at its end. */
static void XMLCALL
close_element(void *context, const char *name)
{
	struct reader *reader = context;

	(void)name;
	if (reader->depth-- == 0) {
		reader->complete = true;
		XML_StopParser(reader->parser, XML_FALSE);
	}
}

static void XMLCALL
refuse_doctype(void *context, const char *name, const char *system, const char *public, int subset)
{
	(void)name, (void)system, (void)public, (void)subset;
	give_up(context, "not a uiautomator dump: it has a DOCTYPE");
}

bool
cd_tree_parse_dump(
    struct cd_job *job, const char *name, const char *xml, size_t len, struct cd_tree *tree)
{
	struct reader reader = { job->arena, tree, XML_ParserCreate("UTF-8") };
	size_t blank_lines = 0;

	if (!reader.parser)
		return cd_fail(job, CD_E_SYSTEM, NULL, "out of memory");
	for (; len > 0 && *xml && strchr(" \t\r\n", *xml); xml++, len--)
		blank_lines += *xml == '\n';
	*tree = (struct cd_tree){ .via = "file" };
	XML_SetUserData(reader.parser, &reader);
	XML_SetElementHandler(reader.parser, open_element, close_element);
	XML_SetStartDoctypeDeclHandler(reader.parser, refuse_doctype);
	XML_Parse(reader.parser, xml, (int)len, XML_TRUE);
	if (!reader.problem && !reader.complete)
		reader.problem = XML_ErrorString(XML_GetErrorCode(reader.parser));

	size_t line = blank_lines + XML_GetCurrentLineNumber(reader.parser);
	XML_ParserFree(reader.parser);
	if (reader.problem)
		return cd_fail(job, CD_E_INPUT, "adb exec-out uiautomator dump /dev/tty",
		    "%s:%zu: %s", name, line, reader.problem);
	*CD_PUSH(job->arena, reader.starts, reader.start_count) = tree->count;
	cd_tree_link(job->arena, tree, reader.starts);
	return true;
}

bool
cd_tree_load_dump(struct cd_job *job, const char *path, struct cd_tree *tree)
{
	struct cd_buf xml;

	return cd_file_read_text(job, path, LARGEST_DUMP, &xml) &&
	    cd_tree_parse_dump(job, path, cd_buf_str(&xml), xml.len, tree);
}
