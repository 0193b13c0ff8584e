/* YAML as a tree that remembers where each value stood, and the problems found in files. */
#ifndef CD_FLOW_YAML_H
#define CD_FLOW_YAML_H

#include "core/core.h"

enum {
	CD_YAML_MAX_DEPTH = 100,
	CD_YAML_MAX_VALUES = 500000, /* in one file, with every alias expanded */
};

struct cd_position {
	const char *file;
	unsigned line, column; /* from 1 */
};

struct cd_problem {
	struct cd_position place;
	const char *message;
};

struct cd_problems {
	struct cd_arena *arena;
	struct cd_problem *items;
	size_t count;
};

void cd_problem(struct cd_problems *problems, struct cd_position place, const char *format, ...)
    CD_PRINTF(3, 4);

enum cd_yaml_kind { CD_YAML_NULL, CD_YAML_SCALAR, CD_YAML_LIST, CD_YAML_MAP };

struct cd_yaml {
	enum cd_yaml_kind kind;
	bool quoted;      /* a scalar that is a string whatever it looks like */
	const char *text; /* of a scalar, as written; else NULL */
	const char *key;  /* inside a map */
	struct cd_position place, key_place;
	const struct cd_yaml *child, *next;
};

/* Parse a file's documents into one list. NULL after adding a problem. */
const struct cd_yaml *cd_yaml_parse(
    struct cd_problems *problems, const char *file, const char *text, size_t len);

/* Everything below takes NULL for an absent value. */

#define CD_YAML_EACH(item, parent) \
	for (const struct cd_yaml *item = cd_yaml_first(parent); (item); (item) = (item)->next)
const struct cd_yaml *cd_yaml_first(const struct cd_yaml *parent);

/* The member of a map with that key (the last, if it is repeated). NULL if it has no value. */
const struct cd_yaml *cd_yaml_get(const struct cd_yaml *map, const char *key);
/* The same, for the text of a scalar. */
const char *cd_yaml_text(const struct cd_yaml *map, const char *key);
/* The same, for true or false in any letter case. */
bool cd_yaml_flag(const struct cd_yaml *map, const char *key, bool otherwise);
/* A scalar, or each scalar of a list. */
struct cd_list cd_yaml_strings(struct cd_arena *arena, const struct cd_yaml *value);

/* Append a scalar to a map that is being built. */
void cd_yaml_add(struct cd_arena *arena, struct cd_yaml *map, const char *key, const char *text);
/* A new map whose only member is a copy of `value`, under `key`. */
const struct cd_yaml *cd_yaml_wrap(
    struct cd_arena *arena, const char *key, const struct cd_yaml *value);

#endif
