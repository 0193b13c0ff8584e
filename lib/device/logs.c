#include "device/logs.h"

#include <ctype.h>
#include <strings.h>

#include "adb/shell.h"
#include "device/app.h"
#include "device/logcat.h"
#include "device/scan.h"

enum { SHOWN_FRAMES = 8, SHOWN_BYTES = 200, KNOWN_PIDS = 256 };

static const char levels[] = "VDIWEF";

struct entry {
	struct cd_log_line line; /* its message is in `text` */
	struct cd_buf text;
	size_t count;         /* of equal lines in a row */
	size_t hidden_frames; /* that followed it */
};

struct reader {
	struct cd_job job; /* with an arena that is reset for each record */
	struct cd_arena scratch;
	const struct cd_log_filter *filter;
	struct cd_log_line line;
	int pids[KNOWN_PIDS]; /* a ring of the app's latest */
	size_t pid_count;

	struct entry *ring; /* the last lines; or only the newest, which may yet be repeated */
	size_t size, kept, written;
	size_t frames;         /* in a row */
	struct cd_buf partial; /* of a stream */
};

static void
start(struct cd_job *job, const struct cd_log_filter *filter, struct reader *reader)
{
	*reader = (struct reader){
		.job = *job, .filter = filter, .size = filter->last ? filter->last : 1
	};
	reader->job.arena = &reader->scratch;
	reader->ring = CD_NEW(job->arena, struct entry, reader->size);
}

static void
write_entry(struct reader *reader, struct entry *entry)
{
	struct cd_job *job = &reader->job;
	const struct cd_log_line *line = &entry->line;
	const char *time = cd_log_time(job->arena, line), *message = cd_buf_str(&entry->text);
	const char *colon = time ? strchr(time, ':') : NULL;
	size_t len = entry->text.len;

	if (!reader->filter->verbatim && len > SHOWN_BYTES) {
		for (len = SHOWN_BYTES; len && (message[len] & 0xc0) == 0x80;)
			len--;
		message = cd_fmt(job, "%.*s…", (int)len, message);
	}
	cd_emit(job, "log", CD_STR("time", time), CD_INT("pid", line->pid),
	    CD_STRN("level", &line->level, 1), CD_STR("tag", line->tag), CD_STR("message", message),
	    CD_IF(entry->count > 1, CD_INT("count", entry->count)),
	    CD_IF(entry->hidden_frames, CD_INT("hiddenFrames", entry->hidden_frames)),
	    CD_TEXT(cd_fmt(job, "%.8s%s%c %s: %s%s%s", colon && colon - time >= 2 ? colon - 2 : "",
	        colon ? " " : "", line->level, line->tag, message,
	        entry->count > 1 ? cd_fmt(job, " (x%zu)", entry->count) : "",
	        entry->hidden_frames ? cd_fmt(job, " (+%zu frames)", entry->hidden_frames) : "")));
	cd_arena_reset(job->arena);
	entry->count = 0;
	reader->written++;
}

/* Write what the ring holds, oldest first. */
static void
drain(struct reader *reader)
{
	for (size_t i = 0; i < reader->size; i++) {
		struct entry *entry = &reader->ring[(reader->kept + i) % reader->size];

		if (entry->count)
			write_entry(reader, entry);
	}
}

static bool
is_apps(const struct reader *reader, int pid)
{
	for (size_t i = 0; i < reader->pid_count && i < KNOWN_PIDS; i++)
		if (reader->pids[i] == pid)
			return true;
	return false;
}

/* `name` is a process's, and may run on into other text. */
static void
note_process(struct reader *reader, int pid, const char *name)
{
	const char *rest = cd_after(name, reader->filter->package);

	if (rest && strchr(":/, ", *rest) && !is_apps(reader, pid))
		reader->pids[reader->pid_count++ % KNOWN_PIDS] = pid;
}

static void
learn_pids(struct reader *reader)
{
	const struct cd_log_line *line = &reader->line;
	const char *name;
	size_t len;
	int pid;

	if (cd_log_process_start(line, &pid, &name, &len))
		note_process(reader, pid, name);
	else if (cd_equal(line->tag, "AndroidRuntime") &&
	    (name = cd_after(line->message, "Process: ")))
		note_process(reader, line->pid, name);
}

static bool
contains(const char *text, const char *part)
{
	for (size_t len = strlen(part); *text; text++)
		if (!strncasecmp(text, part, len))
			return true;
	return false;
}

/* Whether the text has that package in it, and not just a longer one. */
static bool
names(const char *text, const char *package)
{
	while ((text = cd_past(text, package)))
		if (!isalnum((unsigned char)text[*text == '.']) && *text != '_')
			return true;
	return false;
}

static bool
is_wanted(const struct reader *reader)
{
	const struct cd_log_filter *filter = reader->filter;
	const struct cd_log_line *line = &reader->line;

	if (strchr(levels, line->level) < strchr(levels, filter->level))
		return false;
	if (filter->package && !is_apps(reader, line->pid) &&
	    !(strchr("WEF", line->level) && names(line->message, filter->package)))
		return false;
	return !filter->grep || contains(line->message, filter->grep) ||
	    contains(line->tag, filter->grep);
}

/* Whether the line only adds to the count of the newest entry. */
static bool
fold(struct reader *reader)
{
	const struct cd_log_line *line = &reader->line;
	struct entry *newest = &reader->ring[(reader->kept + reader->size - 1) % reader->size];
	bool same_source = newest->count && newest->line.pid == line->pid &&
	    newest->line.level == line->level && cd_equal(newest->line.tag, line->tag);
	size_t indent = strspn(line->message, " \t");
	bool frame =
	    indent && (cd_after(line->message + indent, "at ") || line->message[indent] == '#');

	reader->frames = frame && same_source ? reader->frames + 1 : frame;
	if (reader->frames > SHOWN_FRAMES)
		newest->hidden_frames++;
	else if (same_source && cd_equal(newest->text.data, line->message))
		newest->count++;
	else
		return false;
	return true;
}

static void
take_message(struct reader *reader)
{
	const struct cd_log_line *line = &reader->line;

	if (reader->filter->package)
		learn_pids(reader);
	if (!is_wanted(reader) || (!reader->filter->verbatim && fold(reader)))
		return;
	if (!reader->filter->last)
		drain(reader);

	struct entry *entry = &reader->ring[reader->kept++ % reader->size];
	*entry = (struct entry){ *line, entry->text, .count = 1 };
	entry->text.len = 0;
	cd_buf_puts(&entry->text, line->message);
}

static bool
read_line(void *context, const char *text)
{
	struct reader *reader = context;

	cd_log_parse(text, &reader->line);
	if (reader->line.level && reader->line.message && *reader->line.message)
		take_message(reader);
	return reader->line.level;
}

static bool
finish(struct cd_job *job, struct reader *reader, bool ok)
{
	if (ok)
		drain(reader);
	for (size_t i = 0; i < reader->size; i++)
		cd_buf_free(&reader->ring[i].text);
	cd_buf_free(&reader->partial);
	cd_arena_free(&reader->scratch);

	size_t earlier = reader->kept - reader->written;
	return ok &&
	    cd_emit(job, "logs", CD_INT("shown", reader->written), CD_INT("earlier", earlier),
	        CD_TEXT(earlier ? cd_fmt(job, "(%zu earlier lines: --lines N, --all)", earlier)
	                : reader->kept ? ""
	                               : "(no lines)"));
}

bool
cd_logs_file(struct cd_job *job, const char *path, const struct cd_log_filter *filter)
{
	struct reader reader;

	start(job, filter, &reader);
	return finish(job, &reader, cd_log_read_file(job, path, "a logcat", read_line, &reader));
}

static bool
read_stream(struct cd_job *job, void *context, int fd, const char *bytes, size_t len)
{
	struct reader *reader = context;
	struct cd_buf *partial = &reader->partial;
	size_t used = 0;

	if (fd != 1)
		return cd_fail(job, CD_E_COMMAND, "cd-doctor", "logcat: %.*s", (int)len, bytes);
	cd_buf_add(partial, bytes, len);
	for (char *end; (end = memchr(partial->data + used, '\n', partial->len - used));) {
		*end = '\0';
		read_line(reader, partial->data + used);
		used = (size_t)(end + 1 - partial->data);
	}
	cd_buf_consume(partial, used);
	if (reader->filter->follow_ms)
		drain(reader);
	return true;
}

/* The app's processes, living and dead, whose starts may lie before the part that is read. */
static bool
survey(struct cd_job *job, struct reader *reader, int64_t *now)
{
	const char *package = reader->filter->package;
	const char *starts = cd_logcat_command(job->arena, 0,
	    cd_fmt(job, "-d -s ActivityManager:I AndroidRuntime:E | grep -F %s",
	        package ? package : ""));
	struct cd_captured results[3];

	if (!cd_shell_batch(
	        job, CD_LIST(CD_SH_CLOCK, package ? "ps -A -o PID,NAME" : NULL, starts), results) ||
	    !cd_scan_clock(job, results[0].out.data, now))
		return false;
	if (!package)
		return true;
	for (char *line, *name; (line = cd_next_line(&results[1].out.data));) {
		int pid = (int)strtol(line, &name, 10);
		note_process(reader, pid, name + strspn(name, " "));
	}
	for (const char *line; (line = cd_next_line(&results[2].out.data));) {
		cd_log_parse(line, &reader->line);
		if (reader->line.message)
			learn_pids(reader);
	}
	return reader->pid_count || cd_app_require(job, package);
}

bool
cd_logs_device(struct cd_job *job, const struct cd_log_filter *filter)
{
	struct reader reader;
	struct cd_shell_stream stream = { read_stream, &reader };
	int64_t now;

	start(job, filter, &reader);
	if (!survey(job, &reader, &now))
		return false;

	/* The starts of processes are logged at level I. */
	const char *command = cd_logcat_command(job->arena,
	    filter->within_ms || filter->follow_ms ? now - filter->within_ms : 0,
	    cd_fmt(
	        job, "%s ActivityManager:V '*:%c'", filter->follow_ms ? "" : "-d", filter->level));
	struct cd_job span = *job;
	if (filter->follow_ms)
		span.deadline = cd_now() + filter->follow_ms;

	bool ok = cd_shell_stream(&span, command, &stream);
	if (!ok && filter->follow_ms && cd_failed_with(job, CD_E_TIMEOUT)) {
		cd_clear_error(job);
		ok = true;
	} else if (ok && stream.status) {
		ok =
		    cd_fail(job, CD_E_COMMAND, "cd-doctor", "logcat exited with %d", stream.status);
	}
	return finish(job, &reader, ok);
}
