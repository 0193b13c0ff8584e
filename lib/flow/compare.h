/* Screenshots as pixels, to crop and to compare. */
#ifndef CD_FLOW_COMPARE_H
#define CD_FLOW_COMPARE_H

#include "ui/picture.h"
#include "ui/shot.h"

bool cd_picture_save(struct cd_job *job, const struct cd_picture *picture, const char *path);
/* Keep only what is inside the rectangle, which must overlap the picture. */
void cd_picture_crop(struct cd_picture *picture, struct cd_rect rect);
/* A small picture of the screen, enough to tell whether it changes. */
bool cd_picture_glance(struct cd_job *job, struct cd_ui *ui, struct cd_picture *picture);

/* The percentage of pixels that are alike in two pictures of one size, by Maestro's measure. With
 * `mark`, the others turn red in the second. */
double cd_pictures_match(const struct cd_picture *first, struct cd_picture *second, bool mark);
/* Whether at most 0.5% of them differ. */
bool cd_pictures_alike(const struct cd_picture *first, struct cd_picture *second);

#endif
