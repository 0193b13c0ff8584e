#include "ui/layout.h"

#include <string.h>
#include <utf8proc.h>

/* Longer words are addresses and ids, which have to break somewhere. */
enum { LONGEST_WORD = 30, ZERO_WIDTH_JOINER = 0x200d };

struct glyph {
	int32_t code;
	const char *at;
	struct cd_rect box;
	bool counts; /* it takes room of its own wherever it is drawn */
};

/* Scripts in which a line may end between any two letters: from Thai to Myanmar, Khmer, and from
 * the CJK radicals on. */
static bool
breaks_freely(int32_t code)
{
	return (code >= 0xe00 && code < 0x10a0) || (code >= 0x1780 && code < 0x1800) ||
	    code >= 0x2e80;
}

static bool
is_word_part(int32_t code)
{
	char kind = *utf8proc_category_string(code);

	return (kind == 'L' || kind == 'N') && !breaks_freely(code);
}

static size_t
read_glyphs(struct cd_arena *arena, const struct cd_node *node, struct glyph **glyphs)
{
	const char *at = node->text;
	size_t count = 0;
	bool joined = false;

	*glyphs = NULL;
	for (size_t unit = 0; *at && unit < node->character_count;) {
		int32_t code;
		utf8proc_ssize_t len = utf8proc_iterate((const utf8proc_uint8_t *)at, -1, &code);

		if (len <= 0)
			break;

		char kind = *utf8proc_category_string(code);
		*CD_PUSH(arena, *glyphs, count) = (struct glyph){ code, at, node->characters[unit],
			!joined && (kind == 'L' || kind == 'N' || kind == 'P') };
		joined = kind == 'M' || code == ZERO_WIDTH_JOINER;
		at += len;
		unit += code > 0xffff ? 2 : 1;
	}
	return count;
}

/* The word around a break, or NULL if it is one that may be broken. */
static const char *
word_at(struct cd_arena *arena, const char *text, const char *at)
{
	const char *start = at;

	while (start > text && !strchr(" \n", start[-1]))
		start--;

	size_t len = strcspn(start, " \n"), characters = 0;
	const char *word = cd_strndup(arena, start, len);
	for (size_t i = 0; i < len; i++)
		characters += (word[i] & 0xc0) != 0x80;
	return characters > LONGEST_WORD || strpbrk(word, "/@") ? NULL : word;
}

static struct cd_rect
around(struct cd_rect a, struct cd_rect b)
{
	return (struct cd_rect){ a.left < b.left ? a.left : b.left, a.top < b.top ? a.top : b.top,
		a.right > b.right ? a.right : b.right, a.bottom > b.bottom ? a.bottom : b.bottom };
}

struct cd_drawn_text
cd_drawn_text(struct cd_arena *arena, const struct cd_node *node)
{
	struct cd_drawn_text drawn = { .ink = node->bounds };
	struct glyph *glyphs;
	const struct glyph *last = NULL;
	size_t count = read_glyphs(arena, node, &glyphs);
	int flat = 0; /* a run of characters with no width */

	for (const struct glyph *glyph = glyphs; count--; glyph++) {
		struct cd_rect box = glyph->box;

		if (cd_rect_empty(box)) {
			bool is_flat = box.left == box.right && box.top < box.bottom;
			flat += glyph->counts && is_flat;
			drawn.cut += glyph->counts && !is_flat;
			continue;
		}
		/* A ligature gives its later letters no width either, but has at most two of them.
		 */
		drawn.ellipsized += flat > 2 ? flat : 0;
		flat = 0;
		if (!last || box.top >= cd_rect_centre(last->box).y) {
			drawn.lines++;
			if (last && last + 1 == glyph && is_word_part(last->code) &&
			    is_word_part(glyph->code) && !drawn.broken_word)
				drawn.broken_word = word_at(arena, node->text, glyph->at);
		}
		drawn.ink = last ? around(drawn.ink, box) : box;
		drawn.shown++;
		last = glyph;
	}
	drawn.ellipsized += flat > 1 ? flat : 0;
	return drawn;
}
