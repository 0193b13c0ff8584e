#include "run/report.h"

#include "run/run.h"

enum { MAX_SHARDS = 100000, MAX_RECORDS = 5000000 };

const struct cd_entry *
cd_report_next(const struct cd_report *report, const struct cd_entry *after, const char *type)
{
	for (size_t i = after ? (size_t)(after - report->entries) + 1 : 0; i < report->count; i++)
		if (cd_equal(report->entries[i].type, type))
			return &report->entries[i];
	return NULL;
}

const char *
cd_report_text(const struct cd_report *report, const struct cd_json *record, const char *key)
{
	const struct cd_json *value = cd_json_get(record, key);

	if (!value)
		return "";
	return value->kind == CD_JSON_STRING
	    ? cd_json_string(report->arena, value)
	    : cd_strndup(report->arena, value->raw, value->raw_len);
}

static void
doubt(struct cd_report *report, const char *reason)
{
	if (report->verdict < CD_VERDICT_INCONCLUSIVE) {
		report->verdict = CD_VERDICT_INCONCLUSIVE;
		report->reason = reason;
	}
}

static bool
read_line(
    struct cd_job *job, const struct cd_lines *lines, struct cd_line line, struct cd_report *report)
{
	struct cd_json_error error = { "not a record" };
	const struct cd_json *record = cd_json_parse(
	    job->arena, cd_strndup(job->arena, line.text, line.len), line.len, &error);
	const char *type = cd_json_get_string(job->arena, record, "type");
	size_t run = report->count ? report->entries[report->count - 1].run : 0;

	if (report->count == MAX_RECORDS)
		return cd_fail(job, CD_E_LIMIT, NULL, "more than %d records", MAX_RECORDS);
	if (type)
		*CD_PUSH(job->arena, report->entries, report->count) =
		    (struct cd_entry){ record, type, lines->name, run + cd_equal(type, "run") };
	else if (line.unterminated && *line.text == '{' && !record)
		doubt(report, cd_fmt(job, "%s ends in the middle of a record", lines->name));
	else if (strspn(line.text, " \t") < line.len)
		return cd_fail(job, CD_E_INPUT, "make the records with --json, or through a pipe",
		    "%s:%zu: %s", lines->name, lines->number, error.cause);
	return true;
}

static bool
read_file(struct cd_job *job, const char *path, struct cd_report *report)
{
	struct cd_lines lines;
	struct cd_line line;
	size_t before = report->count;
	bool ok;

	if (!cd_lines_open(job, path, &lines))
		return false;
	while ((ok = cd_lines_next(job, &lines, &line)) && line.text &&
	    (ok = read_line(job, &lines, line, report)))
		continue;
	if (report->count == before)
		doubt(report, cd_fmt(job, "%s has no records", lines.name));
	cd_lines_close(&lines);
	return ok;
}

static void
weigh_shards(struct cd_report *report)
{
	const struct cd_entry *first = cd_report_next(report, NULL, "shard");
	int64_t count = first ? cd_json_get_int(first->record, "count", 0) : 0;

	if (!first)
		return;
	if (count < 1 || count > MAX_SHARDS) {
		doubt(report, "a shard record has no valid count");
		return;
	}

	bool *seen = CD_NEW(report->arena, bool, count + 1);
	CD_REPORT_EACH (shard, report, "shard") {
		int64_t index = cd_json_get_int(shard->record, "index", 0);

		if (cd_json_get_int(shard->record, "count", 0) != count || index < 1 ||
		    index > count)
			doubt(report, "the shards are not of one split");
		else
			seen[index] = true;
	}
	for (int64_t index = 1; index <= count; index++)
		if (!seen[index])
			doubt(report,
			    cd_format(report->arena, "shard %d of %d is missing", (int)index,
			        (int)count));
	cd_list_add(
	    report->arena, &report->summaries, cd_counted(report->arena, (size_t)count, "shard"));
}

/* What is still open at some point of the input, and what has been decided. */
struct progress {
	const struct cd_entry *unjudged; /* of a run or hunt that has had no verdict yet */
	const struct cd_entry *undone;   /* of a flow or sweep whose device has had no `done` yet */
	size_t verdicts, flows, screens;
};

static void
weigh_verdict(struct cd_report *report, const struct cd_json *record, struct progress *progress)
{
	int64_t rules = cd_json_get_int(record, "rules", 0);

	progress->unjudged = NULL;
	progress->verdicts++;
	report->rules = rules > report->rules ? rules : report->rules;
	if (cd_verdict_of(record) == CD_VERDICT_FAIL)
		report->verdict = CD_VERDICT_FAIL;
	else if (cd_verdict_of(record) == CD_VERDICT_INCONCLUSIVE)
		doubt(report, cd_report_text(report, record, "reason"));
}

static void
weigh_flow(struct cd_report *report, const struct cd_entry *entry, struct progress *progress)
{
	const char *status = cd_report_text(report, entry->record, "status");

	if (cd_equal(status, "skipped"))
		return;
	progress->flows++;
	progress->undone = entry;
	report->failures += cd_equal(status, "failed");
	if (cd_index_of(CD_LIST("passed", "flaky", "failed"), status) < 0)
		doubt(report,
		    cd_format(report->arena, "the flow %s could not be run to its end",
		        cd_report_text(report, entry->record, "name")));
}

static void
weigh_entry(struct cd_report *report, const struct cd_entry *entry, struct progress *progress)
{
	const char *type = entry->type;

	if (cd_equal(type, "run") || cd_equal(type, "trial")) {
		progress->unjudged = entry;
	} else if (cd_equal(type, "verdict")) {
		weigh_verdict(report, entry->record, progress);
	} else if (cd_equal(type, "flow")) {
		weigh_flow(report, entry, progress);
	} else if (cd_equal(type, "violation") || cd_equal(type, "finding")) {
		report->failures++;
	} else if (cd_equal(type, "combo")) {
		progress->screens++;
		progress->undone = entry;
		if (cd_json_get(entry->record, "inconclusive"))
			doubt(report, cd_report_text(report, entry->record, "inconclusive"));
	} else if (cd_equal(type, "layout")) {
		progress->undone = NULL;
		if (cd_json_get_int(entry->record, "unchecked", 0))
			doubt(report, "some screens of the layout sweep could not be checked");
	} else if (cd_equal(type, "error")) {
		doubt(report, cd_report_text(report, entry->record, "message"));
	} else if (cd_equal(type, "done")) {
		progress->undone = NULL;
		if (cd_json_get_int(entry->record, "status", 0) > CD_NO)
			doubt(report,
			    cd_format(report->arena, "%s did not finish its work",
			        cd_report_text(report, entry->record, "serial")));
	}
}

static void
weigh(struct cd_report *report)
{
	struct progress progress = { 0 };

	weigh_shards(report);
	for (size_t i = 0; i < report->count; i++) {
		const struct cd_entry *entry = &report->entries[i];

		weigh_entry(report, entry, &progress);
		if ((progress.unjudged || progress.undone) &&
		    (i + 1 == report->count || entry[1].file != entry->file)) {
			doubt(report,
			    cd_format(
			        report->arena, "%s stops before its work is over", entry->file));
			progress.unjudged = progress.undone = NULL;
		}
	}
	if (progress.flows)
		cd_list_add(report->arena, &report->summaries,
		    cd_counted(report->arena, progress.flows, "flow"));
	if (progress.screens)
		cd_list_add(report->arena, &report->summaries,
		    cd_counted(report->arena, progress.screens, "screen"));
	if (!progress.verdicts && !progress.flows && !progress.screens)
		doubt(report, "the records hold no verdict, flow or layout sweep");
	if (report->failures)
		report->verdict = CD_VERDICT_FAIL;
}

bool
cd_report_read(struct cd_job *job, struct cd_list files, struct cd_report *report)
{
	*report = (struct cd_report){ job->arena };
	for (size_t i = 0; i < files.count; i++)
		if (!read_file(job, files.items[i], report))
			return false;
	weigh(report);
	return true;
}
