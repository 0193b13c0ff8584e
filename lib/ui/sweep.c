#include <stdatomic.h>
#include <sys/mman.h>

#include "device/env.h"
#include "ui/sweep-look.h"

enum { RESTORE_MS = 60000, COMBO_MS = 300000 };

/* Each device is served by a process of its own, so these counts live in shared memory. */
struct tally {
	atomic_size_t next, looked_at, with_findings, inconclusive, ignored;
	atomic_size_t by_kind[CD_FINDING_KINDS];
};

struct work {
	const struct cd_sweep *sweep;
	struct tally *tally;
};

/* What the sweep changes, and how the phone had it. */
struct before {
	struct cd_list names;
	/* Those that the user had changed already. Restoring them would undo that too. */
	struct cd_change *kept;
	size_t kept_count;
};

static bool
remember(struct cd_job *job, const struct cd_sweep *sweep, struct before *before)
{
	struct cd_list names = { 0 };
	struct cd_change *changes;
	size_t count;

	cd_list_add_all(job->arena, &names,
	    CD_LIST(cd_size_knob.name, cd_density_knob.name, cd_font_knob(job->arena).name));
	if (sweep->themes.count)
		cd_list_add(job->arena, &names, cd_dark_knob.name);
	if (sweep->locales.count)
		cd_list_add(job->arena, &names, cd_fmt(job, "locale:%s", sweep->start.package));
	if (!cd_changes_list(job, &changes, &count))
		return false;
	for (size_t i = 0; i < names.count; i++) {
		size_t at = 0;

		while (at < count && !cd_equal(changes[at].knob.name, names.items[i]))
			at++;
		if (at == count)
			cd_list_add(job->arena, &before->names, names.items[i]);
		else if (cd_knob_get(job, &changes[at].knob, &changes[at].value))
			*CD_PUSH(job->arena, before->kept, before->kept_count) = changes[at];
		else
			return false;
	}
	return true;
}

static void
restore(struct cd_job *job, const struct before *before)
{
	struct cd_job cleanup = cd_cleanup_job(job, RESTORE_MS);
	bool ok =
	    !before->kept_count || cd_changes_make(&cleanup, before->kept, before->kept_count);

	for (size_t i = 0; i < before->names.count; i++)
		ok &= cd_changes_restore(&cleanup, before->names.items[i], NULL);
	if (!ok) {
		cd_add_context(&cleanup, "the phone was not restored");
		cd_set_status(job, cd_conclude(&cleanup, false));
	}
}

static void
count(struct cd_job *job, struct tally *tally, const struct cd_look *look)
{
	tally->looked_at++;
	tally->with_findings += look->findings.count > 0;
	tally->inconclusive += look->doubt != NULL;
	tally->ignored += look->ignored;
	for (size_t i = 0; i < look->findings.count; i++)
		tally->by_kind[look->findings.items[i].kind]++;
	cd_set_status(job, look->findings.count ? CD_NO : look->doubt ? CD_INCONCLUSIVE : CD_YES);
}

static bool
sweep_device(struct cd_job *job, const void *argument)
{
	const struct work *work = argument;
	const struct cd_sweep *sweep = work->sweep;
	struct cd_arena scratch = { 0 };
	struct before before = { 0 };
	struct cd_ui ui = { 0 };
	const char *via;
	bool ok = true;

	/* Flutter builds its tree only if the helper is connected by the time the app starts. */
	if (!cd_app_require(job, sweep->start.package) || !remember(job, sweep, &before) ||
	    !cd_ui_ready(job, &via))
		return false;
	for (size_t i; ok && (i = work->tally->next++) < sweep->combo_count;
	     cd_arena_reset(&scratch)) {
		struct cd_job one = cd_within(job, COMBO_MS);
		struct cd_look look = { 0 };

		one.arena = &scratch;
		ok = cd_sweep_look(&one, &ui, sweep, &sweep->combos[i], &look) ||
		    cd_fail_during(job, "%s", sweep->combos[i].name);
		if (ok)
			count(job, work->tally, &look);
	}
	cd_ui_close(&ui);
	cd_arena_free(&scratch);
	restore(job, &before);
	return ok;
}

static void
summarize(struct cd_job *job, const struct cd_sweep *sweep, struct tally *tally)
{
	struct cd_buf kinds = { .arena = job->arena }, text = { .arena = job->arena };
	size_t failed = tally->with_findings;
	size_t unchecked = sweep->combo_count - tally->looked_at + tally->inconclusive;

	cd_buf_printf(&text, "%s: findings in %zu of %zu combinations",
	    failed          ? "FAIL"
	        : unchecked ? "INCONCLUSIVE"
	                    : "OK",
	    failed, sweep->combo_count);
	for (size_t i = 0; i < CD_FINDING_KINDS; i++) {
		size_t found = tally->by_kind[i];

		if (found) {
			cd_json_members(&kinds, CD_FIELDS(CD_INT(cd_finding_kinds[i], found)));
			cd_buf_printf(&text, ", %zu %s", found, cd_finding_kinds[i]);
		}
	}
	if (unchecked)
		cd_buf_printf(&text, "; %zu not checked in full", unchecked);
	if (failed)
		cd_buf_printf(&text, "; pictures in %s", sweep->out);
	cd_set_status(job, unchecked ? CD_INCONCLUSIVE : CD_YES);
	cd_emit(job, "layout", CD_STR("pkg", sweep->start.package),
	    CD_BOOL("ok", !failed && !unchecked), CD_INT("combos", sweep->combo_count),
	    CD_INT("withFindings", failed), CD_INT("unchecked", unchecked),
	    CD_INT("ignored", tally->ignored),
	    CD_RAW("byKind", cd_fmt(job, "{%s}", cd_buf_str(&kinds))),
	    CD_IF(failed, CD_STR("pngDir", sweep->out)), CD_TEXT(text.data));
}

bool
cd_sweep_run(struct cd_job *job, const struct cd_sweep *sweep)
{
	struct work work = { sweep,
		mmap(NULL, sizeof(struct tally), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANON, -1,
		    0) };

	if (work.tally == MAP_FAILED)
		return cd_fail_errno(job, CD_E_SYSTEM, "mmap");

	bool ran = cd_each_device(job, sweep_device, &work);
	if (ran && work.tally->next)
		summarize(job, sweep, work.tally);
	munmap(work.tally, sizeof(struct tally));
	return ran;
}
