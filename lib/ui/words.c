#include "ui/words.h"

#include <ctype.h>
#include <utf8proc.h>

/* Times and amounts are often set with a no-break space, which nobody types. */
static size_t
space_length(const char *text)
{
	if (*text == ' ' || (*text >= '\t' && *text <= '\r'))
		return 1;
	if (*text != '\xc2' && *text != '\xe2')
		return 0;
	return cd_after(text, "\xc2\xa0") ? 2 : cd_after(text, "\xe2\x80\xaf") ? 3 : 0;
}

const char *
cd_squeeze(struct cd_arena *arena, const char *text)
{
	const char *at = text;

	while (*at && (!space_length(at) || (*at == ' ' && at > text && at[1] && at[-1] != ' ')))
		at++;
	if (!*at)
		return text;

	char *squeezed = cd_alloc(arena, strlen(text) + 1), *out = squeezed;
	bool gap = false;
	for (at = text; *at;) {
		size_t space = space_length(at);

		if (!space && gap && out > squeezed)
			*out++ = ' ';
		if (!space)
			*out++ = *at++;
		at += space;
		gap = space > 0;
	}
	return squeezed;
}

const char *
cd_caseless(struct cd_arena *arena, const char *text)
{
	utf8proc_uint8_t *mapped;

	text = cd_squeeze(arena, text);
	if (!*text ||
	    utf8proc_map((const utf8proc_uint8_t *)text, 0, &mapped,
	        UTF8PROC_NULLTERM | UTF8PROC_STABLE | UTF8PROC_COMPOSE | UTF8PROC_CASEFOLD |
	            UTF8PROC_IGNORE) < 0)
		return text;
	text = cd_strdup(arena, (const char *)mapped);
	free(mapped);
	return text;
}

const char *
cd_bare(struct cd_arena *arena, const char *text)
{
	char *bare = cd_strdup(arena, cd_caseless(arena, text)), *out = bare;

	for (const char *at = bare; *at; at++)
		if (*at & 0x80 || isalnum((unsigned char)*at))
			*out++ = *at;
	*out = '\0';
	return bare;
}

size_t
cd_utf16_length(const char *text)
{
	size_t units = 0;

	for (const unsigned char *at = (const unsigned char *)text; *at; at++)
		units += ((*at & 0xc0) != 0x80) + (*at >= 0xf0);
	return units;
}

const char *
cd_quoted(struct cd_arena *arena, const char *text, size_t limit)
{
	struct cd_buf out = { .arena = arena };
	size_t len = strnlen(text, limit);

	while (len > 0 && (text[len] & 0xc0) == 0x80)
		len--;
	cd_json_quote(&out, text, len);
	if (text[len])
		cd_buf_printf(&out, "(+%zu chars)", cd_utf16_length(text + len));
	return out.data;
}
