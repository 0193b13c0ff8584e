/* One combination of a layout sweep, on job->serial. Private to the sweep. */
#ifndef CD_UI_SWEEP_LOOK_H
#define CD_UI_SWEEP_LOOK_H

#include "ui/sweep.h"
#include "ui/ui.h"

struct cd_look {
	struct cd_findings findings;
	size_t ignored;
	const char *doubt; /* why the screen could not be checked in full, or NULL */
};

/* Set the phone up, start the app, check its screen, and write the findings and the `combo`. */
bool cd_sweep_look(struct cd_job *job, struct cd_ui *ui, const struct cd_sweep *sweep,
    const struct cd_combo *combo, struct cd_look *look);

#endif
