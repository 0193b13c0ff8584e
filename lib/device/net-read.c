#include "device/net-read.h"

#include <math.h>

#include "adb/shell.h"
#include "device/scan.h"

const char *const cd_link_names[] = { "none", "wifi", "cellular", "both", NULL };

/* "NetworkAgentInfo{network{102} ... ni{WIFI CONNECTED extra: } ...", or before API 31
 * "NetworkAgentInfo{ ni{[type: WIFI[], state: CONNECTED/CONNECTED, ...]}  network{102} ..." */
static bool
read_agent(struct cd_job *job, const char *line, int64_t active, struct cd_net *net)
{
	const char *info = cd_scan_text(job->arena, line, "ni{", "}");
	const char *abilities = cd_scan_text(job->arena, line, " Capabilities: ", " ]");
	int64_t id = cd_scan_int(line, "network{", -1);

	if (!info || !abilities || id < 0)
		return cd_scan_fail(job, "dumpsys connectivity", line);
	if (!strstr(info, " CONNECTED"))
		return true;

	const char *type = cd_after(info, "[type: ") ? cd_after(info, "[type: ") : info;
	/* A phone keeps networks for calls and messages up while its data is off. */
	enum cd_link link = !strstr(abilities, "INTERNET") ? CD_LINK_NONE
	    : cd_after(type, "WIFI")                       ? CD_LINK_WIFI
	    : cd_after(type, "MOBILE")                     ? CD_LINK_CELLULAR
	                                                   : CD_LINK_NONE;
	bool metered = !cd_after(abilities, "NOT_METERED") && !strstr(abilities, "&NOT_METERED");

	net->up |= link;
	net->wifi_metered |= link == CD_LINK_WIFI && metered;
	if (id == active) {
		net->online = true;
		net->active = link;
		net->metered = metered;
	}
	return true;
}

bool
cd_net_parse(struct cd_job *job, const char *dump, struct cd_net *net)
{
	struct cd_list lines = cd_split(job->arena, dump, "\r\n");

	if (!strstr(dump, "Active default network: "))
		return cd_scan_fail(job, "dumpsys connectivity", dump);

	int64_t active = cd_scan_int(dump, "Active default network: ", -1);
	for (size_t i = 0; i < lines.count; i++)
		if (cd_after(lines.items[i], "  NetworkAgentInfo{") &&
		    !read_agent(job, lines.items[i], active, net))
			return false;
	return true;
}

/* A number of tc's, in ms, kbit/s or percent. */
static double
quantity(const char *text)
{
	static const struct {
		const char *unit;
		double scale;
	} units[] = { { "us", 1e-3 }, { "s", 1e3 }, { "bit", 1e-3 }, { "Mbit", 1e3 },
		{ "Gbit", 1e6 } };
	char *unit;
	double value = strtod(text ? text : "", &unit);

	for (size_t i = 0; i < CD_COUNT(units); i++)
		if (cd_after(unit, units[i].unit))
			return value * units[i].scale;
	return value;
}

static bool
read_shape(struct cd_job *job, const char *qdiscs, const char *device, struct cd_shape *shape)
{
	const char *netem =
	    cd_scan_text(job->arena, qdiscs, cd_fmt(job, "netem 1: dev %s ", device), "");
	const char *tbf =
	    cd_scan_text(job->arena, qdiscs, cd_fmt(job, "tbf 2: dev %s ", device), "");

	*shape = (struct cd_shape){
		.delay_ms = (int)lround(quantity(cd_past(netem, " delay "))),
		.rate_kbit = (int)lround(quantity(cd_past(tbf, " rate "))),
		.loss_percent = quantity(cd_past(netem, " loss ")),
	};
	return netem;
}

static enum cd_link
link_named(struct cd_job *job, const char *name)
{
	int link = cd_index_of(cd_link_names, cd_trim(job->arena, name));

	return link < 0 ? CD_LINK_NONE : (enum cd_link)link;
}

bool
cd_net_run(struct cd_job *job, const char *command, struct cd_captured *said, struct cd_net *net)
{
	enum { COMMAND, LINKS, AIRPLANE, FLAKY, CHOSEN, QDISCS, PARTS };
	const char *const commands[PARTS + 1] = {
		[COMMAND] = command,
		/* The whole dump is some 90 kB. */
		[LINKS] = "dumpsys connectivity | "
		          "grep -E '^(Active default network|  NetworkAgentInfo|Can.t find)'",
		[AIRPLANE] = "settings get global airplane_mode_on",
		[FLAKY] = CD_FLAKY_RUNS,
		[CHOSEN] = "getprop " CD_LINK_PROPERTY,
		[QDISCS] = "tc qdisc show",
	};
	struct cd_captured results[PARTS], filters;
	struct cd_shape incoming;

	*net = (struct cd_net){ 0 };
	if (!cd_shell_batch(job, commands, results) ||
	    !cd_net_parse(job, results[LINKS].out.data, net))
		return false;
	*said = results[COMMAND];
	net->airplane = cd_after(results[AIRPLANE].out.data, "1");
	net->flaky = !results[FLAKY].status;
	net->chosen = link_named(job, results[CHOSEN].out.data);

	const char *qdiscs = results[QDISCS].out.data;
	const char *device = net->active == CD_LINK_WIFI ? "wlan0" : "eth0";
	net->shaped_out = read_shape(job, qdiscs, device, &net->shape);
	if (!net->shaped_out || !read_shape(job, qdiscs, CD_INGRESS_DEVICE, &incoming))
		return true;
	if (!cd_shell_read(job, cd_fmt(job, "tc filter show dev %s " CD_INGRESS, device), &filters))
		return false;
	net->shaped_in = strstr(filters.out.data, "Redirect to device " CD_INGRESS_DEVICE) &&
	    incoming.rate_kbit == net->shape.rate_kbit;
	return true;
}

bool
cd_net_get(struct cd_job *job, struct cd_net *net)
{
	struct cd_captured said;

	return cd_net_run(job, ":", &said, net);
}
