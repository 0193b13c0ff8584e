/* Comparing and showing the texts of a screen. */
#ifndef CD_UI_WORDS_H
#define CD_UI_WORDS_H

#include "core/core.h"

/* Text with each run of white space as one space, and none at its ends. May return `text`. */
const char *cd_squeeze(struct cd_arena *arena, const char *text);
/* The same with its case folded and its accents composed. */
const char *cd_caseless(struct cd_arena *arena, const char *text);
/* Its letters, digits and symbols alone, folded: what a formatting field leaves unchanged. */
const char *cd_bare(struct cd_arena *arena, const char *text);
/* Its length as Java counts it. */
size_t cd_utf16_length(const char *text);
/* As a JSON string. Past `limit` bytes it is cut, and what follows says by how much. */
const char *cd_quoted(struct cd_arena *arena, const char *text, size_t limit);

#endif
