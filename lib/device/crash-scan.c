/* Where reports begin, and which lines belong to which: processes log at the same time. */
#include "device/crash-scan.h"

#include <stdio.h>

#include "device/crash-report.h"
#include "device/logcat.h"
#include "device/scan.h"

enum { OPEN_REPORTS = 16, KNOWN_PROCESSES = 512, NAME_SIZE = 160, LINE_SIZE = 4096 };

struct cd_crash_scanner {
	cd_crash_found *found;
	void *context;
	struct cd_log_line line;

	struct cd_crash_report reports[OPEN_REPORTS]; /* a ring, oldest first */
	size_t begun;

	struct {
		int pid;
		char name[NAME_SIZE];
	} processes[KNOWN_PROCESSES];

	/* A trace file dumps the process that hung, and then bystanders. */
	bool bystanders;
	char subject[LINE_SIZE];
};

struct cd_crash_scanner *
cd_crash_scan_start(struct cd_arena *arena, cd_crash_found *found, void *context)
{
	struct cd_crash_scanner *scanner = CD_NEW(arena, struct cd_crash_scanner, 1);

	scanner->found = found;
	scanner->context = context;
	return scanner;
}

/* A native crash is logged by libc and again by debuggerd, and a fatal JavaScript error by the
 * script and again by Java. The fuller report stands. */
static bool
is_repeat(const struct cd_crash_scanner *scanner, struct cd_crash_report *report)
{
	const struct cd_crash *crash = &report->crash;

	if (!cd_equal(report->tag, "libc") && !cd_equal(report->tag, "ReactNativeJS"))
		return false;

	const char *gist = cd_scan_text(&report->arena, crash->exception, "", ",");
	for (size_t i = 0; i < OPEN_REPORTS; i++) {
		const struct cd_crash_report *other = &scanner->reports[i];

		if (other->crash.pid == crash->pid && !cd_equal(other->tag, report->tag) &&
		    cd_past(other->crash.exception, gist))
			return true;
	}
	return false;
}

static void
hand_over(struct cd_crash_scanner *scanner, struct cd_crash_report *report)
{
	if (!report->tag)
		return;
	cd_crash_report_end(report);
	/* A row of stars alone, or a thread dump that names no process, is no crash. */
	if ((report->crash.exception || report->crash.process) && !is_repeat(scanner, report))
		scanner->found(scanner->context, &report->crash);
}

static struct cd_crash_report *
begin(struct cd_crash_scanner *scanner, enum cd_crash_kind kind, cd_crash_reader *read)
{
	struct cd_crash_report *report = &scanner->reports[scanner->begun++ % OPEN_REPORTS];
	const struct cd_log_line *line = &scanner->line;
	struct cd_arena *arena = &report->arena;

	hand_over(scanner, report);
	cd_arena_reset(arena);
	*report = (struct cd_crash_report){
		.arena = *arena,
		.read = read,
		.writer = line->pid,
		.crash = { .kind = kind, .fatal = true },
	};
	report->tag = cd_strdup(arena, line->tag);
	report->crash.time = cd_log_time(arena, line);
	return report;
}

/* For a report that is logged by the process that failed. */
static struct cd_crash_report *
begin_own(struct cd_crash_scanner *scanner, enum cd_crash_kind kind, cd_crash_reader *read)
{
	struct cd_crash_report *report = begin(scanner, kind, read);
	int pid = report->crash.pid = scanner->line.pid;

	if (pid && scanner->processes[pid % KNOWN_PROCESSES].pid == pid)
		cd_crash_name(&report->arena, &report->crash,
		    cd_strdup(&report->arena, scanner->processes[pid % KNOWN_PROCESSES].name));
	return report;
}

static bool
begin_java(struct cd_crash_scanner *scanner, const char *text)
{
	if (!cd_after(text, "FATAL EXCEPTION") && !cd_after(text, "*** FATAL EXCEPTION"))
		return false;

	struct cd_crash_report *report = begin_own(scanner, CD_CRASH_JAVA, cd_read_java);
	report->crash.thread = cd_scan_text(&report->arena, text, ": ", "");
	if (strstr(text, "IN SYSTEM PROCESS"))
		report->crash.process = "system_server";
	return true;
}

static bool
begin_tombstone(struct cd_crash_scanner *scanner, const char *text)
{
	return cd_after(text, "*** *** *** ***") &&
	    begin(scanner, CD_CRASH_NATIVE, cd_read_tombstone);
}

static bool
begin_signal(struct cd_crash_scanner *scanner, const char *text)
{
	const char *signal = cd_after(text, "Fatal "), *thread = strstr(text, " in tid ");

	if (!signal || !cd_after(signal, "signal ") || !thread)
		return false;

	struct cd_crash_report *report = begin_own(scanner, CD_CRASH_NATIVE, NULL);
	report->crash.exception = cd_strndup(&report->arena, signal, (size_t)(thread - signal));
	report->crash.thread = cd_scan_text(&report->arena, thread, "(", ")");
	return true;
}

static bool
begin_anr(struct cd_crash_scanner *scanner, const char *text)
{
	if (!cd_after(text, "ANR in "))
		return false;

	struct cd_crash_report *report = begin(scanner, CD_CRASH_ANR, cd_read_anr);
	cd_crash_name(
	    &report->arena, &report->crash, cd_scan_text(&report->arena, text, "in ", " "));
	return true;
}

/* console.error logs at the same level, so only what looks like a thrown Error counts. */
static bool
begin_script(struct cd_crash_scanner *scanner, const char *text)
{
	const char *error = text + strspn(text, "[{ '"), *colon = strchr(error, ':');
	size_t len = colon ? (size_t)(colon - error) : 0;

	if (!cd_after(error, "Invariant Violation:") &&
	    (len < 5 || memchr(error, ' ', len) || !cd_after(colon - 5, "Error")))
		return false;

	struct cd_crash_report *report = begin_own(scanner, CD_CRASH_REACT_NATIVE, cd_read_script);
	report->crash.fatal = false;
	report->crash.exception = cd_strndup(
	    &report->arena, error, strlen(error) - (*text == '[' && cd_ends_with(error, "]")));
	return true;
}

static bool
begin_flutter(struct cd_crash_scanner *scanner, const char *text)
{
	/* The framework describes only the first error of a run, and gives the others one line. */
	const char *later = cd_after(text, "Another exception was thrown: ");
	const char *unhandled =
	    cd_after(text, "[ERROR:") ? cd_past(text, "Unhandled Exception: ") : later;

	if (!unhandled && !strstr(text, "EXCEPTION CAUGHT BY "))
		return false;

	struct cd_crash_report *report =
	    begin_own(scanner, CD_CRASH_FLUTTER, later ? NULL : cd_read_flutter);
	report->crash.fatal = false;
	report->crash.exception = unhandled ? cd_strdup(&report->arena, unhandled) : NULL;
	return true;
}

static bool
begin_in_file(struct cd_crash_scanner *scanner, const char *text)
{
	const char *subject = cd_after(text, "Subject: ");

	if (subject)
		snprintf(scanner->subject, sizeof(scanner->subject), "%s", subject);
	if (subject || cd_after(text, "------ VM TRACES "))
		scanner->bystanders = !subject && !strstr(text, "AT LAST ANR");
	if (!cd_after(text, "----- pid ") || scanner->bystanders)
		return begin_tombstone(scanner, text) || begin_java(scanner, text);

	struct cd_crash_report *report = begin(scanner, CD_CRASH_ANR, cd_read_trace);
	const char *time = cd_past(text, " at "), *end = time ? strstr(time, " --") : NULL;
	report->crash.pid = (int)cd_scan_int(text, "pid ", 0);
	report->crash.time = end ? cd_strndup(&report->arena, time, (size_t)(end - time)) : NULL;
	if (*scanner->subject)
		report->crash.exception = cd_strdup(&report->arena, scanner->subject);
	*scanner->subject = '\0';
	scanner->bystanders = true;
	return true;
}

static const struct source {
	const char *tag;
	const char *levels;
	bool (*begin)(struct cd_crash_scanner *scanner, const char *text);
} sources[] = {
	{ "", "", begin_in_file },
	{ "AndroidRuntime", "E", begin_java },
	{ "DEBUG", "FI", begin_tombstone },
	{ "libc", "F", begin_signal },
	{ "ActivityManager", "E", begin_anr },
	{ "ReactNativeJS", "E", begin_script },
	{ "flutter", "EI", begin_flutter },
};

static const struct source *
source_of(const struct cd_log_line *line)
{
	for (const struct source *source = sources; source < sources + CD_COUNT(sources); source++)
		if (*source->tag == *line->tag && !strcmp(source->tag, line->tag) &&
		    strchr(source->levels, line->level))
			return source;
	return NULL;
}

/* The latest report of this line's writer, if it is still being read. */
static struct cd_crash_report *
open_report(struct cd_crash_scanner *scanner)
{
	for (size_t age = 1; age <= OPEN_REPORTS && age <= scanner->begun; age++) {
		struct cd_crash_report *report =
		    &scanner->reports[(scanner->begun - age) % OPEN_REPORTS];

		if (report->writer == scanner->line.pid && !strcmp(report->tag, scanner->line.tag))
			return report->read ? report : NULL;
	}
	return NULL;
}

static void
take_message(struct cd_crash_scanner *scanner)
{
	struct cd_log_line *line = &scanner->line;
	const struct source *source;
	char trimmed[LINE_SIZE];
	const char *name;
	size_t len;
	int pid;

	if (*line->message == 'S' && cd_log_process_start(line, &pid, &name, &len)) {
		scanner->processes[pid % KNOWN_PROCESSES].pid = pid;
		snprintf(scanner->processes[pid % KNOWN_PROCESSES].name, NAME_SIZE, "%.*s",
		    (int)len, name);
	}
	if (!(source = source_of(line)))
		return;

	const char *text = line->message + strspn(line->message, " \t");
	len = strnlen(text, LINE_SIZE - 1);
	while (len && (text[len - 1] == ' ' || text[len - 1] == '\r'))
		len--;
	memcpy(trimmed, text, len);
	trimmed[len] = '\0';

	struct cd_crash_report *report =
	    source->begin(scanner, trimmed) ? NULL : open_report(scanner);
	if (report && !report->read(report, trimmed))
		cd_crash_report_end(report);
}

bool
cd_crash_scan_line(struct cd_crash_scanner *scanner, const char *text)
{
	cd_log_parse(text, &scanner->line);
	if (scanner->line.message)
		take_message(scanner);
	return scanner->line.level || scanner->begun;
}

void
cd_crash_scan_end(struct cd_crash_scanner *scanner)
{
	for (size_t i = 0; i < OPEN_REPORTS; i++)
		hand_over(scanner, &scanner->reports[(scanner->begun + i) % OPEN_REPORTS]);
	for (size_t i = 0; i < OPEN_REPORTS; i++)
		cd_arena_free(&scanner->reports[i].arena);
}

struct collector {
	struct cd_arena *arena;
	struct cd_crashes crashes;
};

static void
collect(void *context, const struct cd_crash *crash)
{
	struct collector *into = context;
	struct cd_crash *kept = CD_PUSH(into->arena, into->crashes.items, into->crashes.count);
	const char **texts[] = { &kept->package, &kept->process, &kept->thread, &kept->time,
		&kept->exception, &kept->cause, &kept->top_frame };

	*kept = *crash;
	kept->frames = (struct cd_list){ 0 };
	for (size_t i = 0; i < CD_COUNT(texts); i++)
		*texts[i] = *texts[i] ? cd_strdup(into->arena, *texts[i]) : NULL;
	for (size_t i = 0; i < crash->frames.count; i++)
		cd_list_add(
		    into->arena, &kept->frames, cd_strdup(into->arena, crash->frames.items[i]));
}

struct cd_crashes
cd_crashes_in(struct cd_arena *arena, char *text)
{
	struct collector collector = { arena };
	struct cd_crash_scanner *scanner = cd_crash_scan_start(arena, collect, &collector);

	for (const char *line; (line = cd_next_line(&text));)
		cd_crash_scan_line(scanner, line);
	cd_crash_scan_end(scanner);
	return collector.crashes;
}
