/* Writing JSON. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/json.h"

static void
put_escape(struct cd_buf *out, unsigned char byte)
{
	static const char meanings[] = "\"\\\n\r\t", letters[] = "\"\\nrt";
	const char *known = byte ? strchr(meanings, byte) : NULL;

	if (known)
		cd_buf_add(out, (char[]){ '\\', letters[known - meanings] }, 2);
	else if (byte < ' ')
		cd_buf_printf(out, "\\u%04x", byte);
	else
		cd_buf_puts(out, "\xef\xbf\xbd");
}

void
cd_json_quote(struct cd_buf *out, const char *text, size_t len)
{
	size_t copied = 0;

	cd_buf_putc(out, '"');
	for (size_t at = 0; at < len;) {
		unsigned char byte = (unsigned char)text[at];
		size_t plain = byte < 0x80 ? byte >= ' ' && byte != '"' && byte != '\\'
		                           : cd_utf8_char(text + at, len - at);

		at += plain;
		if (plain)
			continue;
		cd_buf_add(out, text + copied, at - copied);
		put_escape(out, byte);
		copied = ++at;
	}
	if (copied < len)
		cd_buf_add(out, text + copied, len - copied);
	cd_buf_putc(out, '"');
}

void
cd_json_comma(struct cd_buf *out)
{
	if (out->len && out->data[out->len - 1] != '[' && out->data[out->len - 1] != '{')
		cd_buf_putc(out, ',');
}

void
cd_json_compact(struct cd_buf *out, const struct cd_json *value)
{
	if (!value) {
		cd_buf_puts(out, "null");
		return;
	}

	char *start = cd_buf_reserve(out, value->raw_len), *end = start;
	bool in_string = false;
	for (size_t i = 0; i < value->raw_len; i++) {
		char byte = value->raw[i];

		if (in_string || (unsigned char)byte > ' ')
			*end++ = byte;
		if (byte == '\\')
			*end++ = value->raw[++i];
		in_string ^= byte == '"';
	}
	cd_buf_resize(out, out->len + (size_t)(end - start));
}

static void
put_int(struct cd_buf *out, int64_t value)
{
	char digits[20], *start = digits + sizeof digits;
	uint64_t rest = value < 0 ? -(uint64_t)value : (uint64_t)value;

	do
		*--start = (char)('0' + rest % 10);
	while (rest /= 10);
	if (value < 0)
		*--start = '-';
	cd_buf_add(out, start, (size_t)(digits + sizeof digits - start));
}

static void
put_number(struct cd_buf *out, double value)
{
	char text[32];

	snprintf(text, sizeof text, "%.15g", value);
	if (strtod(text, NULL) != value)
		snprintf(text, sizeof text, "%.17g", value);
	cd_buf_puts(out, isfinite(value) ? text : "null");
}

static void
put_strings(struct cd_buf *out, const char *const *items)
{
	cd_buf_putc(out, '[');
	for (; items && *items; items++) {
		cd_json_comma(out);
		cd_json_quote(out, *items, strlen(*items));
	}
	cd_buf_putc(out, ']');
}

static void
put_value(struct cd_buf *out, const struct cd_field *field)
{
	switch (field->kind) {
	case CD_FIELD_STRING:
		cd_json_quote(out, field->pointer, strlen(field->pointer));
		break;
	case CD_FIELD_BYTES:
		cd_json_quote(out, field->pointer, (size_t)field->integer);
		break;
	case CD_FIELD_INT:
		put_int(out, field->integer);
		break;
	case CD_FIELD_NUMBER:
		put_number(out, field->number);
		break;
	case CD_FIELD_BOOL:
		cd_buf_puts(out, field->integer ? "true" : "false");
		break;
	case CD_FIELD_RAW:
		cd_buf_puts(out, field->pointer);
		break;
	case CD_FIELD_VALUE:
		cd_json_compact(out, field->pointer);
		break;
	case CD_FIELD_STRINGS:
		put_strings(out, field->pointer);
		break;
	default:
		cd_json_object(out, field->pointer);
	}
}

static bool
is_written(const struct cd_field *field)
{
	enum cd_field_kind kind = field->kind;

	if (kind == CD_FIELD_SKIP || kind == CD_FIELD_TEXT)
		return false;
	return field->pointer || kind == CD_FIELD_INT || kind == CD_FIELD_NUMBER ||
	    kind == CD_FIELD_BOOL || kind == CD_FIELD_STRINGS;
}

void
cd_json_members(struct cd_buf *out, const struct cd_field *fields)
{
	for (; fields && fields->kind != CD_FIELD_END; fields++) {
		if (!is_written(fields))
			continue;
		cd_json_comma(out);
		cd_json_quote(out, fields->key, strlen(fields->key));
		cd_buf_putc(out, ':');
		put_value(out, fields);
	}
}

void
cd_json_object(struct cd_buf *out, const struct cd_field *fields)
{
	cd_buf_putc(out, '{');
	cd_json_members(out, fields);
	cd_buf_putc(out, '}');
}
