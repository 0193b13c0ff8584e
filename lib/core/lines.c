#include "core/lines.h"

#include <string.h>
#include <unistd.h>

#include "core/file.h"
#include "core/io.h"

enum { READ_SIZE = 128 * 1024 };

bool
cd_lines_open(struct cd_job *job, const char *path, struct cd_lines *lines)
{
	*lines = (struct cd_lines){ .name = cd_equal(path, "-") ? "stdin" : path };
	return cd_file_open(job, path, &lines->fd);
}

bool
cd_lines_fill(struct cd_job *job, struct cd_lines *lines)
{
	struct cd_buf *held = &lines->held;
	size_t limit = lines->limit ? lines->limit : 16 * CD_MIB, got;

	cd_buf_consume(held, lines->start);
	lines->scanned -= lines->start;
	lines->start = 0;
	if (lines->scanned > limit)
		return cd_fail(job, CD_E_LIMIT, NULL, "%s:%zu: the line is longer than %zu bytes",
		    lines->name, lines->number + 1, limit);
	if (!cd_read_some(job, lines->fd, cd_buf_reserve(held, READ_SIZE), READ_SIZE, &got))
		return cd_fail_during(job, "reading %s", lines->name);

	bool at_start = !lines->number && held->len < 3;
	cd_buf_resize(held, held->len + got);
	lines->ended = !got;
	if (at_start)
		lines->scanned = 0;
	return !at_start || cd_strip_bom(job, lines->name, held);
}

bool
cd_lines_take(struct cd_lines *lines, struct cd_line *line)
{
	struct cd_buf *held = &lines->held;

	*line = (struct cd_line){ 0 };
	if (lines->start == held->len)
		return false;

	char *start = held->data + lines->start;
	char *end = memchr(held->data + lines->scanned, '\n', held->len - lines->scanned);
	lines->scanned = end ? (size_t)(end + 1 - held->data) : held->len;
	if (!end && !lines->ended)
		return false;

	line->unterminated = !end;
	if (!end)
		end = held->data + held->len;
	if (end > start && end[-1] == '\r')
		end--;
	*end = '\0';
	line->text = start;
	line->len = (size_t)(end - start);
	lines->start = lines->scanned;
	lines->number++;
	return true;
}

bool
cd_lines_next(struct cd_job *job, struct cd_lines *lines, struct cd_line *line)
{
	while (!cd_lines_take(lines, line) && !lines->ended)
		if (!cd_lines_fill(job, lines))
			return false;
	return true;
}

void
cd_lines_close(struct cd_lines *lines)
{
	if (lines->fd != STDIN_FILENO)
		cd_close(&lines->fd);
	cd_buf_free(&lines->held);
	lines->start = lines->scanned = 0;
}
