#include "device/build.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

enum { MAX_ERRORS = 8, MAX_SUMMARY = 8, TAIL = 6, LINE_WIDTH = 300, STOP_GRACE_MS = 5000 };

/* How kotlinc, javac, clang, aapt2, the manifest merger, Dart, Metro and R8 begin an error. */
static const char *const error_forms[] = { "e: *", "*:[0-9]*: error:*", "*:[0-9]*: fatal error:*",
	"*:[0-9]*: Error:*", "ERROR: *", "ERROR:/*", "error: *", "error *", "Error: *",
	"SyntaxError: *" };

static const struct {
	const char *sign, *remedy;
} remedies[] = {
	{ "SDK location not found", "set ANDROID_HOME to an SDK with platforms and build tools" },
	{ "JAVA_HOME is", "install a JDK and set JAVA_HOME" },
	{ "requires Java", "set JAVA_HOME to that JDK" },
	{ "Unsupported class file major version",
	    "set JAVA_HOME to a JDK that this Gradle supports" },
	{ "not been accepted", "sdkmanager --licenses" },
	{ "not found in root project", "cd-build --variant NAME --module NAME" },
	{ "is ambiguous in", "cd-build --variant NAME" },
};

struct explanation {
	struct cd_list errors;  /* the compilers' own */
	struct cd_list summary; /* Gradle's "What went wrong" */
	char tail[TAIL][LINE_WIDTH + 1];
	size_t lines, more_errors;
	bool in_summary;
	const char *remedy;
};

static bool
is_error(const char *line)
{
	if (!strstr(line, "rror") && !strstr(line, "ERROR") && !cd_after(line, "e: "))
		return false;
	for (size_t i = 0; i < CD_COUNT(error_forms); i++)
		if (fnmatch(error_forms[i], line, 0) == 0)
			return true;
	return false;
}

static void
note_line(struct cd_job *job, struct explanation *why, const char *whole)
{
	char *line = why->tail[why->lines % TAIL];

	whole += strspn(whole, " \t");
	if (!*whole)
		return;
	why->lines++;
	snprintf(line, LINE_WIDTH + 1, "%s", whole);
	for (size_t i = 0; i < CD_COUNT(remedies) && !why->remedy; i++)
		if (strstr(whole, remedies[i].sign))
			why->remedy = remedies[i].remedy;
	if (cd_after(line, "* ") || cd_after(line, "BUILD FAILED")) {
		why->in_summary = cd_equal(line, "* What went wrong:");
	} else if (cd_index_of(why->errors.items, line) >= 0) {
		return; /* Gradle repeats the compiler in its summary */
	} else if (why->in_summary) {
		if (why->summary.count < MAX_SUMMARY)
			cd_list_add(job->arena, &why->summary, cd_strdup(job->arena, line));
	} else if (is_error(line)) {
		if (why->errors.count < MAX_ERRORS)
			cd_list_add(job->arena, &why->errors, cd_strdup(job->arena, line));
		else
			why->more_errors++;
	}
}

static bool
explain(struct cd_job *job, const struct cd_build *build, const char *log, int status)
{
	struct explanation why = { 0 };
	struct cd_buf text = { .arena = job->arena };
	struct cd_lines lines;
	struct cd_line line;

	if (!cd_lines_open(job, log, &lines))
		return false;
	while (cd_lines_next(job, &lines, &line) && line.text)
		note_line(job, &why, line.text);
	cd_lines_close(&lines);
	for (size_t i = 0; i < why.errors.count; i++)
		cd_buf_printf(&text, "\n%s", why.errors.items[i]);
	if (why.more_errors)
		cd_buf_printf(&text, "\n(and %zu more errors)", why.more_errors);
	for (size_t i = 0; i < why.summary.count; i++)
		cd_buf_printf(&text, "\n%s", why.summary.items[i]);
	if (!text.len)
		for (size_t i = why.lines > TAIL ? why.lines - TAIL : 0; i < why.lines; i++)
			cd_buf_printf(&text, "\n%s", why.tail[i % TAIL]);
	return cd_fail(job, CD_E_BUILD,
	    why.remedy ? cd_fmt(job, "%s; the whole log is %s", why.remedy, log)
	               : cd_fmt(job, "less %s", log),
	    "%s exited with status %d:%s", cd_join(job->arena, build->argv.items, " "), status,
	    cd_buf_str(&text));
}

bool
cd_build_run(struct cd_job *job, const struct cd_build *build)
{
	const char *program = build->argv.items[0], *folder;
	struct cd_child child;

	if (!strchr(program, '/') && !cd_find_program(job->arena, program))
		return cd_fail(job, CD_CODE("missing_tool", CD_BROKEN),
		    "install it, or add it to PATH", "%s is not on PATH", program);
	if (!cd_temp_dir(job, &folder))
		return false;

	/* A file, since Gradle's daemon would keep a pipe open long after the build. */
	const char *log = cd_fmt(job, "%s/build.log", folder);
	struct cd_command command = { build->argv.items, .dir = build->dir, .out = CD_STDIO_FD,
		.err = CD_STDIO_STDOUT, .fd = open(log, O_WRONLY | O_CREAT | O_CLOEXEC, 0600),
		.own_session = true };
	if (command.fd < 0)
		return cd_fail_errno(job, CD_E_SYSTEM, "%s", log);
	cd_progress(
	    job, "%s in %s; log: %s", cd_join(job->arena, build->argv.items, " "), build->dir, log);

	bool started = cd_spawn(job, &command, &child);
	bool ended = started && cd_child_wait(job, &child);
	cd_close(&command.fd);
	if (started && !ended)
		cd_child_stop(&child, STOP_GRACE_MS);
	if (!ended)
		return false;
	return child.status ? explain(job, build, log, child.status) : cd_remove_tree(job, folder);
}
