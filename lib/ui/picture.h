/* Pixels: decoding, scaling, drawing on and encoding screenshots. For lib/ui alone. */
#ifndef CD_UI_PICTURE_H
#define CD_UI_PICTURE_H

#include "ui/tree.h"

enum { CD_JPEG_QUALITY = 80 };

struct cd_picture {
	unsigned char *rgb;
	int width, height;
};

/* A PNG or a JPEG. */
bool cd_picture_decode(
    struct cd_job *job, const void *bytes, size_t len, struct cd_picture *picture);
const void *cd_picture_encode(
    struct cd_arena *arena, const struct cd_picture *picture, bool jpeg, size_t *len);
/* Scale it down, keeping its shape, until neither edge is over `max_edge` (0 for any). */
void cd_picture_shrink(struct cd_arena *arena, struct cd_picture *picture, int max_edge);
bool cd_picture_is_black(const struct cd_picture *picture);
/* Draw a box with a number in its corner. */
void cd_picture_mark(struct cd_picture *picture, struct cd_rect box, int number);

#endif
