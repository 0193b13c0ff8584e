#include "core/markup.h"

#include <string.h>

#include "core/text.h"

void
cd_markup_text(struct cd_buf *out, const char *text)
{
	for (const char *at = text, *end = text ? text + strlen(text) : NULL; at < end;) {
		size_t len = cd_utf8_char(at, (size_t)(end - at));
		bool noncharacter =
		    len == 3 && !memcmp(at, "\xef\xbf", 2) && (at[2] & 0xfe) == 0xbe;

		if (strchr("<>&\"'\n\r\t", *at))
			cd_buf_printf(out, "&#%d;", *at);
		else if (!len || (unsigned char)*at < ' ' || noncharacter)
			cd_buf_puts(out, "\xef\xbf\xbd");
		else
			cd_buf_add(out, at, len);
		at += len ? len : 1;
	}
}

void
cd_markup(struct cd_buf *out, const char *markup, ...)
{
	va_list args;

	va_start(args, markup);
	for (const char *slot; (slot = strstr(markup, "%s")); markup = slot + 2) {
		cd_buf_add(out, markup, (size_t)(slot - markup));
		cd_markup_text(out, va_arg(args, const char *));
	}
	va_end(args);
	cd_buf_puts(out, markup);
}
