/* Which commands tools/list shows, and how. The list is in every prompt of the agent's, so by
 * default it has only the loop's commands and their main arguments. The others work all the same.
 */
#include "policy.h"
#include "tools.h"

static const struct {
	const char *command, *arguments;
} short_list[] = {
	{ "up", "count profiles tag" },
	{ "launch", "app restart serial" },
	{ "screen", "grep serial" },
	{ "tap", "target text contains id index long serial" },
	{ "type", "text into clear enter serial" },
	{ "swipe", "gesture serial" },
	{ "key", "key serial" },
	{ "find", "target contains tap serial" },
	{ "assert", "target contains id value state absent wait serial" },
	{ "shot", "file refs serial" },
	{ "logs", "package grep serial" },
	{ "run", "scenario apk flow server replay" },
	{ "hunt", "scenario apk flow server" },
};

void
listing_write(struct cd_buf *out, const struct listing *listing)
{
	cd_json_comma(out);
	cd_json_object(out,
	    CD_FIELDS(CD_STR("name", listing->name), CD_STR("description", listing->description),
	        CD_OBJ("inputSchema", CD_STR("type", "object"),
	            CD_RAW("properties", listing->properties),
	            CD_IF(listing->required, CD_STRS("required", listing->required))),
	        CD_OBJ("annotations", CD_BOOL("readOnlyHint", listing->effect == CD_READ_ONLY),
	            CD_BOOL("destructiveHint", listing->effect == CD_DESTRUCTIVE),
	            CD_BOOL("idempotentHint", listing->idempotent))));
}

/* `arguments` names the ones to show besides those that are required; NULL shows all. */
static void
write_command(
    struct cd_job *job, struct cd_buf *out, const struct command *command, const char *arguments)
{
	const struct cd_json *schema = cd_json_get(command->declaration, "inputSchema");
	struct cd_list shown = cd_split(job->arena, arguments ? arguments : "", " "),
	               required = { 0 };
	struct cd_buf properties = { .arena = job->arena };
	char *name = cd_strdup(job->arena, command->name);

	for (char *dash; (dash = strchr(name, '-'));)
		*dash = '_';
	CD_JSON_EACH (item, cd_json_get(schema, "required"))
		cd_list_add(job->arena, &required, cd_json_string(job->arena, item));
	cd_list_add_all(job->arena, &shown, required.items);
	CD_JSON_EACH (property, cd_json_get(schema, "properties")) {
		const char *key = cd_json_key(job->arena, property);

		if (arguments && cd_index_of(shown.items, key) < 0)
			continue;
		/* The server's instructions explain the serial once for all. */
		if (arguments && cd_equal(key, "serial"))
			cd_json_members(
			    &properties, CD_FIELDS(CD_OBJ(key, CD_STR("type", "string"))));
		else
			cd_json_members(&properties, CD_FIELDS(CD_VALUE(key, property)));
	}
	listing_write(out,
	    &(struct listing){ name,
	        cd_json_get_string(job->arena, command->declaration, "summary"),
	        cd_fmt(job, "{%s}", cd_buf_str(&properties)), required.items,
	        command_has_effect(command, "read-only")      ? CD_READ_ONLY
	            : command_has_effect(command, "mutating") ? CD_MUTATING
	                                                      : CD_DESTRUCTIVE,
	        cd_json_true(cd_json_get(command->declaration, "idempotent")) });
}

bool
listing_write_commands(struct cd_job *job, struct cd_buf *out)
{
	struct cd_list names = { 0 };
	struct command *commands;
	size_t count;

	for (size_t i = 0; !policy.all_tools && i < CD_COUNT(short_list); i++)
		cd_list_add(job->arena, &names, short_list[i].command);
	if (!catalog_find(job, names.items, &commands, &count))
		return false;
	for (size_t i = 0; i < count; i++) {
		int at = cd_index_of(names.items, commands[i].name);

		write_command(job, out, &commands[i], at < 0 ? NULL : short_list[at].arguments);
	}
	return true;
}
