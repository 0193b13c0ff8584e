/* This compares texts without PCRE2 or libyaml, so that the screen tools need not link them. */
#include "flow/naming.h"

#include "flow/geometry.h"
#include "flow/template.h"
#include "ui/words.h"

struct trial {
	struct cd_arena *arena;
	const struct cd_tree *tree;
	const char *text, *id; /* without case */
};

static bool
is(const struct trial *trial, const char *wanted, const char *value)
{
	return *value && cd_equal(wanted, cd_caseless(trial->arena, value));
}

static bool
accepts(const struct cd_node *node, void *context)
{
	const struct trial *trial = context;

	return cd_flow_visible_part(trial->tree, node) >= CD_FLOW_VISIBLE &&
	    (!trial->id || is(trial, trial->id, cd_node_short_id(node))) &&
	    (!trial->text || is(trial, trial->text, node->text) ||
	        is(trial, trial->text, node->hint) || is(trial, trial->text, node->description) ||
	        is(trial, trial->text, node->error));
}

static struct cd_nodes
matches(struct cd_arena *arena, const struct cd_tree *tree, const char *text, const char *id)
{
	struct trial trial = { arena, tree, text ? cd_caseless(arena, text) : NULL,
		id ? cd_caseless(arena, id) : NULL };

	return cd_select(
	    arena, tree, &(struct cd_selector){ .accept = accepts, .context = &trial });
}

const char *
cd_lasting_label(const struct cd_node *node)
{
	if (node->flags & CD_NODE_EDITABLE)
		return *node->hint ? node->hint : node->description;
	return cd_node_label(node);
}

/* The node itself if it has a label, else its first label that is no control of its own. */
static const struct cd_node *
labelled_part(const struct cd_tree *tree, const struct cd_node *node)
{
	for (const struct cd_node *part = node; part < node->end; part++)
		if (*cd_lasting_label(part) &&
		    cd_flow_visible_part(tree, part) >= CD_FLOW_VISIBLE &&
		    (part == node || cd_tap_target(part) == cd_tap_target(node)))
			return part;
	return NULL;
}

static bool
name_by_sibling(struct cd_arena *arena, const struct cd_tree *tree, const struct cd_node *node,
    struct cd_nodes alike, struct cd_name *name)
{
	const struct cd_node *row = node->parent;

	for (size_t i = 0; row && i < alike.count; i++)
		if (alike.items[i] != node && cd_node_within(alike.items[i], row))
			return false;
	for (const struct cd_node *child = row ? row + 1 : NULL; row && child < row->end;
	     child = child->end) {
		const char *label = cd_lasting_label(child);
		struct cd_nodes found =
		    *label ? matches(arena, tree, label, NULL) : (struct cd_nodes){ 0 };
		if (found.count == 1 && found.items[0] == child) {
			name->beside = label;
			return true;
		}
	}
	return false;
}

bool
cd_name_node(struct cd_arena *arena, const struct cd_tree *tree, const struct cd_node *node,
    struct cd_name *name)
{
	const struct cd_node *part = labelled_part(tree, node);
	const char *text = part ? cd_lasting_label(part) : NULL;
	const char *id = *node->id ? cd_node_short_id(node) : NULL;
	/* What a field or a switch shows changes, so its id comes first. */
	bool id_first = node->flags & (CD_NODE_EDITABLE | CD_NODE_CHECKABLE);
	const struct cd_name tries[] = { { .id = id_first ? id : NULL }, { text }, { .id = id },
		{ text, .id = part && *part->id ? cd_node_short_id(part) : NULL } };

	for (size_t i = 0; i < CD_COUNT(tries); i++) {
		*name = tries[i];
		if (!name->text && !name->id)
			continue;
		struct cd_nodes found = matches(arena, tree, name->text, name->id);
		if (found.count == 1 && found.items[0] == (name->text ? part : node))
			return true;
	}
	if (!text && !id)
		return false;
	*name = (struct cd_name){ text, .id = text ? NULL : id };
	node = text ? part : node;
	struct cd_nodes alike = matches(arena, tree, name->text, name->id);
	if (name_by_sibling(arena, tree, node, alike, name))
		return true;
	if (alike.count > 1)
		qsort(alike.items, alike.count, sizeof(*alike.items), cd_flow_by_position);
	while (name->index < alike.count && !cd_node_within(alike.items[name->index], node))
		name->index++;
	name->has_index = alike.count > 1;
	return name->index < alike.count;
}

/* JSON's strings are YAML's too, but for a few characters that YAML wants escaped. */
static const char *
quoted(struct cd_arena *arena, const char *text)
{
	struct cd_buf json = { .arena = arena }, yaml = { .arena = arena };

	cd_json_quote(&json, text, strlen(text));
	for (const unsigned char *at = (const unsigned char *)json.data; *at; at++) {
		if (at[0] == 0x7f || (at[0] == 0xc2 && at[1] < 0xa0)) {
			at += at[0] == 0xc2;
			cd_buf_printf(&yaml, "\\x%02x", *at);
		} else if ((at[0] == 0xef && at[1] == 0xbf && at[2] >= 0xbe) ||
		    (at[0] == 0xe2 && at[1] == 0x80 && (at[2] | 1) == 0xa9)) {
			cd_buf_printf(&yaml, "\\u%04x",
			    (at[0] & 15) << 12 | (at[1] & 63) << 6 | (at[2] & 63));
			at += 2;
		} else {
			cd_buf_putc(&yaml, (char)*at);
		}
	}
	return cd_buf_str(&yaml);
}

const char *
cd_literal_yaml(struct cd_arena *arena, const char *text)
{
	struct cd_buf escaped = { .arena = arena };
	struct cd_placeholder found;

	for (; cd_placeholder_find(text, &found); text = found.end)
		cd_buf_printf(&escaped, "%.*s\\%.*s", (int)(found.start - text), text,
		    (int)(found.end - found.start), found.start);
	cd_buf_puts(&escaped, text);
	return quoted(arena, cd_buf_str(&escaped));
}

/* A pattern for the text, between two copies of `around`. Lines break elsewhere on other screens.
 */
static const char *
pattern(struct cd_arena *arena, const char *text, const char *around)
{
	struct cd_buf out = { .arena = arena };

	cd_buf_puts(&out, around);
	while (*text) {
		size_t spaces = strspn(text, " \t\r\n\f\v");
		if (spaces > 1 || (spaces && *text != ' '))
			cd_buf_puts(&out, "\\s+");
		else
			cd_buf_printf(
			    &out, strchr("\\.^$|?*+()[]{}", *text) ? "\\%c" : "%c", *text);
		text += spaces ? spaces : 1;
	}
	cd_buf_puts(&out, around);
	return quoted(arena, cd_buf_str(&out));
}

const char *
cd_name_yaml(struct cd_arena *arena, const struct cd_name *name, int indent)
{
	const char *text = name->text ? pattern(arena, name->text, "")
	    : name->part              ? pattern(arena, name->part, ".*")
	                              : NULL;
	struct cd_list lines = { 0 };

	if (name->id)
		cd_list_add(
		    arena, &lines, cd_format(arena, "id: %s", pattern(arena, name->id, "")));
	if (name->beside)
		cd_list_add_all(arena, &lines,
		    CD_LIST("childOf:",
		        cd_format(arena, "  containsChild: %s", pattern(arena, name->beside, ""))));
	if (name->has_index)
		cd_list_add(arena, &lines, cd_format(arena, "index: %zu", name->index));
	if (name->states)
		cd_list_add_all(arena, &lines, cd_split(arena, name->states, "\n").items);
	if (!lines.count)
		return cd_format(arena, " %s\n", text);
	const char *start = cd_format(arena, "\n%*s", indent, "");
	return cd_format(arena, "%s%s%s\n", text ? cd_format(arena, "%stext: %s", start, text) : "",
	    start, cd_join(arena, lines.items, start));
}
