/* idle: a device that was still writing when the log ended. */
#include "judge/traffic.h"

/* Reads do not count, or an app that polls would never be idle. */
static bool
judge_idle(struct cd_job *job, struct cd_rule *rule, struct cd_traffic *traffic)
{
	rule->judged = traffic->requests;
	for (size_t i = 0; i < traffic->sender_slots; i++) {
		const struct cd_sender *sender = traffic->senders[i];
		int64_t quiet = sender ? cd_traffic_now(traffic) - sender->last_write : INT64_MAX;
		struct cd_request last;

		if (!sender || quiet >= rule->window || sender->drained >= sender->last_write)
			continue;
		if (!cd_traffic_fetch(job, traffic, job->arena, sender->last_write_place, &last))
			return false;
		rule->wait = rule->window - quiet > rule->wait ? rule->window - quiet : rule->wait;
		cd_report_requests(rule, CD_SHOWN(&last),
		    traffic->ended
		        ? NULL
		        : "stop the proxy once the app is quiet, so that the log gets its end record",
		    "%.*s not idle: last write %.1f s before the log ends (< %s s)",
		    CD_SPAN(sender->name), (double)quiet / 1000, rule->args.items[0]);
	}
	return true;
}

const struct cd_rule_kind cd_idle = {
	.name = "idle",
	.usage = "idle(SECONDS)",
	.min_args = 1,
	.max_args = 1,
	.timed = true,
	.needs = "no request was sent",
	.judge_devices = judge_idle,
};
