/* cd-hammer - load an API with seeded users who retry, then judge it. */
#include "http/hammer.h"

static bool
check(struct cd_job *job, void *hammer)
{
	return cd_hammer_prepare(job, hammer);
}

static bool
run(struct cd_job *job, const void *hammer)
{
	return cd_hammer_try(job, hammer);
}

static const struct cd_tool tool = {
	.name = "cd-hammer",
	.summary = "load an API with seeded users who lose answers and retry, then judge it",
	.effect = CD_MUTATING,
	.args_size = sizeof(struct cd_hammer),
	.params =
	    (const struct cd_param[]){
	        { "url", CD_OPT(struct cd_hammer, url), .value = "URL", .required = true,
	            .help = "the API's base URL" },
	        { "requests", CD_OPT(struct cd_hammer, requests), .value = "FILE",
	            .help = "request templates, in place of the sample server's" },
	        { "users", CD_OPT(struct cd_hammer, users), .value = "N", .fallback = "10",
	            .min = 1, .max = 1000, .help = "users at once" },
	        { "repeat", CD_OPT(struct cd_hammer, repeat), .value = "N", .fallback = "5",
	            .min = 1, .max = 1e6, .help = "rounds for each user" },
	        { "jitter", CD_OPT(struct cd_hammer, jitter_ms), .value = "MS", .fallback = "50",
	            .max = 60000, .help = "longest pause before a request" },
	        { "retry-rate", CD_OPT(struct cd_hammer, round.lose_acks), .value = "P",
	            .fallback = "0.1", .max = 0.9,
	            .help = "share of writes whose answer is lost, so that the user retries" },
	        { "seed", CD_OPT(struct cd_hammer, round.seed), .value = "N", .fallback = "1",
	            .max = UINT32_MAX, .help = "decides every pause, pick and lost answer" },
	        { "faults", CD_OPT(struct cd_hammer, round.faults), .value = "FILE",
	            .help = "also inject these faults" },
	        { "header", CD_OPT(struct cd_hammer, headers), .value = "HEADER",
	            .help = "'Name: value' to send with every request" },
	        { "rules", CD_OPT(struct cd_hammer, rules), .value = "FILE",
	            .help = "rules to judge by" },
	        { "source", CD_OPT(struct cd_hammer, source), .value = "FILE|URL",
	            .help = "the export that the rules are about" },
	        { "log", CD_OPT(struct cd_hammer, round.log), .value = "FILE",
	            .help = "keep the traffic log here" },
	        { "overwrite", CD_OPT(struct cd_hammer, overwrite),
	            .help = "replace an earlier log" },
	        { "allow-remote", CD_OPT(struct cd_hammer, allow_remote),
	            .help = "allow a server that is not on loopback" },
	        { 0 },
	    },
	.timeout = -1,
	.traps_signals = true,
	.check = check,
	.run = run,
};

int
main(int argc, char **argv)
{
	return cd_main(&tool, argc, argv);
}
