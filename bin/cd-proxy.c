/* cd-proxy - record clients' HTTP traffic, and inject faults into it. */
#include "device/capture.h"
#include "http/proxy.h"
#include "http/resident.h"

struct args {
	const char *verb, *capture, *trust;
	struct cd_proxy_options proxy;
	struct cd_round round;
	struct cd_list devices;
	int64_t clients;
	bool control;
};

static bool
check(struct cd_job *job, void *parsed)
{
	struct args *args = parsed;
	bool background = cd_equal(args->verb, "start");

	args->proxy.quiet |= background;
	if ((background || !args->verb) && !args->proxy.target)
		return cd_fail(job, CD_E_USAGE, "cd-proxy --target http://127.0.0.1:8080",
		    "--target is required");
	if (!!args->clients + !!args->devices.count + cd_given("serial") > 1)
		return cd_fail(
		    job, CD_E_USAGE, NULL, "give only one of -s, --devices and --clients");
	if (args->control && args->verb)
		return cd_fail(job, CD_E_USAGE, NULL, "--control is for a proxy in the foreground");
	return !args->control || cd_claim_stdin(job, "--control");
}

static bool
choose_devices(struct cd_job *job, const struct args *args, struct cd_list *serials)
{
	struct cd_list names = args->devices;

	*serials = (struct cd_list){ 0 };
	if (args->clients)
		return true;
	if (!names.count && !cd_given("serial") && cd_env("ANDROID_SERIAL"))
		cd_list_add(job->arena, &names, cd_env("ANDROID_SERIAL"));
	for (size_t i = 0; i < names.count; i++) {
		cd_list_add(job->arena, serials, NULL);
		if (!cd_fleet.resolve(job, names.items[i], &serials->items[i]))
			return false;
	}
	if (!names.count && !cd_chosen_devices(job, serials))
		return false;
	/* Devices that failed upstream have set the status, and their records say why. */
	return serials->count || !cd_given("serial") || cd_equal(args->verb, "stop") ||
	    (job->outcome->status == CD_YES &&
	        cd_fail(job, CD_E_NO_DEVICE, "cd-up", "you have no device"));
}

static bool
plan_keepers(
    struct cd_job *job, const struct args *args, struct cd_proxy *proxy, struct cd_keeper *keepers)
{
	bool https = proxy->target.tls || args->proxy.hosts.count;
	bool trust = cd_equal(args->trust, "always") || (cd_equal(args->trust, "auto") && https);

	if (trust && !cd_ca_open(job, &proxy->ca))
		return false;
	for (size_t i = 0; i < proxy->names.count; i++)
		keepers[i] = (struct cd_keeper){ proxy->names.items[i],
			{ proxy->ports[i].listener.port, cd_index_of(cd_reach_names, args->capture),
			    { proxy->ca.pem, proxy->ca.subject_hash } } };
	return true;
}

static bool
serve(struct cd_job *job, const struct args *args, struct cd_list serials)
{
	static struct cd_proxy proxy;
	struct cd_keeper *keepers = CD_NEW(job->arena, struct cd_keeper, serials.count);
	struct cd_round round = args->round;
	struct cd_list names = serials;
	int64_t limit = job->deadline, began = cd_now();

	/* --timeout is how long to serve. Each phone's set-up has a limit of its own. */
	job->deadline = CD_FOREVER;
	for (int64_t i = 0; i < args->clients; i++)
		cd_list_add(job->arena, &names, cd_fmt(job, "client-%d", (int)i));
	if (!names.count)
		cd_list_add(job->arena, &names, "-");

	bool ok = cd_proxy_init(job, &proxy, &args->proxy) &&
	    cd_proxy_listen(&proxy, names, serials.count) &&
	    (!args->verb || round.log || cd_resident_default_log(job, &round.log)) &&
	    cd_round_prepare(&proxy, &round) &&
	    (!serials.count || plan_keepers(job, args, &proxy, keepers)) &&
	    cd_keepers_start(job, keepers, serials.count);
	if (ok) {
		job->deadline = limit == CD_FOREVER ? limit : limit + (cd_now() - began);
		cd_round_begin(&proxy);
		ok = (!args->verb || cd_resident_detach(job, round.log)) &&
		    cd_proxy_serve(&proxy, args->control, round.seed);
	}
	cd_proxy_close(&proxy);
	cd_keepers_stop(job, keepers, serials.count);
	return ok;
}

static bool
run(struct cd_job *job, const void *parsed)
{
	const struct args *args = parsed;
	const char *log = args->round.log;
	static struct cd_ca ca;
	struct cd_list serials;
	bool serving = true;

	if (cd_equal(args->verb, "ca"))
		return cd_ca_open(job, &ca) &&
		    cd_emit(job, "ca", CD_STR("path", ca.path), CD_TEXT(ca.path));
	if (cd_equal(args->verb, "log"))
		return (log || cd_resident_log(job, &log)) && cd_log_print(job, log, NULL);
	if (!choose_devices(job, args, &serials))
		return false;
	if (cd_equal(args->verb, "stop"))
		return cd_resident_stop(job, &log) &&
		    cd_emit(job, "stopped", CD_BOOL("wasRunning", log), CD_STR("log", log)) &&
		    (!log || cd_log_print(job, log, "end")) &&
		    cd_fan_out(job, serials, cd_diversion_tidy, NULL);
	return (!args->verb || cd_resident_fork(job, &serving)) &&
	    (!serving || serve(job, args, serials));
}

static const struct cd_tool tool = {
	.name = "cd-proxy",
	.summary = "record the HTTP traffic of phones or other clients, and inject faults into it",
	.effect = CD_MUTATING,
	.args_size = sizeof(struct args),
	.params =
	    (const struct cd_param[]){
	        { "verb", CD_ARG(struct args, verb),
	            .choices = CD_LIST("start", "stop", "log", "ca"),
	            .help =
	                "manage a proxy in the background, or name the CA's file; none runs one in the foreground" },
	        { "target", CD_OPT(struct args, proxy.target), .value = "URL",
	            .help = "the server, as this machine reaches it" },
	        { "host", CD_OPT(struct args, proxy.hosts), .value = "NAME", .commas = true,
	            .help = "another name by which apps call the server" },
	        { "except", CD_OPT(struct args, proxy.except), .value = "PORT", .commas = true,
	            .help = "leave this port of 10.0.2.2 alone, such as a bundler's" },
	        { "port", CD_OPT(struct args, proxy.port), .value = "PORT", .fallback = "5590",
	            .max = 65535, .help = "the first device's port; 0 takes any free ones" },
	        { "devices", CD_OPT(struct args, devices), .value = "SERIALS", .commas = true,
	            .help = "the same as -s for each" },
	        { "clients", CD_OPT(struct args, clients), .value = "N", .min = 1, .max = 256,
	            .help = "open ports for this many clients, and touch no device" },
	        { "log", CD_OPT(struct args, round.log), .value = "FILE",
	            .help = "also write the records here" },
	        { "overwrite", CD_OPT(struct args, proxy.overwrite),
	            .help = "replace an earlier log" },
	        { "quiet", CD_OPT(struct args, proxy.quiet), .letter = 'q',
	            .help = "keep request records off stdout" },
	        { "faults", CD_OPT(struct args, round.faults), .value = "FILE",
	            .help = "inject the faults in this file" },
	        { "lose-acks", CD_OPT(struct args, round.lose_acks), .value = "P", .max = 1,
	            .help = "cut this share of the answers to writes" },
	        { "seed", CD_OPT(struct args, round.seed), .value = "N", .fallback = "1",
	            .max = UINT32_MAX, .help = "decides the faults that happen by chance" },
	        { "mask", CD_OPT(struct args, proxy.mask), .value = "NAME", .commas = true,
	            .help = "also mask the headers, parameters and members of this name" },
	        { "secret", CD_OPT(struct args, proxy.secret), .value = "VARIABLE", .commas = true,
	            .help = "mask this environment variable's value wherever it appears" },
	        { "capture", CD_OPT(struct args, capture), .choices = cd_reach_names,
	            .fallback = "auto",
	            .help = "catch all apps, or those that obey the system's proxy setting" },
	        { "trust", CD_OPT(struct args, trust),
	            .choices = CD_LIST("auto", "always", "never"), .fallback = "auto",
	            .help =
	                "add the CA to the phones; auto does for an https target or with --host" },
	        { "upstream-ca", CD_OPT(struct args, proxy.upstream_ca), .value = "FILE",
	            .help = "also trust this certificate when verifying the server" },
	        { "control", CD_OPT(struct args, control),
	            .help = "take commands for rounds on stdin, and stop at its end" },
	        { 0 },
	    },
	.timeout = -1,
	.traps_signals = true,
	.devices = &cd_fleet,
	.all_by_default = true,
	.check = check,
	.run = run,
};

int
main(int argc, char **argv)
{
	return cd_main(&tool, argc, argv);
}
