/* cd-report - merge records into one verdict and one HTML page. */
#include "run/report.h"

struct args {
	struct cd_list files;
	const char *out, *junit;
};

static bool
report(struct cd_job *job, const void *parsed)
{
	const struct args *args = parsed;
	struct cd_buf html = { .arena = job->arena }, xml = { .arena = job->arena };
	const char *out = args->out || args->junit ? args->out : "report.html";
	struct cd_list files = args->files;
	struct cd_report merged;

	if (!files.count)
		cd_list_add(job->arena, &files, "-");
	if (!cd_report_read(job, files, &merged))
		return false;
	if (out)
		cd_report_page(job, &merged, &html);
	if (args->junit)
		cd_report_junit(&merged, &xml);
	if ((out && !cd_file_write(job, out, html.data, html.len, 0644)) ||
	    (args->junit && !cd_file_write(job, args->junit, xml.data, xml.len, 0644)))
		return false;
	cd_verdict_emit(job, "verdict",
	    CD_FIELDS(CD_STR("verdict", cd_verdict_name(merged.verdict)),
	        CD_IF(merged.rules, CD_INT("rules", merged.rules)),
	        CD_INT("violations", merged.failures),
	        CD_IF(merged.verdict == CD_VERDICT_INCONCLUSIVE, CD_STR("reason", merged.reason)),
	        CD_IF(merged.summaries.count,
	            CD_STR("summary", cd_join(job->arena, merged.summaries.items, ", "))),
	        CD_STR("report", out), CD_STR("junit", args->junit)));
	cd_set_status(job, cd_verdict_status(merged.verdict));
	return true;
}

static const struct cd_tool tool = {
	.name = "cd-report",
	.summary =
	    "merge the records of runs, hunts, flows or sweeps into one verdict and HTML page",
	.effect = CD_MUTATING,
	.idempotent = true,
	.args_size = sizeof(struct args),
	.params =
	    (const struct cd_param[]){
	        { "files", CD_ARG(struct args, files), .reads_stdin = true,
	            .help = "files of records; without any, stdin" },
	        { "out", CD_OPT(struct args, out), .letter = 'o', .value = "FILE",
	            .help = "the page; report.html unless only --junit is given" },
	        { "junit", CD_OPT(struct args, junit), .value = "FILE",
	            .help = "write the result as JUnit XML" },
	        { 0 },
	    },
	.timeout = -1,
	.run = report,
};

int
main(int argc, char **argv)
{
	return cd_main(&tool, argc, argv);
}
