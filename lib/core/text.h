/* Strings and lists of strings. */
#ifndef CD_TEXT_H
#define CD_TEXT_H

#include <stdbool.h>
#include <stdint.h>

#include "core/arena.h"

/* Zeroed when empty; otherwise items[count] is NULL, so that it can serve as an argv. */
struct cd_list {
	const char **items;
	size_t count;
};

/* A NULL-terminated array of strings. */
#define CD_LIST(...) ((const char *const[]){ __VA_ARGS__, NULL })

void cd_list_add(struct cd_arena *arena, struct cd_list *list, const char *item);
void cd_list_add_all(struct cd_arena *arena, struct cd_list *list, const char *const *items);

/* Position of `text` in a NULL-terminated array (which may itself be NULL), or -1. */
int cd_index_of(const char *const *items, const char *text);
/* The item that `text` is most likely a misspelling of, or NULL. */
const char *cd_nearest(const char *const *items, const char *text);
/* Edits between the first 64 bytes of two strings, ignoring ASCII case. */
size_t cd_edit_distance(const char *a, const char *b);

char *cd_join(struct cd_arena *arena, const char *const *items, const char *separator);
/* Split at any of the separators, dropping empty pieces. */
struct cd_list cd_split(struct cd_arena *arena, const char *text, const char *separators);

char *cd_strdup(struct cd_arena *arena, const char *text);
/* Copy exactly `len` bytes and add a NUL. */
char *cd_strndup(struct cd_arena *arena, const char *text, size_t len);
char *cd_format(struct cd_arena *arena, const char *format, ...) CD_PRINTF(2, 3);
/* A copy without leading and trailing white space. */
char *cd_trim(struct cd_arena *arena, const char *text);

/* One word, or an argv as one command line, that a POSIX shell reads back unchanged. */
const char *cd_quote(struct cd_arena *arena, const char *word);
const char *cd_quote_argv(struct cd_arena *arena, const char *const *argv);

/* True when both are strings and equal. */
bool cd_equal(const char *a, const char *b);
/* What follows `prefix` in `text`, or NULL if it does not start so. */
const char *cd_after(const char *text, const char *prefix);
bool cd_ends_with(const char *text, const char *suffix);

/* The whole text must be one decimal number that fits. */
bool cd_parse_int(const char *text, int64_t *value);
bool cd_parse_number(const char *text, double *value);

/* Length of the valid UTF-8 character that starts these `len` (> 0) bytes, or 0. */
size_t cd_utf8_char(const char *text, size_t len);
bool cd_utf8_valid(const char *text, size_t len);

/* An environment variable; NULL when it is unset or empty. */
const char *cd_env(const char *name);

#endif
