#include "flow/yaml.h"

#include <strings.h>
#include <yaml.h>

enum { MAX_ANCHORS = 1000 };

struct anchor {
	const char *name;
	const struct cd_yaml *value;
	size_t values; /* how many an alias of it stands for */
	int height;
};

struct reader {
	yaml_parser_t parser;
	struct cd_problems *problems;
	const char *file, *text;
	struct anchor *anchors;
	size_t anchor_count;
	size_t values;
	int deepest;
};

/* What the tree needs of a parser event. */
struct event {
	yaml_event_type_t type;
	struct cd_position place;
	const char *text, *anchor;
	bool quoted;
};

void
cd_problem(struct cd_problems *problems, struct cd_position place, const char *format, ...)
{
	struct cd_buf message = { .arena = problems->arena };
	va_list args;

	va_start(args, format);
	cd_buf_vprintf(&message, format, args);
	va_end(args);
	*CD_PUSH(problems->arena, problems->items, problems->count) =
	    (struct cd_problem){ place, cd_buf_str(&message) };
}

static bool
refuse(struct reader *reader, struct cd_position place, const char *message)
{
	cd_problem(reader->problems, place, "%s", message);
	return false;
}

static bool
syntax_error(struct reader *reader)
{
	const yaml_parser_t *parser = &reader->parser;
	struct cd_position place = { reader->file, parser->problem_mark.line + 1,
		parser->problem_mark.column + 1 };

	/* For bad bytes libyaml gives only an offset. */
	for (size_t i = 0; parser->error == YAML_READER_ERROR && i < parser->problem_offset; i++) {
		place.line += reader->text[i] == '\n';
		place.column = reader->text[i] == '\n' ? 1 : place.column + 1;
	}
	cd_problem(reader->problems, place, "invalid YAML: %s%s%s",
	    parser->problem ? parser->problem : "out of memory", parser->context ? " " : "",
	    parser->context ? parser->context : "");
	return false;
}

static bool
next_event(struct reader *reader, struct event *event)
{
	struct cd_arena *arena = reader->problems->arena;
	const yaml_char_t *anchor = NULL;
	bool whole = true;
	yaml_event_t raw;

	if (!yaml_parser_parse(&reader->parser, &raw))
		return syntax_error(reader);
	*event = (struct event){ .type = raw.type,
		.place = { reader->file, raw.start_mark.line + 1, raw.start_mark.column + 1 } };
	if (raw.type == YAML_SCALAR_EVENT) {
		event->text = cd_strdup(arena, (const char *)raw.data.scalar.value);
		event->quoted = !raw.data.scalar.plain_implicit;
		whole = strlen(event->text) == raw.data.scalar.length;
		anchor = raw.data.scalar.anchor;
	} else if (raw.type == YAML_SEQUENCE_START_EVENT) {
		anchor = raw.data.sequence_start.anchor;
	} else if (raw.type == YAML_MAPPING_START_EVENT) {
		anchor = raw.data.mapping_start.anchor;
	} else if (raw.type == YAML_ALIAS_EVENT) {
		event->text = cd_strdup(arena, (const char *)raw.data.alias.anchor);
	}
	if (anchor)
		event->anchor = cd_strdup(arena, (const char *)anchor);
	yaml_event_delete(&raw);
	return whole || refuse(reader, event->place, "text cannot hold a NUL character");
}

static bool
count_values(struct reader *reader, struct cd_position place, size_t values, int depth)
{
	reader->values += values;
	if (depth > reader->deepest)
		reader->deepest = depth;
	if (depth > CD_YAML_MAX_DEPTH)
		return refuse(reader, place, "nested more than 100 levels deep");
	if (reader->values > CD_YAML_MAX_VALUES)
		return refuse(
		    reader, place, "more than 500000 values, counting what aliases stand for");
	return true;
}

/* An alias shares its anchor's children, but counts against the limits as a copy would. */
static bool
read_alias(struct reader *reader, const struct event *event, int depth, struct cd_yaml *value)
{
	for (size_t i = reader->anchor_count; i-- > 0;) {
		const struct anchor *anchor = &reader->anchors[i];
		if (!cd_equal(anchor->name, event->text))
			continue;
		*value = *anchor->value;
		value->next = NULL;
		return count_values(reader, event->place, anchor->values, depth + anchor->height);
	}
	cd_problem(
	    reader->problems, event->place, "no anchor &%s ends before this alias", event->text);
	return false;
}

static bool read_value(struct reader *, const struct event *, int depth, struct cd_yaml *);

static bool
read_children(struct reader *reader, int depth, struct cd_yaml *parent)
{
	const struct cd_yaml **link = &parent->child;
	struct event event = { 0 }, key = { 0 };

	while (next_event(reader, &event)) {
		if (event.type == YAML_SEQUENCE_END_EVENT || event.type == YAML_MAPPING_END_EVENT ||
		    event.type == YAML_STREAM_END_EVENT)
			return true;
		if (event.type == YAML_STREAM_START_EVENT ||
		    event.type == YAML_DOCUMENT_START_EVENT ||
		    event.type == YAML_DOCUMENT_END_EVENT)
			continue;
		if (parent->kind == CD_YAML_MAP) {
			key = event;
			if (key.type != YAML_SCALAR_EVENT)
				return refuse(reader, key.place, "a key must be plain text");
			if (!next_event(reader, &event))
				return false;
		}
		struct cd_yaml *child = CD_NEW(reader->problems->arena, struct cd_yaml, 1);
		if (!read_value(reader, &event, depth + 1, child))
			return false;
		child->key = key.text;
		child->key_place = key.text ? key.place : child->place;
		*link = child;
		link = &child->next;
	}
	return false;
}

static bool
read_value(struct reader *reader, const struct event *event, int depth, struct cd_yaml *value)
{
	size_t values_before = reader->values;
	int deepest_before = reader->deepest;

	if (event->type == YAML_ALIAS_EVENT)
		return read_alias(reader, event, depth, value);
	reader->deepest = depth;
	if (!count_values(reader, event->place, 1, depth))
		return false;
	value->place = event->place;
	if (event->type != YAML_SCALAR_EVENT) {
		value->kind = event->type == YAML_MAPPING_START_EVENT ? CD_YAML_MAP : CD_YAML_LIST;
		if (!read_children(reader, depth, value))
			return false;
	} else if (event->quoted || cd_index_of(CD_LIST("", "~", "null"), event->text) < 0) {
		value->kind = CD_YAML_SCALAR;
		value->text = event->text;
		value->quoted = event->quoted;
	}
	if (event->anchor)
		*CD_PUSH(reader->problems->arena, reader->anchors, reader->anchor_count) =
		    (struct anchor){ event->anchor, value, reader->values - values_before,
			    reader->deepest - depth };
	if (deepest_before > reader->deepest)
		reader->deepest = deepest_before;
	return reader->anchor_count <= MAX_ANCHORS ||
	    refuse(reader, event->place, "more than 1000 anchors");
}

const struct cd_yaml *
cd_yaml_parse(struct cd_problems *problems, const char *file, const char *text, size_t len)
{
	struct reader reader = { .problems = problems, .file = file, .text = text };
	struct cd_yaml *documents = CD_NEW(problems->arena, struct cd_yaml, 1);

	*documents = (struct cd_yaml){ .kind = CD_YAML_LIST, .place = { file, 1, 1 } };
	if (!yaml_parser_initialize(&reader.parser)) {
		refuse(&reader, documents->place, "out of memory");
		return NULL;
	}
	yaml_parser_set_input_string(&reader.parser, (const unsigned char *)text, len);
	bool ok = read_children(&reader, 0, documents);
	yaml_parser_delete(&reader.parser);
	return ok ? documents : NULL;
}

const struct cd_yaml *
cd_yaml_first(const struct cd_yaml *parent)
{
	return parent ? parent->child : NULL;
}

const struct cd_yaml *
cd_yaml_get(const struct cd_yaml *map, const char *key)
{
	const struct cd_yaml *found = NULL;

	CD_YAML_EACH(member, map)
	if (cd_equal(member->key, key))
		found = member;
	return found && found->kind != CD_YAML_NULL ? found : NULL;
}

const char *
cd_yaml_text(const struct cd_yaml *map, const char *key)
{
	const struct cd_yaml *value = cd_yaml_get(map, key);
	return value ? value->text : NULL;
}

bool
cd_yaml_flag(const struct cd_yaml *map, const char *key, bool otherwise)
{
	const char *text = cd_yaml_text(map, key);
	return text ? strcasecmp(text, "true") == 0 : otherwise;
}

struct cd_list
cd_yaml_strings(struct cd_arena *arena, const struct cd_yaml *value)
{
	struct cd_list strings = { 0 };

	if (value && value->text)
		cd_list_add(arena, &strings, value->text);
	CD_YAML_EACH(item, value)
	if (item->text)
		cd_list_add(arena, &strings, item->text);
	return strings;
}

const struct cd_yaml *
cd_yaml_wrap(struct cd_arena *arena, const char *key, const struct cd_yaml *value)
{
	struct cd_yaml *pair = CD_NEW(arena, struct cd_yaml, 2);

	pair[1] = *value;
	pair[1].key = key;
	pair[1].next = NULL;
	pair[0] = (struct cd_yaml){ .kind = CD_YAML_MAP, .place = value->place, .child = &pair[1] };
	return pair;
}

void
cd_yaml_add(struct cd_arena *arena, struct cd_yaml *map, const char *key, const char *text)
{
	struct cd_yaml *member = CD_NEW(arena, struct cd_yaml, 1);
	const struct cd_yaml **link = &map->child;

	*member = (struct cd_yaml){ CD_YAML_SCALAR, true, text, key, map->place, map->place };
	while (*link)
		link = &((struct cd_yaml *)*link)->next;
	*link = member;
}
