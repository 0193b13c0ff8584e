/* Quoting for a POSIX shell, on the device or on the host. */
#include <string.h>

#include "core/buf.h"
#include "core/text.h"

const char *
cd_quote(struct cd_arena *arena, const char *word)
{
	static const char plain[] =
	    "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+./:@%";
	struct cd_buf quoted = { .arena = arena };

	if (*word && !word[strspn(word, plain)])
		return word;
	cd_buf_putc(&quoted, '\'');
	for (; *word; word++)
		cd_buf_add(&quoted, *word == '\'' ? "'\\''" : word, *word == '\'' ? 4 : 1);
	cd_buf_putc(&quoted, '\'');
	return quoted.data;
}

const char *
cd_quote_argv(struct cd_arena *arena, const char *const *argv)
{
	struct cd_list words = { 0 };

	for (; argv && *argv; argv++)
		cd_list_add(arena, &words, cd_quote(arena, *argv));
	return cd_join(arena, words.items, " ");
}
