#include "core/text.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/buf.h"

void
cd_list_add(struct cd_arena *arena, struct cd_list *list, const char *item)
{
	list->items = cd_push(arena, list->items, list->count + 1, sizeof *list->items);
	list->items[list->count++] = item;
}

void
cd_list_add_all(struct cd_arena *arena, struct cd_list *list, const char *const *items)
{
	for (; items && *items; items++)
		cd_list_add(arena, list, *items);
}

int
cd_index_of(const char *const *items, const char *text)
{
	for (int i = 0; items && items[i]; i++)
		if (cd_equal(items[i], text))
			return i;
	return -1;
}

size_t
cd_edit_distance(const char *a, const char *b)
{
	enum { COMPARED = 64 };
	size_t a_len = strnlen(a, COMPARED), b_len = strnlen(b, COMPARED),
	       row[COMPARED + 1] = { 0 };

	for (size_t j = 0; j <= b_len; j++)
		row[j] = j;
	for (size_t i = 0; i < a_len; i++) {
		size_t diagonal = row[0]++;

		for (size_t j = 0; j < b_len; j++) {
			bool differs = tolower((unsigned char)a[i]) != tolower((unsigned char)b[j]);
			size_t replaced = diagonal + differs;
			size_t shifted = 1 + (row[j] < row[j + 1] ? row[j] : row[j + 1]);

			diagonal = row[j + 1];
			row[j + 1] = replaced < shifted ? replaced : shifted;
		}
	}
	return row[b_len];
}

const char *
cd_nearest(const char *const *items, const char *text)
{
	const char *nearest = NULL;
	size_t too_far = 2 + (strlen(text) + 1) / 5;

	for (; items && *items; items++) {
		size_t distance = cd_edit_distance(*items, text);

		if (distance < too_far) {
			too_far = distance;
			nearest = *items;
		}
	}
	return nearest;
}

char *
cd_join(struct cd_arena *arena, const char *const *items, const char *separator)
{
	struct cd_buf out = { .arena = arena };

	for (size_t i = 0; items && items[i]; i++) {
		cd_buf_puts(&out, i ? separator : "");
		cd_buf_puts(&out, items[i]);
	}
	return cd_buf_str(&out);
}

struct cd_list
cd_split(struct cd_arena *arena, const char *text, const char *separators)
{
	struct cd_list pieces = { 0 };

	while (*(text += strspn(text, separators))) {
		size_t len = strcspn(text, separators);

		cd_list_add(arena, &pieces, cd_strndup(arena, text, len));
		text += len;
	}
	return pieces;
}

char *
cd_strndup(struct cd_arena *arena, const char *text, size_t len)
{
	char *copy = cd_grow(arena, NULL, 0, len + 1);

	if (len)
		memcpy(copy, text, len);
	copy[len] = '\0';
	return copy;
}

char *
cd_strdup(struct cd_arena *arena, const char *text)
{
	return cd_strndup(arena, text, strlen(text));
}

char *
cd_format(struct cd_arena *arena, const char *format, ...)
{
	struct cd_buf out = { .arena = arena };
	va_list args;

	va_start(args, format);
	cd_buf_vprintf(&out, format, args);
	va_end(args);
	return cd_buf_str(&out);
}

char *
cd_trim(struct cd_arena *arena, const char *text)
{
	while (isspace((unsigned char)*text))
		text++;

	size_t len = strlen(text);
	while (len && isspace((unsigned char)text[len - 1]))
		len--;
	return cd_strndup(arena, text, len);
}

bool
cd_equal(const char *a, const char *b)
{
	return a && b && !strcmp(a, b);
}

const char *
cd_after(const char *text, const char *prefix)
{
	size_t len = strlen(prefix);

	return strncmp(text, prefix, len) ? NULL : text + len;
}

bool
cd_ends_with(const char *text, const char *suffix)
{
	size_t len = strlen(text), suffix_len = strlen(suffix);

	return len >= suffix_len && !strcmp(text + len - suffix_len, suffix);
}

bool
cd_parse_int(const char *text, int64_t *value)
{
	char *end;

	errno = 0;
	long long parsed = strtoll(text, &end, 10);
	if (errno || end == text || *end || isspace((unsigned char)*text))
		return false;
	*value = parsed;
	return true;
}

bool
cd_parse_number(const char *text, double *value)
{
	char *end;
	double parsed = strtod(text, &end);

	/* strtod also takes hexadecimal, "inf" and "nan". */
	if (end == text || *end || text[strspn(text, "0123456789+-.eE")] || !isfinite(parsed))
		return false;
	*value = parsed;
	return true;
}

size_t
cd_utf8_char(const char *text, size_t len)
{
	const unsigned char *bytes = (const unsigned char *)text;
	unsigned char lead = bytes[0];

	if (lead < 0x80)
		return 1;

	/* The second byte's range rules out overlong forms, surrogates and values past U+10FFFF. */
	size_t size = lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;
	unsigned char low = lead == 0xe0 ? 0xa0 : lead == 0xf0 ? 0x90 : 0x80;
	unsigned char high = lead == 0xed ? 0x9f : lead == 0xf4 ? 0x8f : 0xbf;
	if (lead < 0xc2 || lead > 0xf4 || size > len || bytes[1] < low || bytes[1] > high)
		return 0;
	for (size_t i = 2; i < size; i++)
		if ((bytes[i] & 0xc0) != 0x80)
			return 0;
	return size;
}

bool
cd_utf8_valid(const char *text, size_t len)
{
	for (size_t at = 0, size; at < len; at += size) {
		size = cd_utf8_char(text + at, len - at);
		if (!size)
			return false;
	}
	return true;
}

const char *
cd_env(const char *name)
{
	const char *value = getenv(name);

	return value && *value ? value : NULL;
}
