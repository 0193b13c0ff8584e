/* A growing byte buffer. */
#ifndef CD_BUF_H
#define CD_BUF_H

#include <stdarg.h>

#include "core/arena.h"

/* Start with { .arena = job->arena }. With no arena it is on the heap and needs cd_buf_free. */
struct cd_buf {
	struct cd_arena *arena;
	char *data; /* NULL until first used, then always NUL-terminated */
	size_t len;
	size_t cap;
};

void cd_buf_add(struct cd_buf *buf, const void *bytes, size_t len);
void cd_buf_puts(struct cd_buf *buf, const char *text);
void cd_buf_putc(struct cd_buf *buf, char byte);
void cd_buf_printf(struct cd_buf *buf, const char *format, ...) CD_PRINTF(2, 3);
void cd_buf_vprintf(struct cd_buf *buf, const char *format, va_list args) CD_PRINTF(2, 0);

/* Make room for `more` bytes and return where they go; then call cd_buf_resize. */
char *cd_buf_reserve(struct cd_buf *buf, size_t more) __attribute__((returns_nonnull));
/* Cut the buffer to `len` bytes, or extend it over bytes written into reserved room. */
void cd_buf_resize(struct cd_buf *buf, size_t len);
/* Remove the first `len` bytes. */
void cd_buf_consume(struct cd_buf *buf, size_t len);

/* The contents as a string; "" when nothing was added. */
char *cd_buf_str(struct cd_buf *buf) __attribute__((returns_nonnull));
void cd_buf_free(struct cd_buf *buf);

#endif
