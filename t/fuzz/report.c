/* Records, made into a page on which none of their text is a script. */
#include "run/report.h"
#include "lib/fuzz.h"

void
fuzz(struct cd_job *job, const char *data, size_t len)
{
	struct cd_buf page = { .arena = job->arena };
	struct cd_list files = { 0 };
	struct cd_report report;

	cd_list_add(job->arena, &files, fuzz_file(job, "records", data, len));
	if (!cd_report_read(job, files, &report))
		return;
	cd_report_page(job, &report, &page);
	cd_report_junit(&report, &page);
	if (strstr(page.data, "<script"))
		abort();
}
