#include "flow/compare.h"

enum {
	GLANCE_EDGE = 480,
	/* A tenth of the distance from black to white, squared. */
	TOLERANCE = 3 * 255 * 255 / 100,
};

bool
cd_picture_save(struct cd_job *job, const struct cd_picture *picture, const char *path)
{
	size_t len;
	const void *png = cd_picture_encode(job->arena, picture, false, &len);

	return cd_file_write(job, path, png, len, 0644);
}

void
cd_picture_crop(struct cd_picture *picture, struct cd_rect rect)
{
	rect = cd_rect_overlap(rect, (struct cd_rect){ 0, 0, picture->width, picture->height });
	size_t row = (size_t)(rect.right - rect.left) * 3;

	for (int y = rect.top; y < rect.bottom; y++)
		memmove(picture->rgb + (y - rect.top) * row,
		    picture->rgb + ((size_t)y * picture->width + rect.left) * 3, row);
	picture->width = rect.right - rect.left;
	picture->height = rect.bottom - rect.top;
}

bool
cd_picture_glance(struct cd_job *job, struct cd_ui *ui, struct cd_picture *picture)
{
	struct cd_shot shot;

	return cd_ui_shot(job, ui, GLANCE_EDGE, false, &shot) &&
	    cd_picture_decode(job, shot.bytes, shot.len, picture);
}

double
cd_pictures_match(const struct cd_picture *first, struct cd_picture *second, bool mark)
{
	static const unsigned char red[] = { 255, 0, 0 };
	size_t pixels = (size_t)first->width * first->height, alike = 0;

	for (size_t at = 0; at < pixels * 3; at += 3) {
		int distance = 0;
		for (size_t i = at; i < at + 3; i++)
			distance +=
			    (first->rgb[i] - second->rgb[i]) * (first->rgb[i] - second->rgb[i]);
		alike += distance <= TOLERANCE;
		if (mark && distance > TOLERANCE)
			memcpy(second->rgb + at, red, sizeof(red));
	}
	return 100 * (double)alike / (double)pixels;
}

bool
cd_pictures_alike(const struct cd_picture *first, struct cd_picture *second)
{
	return first->width == second->width && first->height == second->height &&
	    cd_pictures_match(first, second, false) >= 99.5;
}
