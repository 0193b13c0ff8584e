/* cd-net - set or show a phone's network. */
#include "device/net.h"

#define STATES \
	"show", "airplane", "nodata", "slow", "flaky", "online", "wifi", "cellular", "both", \
	    "none", "handover", "metered"
enum state {
	SHOW,
	AIRPLANE,
	NODATA,
	SLOW,
	FLAKY,
	ONLINE,
	WIFI,
	CELLULAR,
	BOTH,
	NONE,
	HANDOVER,
	METERED
};

struct args {
	const char *state, *value, *to;
	int64_t seed, during, delay, rate;
	double loss;
};

static bool
check(struct cd_job *job, void *parsed)
{
	static const char *const owners[][2] = { { "delay", "slow" }, { "rate", "slow" },
		{ "loss", "slow" }, { "to", "handover" }, { "during", "handover" },
		{ "value", "metered" } };
	struct args *args = parsed;

	for (size_t i = 0; i < CD_COUNT(owners); i++)
		if (cd_given(owners[i][0]) && !cd_equal(args->state, owners[i][1]))
			return cd_fail(job, CD_E_USAGE, NULL, "only the state %s takes \"%s\"",
			    owners[i][1], owners[i][0]);
	if (cd_equal(args->state, "metered") && !args->value)
		return cd_fail(job, CD_E_USAGE, NULL, "metered needs on or off");
	if (!cd_given("delay") && !cd_given("rate") && !cd_given("loss")) {
		args->delay = CD_SLOW_SHAPE.delay_ms;
		args->rate = CD_SLOW_SHAPE.rate_kbit;
	}
	return true;
}

static bool
set(struct cd_job *job, const struct args *args, struct cd_net *net)
{
	struct cd_shape shape = { (int)args->delay, (int)args->rate, args->loss };
	enum cd_link to =
	    args->to ? (enum cd_link)cd_index_of(cd_link_names, args->to) : CD_LINK_NONE;

	switch ((enum state)cd_index_of(CD_LIST(STATES), args->state)) {
	case SHOW:
		return cd_net_get(job, net);
	case AIRPLANE:
		return cd_net_airplane(job, net);
	case NODATA:
		return cd_net_nodata(job, net);
	case SLOW:
		return cd_net_slow(job, shape, net);
	case FLAKY:
		return cd_net_flaky(job, args->seed, net);
	case ONLINE:
		return cd_net_online(job, net);
	case HANDOVER:
		return cd_net_handover(job, to, cd_given("during") ? args->during : -1, net);
	case METERED:
		return cd_net_metered(job, cd_equal(args->value, "on"), net);
	default:
		return cd_net_links(
		    job, (enum cd_link)cd_index_of(cd_link_names, args->state), net);
	}
}

static bool
run(struct cd_job *job, const void *parsed)
{
	const struct args *args = parsed;
	struct cd_net net;

	return set(job, args, &net) &&
	    cd_emit(job, "net", CD_IF(!cd_equal(args->state, "show"), CD_STR("state", args->state)),
	        CD_BOOL("online", net.online), CD_STR("active", cd_link_names[net.active]),
	        CD_STR("links", cd_link_names[net.up]), CD_BOOL("metered", net.metered),
	        CD_BOOL("airplane", net.airplane), CD_BOOL("flaky", net.flaky),
	        CD_IF(cd_equal(args->state, "flaky"), CD_INT("seed", args->seed)),
	        CD_IF(net.shaped_out,
	            CD_OBJ("shape", CD_INT("delayMs", net.shape.delay_ms),
	                CD_INT("rateKbit", net.shape.rate_kbit),
	                CD_NUM("lossPercent", net.shape.loss_percent),
	                CD_STRS(
	                    "directions", net.shaped_in ? CD_LIST("out", "in") : CD_LIST("out")))),
	        CD_TEXT(cd_net_describe(job->arena, &net)));
}

static const struct cd_tool tool = {
	.name = "cd-net",
	.summary = "set a phone's network (offline, slow, flaky, one link, a handover) or show it",
	.effect = CD_MUTATING,
	.args_size = sizeof(struct args),
	.params =
	    (const struct cd_param[]){
	        { "state", CD_ARG(struct args, state), .choices = CD_LIST(STATES),
	            .fallback = "show", .help = "the state to reach" },
	        { "value", CD_ARG(struct args, value), .choices = CD_LIST("on", "off"),
	            .help = "metered: whether Wi-Fi is" },
	        { "seed", CD_OPT(struct args, seed), .fallback = "1",
	            .help = "flaky: the seed of its timing" },
	        { "delay", CD_OPT(struct args, delay), .value = "MS", .max = 60000,
	            .help = "slow: time added to each round trip" },
	        { "rate", CD_OPT(struct args, rate), .value = "KBIT", .min = 8, .max = 1000000,
	            .help = "slow: kilobits a second" },
	        { "loss", CD_OPT(struct args, loss), .value = "PERCENT", .max = 100,
	            .help = "slow: packets dropped" },
	        { "to", CD_OPT(struct args, to), .choices = CD_LIST("wifi", "cellular"),
	            .help = "handover: the new link, by default the one not in use" },
	        { "during", CD_OPT(struct args, during), .value = "MS", .max = 600000,
	            .help = "handover: be offline for this long in between" },
	        { 0 },
	    },
	.timeout = 300,
	.devices = &cd_fleet,
	.all_operand = true,
	.check = check,
	.each_device = run,
};

int
main(int argc, char **argv)
{
	return cd_main(&tool, argc, argv);
}
