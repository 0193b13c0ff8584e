#include "device/logcat.h"

static bool
is_digit(char letter)
{
	return letter >= '0' && letter <= '9';
}

static bool
is_level(char letter)
{
	return letter && strchr("VDIWEFA", letter);
}

static const char *
skip_spaces(const char *at)
{
	while (*at == ' ')
		at++;
	return at;
}

static const char *
skip_word(const char *at)
{
	while (*at && *at != ' ')
		at++;
	return at;
}

/* The readers below return where they stopped, or NULL for text of another form. */
static const char *
read_id(const char *at, int *id)
{
	const char *start = at = skip_spaces(at);

	for (*id = 0; is_digit(*at) && at - start < 9; at++)
		*id = *id * 10 + (*at - '0');
	return at > start ? at : NULL;
}

static void
keep(char *out, size_t size, const char *start, const char *end)
{
	while (end > start && end[-1] == ' ')
		end--;
	size_t len = (size_t)(end - start) < size ? (size_t)(end - start) : size - 1;
	memcpy(out, start, len);
	out[len] = '\0';
}

/* "[YYYY-]MM-DD HH:MM:SS.fff[ +ZZZZ]", or seconds with a fraction. */
static const char *
read_time(const char *start, struct cd_log_line *line)
{
	const char *at = start;

	while (is_digit(*at) || *at == '-')
		at++;
	if (at - start >= 5 && *at == ' ' && at[-3] == '-')
		for (at++; is_digit(*at) || *at == ':';)
			at++;
	if (at == start || *at != '.' || !is_digit(at[1]))
		return NULL;
	for (at++; is_digit(*at);)
		at++;
	if (*at == ' ' && (at[1] == '+' || at[1] == '-') && is_digit(at[2]))
		at = skip_word(at + 1);
	keep(line->time, sizeof(line->time), start, at);
	return *at == ' ' || *at == ':' ? skip_spaces(at + 1) : NULL;
}

/* "TAG: message". A tag may hold colons, but none before a space. */
static const char *
read_tag(const char *start, struct cd_log_line *line)
{
	for (const char *colon = start; (colon = strchr(colon, ':')); colon++)
		if (colon[1] == ' ' || !colon[1]) {
			keep(line->tag, sizeof(line->tag), start, colon);
			return colon + 1 + !!colon[1];
		}
	return NULL;
}

/* "PID TID L TAG: " */
static const char *
read_threadtime(const char *at, struct cd_log_line *line)
{
	if (!(at = read_id(at, &line->pid)) || *at != ' ' || !(at = read_id(at, &line->tid)) ||
	    *at != ' ' || !is_level(at[1]) || at[2] != ' ')
		return NULL;
	line->level = at[1];
	return read_tag(at + 3, line);
}

/* "L/TAG( PID): " */
static const char *
read_brief(const char *start, struct cd_log_line *line)
{
	if (!is_level(*start) || start[1] != '/')
		return NULL;
	for (const char *open = start; (open = strchr(open, '(')); open++) {
		const char *at = read_id(open + 1, &line->pid);

		if (at && at[0] == ')' && at[1] == ':') {
			keep(line->tag, sizeof(line->tag), start + 2, open);
			line->level = *start;
			line->tid = 0;
			return at + 2 + (at[2] == ' ');
		}
	}
	return NULL;
}

/* "PID-TID/PROCESS L/TAG: ", or in newer versions "PID-TID TAG PROCESS L  ". */
static const char *
read_studio(const char *at, struct cd_log_line *line)
{
	if (!(at = read_id(at, &line->pid)) || *at != '-' || !(at = read_id(at + 1, &line->tid)))
		return NULL;
	line->continues = true;
	if (*at == '/') {
		at = skip_spaces(skip_word(at));
		line->level = *at;
		return is_level(*at) && at[1] == '/' ? read_tag(at + 2, line) : NULL;
	}
	at = skip_spaces(at);
	keep(line->tag, sizeof(line->tag), at, skip_word(at));
	at = skip_spaces(skip_word(skip_spaces(skip_word(at))));
	line->level = *at;
	return is_level(*at) && at[1] == ' ' ? skip_spaces(at + 1) : NULL;
}

/* "[ TIME PID:TID L/TAG ]" */
static bool
read_long(const char *at, struct cd_log_line *line)
{
	if (!cd_after(at, "[ ") || !cd_ends_with(at, " ]") ||
	    !(at = read_time(skip_spaces(at + 1), line)) || !(at = read_id(at, &line->pid)) ||
	    *at != ':' || !(at = read_id(at + 1, &line->tid)) || *at != ' ' || !is_level(at[1]) ||
	    at[2] != '/')
		return false;
	keep(line->tag, sizeof(line->tag), at + 3, at + strlen(at) - 1);
	line->level = at[1];
	line->continues = true;
	return true;
}

static const char *
read_header(const char *text, struct cd_log_line *line)
{
	const char *at = read_time(skip_spaces(text), line), *message;

	if (!at) {
		*line->time = '\0';
		return read_brief(text, line);
	}
	if ((message = read_threadtime(at, line)) || (message = read_brief(at, line)) ||
	    (message = read_threadtime(skip_word(at), line)))
		return message;
	return read_studio(at, line);
}

void
cd_log_parse(const char *text, struct cd_log_line *line)
{
	struct cd_log_line next = { 0 };

	if ((next.message = read_header(text, &next)) || read_long(text, &next)) {
		*line = next;
		if (line->level == 'A')
			line->level = 'F';
	} else if (line->continues && !cd_after(text, "---------")) {
		line->message = text;
	} else {
		*line = (struct cd_log_line){ .message = text };
	}
}

const char *
cd_log_time(struct cd_arena *arena, const struct cd_log_line *line)
{
	char iso[CD_ISO_SIZE];
	double epoch;

	/* Smaller numbers count from boot. */
	if (cd_parse_number(line->time, &epoch) && epoch > 1e9 && epoch < 1e11)
		return cd_strdup(arena, cd_iso_format(iso, (int64_t)(epoch * 1000 + 0.5)));
	return *line->time ? cd_strdup(arena, line->time) : NULL;
}

bool
cd_log_process_start(const struct cd_log_line *line, int *pid, const char **name, size_t *len)
{
	const char *at = cd_after(line->message, "Start proc ");

	if (!at || !cd_equal(line->tag, "ActivityManager") || !(at = read_id(at, pid)) ||
	    *at != ':')
		return false;
	*name = at + 1;
	*len = strcspn(*name, "/ ");
	return true;
}

static void
strip_colours(char *text)
{
	char *out = strchr(text, '\033');

	if (!out)
		return;
	for (const char *at = out; *at;) {
		size_t len = cd_after(at, "\033[") ? 2 + strspn(at + 2, "0123456789;") : 0;

		if (len && at[len] == 'm')
			at += len + 1;
		else
			*out++ = *at++;
	}
	*out = '\0';
}

bool
cd_log_read_file(
    struct cd_job *job, const char *path, const char *kinds, cd_log_reader *read, void *context)
{
	struct cd_lines lines;
	struct cd_line line;
	bool ok = cd_lines_open(job, path, &lines), known = false, blank = true;

	if (!ok)
		return false;
	while (ok && (ok = cd_lines_next(job, &lines, &line)) && line.text) {
		if (lines.number == 1 && line.unterminated && strchr(line.text, '\r'))
			ok = cd_fail(job, CD_E_INPUT, "tr '\\r' '\\n' <FILE",
			    "%s: its lines end in a bare carriage return", path);
		strip_colours(line.text);
		/* A log with no entries still has the names of its buffers. */
		blank = blank && (!*line.text || cd_after(line.text, "--------- beginning of "));
		known |= ok && read(context, line.text);
	}
	cd_lines_close(&lines);
	return ok &&
	    (known || blank ||
	        cd_fail(job, CD_E_INPUT, "adb logcat -d -v threadtime >FILE",
	            "%s: no line is that of %s", path, kinds));
}

const char *
cd_logcat_command(struct cd_arena *arena, int64_t since, const char *arguments)
{
	return cd_format(arena, "logcat -b main -b system -b crash -v threadtime -v epoch%s %s",
	    since > 0
	        ? cd_format(arena, " -T %lld.%03d", (long long)since / 1000, (int)(since % 1000))
	        : "",
	    arguments);
}

char *
cd_next_line(char **text)
{
	char *line = *text;
	size_t len = strcspn(line, "\n");

	if (!*line)
		return NULL;
	*text += len + !!line[len];
	line[len - (len && line[len - 1] == '\r')] = '\0';
	return line;
}
