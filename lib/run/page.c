/* A report as one HTML page that loads nothing and runs nothing. */
#include "core/markup.h"
#include "run/report.h"

enum { MAX_PICTURES = 200, MAX_FINDINGS = 500 };
#define MAX_PICTURE_SIZE (8 * CD_MIB)

static const char head[] =
    "<!DOCTYPE html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">\n"
    "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; img-src data:; style-src 'unsafe-inline'\">\n"
    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n<style>\n"
    ":root{color-scheme:light dark;--line:#8884;--bad:#c62828;--fault:#b45f06;--ok:#2e7d32}\n"
    "body{font:15px/1.5 system-ui,sans-serif;max-width:72rem;margin:2rem auto;padding:0 1rem;overflow-wrap:anywhere}\n"
    "header{border-left:.5rem solid var(--c);padding:.2rem 1rem;background:#8881}\n"
    "h1{margin:.2rem 0;color:var(--c)}h2{margin-top:2rem}h3{font-size:1rem;margin:0}p{margin:.4rem 0}\n"
    ".ok{--c:var(--ok)}.fail{--c:var(--bad)}.inconclusive{--c:var(--fault)}\n"
    "code,pre,li,td{font:13px/1.5 ui-monospace,monospace}pre{white-space:pre-wrap;background:#8882;padding:.5rem}\n"
    "article{border:1px solid var(--line);border-left:.25rem solid var(--c);padding:.6rem 1rem;margin:.6rem 0}\n"
    "ul{margin:.3rem 0;padding-left:1.2rem}table{border-collapse:collapse;width:100%}\n"
    "td,th{border-bottom:1px solid var(--line);padding:.2rem .5rem;text-align:left;vertical-align:top}\n"
    "th,td:first-child{white-space:nowrap}.cited{background:#c6282820}:target{outline:2px solid var(--bad)}\n"
    "figure{display:inline-block;vertical-align:top;margin:.5rem 1rem .5rem 0;max-width:16rem;font-size:13px}\n"
    "img{max-width:100%;border:1px solid var(--line)}\n"
    ".lane{display:grid;grid-template-columns:5rem 1fr;gap:2px;margin-bottom:.6rem;font-size:12px}\n"
    ".lane h4{grid-column:1/3;margin:0;font-size:13px}.row{position:relative;height:20px;background:#8881}\n"
    ".row a{position:absolute;height:20px;min-width:4px;border-radius:2px;color:#fff;text-decoration:none;box-shadow:1px 0 Canvas}\n"
    ".row b{display:block;overflow:hidden;white-space:nowrap;font-weight:400;text-indent:4px}\n"
    ".row i{position:absolute;right:8px;white-space:nowrap;color:var(--fault)}\n"
    ".act{background:#546e7a}.write{background:#1565c0}.quiet{background:#8a9199}\n"
    ".fault{background:var(--fault)}.bad{background:var(--bad)}\n"
    ".axis{display:flex;justify-content:space-between;margin-left:5rem;font-size:12px}\n"
    "</style>\n";

/* A request's number, and where it stands among the entries. */
struct numbered {
	int64_t seq;
	const struct cd_entry *entry;
};

struct page {
	struct cd_job *job;
	const struct cd_report *report;
	struct cd_buf *html;
	bool *cited; /* for each entry */
	size_t pictures;
	struct numbered *requests; /* sorted by compare_numbered */
	size_t request_count;
};

static const char *
text(const struct page *page, const struct cd_entry *entry, const char *key)
{
	return cd_report_text(page->report, entry->record, key);
}

static void
put_verdict(struct page *page)
{
	static const char *const words[] = { "OK", "Inconclusive", "Failed" };
	const struct cd_report *report = page->report;
	const struct cd_entry *run = cd_report_next(report, NULL, "run");
	const char *name = run ? text(page, run, "name") : "crewdeck";

	cd_markup(page->html,
	    "<title>%s: %s</title></head><body>\n<header class=\"%s\"><h1>%s: %s</h1>",
	    words[report->verdict], name, cd_verdict_name(report->verdict), words[report->verdict],
	    name);
	if (report->verdict == CD_VERDICT_INCONCLUSIVE)
		cd_markup(page->html, "<p>%s</p>", report->reason);
	if (report->failures)
		cd_buf_printf(page->html, "<p>%zu failure%s</p>", report->failures,
		    report->failures == 1 ? "" : "s");
	if (report->summaries.count)
		cd_markup(
		    page->html, "<p>%s</p>", cd_join(report->arena, report->summaries.items, ", "));
	CD_REPORT_EACH (verdict, report, "verdict") {
		if (cd_json_get(verdict->record, "summary"))
			cd_markup(page->html, "<p>%s</p>", text(page, verdict, "summary"));
		if (cd_json_get(verdict->record, "replay"))
			cd_markup(page->html, "<pre class=\"replay\">%s</pre>",
			    text(page, verdict, "replay"));
	}
	cd_buf_puts(page->html, "</header>\n");
}

static int
compare_numbered(const void *left, const void *right)
{
	const struct numbered *a = left, *b = right;

	if (a->seq != b->seq)
		return a->seq < b->seq ? -1 : 1;
	return (a->entry > b->entry) - (a->entry < b->entry);
}

static void
index_requests(struct page *page)
{
	CD_REPORT_EACH (request, page->report, "request")
		*CD_PUSH(page->report->arena, page->requests, page->request_count) =
		    (struct numbered){ cd_json_get_int(request->record, "seq", 0), request };
	if (page->request_count)
		qsort(
		    page->requests, page->request_count, sizeof(*page->requests), compare_numbered);
}

/* The request of the same run that a violation's row is a copy of: the last one before it. */
static const struct cd_entry *
find_request(const struct page *page, const struct cd_entry *finding, const struct cd_json *row)
{
	struct numbered wanted = { cd_json_get_int(row, "seq", -1), finding };
	size_t low = 0, high = page->request_count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (compare_numbered(&page->requests[middle], &wanted) < 0)
			low = middle + 1;
		else
			high = middle;
	}

	const struct numbered *last = low ? &page->requests[low - 1] : NULL;
	return last && last->seq == wanted.seq && last->entry->run == finding->run ? last->entry
	                                                                           : NULL;
}

static void
put_link(struct page *page, const struct cd_entry *request)
{
	size_t index = (size_t)(request - page->report->entries);

	page->cited[index] = true;
	cd_buf_printf(page->html, "<li><a href=\"#e%zu\">", index);
	cd_markup(page->html, "%s</a></li>", cd_request_text(page->report->arena, request->record));
}

/* Whether the row of an export holds the key that a request had, or all that its answer shared with
 * it. */
static bool
wrote_row(const struct cd_json *request, const struct cd_json *row, struct cd_arena *arena)
{
	const char *key = cd_json_get_string(arena, request, "key");
	size_t shared = 0;

	if (cd_json_equals(cd_json_get(request, "method"), "GET"))
		return false;
	CD_JSON_EACH (member, row) {
		const struct cd_json *answered = member->key
		    ? cd_json_get(cd_json_get(request, "resJson"), cd_json_key(arena, member))
		    : NULL;

		if (key && cd_json_equals(member, key))
			return true;
		if (answered &&
		    (answered->raw_len != member->raw_len ||
		        memcmp(answered->raw, member->raw, member->raw_len) != 0))
			return false;
		shared += answered != NULL;
	}
	return shared > 1;
}

static void
put_table_row(struct page *page, const struct cd_entry *finding, const struct cd_json *row)
{
	struct cd_arena scratch = { 0 };
	size_t links = 0, looked = 0;

	cd_markup(page->html, "<li>%s<ul>", cd_strndup(&scratch, row->raw, row->raw_len));
	for (const struct cd_entry *entry = finding; entry-- > page->report->entries &&
	     entry->run == finding->run && links < 3 && looked++ < 4 * CD_REPORT_SHOWN;
	     cd_arena_reset(&scratch)) {
		if (cd_equal(entry->type, "request") && wrote_row(entry->record, row, &scratch)) {
			put_link(page, entry);
			links++;
		}
	}
	cd_buf_puts(page->html, "</ul></li>");
	cd_arena_free(&scratch);
}

static void
put_findings(struct page *page, const char *type, const char *heading, const char *class)
{
	size_t shown = 0;

	CD_REPORT_EACH (entry, page->report, type) {
		if (!shown++)
			cd_markup(page->html, "<h2>%s</h2>\n", heading);
		if (shown > MAX_FINDINGS)
			continue;
		cd_markup(page->html, "<article class=\"%s\"><h3>%s%s %s</h3><p>%s</p><ul>", class,
		    text(page, entry, "rule"), text(page, entry, "code"),
		    text(page, entry, "description"), text(page, entry, "message"));
		CD_JSON_EACH (row, cd_json_get(entry->record, "rows")) {
			const struct cd_entry *request = find_request(page, entry, row);

			if (!cd_equal(text(page, entry, "table"), "log"))
				put_table_row(page, entry, row);
			else if (request)
				put_link(page, request);
			else
				cd_markup(page->html, "<li>%s</li>",
				    cd_request_text(page->report->arena, row));
		}
		cd_buf_puts(page->html, "</ul>");
		if (cd_json_get(entry->record, "line"))
			cd_markup(page->html, "<p><code>%s:%s</code></p>",
			    text(page, entry, "file"), text(page, entry, "line"));
		if (cd_json_get(entry->record, "outline"))
			cd_markup(page->html, "<pre>%s</pre>", text(page, entry, "outline"));
		if (cd_json_get(entry->record, "hint"))
			cd_markup(page->html, "<p>Next: %s</p>", text(page, entry, "hint"));
		cd_buf_puts(page->html, "</article>\n");
	}
	if (shown > MAX_FINDINGS)
		cd_buf_printf(
		    page->html, "<p>%zu more are in the records.</p>\n", shown - MAX_FINDINGS);
}

/* A column for each of the keys that any of the records has. */
static void
put_table(struct page *page, const char *type, const char *heading, const char *const *keys)
{
	struct cd_list columns = { 0 };
	size_t rows = 0;

	for (; *keys; keys++)
		CD_REPORT_EACH (entry, page->report, type)
			if (cd_json_get(entry->record, *keys) &&
			    cd_index_of(columns.items, *keys) < 0)
				cd_list_add(page->report->arena, &columns, *keys);
	if (!columns.count)
		return;
	cd_markup(page->html, "<h2>%s</h2>\n<table><tr>", heading);
	for (size_t i = 0; i < columns.count; i++)
		cd_markup(page->html, "<th>%s</th>", columns.items[i]);
	CD_REPORT_EACH (entry, page->report, type) {
		if (rows++ >= CD_REPORT_SHOWN)
			continue;
		cd_buf_puts(page->html, "</tr>\n<tr>");
		for (size_t i = 0; i < columns.count; i++)
			cd_markup(page->html, "<td>%s</td>", text(page, entry, columns.items[i]));
	}
	cd_buf_puts(page->html, "</tr></table>\n");
	if (rows > CD_REPORT_SHOWN)
		cd_buf_printf(
		    page->html, "<p>%zu more are in the records.</p>\n", rows - CD_REPORT_SHOWN);
}

static void
put_requests(struct page *page, const struct cd_entry *run)
{
	const struct cd_report *report = page->report;
	size_t count = 0, left_out = 0;

	for (const struct cd_entry *entry = cd_report_next(report, run, "request");
	     entry && entry->run == run->run; entry = cd_report_next(report, entry, "request")) {
		size_t index = (size_t)(entry - report->entries);
		const char *t = text(page, entry, "t");

		if (cd_json_get(entry->record, "host"))
			continue;
		if (!count++)
			cd_buf_puts(page->html,
			    "<h2>Requests</h2>\n<table><tr><th>UTC</th><th>request</th><th>time, ms</th></tr>\n");
		if (count > CD_REPORT_SHOWN && !page->cited[index]) {
			left_out++;
			continue;
		}
		cd_buf_printf(page->html, "<tr id=\"e%zu\"%s>", index,
		    page->cited[index] ? " class=\"cited\"" : "");
		cd_markup(page->html, "<td>%s</td><td>%s</td><td>%s</td></tr>\n",
		    strchr(t, 'T') ? strchr(t, 'T') + 1 : t,
		    cd_request_text(report->arena, entry->record), text(page, entry, "ms"));
	}
	cd_buf_puts(page->html, count ? "</table>\n" : "");
	if (left_out)
		cd_buf_printf(page->html, "<p>%zu more are in the records.</p>\n", left_out);
}

/* Only what really is an image goes into the page, whatever file a record names. */
static void
put_picture(struct page *page, const struct cd_entry *entry, const char *path)
{
	struct cd_job *job = page->job;
	struct cd_buf image = { .arena = job->arena };
	const char *beside = cd_path_beside(job->arena, entry->file, cd_basename(path));
	const char *found = cd_file_exists(path) ? path : beside;
	bool read = !cd_equal(found, "-") && cd_file_read(job, found, MAX_PICTURE_SIZE, &image) &&
	    image.len > 4;
	const char *kind = !read                     ? NULL
	    : !memcmp(image.data, "\x89PNG", 4)      ? "png"
	    : !memcmp(image.data, "\xff\xd8\xff", 3) ? "jpeg"
	                                             : NULL;

	cd_clear_error(job);
	cd_buf_puts(page->html, page->pictures++ ? "<figure>" : "<h2>Screenshots</h2>\n<figure>");
	if (kind) {
		cd_markup(page->html, "<img alt=\"%s\" src=\"data:image/%s;base64,",
		    cd_basename(path), kind);
		cd_base64_encode(page->html, image.data, image.len);
		cd_buf_puts(page->html, "\">");
	}
	cd_markup(page->html, "<figcaption>%s %s%s</figcaption></figure>\n",
	    text(page, entry, "serial"), cd_basename(path),
	    kind ? "" : " (the image is not there)");
}

static void
put_pictures(struct page *page)
{
	for (size_t i = 0; i < page->report->count && page->pictures < MAX_PICTURES; i++) {
		const struct cd_entry *entry = &page->report->entries[i];
		const char *path =
		    text(page, entry, cd_json_get(entry->record, "png") ? "png" : "screenshot");

		if (cd_equal(entry->type, "step") &&
		    cd_ends_with(text(page, entry, "path"), ".png"))
			path = text(page, entry, "path");
		if (*path)
			put_picture(page, entry, path);
	}
}

void
cd_report_page(struct cd_job *job, const struct cd_report *report, struct cd_buf *html)
{
	struct page page = { job, report, html, CD_NEW(report->arena, bool, report->count) };

	index_requests(&page);
	cd_buf_puts(html, head);
	put_verdict(&page);
	put_findings(&page, "violation", "Violations", "fail");
	put_findings(&page, "failure", "Failed steps", "fail");
	put_findings(&page, "inconclusive", "Not settled", "inconclusive");
	put_findings(&page, "error", "Errors", "inconclusive");
	put_table(&page, "finding", "Layout findings",
	    CD_LIST("combo", "number", "kind", "text", "id", "detail"));
	put_table(&page, "crash", "Crashes",
	    CD_LIST("serial", "pkg", "exception", "message", "topFrame"));
	put_table(&page, "flow", "Flows",
	    CD_LIST("status", "name", "serial", "ms", "attempts", "message"));
	CD_REPORT_EACH (run, report, "run") {
		cd_markup(html, "<h2>Timeline</h2>\n<p>%s, seed %s, against %s</p>\n",
		    text(&page, run, "t"), text(&page, run, "seed"), text(&page, run, "server"));
		cd_report_timeline(report, run, html);
		put_requests(&page, run);
	}
	put_pictures(&page);
	put_table(&page, "trial", "Trials",
	    CD_LIST("number", "phase", "tried", "devices", "rounds", "result", "ms"));
	put_table(&page, "combo", "Screens",
	    CD_LIST("name", "ok", "findings", "ignored", "inconclusive"));
	put_table(&page, "step", "Steps",
	    CD_LIST("status", "serial", "flow", "line", "description", "ms", "message"));
	put_table(&page, "device", "Devices", CD_LIST("serial", "profile", "api", "screen"));
	cd_buf_puts(html, "</body></html>\n");
}
