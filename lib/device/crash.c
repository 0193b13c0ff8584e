#include "device/crash.h"

#include "adb/shell.h"
#include "device/crash-report.h"
#include "device/crash-scan.h"
#include "device/logcat.h"
#include "device/scan.h"

enum { SHOWN_FRAMES = 5, LISTED_FRAMES = 32 };

static const char *const kind_names[] = {
	[CD_CRASH_JAVA] = "java",
	[CD_CRASH_NATIVE] = "native",
	[CD_CRASH_REACT_NATIVE] = "react-native",
	[CD_CRASH_FLUTTER] = "flutter",
	[CD_CRASH_ANR] = NULL,
};

bool
cd_device_clock(struct cd_job *job, int64_t *now)
{
	struct cd_captured result;

	return cd_shell_read(job, CD_SH_CLOCK, &result) && cd_scan_clock(job, result.out.data, now);
}

/* Script errors and libc's line give only a pid, whose process may still be there to name. */
static bool
name_processes(struct cd_job *job, struct cd_crashes crashes)
{
	const char *table = NULL;

	for (size_t i = 0; i < crashes.count; i++) {
		struct cd_crash *crash = &crashes.items[i];

		if (crash->process || crash->kind == CD_CRASH_JAVA)
			continue;
		if (!table && !cd_shell_ok(job, "ps -A -o PID,NAME", &table))
			return false;

		struct cd_list rows = cd_split(job->arena, table, "\n");
		for (size_t row = 0; row < rows.count; row++) {
			char *name;

			if (strtol(rows.items[row], &name, 10) == crash->pid)
				cd_crash_name(job->arena, crash, cd_trim(job->arena, name));
		}
	}
	return true;
}

bool
cd_crashes_since(struct cd_job *job, int64_t since, struct cd_crashes *crashes)
{
	const char *command = cd_logcat_command(job->arena, since,
	    "-d -s AndroidRuntime:E DEBUG:F libc:F ActivityManager:E ReactNativeJS:E flutter:I");
	struct cd_captured log;

	*crashes = (struct cd_crashes){ 0 };
	if (!cd_shell_read(job, command, &log) || !cd_shell_succeeded(job, command, &log))
		return false;
	*crashes = cd_crashes_in(job->arena, log.out.data);
	return name_processes(job, *crashes);
}

static const char *
as_text(const struct cd_job *job, const struct cd_crash *crash)
{
	struct cd_buf text = { .arena = job->arena };
	bool top_shown = !crash->top_frame;

	cd_buf_printf(&text, "%s in %s (pid %d)",
	    crash->kind == CD_CRASH_ANR ? "ANR"
	        : crash->fatal          ? "CRASH"
	                                : "ERROR",
	    crash->process ? crash->process : "an unnamed process", crash->pid);
	if (crash->exception)
		cd_buf_printf(&text, ": %s", crash->exception);
	if (crash->cause)
		cd_buf_printf(&text, "\n  cause: %s", crash->cause);
	for (size_t i = 0; i < crash->frames.count && (i < SHOWN_FRAMES || !top_shown); i++) {
		bool top = !top_shown && cd_equal(crash->frames.items[i], crash->top_frame);

		if (top && i > SHOWN_FRAMES)
			cd_buf_printf(&text, "\n  ... %zu more", i - SHOWN_FRAMES);
		if (top || i < SHOWN_FRAMES)
			cd_buf_printf(&text, "\n%c at %s", top ? '>' : ' ', crash->frames.items[i]);
		top_shown |= top;
	}
	return text.data;
}

void
cd_crash_emit(const struct cd_job *job, const struct cd_crash *crash)
{
	const char *frames[LISTED_FRAMES + 1] = { 0 };
	bool anr = crash->kind == CD_CRASH_ANR;

	for (size_t i = 0; i < crash->frames.count && i < LISTED_FRAMES; i++)
		frames[i] = crash->frames.items[i];
	cd_emit(job, anr ? "anr" : "crash", CD_STR("kind", kind_names[crash->kind]),
	    CD_STR("pkg", crash->package),
	    CD_IF(!cd_equal(crash->process, crash->package), CD_STR("process", crash->process)),
	    CD_IF(crash->pid, CD_INT("pid", crash->pid)), CD_STR("thread", crash->thread),
	    CD_STR("time", crash->time), CD_IF(!anr, CD_BOOL("fatal", crash->fatal)),
	    CD_STR("exception", crash->exception), CD_STR("cause", crash->cause),
	    CD_STR("topFrame", crash->top_frame), CD_STRS("frames", frames),
	    CD_IF(crash->frames.count > LISTED_FRAMES,
	        CD_INT("moreFrames", crash->frames.count - LISTED_FRAMES)),
	    CD_TEXT(as_text(job, crash)));
}
