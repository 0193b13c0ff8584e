#include "device/perf.h"

#include <math.h>

#include "adb/shell.h"
#include "device/crash.h"
#include "device/scan.h"

#define GFXINFO "** Graphics info for pid "
#define MEMINFO "** MEMINFO in pid "
#define KNOWN(key, value) CD_IF((value) >= 0, CD_INT(key, value))

static int
by_size(const void *a, const void *b)
{
	int64_t x = *(const int64_t *)a, y = *(const int64_t *)b;

	return (x > y) - (x < y);
}

static bool
time_start(struct cd_job *job, const struct cd_start *start, int64_t *ms)
{
	struct cd_started started;
	struct cd_crashes crashes;
	bool died = false;

	if (!cd_app_start(job, start, &started) || !cd_crashes_since(job, started.since, &crashes))
		return false;
	for (size_t i = 0; i < crashes.count; i++)
		if (crashes.items[i].fatal && cd_equal(crashes.items[i].package, start->package)) {
			cd_crash_emit(job, &crashes.items[i]);
			died = true;
		}
	if (died || !started.pid)
		return cd_fail(job, CD_E_START,
		    cd_fmt(job, "cd-triage -s %s --app %s", job->serial, start->package),
		    "%s died at start", start->package);
	*ms = started.total_ms;
	if (*ms < 0 || (started.state && !cd_equal(started.state, "COLD")))
		return cd_fail(job, CD_CODE("not_measured", CD_INCONCLUSIVE),
		    "cd-perf --activity NAME", "Android timed no cold start (launch state %s)",
		    started.state ? started.state : "unknown");
	return true;
}

bool
cd_perf_starts(struct cd_job *job, const struct cd_start *start, size_t runs)
{
	int64_t *times = CD_NEW(job->arena, int64_t, runs);
	struct cd_buf each = { .arena = job->arena };
	struct cd_start cold = *start;

	cold.restart = true;
	for (size_t i = 0; i < runs; i++) {
		if (!time_start(job, &cold, &times[i]))
			return false;
		cd_buf_printf(&each, "%c%lld", i ? ',' : '[', (long long)times[i]);
	}
	cd_buf_putc(&each, ']');
	qsort(times, runs, sizeof(*times), by_size);

	int64_t middle_two = times[(runs - 1) / 2] + times[runs / 2];
	return cd_emit(job, "start", CD_STR("pkg", start->package),
	    CD_NUM("medianMs", (double)middle_two / 2), CD_INT("minMs", times[0]),
	    CD_INT("maxMs", times[runs - 1]), CD_RAW("ms", each.data));
}

/* The figures of the first process; those of its windows repeat the same labels further down. */
static bool
emit_frames(struct cd_job *job, const char *dump)
{
	const char *text = strstr(dump, GFXINFO);
	int64_t total = cd_scan_int(text, "\nTotal frames rendered: ", -1);
	int64_t janky = cd_scan_int(text, "\nJanky frames: ", -1);

	if (total < 0 || janky < 0)
		return cd_scan_fail(job, "dumpsys gfxinfo", dump);
	/* With no frames, the percentiles are the top of the histogram. */
	const char *timed = total ? text : NULL;
	return cd_emit(job, "frames", CD_STR("pkg", cd_scan_text(job->arena, text, "[", "]")),
	    CD_INT("total", total), CD_INT("janky", janky),
	    CD_IF(total, CD_NUM("jankPercent", round(1e4 * (double)janky / (double)total) / 100)),
	    KNOWN("p50Ms", cd_scan_int(timed, "\n50th percentile: ", -1)),
	    KNOWN("p90Ms", cd_scan_int(timed, "\n90th percentile: ", -1)),
	    KNOWN("p95Ms", cd_scan_int(timed, "\n95th percentile: ", -1)),
	    KNOWN("p99Ms", cd_scan_int(timed, "\n99th percentile: ", -1)));
}

static bool
emit_memory(struct cd_job *job, const char *dump)
{
	const char *text = strstr(dump, MEMINFO), *summary = cd_past(text, "App Summary");
	/* Before API 30 there was no other total to tell it from. */
	int64_t pss = cd_scan_int(summary, "TOTAL PSS:", cd_scan_int(summary, "TOTAL:", -1));

	if (pss < 0)
		return cd_scan_fail(job, "dumpsys meminfo", dump);
	return cd_emit(job, "memory", CD_STR("pkg", cd_scan_text(job->arena, text, "[", "]")),
	    CD_INT("pssKB", pss), KNOWN("rssKB", cd_scan_int(summary, "TOTAL RSS:", -1)),
	    KNOWN("javaHeapKB", cd_scan_int(summary, "Java Heap:", -1)),
	    KNOWN("nativeHeapKB", cd_scan_int(summary, "Native Heap:", -1)),
	    KNOWN("graphicsKB", cd_scan_int(summary, "Graphics:", -1)),
	    KNOWN("views", cd_scan_int(summary, " Views:", -1)),
	    KNOWN("activities", cd_scan_int(summary, " Activities:", -1)));
}

bool
cd_perf_running(struct cd_job *job, const char *package)
{
	struct cd_captured results[2];

	if (!cd_shell_batch(job,
	        CD_LIST(cd_fmt(job, "dumpsys gfxinfo %s", package),
	            cd_fmt(job, "dumpsys meminfo %s", package)),
	        results))
		return false;
	if (cd_after(results[0].out.data, "No process found"))
		return cd_fail(job, CD_E_NOT_FOUND,
		           cd_fmt(job, "cd-launch -s %s %s", job->serial, package),
		           "%s is not running", package) ||
		    cd_app_explain(job, package);
	return emit_frames(job, results[0].out.data) && emit_memory(job, results[1].out.data);
}

bool
cd_perf_file(struct cd_job *job, const char *path)
{
	struct cd_buf file = { .arena = job->arena };

	if (!cd_file_read_text(job, path, 64 * CD_MIB, &file))
		return false;

	const char *text = cd_buf_str(&file);
	bool frames = strstr(text, GFXINFO), memory = strstr(text, MEMINFO);
	if (!frames && !memory)
		return cd_fail(job, CD_E_INPUT, "adb shell dumpsys gfxinfo PACKAGE >FILE",
		    "%s: not an app's gfxinfo or meminfo: \"%.80s\"", path,
		    cd_scan_text(job->arena, text, "", ""));
	return ((!frames || emit_frames(job, text)) && (!memory || emit_memory(job, text))) ||
	    cd_fail(job, CD_E_INPUT, "adb shell dumpsys gfxinfo PACKAGE >FILE", "%s: %s", path,
	        cd_error_message(job));
}
