#include "protocol.h"

#include "jobs.h"
#include "tools.h"

#define META "io.modelcontextprotocol/"
#define SERVER_INFO(key) CD_OBJ((key), CD_STR("name", "crewdeck"), CD_STR("version", CD_VERSION))
#define CAPABILITIES CD_RAW("capabilities", "{\"tools\":{}}")
#define CACHEABLE(reply) \
	CD_IF((reply)->stateless, CD_INT("ttlMs", 3600000)), \
	    CD_IF((reply)->stateless, CD_STR("cacheScope", "private"))

/* The newest first. It has no handshake: each request names it. The rest begin with initialize. */
static const char *const revisions[] = { "2026-07-28", "2025-11-25", "2025-06-18", "2025-03-26",
	"2024-11-05", NULL };

static const char instructions[] =
    "Drives Android emulators. Call up, then launch. Every action returns the settled screen, or "
    "only what changed, so screen is rarely needed after one. [3] is a ref to tap or type into. "
    "Give serial only when there are several devices. "
    "To find duplicated, lost or overwritten writes, call hunt, which starts its own phones. Its "
    "FAIL is a bug found. The schedule that it saves is a regression test, which run replays; the "
    "next hunt replaces it. To save taps as a test, start the command record first. "
    "command_list has more arguments and commands; "
    "a hint such as \"cd-net online\" means command_run with the command net.";

static void
initialize(struct cd_job *job, struct reply *reply, const struct cd_json *params)
{
	int wanted =
	    cd_index_of(revisions, cd_json_get_string(job->arena, params, "protocolVersion"));

	reply_result(reply,
	    CD_FIELDS(CD_STR("protocolVersion", revisions[wanted > 0 ? wanted : 1]), CAPABILITIES,
	        SERVER_INFO("serverInfo"), CD_STR("instructions", instructions)));
}

static void
discover(struct reply *reply)
{
	reply_result(reply,
	    CD_FIELDS(CD_STRS("supportedVersions", revisions), CAPABILITIES,
	        CD_STR("instructions", instructions), CACHEABLE(reply),
	        CD_OBJ("_meta", SERVER_INFO(META "serverInfo"))));
}

static void
list_tools(struct cd_job *job, struct reply *reply)
{
	struct cd_buf tools = { .arena = job->arena };

	if (tools_write_list(job, &tools))
		reply_result(reply, CD_FIELDS(CD_RAW("tools", tools.data), CACHEABLE(reply)));
	else
		reply_error(reply, RPC_INTERNAL_ERROR, cd_error_line(job), NULL);
}

/* Work out which rules the request follows. False if it has been refused. */
static bool
check_revision(
    struct cd_job *job, struct reply *reply, const char *method, const struct cd_json *meta)
{
	const char *version = cd_json_get_string(job->arena, meta, META "protocolVersion");
	bool has_capabilities =
	    cd_json_is(cd_json_get(meta, META "clientCapabilities"), CD_JSON_OBJECT);

	reply->stateless = cd_equal(version, revisions[0]) || (!version && has_capabilities) ||
	    cd_equal(method, "server/discover");
	if (version && cd_index_of(revisions, version) < 0)
		reply_error(reply, RPC_UNSUPPORTED_VERSION, "unsupported protocol version",
		    CD_FIELDS(CD_STRS("supported", revisions), CD_STR("requested", version)));
	else if (reply->stateless && !(version && has_capabilities))
		reply_error(reply, RPC_INVALID_PARAMS,
		    "_meta needs " META "protocolVersion and " META "clientCapabilities", NULL);
	else
		return true;
	return false;
}

static void
serve_request(
    struct cd_job *job, struct reply *reply, const char *method, const struct cd_json *params)
{
	if (!check_revision(job, reply, method, cd_json_get(params, "_meta")))
		return;
	if (cd_equal(method, "tools/call"))
		tools_call(job, reply, params);
	else if (cd_equal(method, "tools/list"))
		list_tools(job, reply);
	else if (cd_equal(method, "server/discover"))
		discover(reply);
	else if (cd_equal(method, "initialize") && !reply->stateless)
		initialize(job, reply, params);
	else if (cd_equal(method, "ping") && !reply->stateless)
		reply_result(reply, NULL);
	else
		reply_error(
		    reply, RPC_NO_METHOD, cd_fmt(job, "there is no method \"%s\"", method), NULL);
}

static void
receive_message(struct cd_job *job, const struct cd_json *message, struct batch *batch)
{
	const char *method = cd_json_get_string(job->arena, message, "method");
	const struct cd_json *params = cd_json_get(message, "params");

	if (method && !cd_json_get(message, "id")) {
		if (cd_equal(method, "notifications/cancelled"))
			jobs_abandon(cd_json_get(params, "requestId"));
		return;
	}
	if (!method && (cd_json_get(message, "result") || cd_json_get(message, "error")))
		return;

	struct reply *reply = reply_begin(message, batch);
	if (method && reply->id.len)
		serve_request(job, reply, method, params);
	else
		reply_error(reply, RPC_INVALID_REQUEST,
		    "a request needs a method, and an id that is a string or a number", NULL);
}

void
protocol_receive(struct cd_job *job, const char *line, size_t len)
{
	struct cd_json_error error;
	const struct cd_json *message = cd_json_parse(job->arena, line, len, &error);

	if (!message) {
		reply_error(reply_begin(NULL, NULL), RPC_PARSE_ERROR,
		    cd_fmt(job, "not valid JSON at byte %zu: %s", error.offset, error.cause), NULL);
	} else if (message->kind == CD_JSON_ARRAY && message->count) {
		struct batch *batch = batch_begin();

		CD_JSON_EACH (item, message)
			receive_message(job, item, batch);
		batch_end(batch);
	} else {
		receive_message(job, message, NULL);
	}
	cd_clear_error(job);
}
