/* Reading values out of parsed JSON. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/json.h"

bool
cd_json_is(const struct cd_json *value, enum cd_json_kind kind)
{
	return value && value->kind == kind;
}

const struct cd_json *
cd_json_first(const struct cd_json *parent)
{
	return parent ? parent->child : NULL;
}

static bool
has_key(const struct cd_json *member, const char *key, size_t len)
{
	return member->key_len == len && member->key && !memcmp(member->key, key, len);
}

bool
cd_json_key_is(const struct cd_json *member, const char *key)
{
	return member && has_key(member, key, strlen(key));
}

const struct cd_json *
cd_json_get(const struct cd_json *object, const char *key)
{
	const struct cd_json *found = NULL;
	size_t len = strlen(key);

	CD_JSON_EACH (member, object)
		if (has_key(member, key, len))
			found = member;
	return found;
}

char *
cd_json_key(struct cd_arena *arena, const struct cd_json *member)
{
	return member && member->key ? cd_strndup(arena, member->key, member->key_len) : NULL;
}

static uint32_t
hex4(const char *digits)
{
	char copy[5] = { 0 };

	return (uint32_t)strtoul(memcpy(copy, digits, 4), NULL, 16);
}

static char *
put_utf8(char *out, uint32_t point)
{
	static const unsigned char leads[] = { 0x00, 0xc0, 0xe0, 0xf0 };
	int following = (point >= 0x80) + (point >= 0x800) + (point >= 0x10000);

	*out++ = (char)(leads[following] | point >> 6 * following);
	while (following--)
		*out++ = (char)(0x80 | (point >> 6 * following & 0x3f));
	return out;
}

/* *at is just past a backslash. The closing quote stops any look ahead. */
static uint32_t
read_escape(const char **at)
{
	static const char letters[] = "\"\\/bfnrt", meanings[] = "\"\\/\b\f\n\r\t";
	char letter = *(*at)++;

	if (letter != 'u')
		return (unsigned char)meanings[strchr(letters, letter) - letters];

	uint32_t high = hex4(*at);
	*at += 4;
	if (high < 0xd800 || high > 0xdfff)
		return high;

	uint32_t low = (*at)[0] == '\\' && (*at)[1] == 'u' ? hex4(*at + 2) : 0;
	if (high > 0xdbff || low < 0xdc00 || low > 0xdfff)
		return 0xfffd;
	*at += 6;
	return 0x10000 + ((high - 0xd800) << 10) + low - 0xdc00;
}

static char *
decode(struct cd_arena *arena, const struct cd_json *value, size_t *len)
{
	char *decoded = cd_grow(arena, NULL, 0, value->raw_len), *out = decoded;

	for (const char *at = value->raw + 1, *end = at + value->raw_len - 2; at < end;) {
		char byte = *at++;

		if (byte == '\\')
			out = put_utf8(out, read_escape(&at));
		else
			*out++ = byte;
	}
	*out = '\0';
	*len = (size_t)(out - decoded);
	return decoded;
}

const char *
cd_json_bytes(struct cd_arena *arena, const struct cd_json *value, size_t *len)
{
	*len = 0;
	if (!cd_json_is(value, CD_JSON_STRING))
		return NULL;
	*len = value->raw_len - 2;
	return value->escaped ? decode(arena, value, len) : value->raw + 1;
}

char *
cd_json_string(struct cd_arena *arena, const struct cd_json *value)
{
	return cd_json_is(value, CD_JSON_STRING) ? decode(arena, value, &(size_t){ 0 }) : NULL;
}

char *
cd_json_get_string(struct cd_arena *arena, const struct cd_json *object, const char *key)
{
	return cd_json_string(arena, cd_json_get(object, key));
}

bool
cd_json_equals(const struct cd_json *value, const char *text)
{
	struct cd_arena scratch = { 0 };
	size_t len;
	const char *bytes = cd_json_bytes(&scratch, value, &len);
	bool equal = bytes && len == strlen(text) && !memcmp(bytes, text, len);

	cd_arena_free(&scratch);
	return equal;
}

bool
cd_json_number(const struct cd_json *value, double *out)
{
	char text[400];

	if (!cd_json_is(value, CD_JSON_NUMBER) || value->raw_len >= sizeof text)
		return false;
	memcpy(text, value->raw, value->raw_len);
	text[value->raw_len] = '\0';
	return cd_parse_number(text, out);
}

/* A fraction or an exponent: exact only within the integers that a double holds. */
static bool
whole_double(const struct cd_json *value, int64_t *out)
{
	double number;

	if (!cd_json_number(value, &number) || fabs(number) >= 0x1p53 ||
	    (double)(int64_t)number != number)
		return false;
	*out = (int64_t)number;
	return true;
}

bool
cd_json_int(const struct cd_json *value, int64_t *out)
{
	if (!cd_json_is(value, CD_JSON_NUMBER))
		return false;

	int sign = *value->raw == '-' ? -1 : 1;
	int64_t sum = 0;
	for (size_t i = sign < 0; i < value->raw_len; i++) {
		int digit = value->raw[i] - '0';

		if (digit < 0 || digit > 9)
			return whole_double(value, out);
		if (__builtin_mul_overflow(sum, 10, &sum) ||
		    __builtin_add_overflow(sum, sign * digit, &sum))
			return false;
	}
	*out = sum;
	return true;
}

int64_t
cd_json_get_int(const struct cd_json *object, const char *key, int64_t otherwise)
{
	cd_json_int(cd_json_get(object, key), &otherwise);
	return otherwise;
}

bool
cd_json_true(const struct cd_json *value)
{
	return cd_json_is(value, CD_JSON_BOOL) && *value->raw == 't';
}
