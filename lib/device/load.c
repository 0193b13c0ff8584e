#include "device/load.h"

#include <math.h>

#include "adb/shell.h"
#include "device/app.h"
#include "device/change.h"
#include "device/scan.h"

#define FILLER "dev.crewdeck.filler."
#define WORKER FILLER "android.Worker"
/* The brackets keep a pattern from finding the shell that holds it. */
#define WORKER_PATTERN "'" FILLER "android.Worke[r]'"
#define ALARM_PATTERN "'Alarm{[^}]* " FILLER "f'"
#define LIST_FILLERS "pm list packages " FILLER

const char *const cd_load_levels[] = { "off", "low", "mid", "high", NULL };

/* Each process sets two alarms. */
static const struct level {
	int apps, processes, jobs;
	int memory_left_percent, cpu_percent;
} levels[] = { { 0 }, { 30, 5, 3, 50, 10 }, { 80, 15, 8, 30, 25 }, { 150, 30, 15, 15, 50 } };

/* A force-stop also cancels alarms and jobs. Only the first 30 fillers are ever woken. */
static const struct cd_knob running = {
	"load:running",
	.read =
	    "if pgrep -f " WORKER_PATTERN " >/dev/null || dumpsys alarm | grep -q " ALARM_PATTERN
	    "; then echo on; else echo off; fi",
	.write = "pkill -f " WORKER_PATTERN "; for app in $(" LIST_FILLERS "); do case $app in "
	         "*.f0[012]?|*.f030) am force-stop ${app#*:};; esac; done",
	.order = -4,
};
static const struct cd_knob installed = {
	"load:apps",
	.read = "case $(" LIST_FILLERS ") in '') echo none;; *) echo some;; esac",
	.write = "for app in $(" LIST_FILLERS "); do pm uninstall ${app#*:}; done",
};

struct state {
	int64_t total_kb, available_kb;
	double load_average;
	int64_t ticks, idle_ticks;
	int apps, processes, alarms, jobs, workers;
};

static bool
read_ticks(struct cd_job *job, const char *stat, struct state *state)
{
	struct cd_list fields = cd_split(job->arena, cd_scan_text(job->arena, stat, "", ""), " ");
	enum { IDLE = 4, IOWAIT = 5, STEAL = 8 };

	if (fields.count <= STEAL || !cd_equal(fields.items[0], "cpu"))
		return cd_scan_fail(job, "/proc/stat", stat);
	state->ticks = state->idle_ticks = 0;
	for (size_t i = 1; i <= STEAL; i++) {
		int64_t ticks = cd_scan_int(fields.items[i], "", 0);

		state->ticks += ticks;
		state->idle_ticks += i == IDLE || i == IOWAIT ? ticks : 0;
	}
	return true;
}

static bool
measure(struct cd_job *job, struct state *state)
{
	enum { APPS, PROCESSES, ALARMS, JOBS, WORKERS, MEMORY, LOAD, STAT, PARTS };
	const char *const commands[PARTS + 1] = {
		[APPS] = LIST_FILLERS " | wc -l",
		[PROCESSES] = "ps -A -o NAME | grep -c '^" FILLER "f'",
		[ALARMS] =
		    "dumpsys alarm | grep -o " ALARM_PATTERN " | cut -d ' ' -f 1 | sort -u | wc -l",
		[JOBS] = "dumpsys jobscheduler | grep -c 'JOB #.* " FILLER "f'",
		[WORKERS] = "pgrep -f " WORKER_PATTERN " | wc -l",
		[MEMORY] = "cat /proc/meminfo",
		[LOAD] = "cat /proc/loadavg",
		[STAT] = "cat /proc/stat",
	};
	int *counts[] = { &state->apps, &state->processes, &state->alarms, &state->jobs,
		&state->workers };
	struct cd_captured results[PARTS];

	if (!cd_shell_batch(job, commands, results))
		return false;
	for (size_t i = 0; i < CD_COUNT(counts); i++)
		if ((*counts[i] = (int)cd_scan_int(results[i].out.data, "", -1)) < 0)
			return cd_scan_fail(job, commands[i], results[i].out.data);
	state->total_kb = cd_scan_int(results[MEMORY].out.data, "MemTotal:", -1);
	state->available_kb = cd_scan_int(results[MEMORY].out.data, "MemAvailable:", -1);
	/* Before API 29 SELinux keeps this one from the shell user. */
	state->load_average = results[LOAD].status ? -1 : strtod(results[LOAD].out.data, NULL);
	if (state->total_kb < 0 || state->available_kb < 0)
		return cd_scan_fail(job, "/proc/meminfo", results[MEMORY].out.data);
	return read_ticks(job, results[STAT].out.data, state);
}

static bool
install_fillers(struct cd_job *job, int wanted, bool keep_others)
{
	const char *present;

	if (!cd_shell_ok(job,
	        cd_fmt(job, "%s && " LIST_FILLERS, cd_change_recorder(job->arena, &installed)),
	        &present))
		return false;
	for (int i = 1; i <= levels[CD_COUNT(levels) - 1].apps; i++) {
		const char *package = cd_fmt(job, FILLER "f%03d", i);
		const char *apk = cd_data_path(job->arena, cd_fmt(job, "load/f%03d.apk", i));
		struct cd_install install = { .apks = { &apk, 1 } };
		bool is_there = strstr(present, package);

		if (i <= wanted && !is_there && !cd_app_install(job, &install))
			return false;
		if (i > wanted && is_there && !keep_others && !cd_app_uninstall(job, package))
			return false;
	}
	return true;
}

/* The flag reaches apps that have never been started. */
static bool
wake_fillers(struct cd_job *job, const struct level *level)
{
	struct cd_buf script = { .arena = job->arena };

	cd_buf_puts(&script, cd_change_recorder(job->arena, &running));
	for (int i = 1; i <= level->processes; i++)
		cd_buf_printf(&script,
		    " && am broadcast -f 32 -n " FILLER "f%03d/" FILLER
		    "android.Wake --ei alarms 2 --ez job %s",
		    i, i <= level->jobs ? "true" : "false");
	return cd_shell_ok(job, script.data, NULL);
}

static bool
start_worker(struct cd_job *job, int64_t megabytes, int cpu_percent)
{
	const char *said;

	if (!cd_shell_ok(job,
	        cd_fmt(job,
	            "apk=$(pm path " FILLER
	            "f001); trap '' HUP; (CLASSPATH=${apk#*:} setsid app_process / " WORKER
	            " %lld %d 2>&1 </dev/null &) | { read -r line; echo \"$line\"; }",
	            (long long)(megabytes > 0 ? megabytes : 0), cpu_percent),
	        &said))
		return false;
	return cd_after(said, "ready") ||
	    cd_read_back_fail(job, "load worker", "ready", cd_trim(job->arena, said));
}

static bool
apply(struct cd_job *job, const struct level *level, bool keep_apps)
{
	struct state rested, woken;

	if (!cd_changes_restore(job, level->apps || keep_apps ? running.name : "load", NULL))
		return false;
	if (!level->apps)
		return true;
	if (!install_fillers(job, level->apps, keep_apps) || !measure(job, &rested) ||
	    !wake_fillers(job, level) || !measure(job, &woken))
		return false;
	return start_worker(job,
	    (woken.available_kb - rested.available_kb * level->memory_left_percent / 100) / 1024,
	    level->cpu_percent);
}

/* Android ends idle processes as it sees fit, so their number is reported and not demanded. */
static bool
is_at(const struct state *state, const struct level *level, bool keep_apps)
{
	if (!level->apps)
		return !state->workers && !state->processes && !state->alarms && !state->jobs &&
		    (keep_apps || !state->apps);
	return state->workers && state->apps >= level->apps && state->alarms && state->jobs;
}

bool
cd_load_set(struct cd_job *job, const char *name, bool keep_apps)
{
	const struct level *level = name ? &levels[cd_index_of(cd_load_levels, name)] : NULL;
	struct state first, last;
	const char *stat;

	if ((level && !apply(job, level, keep_apps)) || !measure(job, &first))
		return false;
	for (int64_t deadline = cd_read_back_deadline(); level && !is_at(&first, level, keep_apps);)
		if (!cd_read_back_pause(job, deadline) || !measure(job, &first))
			return cd_read_back_fail(job, "load", name,
			    cd_fmt(job, "%d apps, %d processes, %d alarms, %d jobs, %d workers",
			        first.apps, first.processes, first.alarms, first.jobs,
			        first.workers));
	/* Nothing else is asked in between, which would count as load. */
	if (!cd_pause(job, cd_setting_ms("CD_LOAD_SAMPLE_MS", 3000)) ||
	    !cd_shell_ok(job, "cat /proc/stat", &stat) || !read_ticks(job, stat, &last))
		return false;

	double ticks = (double)(last.ticks - first.ticks),
	       idle = (double)(last.idle_ticks - first.idle_ticks);
	return cd_emit(job, "load", CD_STR("level", name), CD_INT("apps", first.apps),
	    CD_INT("processes", first.processes), CD_INT("alarms", first.alarms),
	    CD_INT("jobs", first.jobs), CD_INT("memTotalMB", first.total_kb / 1024),
	    CD_INT("memAvailableMB", first.available_kb / 1024),
	    CD_IF(ticks > 0, CD_NUM("cpuPercent", round(100 * (1 - idle / ticks)))),
	    CD_IF(first.load_average >= 0, CD_NUM("loadAverage", first.load_average)));
}
