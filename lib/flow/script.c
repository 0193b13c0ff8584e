#include "flow/script.h"

#include <quickjs/quickjs.h>

#include "flow/curl.h"
#include "flow/fake.h"

#define MEMORY_LIMIT (128 * CD_MIB)
#define STACK_LIMIT CD_MIB
#define HTTP_BODY_LIMIT (16 * CD_MIB)
enum { HTTP_MS = 5 * 60 * 1000, LONGEST_FAKE = 10000 };

static const unsigned char prelude[] = {
#include "prelude.inc"
	0
};

struct cd_engine {
	JSRuntime *runtime;
	JSContext *context;
	JSValue evaluate;
	struct cd_scripts *scripts;
	bool copied_changed;

	/* Of the evaluation that is under way. */
	struct cd_job *job;
	const char *file;
	int64_t deadline;
};

struct cd_script_checker {
	JSRuntime *runtime;
	JSContext *context;
};

static const char *
text_of(struct cd_arena *arena, JSContext *context, JSValueConst value)
{
	const char *text = JS_ToCString(context, value);
	const char *copy = cd_strdup(arena, text ? text : "");

	JS_FreeCString(context, text);
	return copy;
}

/* Take the pending exception: its text, and the line of the script that it came from. */
static const char *
take_exception(struct cd_arena *arena, JSContext *context, unsigned *line)
{
	JSValue error = JS_GetException(context);
	const char *message = text_of(arena, context, error);

	if (JS_IsError(context, error)) {
		JSValue stack = JS_GetPropertyStr(context, error, "stack");
		const char *frame = strstr(text_of(arena, context, stack), "<input>:");
		if (frame)
			*line = (unsigned)strtoul(frame + strlen("<input>:"), NULL, 10);
		JS_FreeValue(context, stack);
	}
	/* With no memory left even for an error, QuickJS throws null. */
	if (JS_IsNull(error) || !*message)
		message = "InternalError: out of memory";
	JS_FreeValue(context, error);
	return message;
}

static JSValue
host_log(JSContext *context, JSValueConst self, int count, JSValueConst *args)
{
	struct cd_engine *engine = JS_GetContextOpaque(context);
	const char *line = JS_ToCString(context, args[0]);

	(void)self, (void)count;
	if (line)
		engine->scripts->log(engine->scripts->log_context, line);
	JS_FreeCString(context, line);
	return JS_UNDEFINED;
}

static JSValue
host_consider(JSContext *context, JSValueConst self, int count, JSValueConst *args)
{
	struct cd_engine *engine = JS_GetContextOpaque(context);
	const char *name = JS_ToCString(context, args[0]), *value = JS_ToCString(context, args[1]);

	(void)self, (void)count;
	if (name && value)
		cd_secret_consider(engine->scripts->variables.secrets, name, value);
	JS_FreeCString(context, name);
	JS_FreeCString(context, value);
	return JS_UNDEFINED;
}

static JSValue
host_fake(JSContext *context, JSValueConst self, int count, JSValueConst *args)
{
	struct cd_arena arena = { 0 };
	const char *kind = text_of(&arena, context, args[0]);
	int32_t length = 0;

	(void)self, (void)count;
	JS_ToInt32(context, &length, args[1]);
	const char *value =
	    cd_fake(&arena, kind, length > 0 && length <= LONGEST_FAKE ? length : 8);
	JSValue result = value ? JS_NewString(context, value)
	                       : JS_ThrowTypeError(context, "faker has no %s here", kind);
	cd_arena_free(&arena);
	return result;
}

static struct cd_curl_request
read_request(struct cd_job *job, const char *text, const char *script)
{
	const struct cd_json *root = cd_json_parse(job->arena, text, strlen(text), NULL);
	struct cd_curl_request request = {
		.method = cd_json_get_string(job->arena, root, "method"),
		.url = cd_json_get_string(job->arena, root, "url"),
		.body = cd_json_get_string(job->arena, root, "body"),
		.follows_redirects = true,
		.limit = HTTP_BODY_LIMIT,
	};

	CD_JSON_EACH (header, cd_json_get(root, "headers"))
		cd_list_add(job->arena, &request.headers, cd_json_string(job->arena, header));
	CD_JSON_EACH (part, cd_json_get(root, "parts")) {
		const char *file = cd_json_get_string(job->arena, part, "file");
		*CD_PUSH(job->arena, request.parts, request.part_count) = (struct cd_form_part){
			.name = cd_json_get_string(job->arena, part, "name"),
			.value = cd_json_get_string(job->arena, part, "value"),
			.file = file && script ? cd_path_beside(job->arena, script, file) : file,
			.media_type = cd_json_get_string(job->arena, part, "type"),
		};
	}
	return request;
}

/* Takes a request as JSON text, and yields the answer in the same way. */
static JSValue
host_http(JSContext *context, JSValueConst self, int count, JSValueConst *args)
{
	struct cd_engine *engine = JS_GetContextOpaque(context);
	struct cd_arena arena = { 0 };
	struct cd_job job = cd_within(engine->job, HTTP_MS);
	struct cd_curl_response response;
	int64_t started = cd_now();
	JSValue result;

	(void)self, (void)count;
	job.arena = &arena;
	struct cd_curl_request request =
	    read_request(&job, text_of(&arena, context, args[0]), engine->file);
	if (!request.method || !request.url) {
		result = JS_ThrowTypeError(context, "http needs a method and a URL");
	} else if (cd_curl(&job, &request, &response)) {
		struct cd_buf answer = { .arena = &arena };
		cd_json_object(&answer,
		    CD_FIELDS(CD_INT("status", response.status),
		        CD_STRS("headers", response.headers.items),
		        CD_STRN("body", response.body, response.body_len)));
		result = JS_NewStringLen(context, answer.data, answer.len);
	} else {
		result = JS_ThrowTypeError(context, "http: %s", cd_error_message(&job));
		cd_clear_error(&job);
	}
	engine->deadline += cd_now() - started;
	cd_arena_free(&arena);
	return result;
}

static int
should_stop(JSRuntime *runtime, void *opaque)
{
	const struct cd_engine *engine = opaque;
	int64_t now = cd_now();

	(void)runtime;
	return now > engine->deadline || now > engine->job->deadline ||
	    (cd_signal_pending() && !engine->job->ignores_signals);
}

static void
new_context(JSRuntime **runtime, JSContext **context)
{
	*runtime = JS_NewRuntime();
	*context = *runtime ? JS_NewContext(*runtime) : NULL;
	if (!*context)
		abort();
	JS_SetMemoryLimit(*runtime, MEMORY_LIMIT);
	JS_SetMaxStackSize(*runtime, STACK_LIMIT);
}

static struct cd_engine *
start_engine(struct cd_scripts *scripts)
{
	static const struct {
		const char *name;
		JSCFunction *function;
	} functions[] = { { "log", host_log }, { "consider", host_consider }, { "fake", host_fake },
		{ "http", host_http } };
	struct cd_engine *engine = cd_realloc(NULL, sizeof(*engine));

	*engine = (struct cd_engine){ .scripts = scripts, .copied_changed = true };
	new_context(&engine->runtime, &engine->context);
	JSContext *context = engine->context;
	JS_SetContextOpaque(context, engine);
	JSValue host = JS_NewObject(context);
	for (size_t i = 0; i < CD_COUNT(functions); i++)
		JS_SetPropertyStr(context, host, functions[i].name,
		    JS_NewCFunction(context, functions[i].function, functions[i].name, 2));
	JSValue install = JS_Eval(
	    context, (const char *)prelude, sizeof(prelude) - 1, "prelude", JS_EVAL_FLAG_STRICT);
	engine->evaluate = JS_Call(context, install, JS_UNDEFINED, 1, &host);
	JS_FreeValue(context, install);
	JS_FreeValue(context, host);
	JS_SetInterruptHandler(engine->runtime, should_stop, engine);
	return engine;
}

static bool
report_exception(struct cd_job *job, struct cd_engine *engine)
{
	bool too_slow = cd_now() > engine->deadline;
	unsigned line = 0;
	const char *message = take_exception(job->arena, engine->context, &line);

	if (cd_signal_pending() && !job->ignores_signals)
		return cd_fail(job, CD_E_INTERRUPTED, NULL, "interrupted");
	if (cd_remaining(job) == 0)
		return cd_fail(job, CD_E_TIMEOUT, NULL, "timed out in a script");
	if (too_slow)
		message = cd_fmt(job, "the script computed for more than %lld ms",
		    (long long)engine->scripts->time_limit);
	if (!engine->file)
		return cd_fail(job, CD_E_SCRIPT, NULL, "%s", message);
	return cd_fail(job, CD_E_SCRIPT, NULL, "%s%s: %s", engine->file,
	    line ? cd_fmt(job, ":%u", line) : "", message);
}

bool
cd_script_run(struct cd_job *job, struct cd_scripts *scripts, const char *source, const char *file,
    const char **value)
{
	if (!scripts->engine)
		scripts->engine = start_engine(scripts);
	struct cd_engine *engine = scripts->engine;
	JSContext *context = engine->context;
	JSValue args[] = { JS_NewString(context, source), JS_NewObject(context),
		engine->copied_changed && scripts->copied_text
		    ? JS_NewString(context, scripts->copied_text)
		    : JS_UNDEFINED,
		JS_NewInt64(context, (int64_t)scripts->variables.secrets->names.count) };

	for (size_t i = 0; i < scripts->variables.count; i++)
		JS_SetPropertyStr(context, args[1], scripts->variables.items[i].name,
		    JS_NewString(context, scripts->variables.items[i].value));
	engine->copied_changed = false;
	engine->job = job;
	engine->file = file;
	engine->deadline = cd_now() + scripts->time_limit;
	JSValue result = JS_Call(context, engine->evaluate, JS_UNDEFINED, CD_COUNT(args), args);
	bool ok = !JS_IsException(result) || report_exception(job, engine);
	if (ok) {
		JSContext *ignored;
		*value = text_of(job->arena, context, result);
		while (!should_stop(NULL, engine) &&
		    JS_ExecutePendingJob(engine->runtime, &ignored) > 0)
			continue;
	}
	JS_FreeValue(context, result);
	for (size_t i = 0; i < CD_COUNT(args); i++)
		JS_FreeValue(context, args[i]);
	return ok;
}

void
cd_script_set_copied(struct cd_scripts *scripts, const char *text)
{
	size_t size = strlen(text) + 1;

	scripts->copied_text = memcpy(cd_realloc(scripts->copied_text, size), text, size);
	if (scripts->engine)
		scripts->engine->copied_changed = true;
}

void
cd_scripts_free(struct cd_scripts *scripts)
{
	struct cd_engine *engine = scripts->engine;

	if (engine) {
		JS_FreeValue(engine->context, engine->evaluate);
		JS_FreeContext(engine->context);
		JS_FreeRuntime(engine->runtime);
	}
	free(engine);
	free(scripts->copied_text);
	cd_variables_free(&scripts->variables);
}

const char *
cd_script_syntax_error(
    struct cd_arena *arena, struct cd_script_checker **checker, const char *source, unsigned *line)
{
	if (!*checker) {
		*checker = cd_realloc(NULL, sizeof(**checker));
		new_context(&(*checker)->runtime, &(*checker)->context);
	}
	JSContext *context = (*checker)->context;
	JSValue code = JS_Eval(context, source, strlen(source), "<input>",
	    JS_EVAL_FLAG_STRICT | JS_EVAL_FLAG_COMPILE_ONLY);
	if (JS_IsException(code))
		return take_exception(arena, context, line);
	JS_FreeValue(context, code);
	return NULL;
}

void
cd_script_checker_free(struct cd_script_checker *checker)
{
	if (!checker)
		return;
	JS_FreeContext(checker->context);
	JS_FreeRuntime(checker->runtime);
	free(checker);
}
