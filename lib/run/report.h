/* The records of runs, hunts, flows and layout sweeps, merged into one verdict and shown. */
#ifndef CD_RUN_REPORT_H
#define CD_RUN_REPORT_H

#include "core/core.h"
#include "core/verdict.h"

struct cd_entry {
	const struct cd_json *record;
	const char *type;
	const char *file; /* that it came from */
	size_t run;       /* how many runs had begun by then */
};

struct cd_report {
	struct cd_arena *arena;
	struct cd_entry *entries;
	size_t count;

	enum cd_verdict verdict;
	const char *reason; /* why it is inconclusive */
	size_t failures;    /* violations, failed flows and layout findings */
	int64_t rules;
	struct cd_list summaries;
};

/* Loop over the entries of one type. */
#define CD_REPORT_EACH(entry, report, wanted) \
	for (const struct cd_entry *entry = cd_report_next((report), NULL, (wanted)); (entry); \
	     (entry) = cd_report_next((report), (entry), (wanted)))
const struct cd_entry *cd_report_next(
    const struct cd_report *report, const struct cd_entry *after, const char *type);

/* Read the files ("-" is stdin), and work out the verdict. */
bool cd_report_read(struct cd_job *job, struct cd_list files, struct cd_report *report);
/* A member as text: a string as it is, anything else as JSON, and "" if it is absent. */
const char *cd_report_text(
    const struct cd_report *report, const struct cd_json *record, const char *key);

void cd_report_page(struct cd_job *job, const struct cd_report *report, struct cd_buf *html);
/* The lanes of the run that begins at that entry. A request's anchor is "e" and its entry's index.
 */
void cd_report_timeline(
    const struct cd_report *report, const struct cd_entry *run, struct cd_buf *html);
void cd_report_junit(const struct cd_report *report, struct cd_buf *xml);

/* Requests and actions that are shown of one run, besides those that a violation cites. */
enum { CD_REPORT_SHOWN = 2000 };

#endif
