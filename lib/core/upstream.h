/* -s -: devices that arrive as the records of the tool before us. Private to lib/core. */
#ifndef CD_UPSTREAM_H
#define CD_UPSTREAM_H

#include "core/lines.h"
#include "core/tool.h"

struct cd_arrival {
	const char *serial;
	enum cd_status
	    status; /* upstream's; not CD_YES only for a tool that takes failed devices */
};

struct cd_upstream {
	struct cd_lines lines;
	struct cd_list seen, done;
	struct cd_arrival *arrivals; /* the devices to work on, so far */
	size_t count;
};

void cd_upstream_open(struct cd_upstream *upstream);
/* Wait for stdin once, and act on every whole line: note arrivals, pass failures on and inherit
 * their status. Call until lines.ended, which an error also sets. */
bool cd_upstream_read(struct cd_job *job, struct cd_upstream *upstream);

/* Serve these devices, and those that arrive if there is an upstream, each in its own process. */
bool cd_serve_forked(struct cd_job *job, struct cd_list serials, struct cd_upstream *upstream,
    cd_body *body, const void *args);
/* Run the body for job->serial under a new deadline, and report its error. */
enum cd_status cd_serve(const struct cd_job *job, cd_body *body, const void *args);

#endif
