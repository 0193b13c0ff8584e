#include "device/triage.h"

#include <sys/stat.h>

#include "adb/shell.h"
#include "adb/transfer.h"
#include "device/app.h"
#include "device/change.h"
#include "device/crash-scan.h"
#include "device/logcat.h"
#include "device/scan.h"

#define HEAP_FILE "/data/local/tmp/crewdeck-heap.hprof"

enum { SHOWN_EXITS = 5 };
/* ApplicationExitInfo's reasons from low memory to failed initialisation, and excessive use. */
enum { FIRST_FAULT = 3, LAST_FAULT = 7, EXCESSIVE_USE = 9 };

struct listener {
	struct cd_job *job;
	struct cd_triage *triage;
};

static void
report(void *context, const struct cd_crash *crash)
{
	struct listener *listener = context;
	struct cd_triage *triage = listener->triage;
	struct cd_arena scratch = { 0 };
	struct cd_job job = *listener->job;

	if (triage->package && !cd_equal(crash->package, triage->package))
		return;
	++*(crash->kind == CD_CRASH_ANR ? &triage->anrs : &triage->crashes);
	job.arena = &scratch;
	cd_crash_emit(&job, crash);
	cd_arena_free(&scratch);
}

static bool
scan_line(void *scanner, const char *text)
{
	return cd_crash_scan_line(scanner, text);
}

bool
cd_triage_file(struct cd_job *job, const char *path, struct cd_triage *triage)
{
	struct listener listener = { job, triage };
	struct cd_crash_scanner *scanner = cd_crash_scan_start(job->arena, report, &listener);
	bool ok = cd_log_read_file(
	    job, path, "a logcat, a tombstone or an ANR trace", scan_line, scanner);

	cd_crash_scan_end(scanner);
	return ok;
}

/* The log names an ANR's reason, and only the trace has its stack. Traces need root. */
static bool
add_traces(struct cd_job *job, struct cd_crashes crashes)
{
	for (size_t i = 0; i < crashes.count; i++) {
		struct cd_crash *anr = &crashes.items[i];
		struct cd_captured trace;

		if (anr->kind != CD_CRASH_ANR)
			continue;
		if (!cd_shell_read(job,
		        cd_fmt(job,
		            "for trace in $(ls -t /data/anr/anr_*); do "
		            "case $(grep -m 1 '^----- pid ' $trace) in *' pid %d '*) "
		            "cat $trace; break;; esac; done",
		            anr->pid),
		        &trace))
			return false;

		struct cd_crashes found = cd_crashes_in(job->arena, trace.out.data);
		if (found.count) {
			anr->thread = found.items->thread;
			anr->cause = found.items->cause;
			anr->top_frame = found.items->top_frame;
			anr->frames = found.items->frames;
		}
	}
	return true;
}

/* What lies between two markers, which API 31 puts on two lines and API 34 on one. */
static const char *
between(struct cd_job *job, const char *text, const char *before, const char *after)
{
	const char *start = cd_past(text, before), *end = start ? strstr(start, after) : NULL;

	return end ? cd_trim(job->arena, cd_strndup(job->arena, start, (size_t)(end - start)))
	           : NULL;
}

static bool
emit_exit(struct cd_job *job, const char *entry)
{
	const char *process = between(job, entry, "process=", " reason=");
	const char *named = cd_past(entry, " reason=");
	const char *reason =
	    between(job, named, "(", cd_past(named, " subreason=") ? " subreason=" : " status=");
	const char *description = between(job, entry, "description=", " state=");

	if (!process || !reason || !cd_ends_with(reason, ")"))
		return cd_scan_fail(job, "dumpsys activity exit-info", entry);
	return cd_emit(job, "exit", CD_STR("process", process),
	    CD_INT("pid", cd_scan_int(entry, " pid=", 0)),
	    CD_STR("time", between(job, entry, "timestamp=", " pid=")),
	    CD_STRN("reason", reason, strlen(reason) - 1),
	    CD_IF(!cd_equal(description, "null"), CD_STR("description", description)));
}

/* For one app its last exits, and for the whole device only those that were faults. */
static bool
emit_exits(struct cd_job *job, const struct cd_triage *triage, int64_t since)
{
	static const char mark[] = "ApplicationExitInfo #";
	const char *package = triage->package, *said, *from;
	size_t shown = 0;

	/* The dump has the device's local time, which sorts as text. */
	if (!cd_shell_ok(job,
	        cd_fmt(job,
	            "date -d @%lld '+%%Y-%%m-%%d %%H:%%M:%%S.%03d'; dumpsys activity exit-info %s",
	            (long long)since / 1000, (int)(since % 1000), package ? package : ""),
	        &said))
		return false;
	from = cd_scan_text(job->arena, said, "", "");
	for (const char *at = said;
	     (at = cd_past(at, mark)) && (!package || shown < SHOWN_EXITS);) {
		const char *next = strstr(at, mark);
		const char *entry = next ? cd_strndup(job->arena, at, (size_t)(next - at)) : at;
		const char *time = cd_past(entry, "timestamp=");
		int64_t reason = cd_scan_int(entry, " reason=", FIRST_FAULT);
		bool fault =
		    (reason >= FIRST_FAULT && reason <= LAST_FAULT) || reason == EXCESSIVE_USE;

		if ((!package && !fault) || (since && time && strcmp(time, from) < 0))
			continue;
		if (!emit_exit(job, entry))
			return false;
		shown++;
	}
	return true;
}

bool
cd_triage_device(struct cd_job *job, struct cd_triage *triage)
{
	struct listener listener = { job, triage };
	struct cd_crashes crashes;
	int64_t now = 0;
	int api;

	if (triage->within_ms && !cd_device_clock(job, &now))
		return false;

	int64_t since = now > triage->within_ms ? now - triage->within_ms : 0;
	if (!cd_crashes_since(job, since, &crashes) || !add_traces(job, crashes))
		return false;
	for (size_t i = 0; i < crashes.count; i++)
		report(&listener, &crashes.items[i]);
	/* A misspelt name must not pass for an app that never crashed. */
	if (triage->package && !triage->crashes && !triage->anrs &&
	    !cd_app_require(job, triage->package))
		return false;
	return cd_api_level(job, &api) && (api < 30 || emit_exits(job, triage, since));
}

/* Before API 29 the command returns while the app is still writing. */
static bool
await_heap(struct cd_job *job)
{
	const char *size = "", *last;

	do {
		last = size;
		if (!cd_pause(job, 1000) || !cd_shell_ok(job, "stat -c %s " HEAP_FILE, &size))
			return false;
	} while (!cd_scan_int(size, "", 0) || !cd_equal(size, last));
	return true;
}

bool
cd_heap_dump(struct cd_job *job, const char *package, const char *path)
{
	const char *command = cd_fmt(job, "am dumpheap %s " HEAP_FILE, package);
	struct cd_captured result;
	struct stat file;

	if (!cd_shell(job, command, &result))
		return false;

	const char *refusal = cd_scan_text(job->arena, result.err.data, "Exception: ", "");
	bool ok = refusal ? cd_fail(job, CD_CODE("no_heap", CD_NO),
	                        cd_fmt(job, "cd-launch -s %s %s", job->serial, package),
	                        "a heap dump needs a running, debuggable app: %s", refusal)
	                  : cd_shell_succeeded(job, command, &result) &&
	        (strstr(result.out.data, "Waiting for dump") || await_heap(job)) &&
	        cd_adb_pull(job, HEAP_FILE, path);

	struct cd_job cleanup = cd_cleanup_job(job, 5000);
	cd_shell(&cleanup, "rm -f " HEAP_FILE, &result);
	if (ok && (stat(path, &file) || !file.st_size))
		return cd_read_back_fail(job, "heap dump", "a file", "0 bytes");
	return ok &&
	    cd_emit(job, "heap", CD_STR("pkg", package), CD_STR("path", path),
	        CD_INT("bytes", file.st_size));
}
