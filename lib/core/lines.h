/* Read a stream line by line, in memory bounded by its longest line. */
#ifndef CD_LINES_H
#define CD_LINES_H

#include "core/buf.h"
#include "core/job.h"

/* Start with { .fd = fd, .name = "what errors call it" }, or with cd_lines_open. */
struct cd_lines {
	int fd;
	const char *name;
	size_t limit;  /* the longest line; 0 means 16 MiB */
	size_t number; /* of the line last returned, from 1 */
	bool ended;    /* the stream has no more bytes */
	struct cd_buf held;
	size_t start, scanned;
};

/* Without a leading BOM or its CR and LF. NUL-terminated, and valid until the next read. */
struct cd_line {
	char *text; /* NULL at the end of the stream */
	size_t len;
	bool unterminated; /* the stream ended in the middle of it */
};

/* "-" is stdin. */
bool cd_lines_open(struct cd_job *job, const char *path, struct cd_lines *lines);
/* Wait for the next line. */
bool cd_lines_next(struct cd_job *job, struct cd_lines *lines, struct cd_line *line);
/* Free the buffer and close the descriptor, unless that is stdin. */
void cd_lines_close(struct cd_lines *lines);

/* For poll loops: read once, then take lines while there is a whole one. */
bool cd_lines_fill(struct cd_job *job, struct cd_lines *lines);
bool cd_lines_take(struct cd_lines *lines, struct cd_line *line);

#endif
