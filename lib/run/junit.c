/* A report as JUnit XML: a case for each finding and flow, and one for the verdict. */
#include "core/markup.h"
#include "run/report.h"

struct suite {
	const struct cd_report *report;
	struct cd_buf cases;
	size_t tests, failures, errors;
};

/* `trouble` is "failure", "error", "skipped" or NULL. */
static void
add_case(struct suite *suite, const char *group, const char *name, const char *trouble,
    const char *message, const char *detail)
{
	suite->tests++;
	suite->failures += cd_equal(trouble, "failure");
	suite->errors += cd_equal(trouble, "error");
	cd_markup(&suite->cases, "    <testcase classname=\"%s\" name=\"%s\">", group, name);
	if (trouble)
		cd_markup(
		    &suite->cases, "<%s message=\"%s\">%s</%s>", trouble, message, detail, trouble);
	cd_buf_puts(&suite->cases, "</testcase>\n");
}

static void
add_entry(struct suite *suite, const struct cd_entry *entry)
{
	const struct cd_report *report = suite->report;
	const struct cd_json *record = entry->record;

	if (cd_equal(entry->type, "violation")) {
		add_case(suite, "violations",
		    cd_format(report->arena, "%zu. %s", suite->failures + 1,
		        cd_report_text(report, record, "rule")),
		    "failure", cd_report_text(report, record, "message"),
		    cd_verdict_text(report->arena, record));
	} else if (cd_equal(entry->type, "finding")) {
		add_case(suite, "layout",
		    cd_format(report->arena, "%zu. %s", suite->failures + 1,
		        cd_report_text(report, record, "kind")),
		    "failure", cd_report_text(report, record, "detail"), NULL);
	} else if (cd_equal(entry->type, "flow")) {
		const char *status = cd_report_text(report, record, "status");
		const char *trouble = cd_equal(status, "passed") || cd_equal(status, "flaky") ? NULL
		    : cd_equal(status, "failed")  ? "failure"
		    : cd_equal(status, "skipped") ? "skipped"
		                                  : "error";

		add_case(suite, "flows", cd_report_text(report, record, "name"), trouble,
		    cd_report_text(report, record, "message"), NULL);
	}
}

void
cd_report_junit(const struct cd_report *report, struct cd_buf *xml)
{
	static const char *const troubles[] = { NULL, "error", "failure" };
	const struct cd_entry *run = cd_report_next(report, NULL, "run");
	struct suite suite = { report, .cases.arena = report->arena };

	for (size_t i = 0; i < report->count; i++)
		add_entry(&suite, &report->entries[i]);
	add_case(&suite, "crewdeck", "verdict", troubles[report->verdict],
	    report->verdict == CD_VERDICT_FAIL ? "fail" : report->reason, NULL);
	cd_markup(xml,
	    "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n  <testsuite name=\"%s\"",
	    run ? cd_report_text(report, run->record, "name") : "crewdeck");
	cd_buf_printf(xml,
	    " tests=\"%zu\" failures=\"%zu\" errors=\"%zu\">\n%s  </testsuite>\n</testsuites>\n",
	    suite.tests, suite.failures, suite.errors, suite.cases.data);
}
