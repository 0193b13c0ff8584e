/* A screen as records: `screen`, then an `element` or a `node` each. */
#ifndef CD_UI_PRESENT_H
#define CD_UI_PRESENT_H

#include "ui/outline.h"

struct cd_view {
	const char *grep; /* only the lines that hold this, in any case */
	bool bounds;
	bool changes; /* only what the reader has not been told, if that is shorter */
};

/* Write the outline, and remember its refs if the job is about a device. */
bool cd_present(struct cd_job *job, struct cd_outline *outline, const struct cd_view *view);
/* Write every window and node. Of the view, only `grep` counts. */
bool cd_present_tree(struct cd_job *job, struct cd_outline *outline, const struct cd_view *view);
/* Give an outline its lasting refs and remember them, writing no record. */
bool cd_number_outline(struct cd_job *job, struct cd_outline *outline);

#endif
