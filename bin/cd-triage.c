/* cd-triage - say why apps crashed, hung or were ended. */
#include "device/app.h"
#include "device/scan.h"
#include "device/triage.h"

struct args {
	const char *package, *from, *since, *heap;
	bool strict;
	int64_t within_ms;
};

static bool
check(struct cd_job *job, void *parsed)
{
	struct args *args = parsed;

	if (args->from && (args->since || args->heap || cd_given("serial")))
		return cd_fail(job, CD_E_USAGE, NULL,
		    "--from reads a file, so -s, --since and --heap do not apply");
	if (args->heap && !args->package)
		return cd_fail(job, CD_E_USAGE, NULL, "--heap needs --app");
	if (args->heap && !cd_ends_with(args->heap, ".hprof"))
		return cd_fail(
		    job, CD_E_USAGE, NULL, "%s: the name must end in .hprof", args->heap);
	return (!args->package || cd_package_check(job, args->package)) &&
	    (!args->since || cd_span_parse(job, args->since, &args->within_ms));
}

static bool
triage(struct cd_job *job, const void *parsed)
{
	const struct args *args = parsed;
	struct cd_triage found = { args->package, args->within_ms };

	if (args->from ? !cd_triage_file(job, args->from, &found) : !cd_triage_device(job, &found))
		return false;
	if (args->strict && found.crashes + found.anrs)
		cd_set_status(job, CD_NO);
	cd_emit(job, "triage", CD_INT("crashes", found.crashes), CD_INT("anrs", found.anrs));
	return !args->heap || cd_heap_dump(job, args->package, args->heap);
}

static bool
run(struct cd_job *job, const void *parsed)
{
	const struct args *args = parsed;
	struct cd_list serials = { 0 };

	if (args->from)
		return triage(job, args);
	if (!args->heap)
		return cd_each_device(job, triage, args);
	if (!cd_chosen_devices(job, &serials))
		return false;
	if (serials.count > 1)
		return cd_fail(
		    job, CD_E_USAGE, NULL, "--heap writes one file, so it takes one device");
	return cd_fan_out(job, serials, triage, args);
}

static const struct cd_tool tool = {
	.name = "cd-triage",
	.summary =
	    "list crashes, ANRs and exit reasons, each with the top frame in the app's own code",
	.effect = CD_READ_ONLY,
	.args_size = sizeof(struct args),
	.params =
	    (const struct cd_param[]){
	        { "app", CD_OPT(struct args, package), .value = "PACKAGE",
	            .help = "only this app" },
	        { "since", CD_OPT(struct args, since), .value = "SPAN",
	            .help = "only the last 90s, 2m or 1h" },
	        { "from", CD_OPT(struct args, from), .value = "FILE", .reads_stdin = true,
	            .help = "read a saved logcat, tombstone or ANR trace in place of a device" },
	        { "heap", CD_OPT(struct args, heap), .value = "FILE",
	            .help = "also save the app's Java heap in this .hprof file" },
	        { "check", CD_OPT(struct args, strict),
	            .help = "exit 1 if there is a crash or an ANR" },
	        { 0 },
	    },
	.timeout = 120,
	.devices = &cd_fleet,
	.all_operand = true,
	.check = check,
	.run = run,
};

int
main(int argc, char **argv)
{
	return cd_main(&tool, argc, argv);
}
