/* cd-run - drive an app on several devices under faults, and judge the server. */
#include "http/client.h"
#include "run/run.h"

static bool
run(struct cd_job *job, const void *parsed)
{
	struct cd_run_options options = *(const struct cd_run_options *)parsed;

	options.reachable = cd_http_reachable;
	options.seed_given = cd_given("seed");
	return cd_run(job, &options);
}

static const struct cd_tool tool = {
	.name = "cd-run",
	.summary = "drive an app on several devices under faults, and judge the server",
	.effect = CD_MUTATING,
	.args_size = sizeof(struct cd_run_options),
	.params =
	    (const struct cd_param[]){
	        CD_RUN_PARAMS,
	        { "replay", CD_RUN_OPT(replay), .value = "FILE",
	            .help = "run a schedule that cd-hunt wrote" },
	        { "lose-acks", CD_RUN_OPT(lose_acks), .value = "P", .max = 1,
	            .help = "the share of answers to writes that are cut off" },
	        { "no-network", CD_RUN_OPT(no_network),
	            .help = "leave the phones' networks alone" },
	        { "log", CD_RUN_OPT(log), .value = "FILE", .help = "keep the proxy's log here" },
	        { "overwrite", CD_RUN_OPT(overwrite), .help = "replace that log if it exists" },
	        { "out", CD_RUN_OPT(out), .value = "FILE", .help = "also write the records here" },
	        { "report", CD_RUN_OPT(report), .value = "FILE", .help = "write an HTML report" },
	        { "proxy", CD_RUN_OPT(proxy_port), .value = "PORT", .min = 1024, .max = 65535,
	            .help = "the proxy's first port, in place of free ones" },
	        { "server-port", CD_RUN_OPT(server_port), .value = "PORT", .min = 1, .max = 65535,
	            .help = "for the probe preset, where the sample server runs already" },
	        { "dry-run", CD_RUN_OPT(dry_run),
	            .help = "print the commands instead of running them" },
	        { "print-scenario", CD_RUN_OPT(print_scenario),
	            .help = "print the scenario, and stop" },
	        { 0 },
	    },
	.timeout = -1,
	.traps_signals = true,
	.devices = &cd_fleet,
	.run = run,
};

int
main(int argc, char **argv)
{
	return cd_main(&tool, argc, argv);
}
