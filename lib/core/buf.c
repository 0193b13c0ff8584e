#include "core/buf.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

char *
cd_buf_reserve(struct cd_buf *buf, size_t more)
{
	if (!buf->data || more >= buf->cap - buf->len) {
		size_t cap = buf->cap < 32 ? 64 : buf->cap * 2;

		if (cap <= buf->len + more)
			cap = buf->len + more + 1;
		buf->data = buf->arena ? cd_grow(buf->arena, buf->data, buf->cap, cap)
		                       : cd_realloc(buf->data, cap);
		buf->cap = cap;
		buf->data[buf->len] = '\0';
	}
	return buf->data + buf->len;
}

void
cd_buf_resize(struct cd_buf *buf, size_t len)
{
	buf->len = len;
	if (buf->data)
		buf->data[len] = '\0';
}

void
cd_buf_add(struct cd_buf *buf, const void *bytes, size_t len)
{
	char *end = cd_buf_reserve(buf, len);

	if (len)
		memcpy(end, bytes, len);
	cd_buf_resize(buf, buf->len + len);
}

void
cd_buf_puts(struct cd_buf *buf, const char *text)
{
	cd_buf_add(buf, text, strlen(text));
}

void
cd_buf_putc(struct cd_buf *buf, char byte)
{
	*cd_buf_reserve(buf, 1) = byte;
	cd_buf_resize(buf, buf->len + 1);
}

void
cd_buf_vprintf(struct cd_buf *buf, const char *format, va_list args)
{
	char *end = cd_buf_reserve(buf, 0);
	size_t room = buf->cap - buf->len;
	va_list again;

	va_copy(again, args);
	int len = vsnprintf(end, room, format, args);
	if (len < 0)
		len = 0;
	else if ((size_t)len >= room)
		vsnprintf(cd_buf_reserve(buf, (size_t)len), (size_t)len + 1, format, again);
	va_end(again);
	cd_buf_resize(buf, buf->len + (size_t)len);
}

void
cd_buf_printf(struct cd_buf *buf, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	cd_buf_vprintf(buf, format, args);
	va_end(args);
}

void
cd_buf_consume(struct cd_buf *buf, size_t len)
{
	if (!len)
		return;
	memmove(buf->data, buf->data + len, buf->len - len);
	cd_buf_resize(buf, buf->len - len);
}

char *
cd_buf_str(struct cd_buf *buf)
{
	return cd_buf_reserve(buf, 0) - buf->len;
}

void
cd_buf_free(struct cd_buf *buf)
{
	if (!buf->arena)
		free(buf->data);
	*buf = (struct cd_buf){ .arena = buf->arena };
}
