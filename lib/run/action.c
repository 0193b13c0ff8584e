/* Reading a scenario's actions. */
#include "run/scenario.h"

enum { FLOW_SECONDS = 300, STEP_SECONDS = 60 };

/* An action is an object with one of these keys. "env" is last, since others may have it too. */
static const struct kind {
	const char *name;
	enum cd_action_kind kind;
	const char *tool;
} kinds[] = {
	{ "maestro", CD_ACTION_FLOW, "cd-flow" },
	{ "flow", CD_ACTION_FLOW, "cd-flow" },
	{ "intent", CD_ACTION_INTENT, "cd-shell" },
	{ "shell", CD_ACTION_SHELL, "cd-shell" },
	{ "adb", CD_ACTION_ADB },
	{ "exec", CD_ACTION_EXEC },
	{ "signal", CD_ACTION_SIGNAL },
	{ "await", CD_ACTION_AWAIT },
	{ "kill", CD_ACTION_TOOL, "cd-app" },
	{ "restart", CD_ACTION_TOOL, "cd-launch" },
	{ "launch", CD_ACTION_TOOL, "cd-launch" },
	{ "app", CD_ACTION_TOOL, "cd-app" },
	{ "net", CD_ACTION_TOOL, "cd-net" },
	{ "fold", CD_ACTION_TOOL, "cd-fold" },
	{ "load", CD_ACTION_TOOL, "cd-load" },
	{ "find", CD_ACTION_TOOL, "cd-find" },
	{ "env", CD_ACTION_TOOL, "cd-env" },
};

/* A string, or a number or boolean as it is written. */
static const char *
word_of(struct cd_arena *arena, const struct cd_json *value)
{
	if (value->kind == CD_JSON_NUMBER || value->kind == CD_JSON_BOOL)
		return cd_strndup(arena, value->raw, value->raw_len);
	return cd_json_string(arena, value);
}

bool
cd_words_read(struct cd_job *job, const struct cd_doc *doc, const struct cd_json *object,
    const char *key, struct cd_words *out)
{
	const struct cd_json *value = cd_json_get(object, key);

	if (!value)
		return true;
	out->script = value->kind == CD_JSON_STRING;

	bool sound =
	    out->script ? value->raw_len > 2 : value->kind == CD_JSON_ARRAY && value->count;
	if (sound && out->script)
		cd_list_add(job->arena, &out->words, word_of(job->arena, value));
	CD_JSON_EACH (item, value) {
		const char *word = word_of(job->arena, item);

		sound = sound && word;
		if (sound)
			cd_list_add(job->arena, &out->words, word);
	}
	return sound ||
	    cd_doc_fail(job, doc, value, "\"%s\" must be a string or a list of strings", key);
}

static bool
read_intent(struct cd_job *job, const struct cd_doc *doc, const struct cd_json *intent,
    struct cd_list *words)
{
	static const char *const keys[] = { "action", "component", "data", "type", "extras", NULL };
	static const char *const flags[] = { "-a", "-n", "-d", "-t" };
	const struct cd_json *extras = NULL;
	int64_t number;

	if (!cd_doc_keys(job, doc, intent, keys) ||
	    !cd_doc_member(job, doc, intent, "extras", CD_JSON_OBJECT, &extras))
		return false;
	cd_list_add_all(job->arena, words, CD_LIST("am", "start", "-W"));
	for (size_t i = 0; i < CD_COUNT(flags); i++) {
		const char *value = NULL;

		if (!cd_doc_string(job, doc, intent, keys[i], &value))
			return false;
		if (value)
			cd_list_add_all(job->arena, words, CD_LIST(flags[i], value));
	}
	CD_JSON_EACH (extra, extras) {
		const char *flag = extra->kind == CD_JSON_STRING ? "--es" : "--ez";
		const char *value = word_of(job->arena, extra);

		if (cd_json_int(extra, &number)) {
			flag = number < INT32_MIN || number > INT32_MAX ? "--el" : "--ei";
			value = cd_fmt(job, "%lld", (long long)number);
		} else if (!value || extra->kind == CD_JSON_NUMBER) {
			return cd_doc_fail(job, doc, extra,
			    "an extra must be a string, a whole number or a boolean");
		}
		cd_list_add_all(
		    job->arena, words, CD_LIST(flag, cd_json_key(job->arena, extra), value));
	}
	return true;
}

static bool
read_tool_words(struct cd_job *job, const struct cd_doc *doc, const struct cd_json *item,
    struct cd_scenario_action *action)
{
	struct cd_list *words = &action->command.words;
	struct cd_words given = { 0 };
	bool on_app = cd_equal(action->tool, "cd-app") || cd_equal(action->tool, "cd-launch");
	bool kills = cd_equal(action->name, "kill"), restarts = cd_equal(action->name, "restart");
	bool bare = cd_json_true(cd_json_get(item, action->name));

	if (on_app)
		cd_list_add(job->arena, words, "{package}");
	if (kills || restarts) {
		cd_list_add(job->arena, words, kills ? "stop" : "--restart");
		return bare || cd_doc_fail(job, doc, item, "\"%s\" must be true", action->name);
	}
	if (bare && cd_equal(action->name, "launch"))
		return true;
	if (!cd_words_read(job, doc, item, action->name, &given))
		return false;
	if (given.script)
		given.words = cd_split(job->arena, given.words.items[0], " ");
	cd_list_add_all(job->arena, words, given.words.items);
	return true;
}

/* adb joins the words after "shell" with spaces, unquoted; the rest needs adb itself. */
static bool
read_adb(struct cd_job *job, const struct cd_doc *doc, const struct cd_json *item,
    struct cd_scenario_action *action)
{
	struct cd_words *command = &action->command;

	if (!cd_words_read(job, doc, item, "adb", command))
		return false;
	if (command->script)
		return cd_doc_fail(job, doc, item, "\"adb\" must be a list of strings");
	if (command->words.count > 1 && cd_equal(command->words.items[0], "shell") &&
	    *command->words.items[1] != '-') {
		const char *line = cd_join(job->arena, command->words.items + 1, " ");

		*command = (struct cd_words){ .script = true };
		cd_list_add(job->arena, &command->words, line);
		action->kind = CD_ACTION_SHELL;
		action->tool = "cd-shell";
	}
	return true;
}

static bool
read_command(struct cd_job *job, const struct cd_scenario *scenario, const struct cd_json *item,
    struct cd_scenario_action *action)
{
	const struct cd_doc *doc = &scenario->doc;
	const struct cd_json *value = cd_json_get(item, action->name);
	const char *text = NULL, *payload = "";

	switch (action->kind) {
	case CD_ACTION_FLOW:
		if (!cd_scenario_file(job, scenario, value, &text))
			return false;
		cd_list_add(job->arena, &action->command.words, text);
		return true;
	case CD_ACTION_SIGNAL:
	case CD_ACTION_AWAIT:
		if (!cd_doc_string(job, doc, item, action->name, &text) ||
		    !cd_doc_string(job, doc, item, "value", &payload))
			return false;
		cd_list_add_all(job->arena, &action->command.words, CD_LIST(text, payload));
		return true;
	case CD_ACTION_INTENT:
		return read_intent(job, doc, value, &action->command.words);
	case CD_ACTION_ADB:
		return read_adb(job, doc, item, action);
	case CD_ACTION_TOOL:
		return read_tool_words(job, doc, item, action);
	default:
		return cd_words_read(job, doc, item, action->name, &action->command);
	}
}

static bool
read_env(struct cd_job *job, const struct cd_doc *doc, const struct cd_json *item,
    struct cd_scenario_action *action)
{
	const struct cd_json *env = NULL;

	if (action->kind != CD_ACTION_FLOW && action->kind != CD_ACTION_EXEC)
		return true;
	if (!cd_doc_member(job, doc, item, "env", CD_JSON_OBJECT, &env))
		return false;
	CD_JSON_EACH (member, env) {
		const char *value = word_of(job->arena, member);

		if (!value || !member->key_len || memchr(member->key, '=', member->key_len))
			return cd_doc_fail(job, doc, member, "\"env\" maps names to strings");
		cd_list_add(job->arena, &action->env,
		    cd_fmt(job, "%s=%s", cd_json_key(job->arena, member), value));
	}
	return true;
}

static bool
read_action(struct cd_job *job, const struct cd_scenario *scenario, const struct cd_json *item,
    struct cd_scenario_action *action)
{
	const struct cd_doc *doc = &scenario->doc;
	const struct kind *kind = NULL;
	struct cd_list names = { 0 };

	for (size_t i = 0; i < CD_COUNT(kinds); i++) {
		cd_list_add(job->arena, &names, kinds[i].name);
		if (!kind && cd_json_get(item, kinds[i].name))
			kind = &kinds[i];
	}
	if (!kind)
		return cd_doc_fail(job, doc, item, "an action is an object with one of %s",
		    cd_join(job->arena, names.items, ", "));

	bool has_env = kind->kind == CD_ACTION_FLOW || kind->kind == CD_ACTION_EXEC;
	bool meets = kind->kind == CD_ACTION_SIGNAL || kind->kind == CD_ACTION_AWAIT;
	double seconds = has_env || meets ? FLOW_SECONDS : STEP_SECONDS;
	if (scenario->clients && !meets && kind->kind != CD_ACTION_EXEC)
		return cd_doc_fail(job, doc, item, "\"%s\" needs a phone", kind->name);
	*action = (struct cd_scenario_action){ kind->kind, kind->name, kind->tool };
	if (!cd_doc_keys(job, doc, item,
	        CD_LIST(kind->name, "about", "timeoutSeconds", meets ? "about" : "save",
	            has_env                              ? "env"
	                : kind->kind == CD_ACTION_SIGNAL ? "value"
	                                                 : "about")) ||
	    !cd_doc_number(job, doc, item, "timeoutSeconds", 0.01, 86400, &seconds) ||
	    !cd_doc_string(job, doc, item, "save", &action->save))
		return false;
	action->timeout = (int64_t)(seconds * 1000);
	return read_env(job, doc, item, action) && read_command(job, scenario, item, action);
}

bool
cd_actions_read(struct cd_job *job, const struct cd_scenario *scenario,
    const struct cd_json *object, const char *key, struct cd_actions *actions)
{
	const struct cd_json *list = NULL;

	if (!cd_doc_member(job, &scenario->doc, object, key, CD_JSON_ARRAY, &list))
		return false;
	CD_JSON_EACH (item, list)
		if (!read_action(
		        job, scenario, item, CD_PUSH(job->arena, actions->items, actions->count)))
			return false;
	return true;
}
