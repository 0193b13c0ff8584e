/* The lines of each kind of report, and the choice of the top frame. */
#include "device/crash-report.h"

#include "device/app.h"
#include "device/scan.h"

enum { MAX_FRAMES = 256, MAX_TEXT = 2000 };
enum rank { UNRANKED, PLATFORM, FOREIGN, OWN };

static const char *const libraries[] = { "android.", "androidx.", "com.android.", "dalvik.",
	"java.", "javax.", "jdk.", "sun.", "libcore.", "kotlin.", "kotlinx.", "com.google.",
	"okhttp3.", "okio.", "retrofit2.", "io.reactivex.", "dagger.", "org.json.", "org.chromium.",
	"com.facebook.", "io.flutter.", NULL };

void
cd_crash_name(struct cd_arena *arena, struct cd_crash *crash, const char *process)
{
	const char *package = cd_scan_text(arena, process, "", ":");

	crash->process = process;
	crash->package = package && strchr(package, '.') && cd_is_package(package) ? package : NULL;
}

static enum rank
rank_java(const char *frame, const char *package)
{
	const char *rest = package ? cd_after(frame, package) : NULL;

	if (rest && *rest == '.')
		return OWN;
	for (size_t i = 0; libraries[i]; i++)
		if (cd_after(frame, libraries[i]))
			return PLATFORM;

	/* Classes often share no more than the owner's domain with the application id. */
	const char *dot = package ? strchr(strchr(package, '.') + 1, '.') : NULL;
	return dot && !strncmp(frame, package, (size_t)(dot - package + 1)) ? OWN : FOREIGN;
}

static enum rank
rank_of(const struct cd_crash *crash, const char *frame)
{
	if (*frame == '/' || *frame == '[' || *frame == '<')
		return cd_after(frame, "/data/") ? OWN : PLATFORM;
	if (crash->kind == CD_CRASH_FLUTTER)
		return strstr(frame, "(dart:") || strstr(frame, "(package:flutter") ? PLATFORM
		                                                                    : OWN;
	if (crash->kind == CD_CRASH_REACT_NATIVE && !strstr(frame, ".java:") &&
	    !strstr(frame, ".kt:") && !strstr(frame, "(Native Method)"))
		return strstr(frame, "node_modules") || strstr(frame, "native") ||
		        cd_ends_with(frame, "@-1")
		    ? FOREIGN
		    : OWN;
	return rank_java(frame, crash->package);
}

/* A cause lies closer to the fault than what wraps it, so a later stack wins a tie. */
static void
end_stack(struct cd_crash_report *report)
{
	enum rank best = UNRANKED;
	const char *top = NULL;

	for (size_t i = 0; i < report->stack.count; i++) {
		enum rank rank = rank_of(&report->crash, report->stack.items[i]);

		if (rank > best) {
			best = rank;
			top = report->stack.items[i];
		}
	}
	if (top &&
	    ((int)best > report->best_rank ||
	        ((int)best == report->best_rank && best > PLATFORM))) {
		report->best_rank = (int)best;
		report->crash.top_frame = top;
		report->crash.frames = report->stack;
	}
	report->stack = (struct cd_list){ 0 };
}

void
cd_crash_report_end(struct cd_crash_report *report)
{
	end_stack(report);
	report->read = NULL;
}

static const char *
copy(struct cd_crash_report *report, const char *text)
{
	return cd_strndup(&report->arena, text, strnlen(text, MAX_TEXT));
}

static bool
add_frame(struct cd_crash_report *report, const char *frame)
{
	if (report->stack.count < MAX_FRAMES)
		cd_list_add(&report->arena, &report->stack, copy(report, frame));
	report->in_stack = true;
	return true;
}

/* Messages run over several lines. */
static bool
add_text(struct cd_crash_report *report, const char **text, const char *more)
{
	if (*more && (!*text || strlen(*text) < MAX_TEXT / 4))
		*text = *text ? cd_format(&report->arena, "%s\n%.*s", *text, MAX_TEXT, more)
		              : copy(report, more);
	return true;
}

/* "#00 pc 000000000000bd86  /system/lib64/libc.so (abort+22) (BuildId: ...)" */
static bool
add_native_frame(struct cd_crash_report *report, const char *text)
{
	const char *at = *text == '#' ? cd_past(text, " pc ") : NULL;

	if (!at || !(at = strchr(at, ' ')))
		return false;
	at += strspn(at, " ");
	const char *id = strstr(at, " (BuildId: ");
	return add_frame(report, id ? cd_strndup(&report->arena, at, (size_t)(id - at)) : at);
}

/* "onPress@1:2345", as JavaScriptCore and release builds write a frame. A built-in function has
 * no place, "forEach@-1", and a name may be several words. */
static bool
is_script_frame(const char *text)
{
	const char *place = strrchr(text, '@'), *colon = place ? strrchr(place, ':') : NULL;

	return cd_equal(place, "@-1") ||
	    (colon && !strchr(place, ' ') && colon[1] &&
	        !colon[1 + strspn(colon + 1, "-0123456789")] && !strstr(text, ": "));
}

bool
cd_read_java(struct cd_crash_report *report, const char *text)
{
	struct cd_crash *crash = &report->crash;
	const char *rest;

	if (!crash->exception && (cd_after(text, "Process: ") || cd_after(text, "PID: "))) {
		cd_crash_name(
		    &report->arena, crash, cd_scan_text(&report->arena, text, "Process: ", ","));
		crash->pid = (int)cd_scan_int(text, "PID: ", 0);
		return true;
	}
	if ((rest = cd_after(text, "at ")))
		return add_frame(report, rest);
	if (crash->kind == CD_CRASH_REACT_NATIVE && is_script_frame(text))
		return add_frame(report, text);
	if ((rest = cd_after(text, "Caused by: "))) {
		end_stack(report);
		report->in_stack = false;
		crash->cause = copy(report, rest);
		return true;
	}
	if (report->in_stack)
		return cd_after(text, "... ") || cd_after(text, "Suppressed: ") ||
		    (!*text && crash->kind == CD_CRASH_REACT_NATIVE);
	if (!crash->exception && strstr(text, "com.facebook.react.common.JavascriptException"))
		crash->kind = CD_CRASH_REACT_NATIVE;
	return add_text(report, crash->cause ? &crash->cause : &crash->exception, text);
}

/* Also the files of xCrash, which begin in the same way whatever the kind. */
bool
cd_read_tombstone(struct cd_crash_report *report, const char *text)
{
	struct cd_arena *arena = &report->arena;
	struct cd_crash *crash = &report->crash;

	if (add_native_frame(report, text))
		return true;
	if (report->in_stack)
		return false;
	if (cd_after(text, "pid: ")) {
		crash->pid = (int)cd_scan_int(text, "pid: ", 0);
		crash->thread = cd_scan_text(arena, text, "name: ", ">");
		cd_crash_name(arena, crash, cd_scan_text(arena, text, ">>> ", "<"));
	} else if (cd_after(text, "signal ")) {
		crash->exception = copy(report, text);
	} else if (cd_after(text, "Abort message: '")) {
		const char *message = cd_past(text, "'");
		crash->cause =
		    cd_strndup(arena, message, strlen(message) - cd_ends_with(message, "'"));
	} else if (!crash->time &&
	    (cd_after(text, "Timestamp: ") || cd_after(text, "Crash time: "))) {
		crash->time = cd_scan_text(arena, text, strchr(text, '\'') ? "'" : ": ", "'");
	} else if (cd_equal(text, "java stacktrace:")) {
		crash->kind = CD_CRASH_JAVA;
		report->read = cd_read_java;
	} else if (cd_after(text, "Cmd line: ") && !crash->exception) {
		crash->kind = CD_CRASH_ANR;
		report->read = cd_read_trace;
	}
	return true;
}

bool
cd_read_anr(struct cd_crash_report *report, const char *text)
{
	const char *reason = cd_after(text, "Reason: ");

	if (cd_after(text, "PID: ")) {
		report->crash.pid = (int)cd_scan_int(text, "PID: ", 0);
		return true;
	}
	if (reason)
		report->crash.exception = copy(report, reason);
	return false;
}

/* The dump of a process's threads, of which only the main one can cause an ANR. */
bool
cd_read_trace(struct cd_crash_report *report, const char *text)
{
	struct cd_crash *crash = &report->crash;
	const char *rest;

	if (!crash->thread) {
		if ((rest = cd_after(text, "Cmd line: ")))
			cd_crash_name(&report->arena, crash, copy(report, rest));
		if (cd_after(text, "\"main\" ") ||
		    (*text == '"' && cd_scan_int(text, "\" sysTid=", -1) == crash->pid))
			crash->thread = "main";
		return !cd_after(text, "----- end ");
	}
	if ((rest = cd_after(text, "at ")))
		return add_frame(report, rest);
	if (cd_after(text, "- waiting to lock "))
		crash->cause = copy(report, text + 2);
	add_native_frame(report, text);
	return *text;
}

bool
cd_read_script(struct cd_crash_report *report, const char *text)
{
	const char *frame = cd_after(text, "at ");

	if (frame || is_script_frame(text))
		return add_frame(report, frame ? frame : text);
	return !report->in_stack;
}

bool
cd_read_flutter(struct cd_crash_report *report, const char *text)
{
	size_t number = *text == '#' ? 1 + strspn(text + 1, "0123456789") : 0;

	if (number > 1)
		return add_frame(report, text + number + strspn(text + number, " "));
	if (report->in_stack)
		return *text == '<'; /* <asynchronous suspension> */
	if (cd_after(text, "══"))
		return false;
	/* The framework's message ends at a blank line; advice follows, and then the stack. */
	if (!*text || cd_after(text, "When the exception was thrown"))
		report->past_message = true;
	return report->past_message || add_text(report, &report->crash.exception, text);
}
