/* JSON: a strict reader (RFC 8259, valid UTF-8, bounded depth) and a writer. */
#ifndef CD_JSON_H
#define CD_JSON_H

#include "core/buf.h"
#include "core/text.h"

enum { CD_JSON_MAX_DEPTH = 256 };

enum cd_json_kind {
	CD_JSON_NULL = 1,
	CD_JSON_BOOL,
	CD_JSON_NUMBER,
	CD_JSON_STRING,
	CD_JSON_ARRAY,
	CD_JSON_OBJECT,
};

/* A value. It points into the parsed text, which must outlive it. */
struct cd_json {
	const char *raw; /* its source text, quotes and brackets included; no NUL follows */
	const char *key; /* its decoded name, inside an object; no NUL follows */
	const struct cd_json *child, *next;
	uint32_t raw_len, key_len;
	uint32_t count; /* of children */
	uint8_t kind;   /* enum cd_json_kind */
	bool escaped;   /* a string with a backslash in it */
};

struct cd_json_error {
	const char *cause;
	size_t offset;
};

/* Parse one document of under 2 GiB. On failure, returns NULL and fills `error` if given. */
const struct cd_json *cd_json_parse(
    struct cd_arena *arena, const char *text, size_t len, struct cd_json_error *error);

/* Everything below takes NULL for an absent value. */

/* Loop over the elements of an array or the members of an object. */
#define CD_JSON_EACH(item, parent) \
	for (const struct cd_json *item = cd_json_first(parent); (item); (item) = (item)->next)
const struct cd_json *cd_json_first(const struct cd_json *parent);

bool cd_json_is(const struct cd_json *value, enum cd_json_kind kind);
/* The member with that name (the last, if it is repeated), or NULL. */
const struct cd_json *cd_json_get(const struct cd_json *object, const char *key);
bool cd_json_key_is(const struct cd_json *member, const char *key);
char *cd_json_key(struct cd_arena *arena, const struct cd_json *member);

/* A decoded copy of a string, or NULL for anything else. A lone surrogate becomes U+FFFD. */
char *cd_json_string(struct cd_arena *arena, const struct cd_json *value);
/* The same without a final NUL, and without a copy unless the string has escapes. */
const char *cd_json_bytes(struct cd_arena *arena, const struct cd_json *value, size_t *len);
char *cd_json_get_string(struct cd_arena *arena, const struct cd_json *object, const char *key);
bool cd_json_equals(const struct cd_json *value, const char *text);

/* False unless the value is a whole number that fits exactly (7, 7.0 or 7e0); a number. */
bool cd_json_int(const struct cd_json *value, int64_t *out);
bool cd_json_number(const struct cd_json *value, double *out);
int64_t cd_json_get_int(const struct cd_json *object, const char *key, int64_t otherwise);
bool cd_json_true(const struct cd_json *value);

/* A quoted string. Bytes that are not UTF-8 become U+FFFD. */
void cd_json_quote(struct cd_buf *out, const char *text, size_t len);
/* A value without white space. Numbers and strings keep their spelling. */
void cd_json_compact(struct cd_buf *out, const struct cd_json *value);
/* A comma, unless the buffer is empty or ends in '[' or '{'. */
void cd_json_comma(struct cd_buf *out);

enum cd_field_kind {
	CD_FIELD_END,
	CD_FIELD_SKIP,
	CD_FIELD_STRING,
	CD_FIELD_BYTES,
	CD_FIELD_INT,
	CD_FIELD_NUMBER,
	CD_FIELD_BOOL,
	CD_FIELD_RAW,
	CD_FIELD_VALUE,
	CD_FIELD_STRINGS,
	CD_FIELD_OBJECT,
	CD_FIELD_TEXT,
};

/* A member to write. One whose pointer is NULL is left out. */
struct cd_field {
	enum cd_field_kind kind;
	const char *key;
	const void *pointer;
	int64_t integer;
	double number;
};

#define CD_FIELD(k, name, ...) \
	((struct cd_field){ .kind = CD_FIELD_##k, .key = (name), __VA_ARGS__ })
#define CD_STR(key, text) CD_FIELD(STRING, key, .pointer = (text))
#define CD_STRN(key, text, len) CD_FIELD(BYTES, key, .pointer = (text), .integer = (int64_t)(len))
#define CD_INT(key, value) CD_FIELD(INT, key, .integer = (int64_t)(value))
#define CD_NUM(key, value) CD_FIELD(NUMBER, key, .number = (value))
#define CD_BOOL(key, value) CD_FIELD(BOOL, key, .integer = !!(value))
#define CD_RAW(key, json_text) CD_FIELD(RAW, key, .pointer = (json_text)) /* already JSON */
#define CD_VALUE(key, value) CD_FIELD(VALUE, key, .pointer = (value))     /* a struct cd_json */
#define CD_STRS(key, items) CD_FIELD(STRINGS, key, .pointer = (items))    /* NULL gives [] */
#define CD_OBJ(key, ...) CD_FIELD(OBJECT, key, .pointer = CD_FIELDS(__VA_ARGS__))
#define CD_IF(condition, field) ((condition) ? (field) : (struct cd_field){ CD_FIELD_SKIP })
#define CD_FLAG(key, value) CD_IF(value, CD_BOOL(key, true)) /* written only when true */
#define CD_FIELDS(...) ((const struct cd_field[]){ __VA_ARGS__, { CD_FIELD_END } })

/* Write {members}; write members into an object that is open, with commas as needed. */
void cd_json_object(struct cd_buf *out, const struct cd_field *fields);
void cd_json_members(struct cd_buf *out, const struct cd_field *fields);

#endif
