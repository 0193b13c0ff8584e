/* Serving until told to stop, and the commands with which one proxy serves many rounds. */
#include <signal.h>
#include <unistd.h>

#include "http/proxy.h"

struct control {
	struct cd_proxy *proxy;
	struct cd_lines lines;
	int64_t seed;
	bool readable;
};

static bool
next_round(struct cd_job *job, const struct control *control, const struct cd_doc *doc)
{
	const struct cd_json *faults = cd_json_get(doc->root, "faults");
	struct cd_round round = { .seed = control->seed, .doc = doc };

	if (cd_json_is(faults, CD_JSON_ARRAY))
		round.inline_faults = faults;
	if (!cd_doc_keys(
	        job, doc, doc->root, CD_LIST("type", "log", "faults", "loseAcks", "seed")) ||
	    !cd_doc_string(job, doc, doc->root, "log", &round.log) ||
	    (!round.inline_faults &&
	        !cd_doc_string(job, doc, doc->root, "faults", &round.faults)) ||
	    !cd_doc_number(job, doc, doc->root, "loseAcks", 0, 1, &round.lose_acks) ||
	    !cd_doc_int(job, doc, doc->root, "seed", 0, UINT32_MAX, &round.seed) ||
	    !cd_round_end(control->proxy) || !cd_round_prepare(control->proxy, &round))
		return false;
	cd_round_begin(control->proxy);
	return true;
}

static bool
obey(struct cd_job *job, const struct control *control, const struct cd_line *line)
{
	struct cd_proxy *proxy = control->proxy;
	struct cd_doc doc = { cd_fmt(job, "command %zu", control->lines.number), line->text,
		line->len };

	if (!line->text[strspn(line->text, " \t")])
		return true;
	if (!cd_doc_parse(job, &doc))
		return false;

	const struct cd_json *type = cd_json_get(doc.root, "type");
	if (cd_json_equals(type, "round"))
		return next_round(job, control, &doc);
	if (cd_json_equals(type, "end"))
		return cd_round_end(proxy);
	if (cd_json_equals(type, "status"))
		return cd_emit(job, "status", CD_INT("open", proxy->open),
		    CD_INT("requests", proxy->log.requests),
		    CD_INT("idleMs", proxy->open ? 0 : cd_now() - proxy->last_at));
	return cd_doc_fail(job, &doc, doc.root, "\"type\" must be round, end or status");
}

static bool
read_commands(struct cd_job *job, struct control *control)
{
	struct cd_arena scratch = { 0 };
	struct cd_job command = *job;
	bool ok = cd_lines_fill(job, &control->lines);

	command.arena = &scratch;
	for (struct cd_line line; ok && cd_lines_take(&control->lines, &line);)
		ok = obey(&command, control, &line);
	cd_arena_free(&scratch);
	return ok;
}

static void
on_input(int fd, short what, void *context)
{
	struct control *control = context;

	(void)fd, (void)what;
	control->readable = control->proxy->wake = true;
}

static bool
obey_stdin(struct cd_job *job, struct cd_proxy *proxy, int64_t seed)
{
	struct control control = { proxy, { .fd = STDIN_FILENO, .name = "stdin" }, seed };
	struct event *input = event_new(proxy->loop, STDIN_FILENO, EV_READ, on_input, &control);
	bool ok = true;

	while (ok && !control.lines.ended) {
		control.readable = false;
		ok = (!event_add(input, NULL) ||
		         cd_fail(job, CD_E_USAGE, NULL,
		             "--control needs a pipe or a terminal on stdin")) &&
		    cd_proxy_run(job, proxy);
		if (!ok || !control.readable)
			break;
		ok = read_commands(job, &control);
	}
	event_free(input);
	cd_lines_close(&control.lines);
	return ok;
}

bool
cd_proxy_serve(struct cd_proxy *proxy, bool obeying, int64_t seed)
{
	struct cd_job *job = proxy->job;
	bool ok = obeying ? obey_stdin(job, proxy, seed) : cd_proxy_run(job, proxy);

	if (!ok && (cd_failed_with(job, CD_E_INTERRUPTED) || cd_failed_with(job, CD_E_TIMEOUT))) {
		cd_clear_error(job);
		ok = true;
	}
	ok = cd_round_end(proxy) && ok;
	if (cd_signal_pending() != SIGPIPE)
		cd_signal_handled();
	return ok;
}
