#include "flow/report.h"

#include "core/markup.h"
#include "flow/schema.h"

const char *const cd_flow_status_names[] = { "passed", "flaky", "failed", "error", "lost",
	"skipped" };

static const char *
escaped(struct cd_job *job, const char *text)
{
	struct cd_buf out = { .arena = job->arena };

	cd_markup_text(&out, text);
	return cd_buf_str(&out);
}

static const char *
property_or_name(struct cd_job *job, const struct cd_flow_result *result, const char *key)
{
	const char *value = cd_yaml_text(result->properties, key);
	return escaped(job, value ? value : result->flow->name);
}

static void
junit_properties(struct cd_job *job, struct cd_buf *out, const struct cd_flow_result *result)
{
	struct cd_list tags =
	    cd_yaml_strings(job->arena, cd_yaml_get(result->flow->header, "tags"));
	struct cd_buf lines = { .arena = job->arena };

	CD_YAML_EACH(property, result->properties)
	if (cd_index_of(CD_LIST("junitId", "junitClassname"), property->key) < 0)
		cd_buf_printf(&lines, "        <property name=\"%s\" value=\"%s\"/>\n",
		    escaped(job, property->key), escaped(job, property->text));
	if (tags.count)
		cd_buf_printf(&lines, "        <property name=\"tags\" value=\"%s\"/>\n",
		    escaped(job, cd_join(job->arena, tags.items, ", ")));
	if (lines.len)
		cd_buf_printf(out, "      <properties>\n%s      </properties>\n", lines.data);
}

static void
junit_case(struct cd_job *job, struct cd_buf *out, const struct cd_flow_result *result)
{
	/* flakyFailure is Surefire's element, which CI servers know. */
	static const char *const elements[] = { NULL, "flakyFailure", "failure", "error", "error",
		"skipped" };
	static const char *const words[] = { "SUCCESS", "SUCCESS", "ERROR", "ERROR", "ERROR",
		"CANCELED" };
	const char *element = elements[result->status];
	char began[CD_ISO_SIZE];

	cd_buf_printf(out,
	    "    <testcase id=\"%s\" name=\"%s\" classname=\"%s\" file=\"%s\" time=\"%.3f\" "
	    "timestamp=\"%.19s\" status=\"%s\">\n",
	    property_or_name(job, result, "junitId"), escaped(job, result->flow->name),
	    property_or_name(job, result, "junitClassname"), escaped(job, result->flow->path),
	    (double)result->ms / 1000, cd_iso_format(began, result->began), words[result->status]);
	junit_properties(job, out, result);
	if (element)
		cd_buf_printf(out, "      <%s message=\"%s\">%s</%s>\n", element,
		    escaped(job, result->message), escaped(job, result->details), element);
	cd_buf_puts(out, "    </testcase>\n");
}

static void
junit_suite(struct cd_job *job, struct cd_buf *out, const char *name,
    const struct cd_flow_result *results, size_t count)
{
	size_t with[CD_FLOW_SKIPPED + 1] = { 0 };
	int64_t ms = 0;

	for (size_t i = 0; i < count; i++) {
		with[results[i].status]++;
		ms += results[i].ms;
	}
	cd_buf_printf(out,
	    "  <testsuite name=\"%s\" device=\"%s\" tests=\"%zu\" failures=\"%zu\" errors=\"%zu\" "
	    "skipped=\"%zu\" time=\"%.3f\">\n",
	    escaped(job, name), escaped(job, job->serial), count, with[CD_FLOW_FAILED],
	    with[CD_FLOW_ERROR] + with[CD_FLOW_LOST], with[CD_FLOW_SKIPPED], (double)ms / 1000);
	for (size_t i = 0; i < count; i++)
		junit_case(job, out, &results[i]);
	cd_buf_puts(out, "  </testsuite>\n");
}

static void
html_suite(
    struct cd_job *job, struct cd_buf *out, const struct cd_flow_result *results, size_t count)
{
	cd_buf_printf(out, "<h2>%s</h2>\n<table>\n", escaped(job, job->serial));
	for (const struct cd_flow_result *result = results; result < results + count; result++) {
		const char *status = cd_flow_status_names[result->status];
		cd_buf_printf(out, "<tr><td class=%s>%s<td>%.1f s<td>%s<pre>%s</pre>\n", status,
		    status, (double)result->ms / 1000, escaped(job, result->flow->name),
		    escaped(job, result->details));
	}
	cd_buf_puts(out, "</table>\n");
}

bool
cd_flow_report_choose(struct cd_job *job, const char *format, struct cd_flow_report *report)
{
	enum { NOOP, JUNIT, HTML };
	int chosen = report->path && cd_ends_with(report->path, ".html") ? HTML
	    : report->path                                               ? JUNIT
	                                                                 : NOOP;

	if (format)
		chosen =
		    cd_flow_parse_choice(CD_LIST("noop", "junit", "html", "html-detailed"), format);
	if (chosen < 0)
		return cd_fail(
		    job, CD_E_USAGE, NULL, "--format is junit, html or noop, not \"%s\"", format);
	report->html = chosen >= HTML;
	if (chosen == NOOP)
		report->path = NULL;
	else if (!report->path)
		report->path = report->html ? "report.html" : "report.xml";
	return !report->path || !cd_is_dir(report->path) ||
	    cd_fail(job, CD_E_USAGE, NULL, "the report cannot replace the folder %s", report->path);
}

bool
cd_flow_report_part(struct cd_job *job, const struct cd_flow_report *report,
    const struct cd_flow_result *results, size_t count)
{
	struct cd_buf out = { .arena = job->arena };

	if (report->html)
		html_suite(job, &out, results, count);
	else
		junit_suite(job, &out, report->suite_name, results, count);
	return cd_file_write(
	    job, cd_fmt(job, "%s/%s", report->parts, job->serial), out.data, out.len, 0600);
}

bool
cd_flow_report_join(struct cd_job *job, const struct cd_flow_report *report)
{
	const char *title = escaped(job, report->suite_name);
	struct cd_buf out = { .arena = job->arena };
	struct cd_list names = { 0 };

	if (report->html)
		cd_buf_printf(&out,
		    "<!doctype html>\n<meta charset=utf-8>\n<title>%s</title>\n"
		    "<style>body{font:15px sans-serif}td{padding:.2em .6em;vertical-align:top}"
		    ".passed{color:#060}.flaky{color:#a60}.failed,.error,.lost{color:#b00}</style>\n"
		    "<h1>%s</h1>\n",
		    title, title);
	else
		cd_buf_puts(&out, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n");
	if (!cd_dir_list(job, report->parts, &names))
		return false;
	for (size_t i = 0; i < names.count; i++) {
		struct cd_buf part = { .arena = job->arena };
		if (!cd_file_read(job, cd_fmt(job, "%s/%s", report->parts, names.items[i]),
		        SIZE_MAX / 2, &part))
			return false;
		cd_buf_add(&out, part.data, part.len);
	}
	cd_buf_puts(&out, report->html ? "" : "</testsuites>\n");
	return cd_make_dirs(job, cd_dirname(job->arena, report->path), 0777) &&
	    cd_file_write(job, report->path, out.data, out.len, 0644);
}
