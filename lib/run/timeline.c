/* A run's timeline: for each device, a row each of actions, faults and requests. */
#include "core/markup.h"
#include "run/report.h"

enum row { ACTIONS, FAULTS, REQUESTS, ROWS };
enum { TICKS = 5 };

struct timeline {
	const struct cd_report *report;
	const struct cd_entry *first, *end;
	int64_t began, span;
};

static int64_t
time_of(const struct timeline *timeline, const struct cd_entry *entry)
{
	const char *text = cd_report_text(timeline->report, entry->record, "t");
	int64_t time;

	return cd_iso_parse(text, strlen(text), &time) ? time : -1;
}

static int64_t
length_of(const struct cd_entry *entry)
{
	int64_t ms = cd_json_get_int(entry->record, "ms", 0);

	return ms > 0 && ms < INT32_MAX ? ms : 0;
}

static enum row
row_of(const struct cd_entry *entry)
{
	if (cd_equal(entry->type, "action") || cd_equal(entry->type, "drain"))
		return ACTIONS;
	if (cd_equal(entry->type, "request"))
		return cd_json_get(entry->record, "host") ? ROWS : REQUESTS;
	if (cd_equal(entry->type, "network"))
		return cd_json_equals(cd_json_get(entry->record, "state"), "online") ? ROWS
		                                                                     : FAULTS;
	return cd_equal(entry->type, "fault") || cd_equal(entry->type, "interruption") ? FAULTS
	                                                                               : ROWS;
}

/* A bad network lasts until the device's next switch is through. */
static int64_t
end_of(const struct timeline *timeline, const struct cd_entry *entry, const char *device)
{
	if (!cd_equal(entry->type, "network"))
		return time_of(timeline, entry) + length_of(entry);
	for (const struct cd_entry *next = entry + 1; next < timeline->end; next++)
		if (cd_equal(next->type, "network") &&
		    cd_json_equals(cd_json_get(next->record, "device"), device))
			return time_of(timeline, next) + length_of(next);
	return timeline->began + timeline->span;
}

static const char *
label_of(const struct cd_report *report, const struct cd_entry *entry)
{
	static const char *const keys[] = { "action", "state", "do", "method" };

	for (size_t i = 0; i < CD_COUNT(keys); i++)
		if (cd_json_get(entry->record, keys[i]))
			return cd_report_text(report, entry->record, keys[i]);
	return entry->type;
}

static const char *
class_of(const struct cd_entry *entry)
{
	const struct cd_json *record = entry->record;
	int64_t status = cd_json_get_int(record, "status", 0);

	if (row_of(entry) == FAULTS)
		return "fault";
	if (cd_equal(entry->type, "request"))
		return cd_json_get(record, "faults") || cd_json_get(record, "cut") ? "fault"
		    : !status || status >= 500                                     ? "bad"
		    : cd_json_equals(cd_json_get(record, "method"), "GET") || status >= 400
		    ? "quiet"
		    : "write";
	if (cd_equal(entry->type, "drain"))
		return cd_json_true(cd_json_get(record, "drained")) ? "quiet" : "bad";
	return cd_json_equals(cd_json_get(record, "status"), "passed") ? "act" : "bad";
}

static void
put_bar(const struct timeline *timeline, const struct cd_entry *entry, const char *device,
    struct cd_buf *html)
{
	const struct cd_report *report = timeline->report;
	int64_t start = time_of(timeline, entry), end = end_of(timeline, entry, device);
	const char *label = label_of(report, entry);
	bool request = row_of(entry) == REQUESTS;
	const char *title = request ? cd_request_text(report->arena, entry->record)
	                            : cd_format(report->arena, "%s %s%s%s", label,
	                                  cd_report_text(report, entry->record, "path"),
	                                  cd_report_text(report, entry->record, "message"),
	                                  cd_report_text(report, entry->record, "error"));

	cd_buf_printf(html, "<a class=\"%s\" style=\"left:%.2f%%;width:%.2f%%\"", class_of(entry),
	    100.0 * (double)(start - timeline->began) / (double)timeline->span,
	    100.0 * (double)(end - start) / (double)timeline->span);
	if (request)
		cd_buf_printf(html, " href=\"#e%zu\"", (size_t)(entry - report->entries));
	cd_markup(html, " title=\"%s\">", title);
	/* A fault that takes no time has no room inside for its name. */
	cd_markup(html, cd_equal(entry->type, "fault") ? "<i>%s</i></a>" : "<b>%s</b></a>", label);
}

static void
put_lane(const struct timeline *timeline, const char *device, struct cd_buf *html)
{
	static const char *const names[] = { "actions", "faults", "requests" };

	cd_markup(html, "<div class=\"lane\"><h4>%s</h4>", device);
	for (enum row row = 0; row < ROWS; row++) {
		size_t shown = 0;

		cd_markup(html, "<span>%s</span><div class=\"row\">", names[row]);
		for (const struct cd_entry *entry = timeline->first; entry < timeline->end; entry++)
			if (cd_json_equals(cd_json_get(entry->record, "device"), device) &&
			    row_of(entry) == row && shown++ < CD_REPORT_SHOWN &&
			    time_of(timeline, entry) >= timeline->began)
				put_bar(timeline, entry, device, html);
		cd_buf_puts(html, "</div>");
	}
	cd_buf_puts(html, "</div>\n");
}

void
cd_report_timeline(const struct cd_report *report, const struct cd_entry *run, struct cd_buf *html)
{
	struct timeline timeline = { report, run, run, .span = 1 };

	timeline.began = time_of(&timeline, run);
	for (; timeline.end < report->entries + report->count && timeline.end->run == run->run;
	     timeline.end++) {
		int64_t reach = row_of(timeline.end) == ROWS
		    ? 0
		    : time_of(&timeline, timeline.end) + length_of(timeline.end) - timeline.began;

		timeline.span = reach > timeline.span ? reach : timeline.span;
	}
	cd_buf_puts(html, "<div class=\"timeline\">");
	CD_JSON_EACH (device, cd_json_get(run->record, "devices"))
		if (device->kind == CD_JSON_STRING)
			put_lane(&timeline, cd_json_string(report->arena, device), html);
	cd_buf_puts(html, "<div class=\"axis\">");
	for (int tick = 0; tick <= TICKS; tick++)
		cd_buf_printf(
		    html, "<span>%.2f s</span>", (double)timeline.span * tick / TICKS / 1000);
	cd_buf_puts(html, "</div></div>\n");
}
