#include "ui/picture.h"

#include <stb_image.h>
#include <stb_image_resize.h>
#include <stb_image_write.h>
#include <stdio.h>

enum { CHANNELS = 3, DARKEST = 8, DIGIT_WIDTH = 3, DIGIT_HEIGHT = 5, EDGE_PER_DOT = 330 };

static size_t
byte_count(const struct cd_picture *picture)
{
	return (size_t)picture->width * (size_t)picture->height * CHANNELS;
}

bool
cd_picture_decode(struct cd_job *job, const void *bytes, size_t len, struct cd_picture *picture)
{
	unsigned char *rgb = stbi_load_from_memory(
	    bytes, (int)len, &picture->width, &picture->height, NULL, CHANNELS);

	if (!rgb)
		return cd_fail(job, CD_E_UNEXPECTED, "cd-shot", "the screenshot is damaged: %s",
		    stbi_failure_reason());
	picture->rgb = memcpy(cd_alloc(job->arena, byte_count(picture)), rgb, byte_count(picture));
	stbi_image_free(rgb);
	return true;
}

static void
collect(void *out, void *bytes, int len)
{
	cd_buf_add(out, bytes, (size_t)len);
}

const void *
cd_picture_encode(struct cd_arena *arena, const struct cd_picture *picture, bool jpeg, size_t *len)
{
	struct cd_buf out = { .arena = arena };

	if (jpeg)
		stbi_write_jpg_to_func(collect, &out, picture->width, picture->height, CHANNELS,
		    picture->rgb, CD_JPEG_QUALITY);
	else
		stbi_write_png_to_func(
		    collect, &out, picture->width, picture->height, CHANNELS, picture->rgb, 0);
	*len = out.len;
	return cd_buf_str(&out);
}

static int
scaled(int length, double scale)
{
	return length * scale < 1 ? 1 : (int)(length * scale + 0.5);
}

static int
longest_edge(const struct cd_picture *picture)
{
	return picture->width > picture->height ? picture->width : picture->height;
}

void
cd_picture_shrink(struct cd_arena *arena, struct cd_picture *picture, int max_edge)
{
	if (max_edge <= 0 || max_edge >= longest_edge(picture))
		return;

	double scale = (double)max_edge / longest_edge(picture);
	struct cd_picture small = { NULL, scaled(picture->width, scale),
		scaled(picture->height, scale) };
	small.rgb = cd_alloc(arena, byte_count(&small));
	stbir_resize_uint8(picture->rgb, picture->width, picture->height, 0, small.rgb, small.width,
	    small.height, 0, CHANNELS);
	*picture = small;
}

bool
cd_picture_is_black(const struct cd_picture *picture)
{
	for (size_t i = 0; i < byte_count(picture); i++)
		if (picture->rgb[i] >= DARKEST)
			return false;
	return true;
}

static void
fill(struct cd_picture *picture, struct cd_rect rect, const unsigned char colour[CHANNELS])
{
	rect = cd_rect_overlap(rect, (struct cd_rect){ 0, 0, picture->width, picture->height });
	for (int y = rect.top; y < rect.bottom; y++)
		for (int x = rect.left; x < rect.right; x++)
			memcpy(
			    &picture
			         ->rgb[((size_t)y * (size_t)picture->width + (size_t)x) * CHANNELS],
			    colour, CHANNELS);
}

static void
draw_digit(struct cd_picture *picture, struct cd_point corner, int digit, int dot)
{
	/* Five rows of three dots, an octal digit a row. */
	static const unsigned shapes[] = { 075557, 026227, 071747, 071717, 055711, 074717, 074757,
		071122, 075757, 075717 };
	static const unsigned char white[] = { 255, 255, 255 };

	for (int i = 0; i < DIGIT_WIDTH * DIGIT_HEIGHT; i++) {
		int x = corner.x + i % DIGIT_WIDTH * dot, y = corner.y + i / DIGIT_WIDTH * dot;

		if (shapes[digit] >> (DIGIT_WIDTH * DIGIT_HEIGHT - 1 - i) & 1)
			fill(picture, (struct cd_rect){ x, y, x + dot, y + dot }, white);
	}
}

void
cd_picture_mark(struct cd_picture *picture, struct cd_rect box, int number)
{
	static const unsigned char red[] = { 220, 0, 60 };
	int dot =
	    longest_edge(picture) / EDGE_PER_DOT > 2 ? longest_edge(picture) / EDGE_PER_DOT : 2;
	int line = dot / 2, step = (DIGIT_WIDTH + 1) * dot;
	char digits[16];
	int count = snprintf(digits, sizeof(digits), "%u", (unsigned)number);

	box = cd_rect_overlap(box, (struct cd_rect){ 0, 0, picture->width, picture->height });
	if (cd_rect_empty(box))
		return;

	const struct cd_rect parts[] = {
		{ box.left, box.top, box.right, box.top + line },
		{ box.left, box.bottom - line, box.right, box.bottom },
		{ box.left, box.top, box.left + line, box.bottom },
		{ box.right - line, box.top, box.right, box.bottom },
		{ box.left, box.top, box.left + count * step + dot,
		    box.top + (DIGIT_HEIGHT + 2) * dot },
	};
	for (size_t i = 0; i < CD_COUNT(parts); i++)
		fill(picture, parts[i], red);
	for (int i = 0; i < count; i++)
		draw_digit(picture, (struct cd_point){ box.left + dot + i * step, box.top + dot },
		    digits[i] - '0', dot);
}
