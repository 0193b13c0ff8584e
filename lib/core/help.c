/* The declaration, written out for people (--help) and for programs (--describe). */
#include <ctype.h>
#include <string.h>

#include "core/call.h"
#include "core/json.h"

enum { HELP_COLUMN = 26 };

const char *
cd_value_name(struct cd_arena *arena, const struct cd_param *param)
{
	if (param->value)
		return param->value;

	char *name = cd_strdup(arena, param->name);
	for (char *letter = name; *letter; letter++)
		*letter = (char)toupper((unsigned char)*letter);
	return name;
}

static void
write_usage(struct cd_buf *out)
{
	cd_buf_printf(out, "usage: %s [OPTION]...", cd_call.tool->name);
	for (size_t i = 0; i < cd_call.slot_count; i++) {
		const struct cd_param *param = &cd_call.slots[i].param;
		const char *value = cd_value_name(out->arena, param);

		if (param->operand)
			cd_buf_printf(out, " %s%s%s%s", param->required ? "" : "[", value,
			    param->required ? "" : "]", param->type == CD_PARAM_LIST ? "..." : "");
		else if (param->required)
			cd_buf_printf(out, " --%s %s", param->name, value);
	}
}

static void
write_param_help(struct cd_buf *out, const struct cd_param *param)
{
	size_t start = out->len;

	cd_buf_puts(out, "  ");
	if (param->letter)
		cd_buf_printf(out, "-%c, ", param->letter);
	if (param->alias)
		cd_buf_printf(out, "--%s, ", param->alias);
	if (!param->operand)
		cd_buf_printf(out, "--%s ", param->name);
	if (param->type != CD_PARAM_BOOL)
		cd_buf_printf(
		    out, "%s%s", cd_value_name(out->arena, param), param->commas ? ",..." : "");

	int width = (int)(out->len - start);
	cd_buf_printf(
	    out, "%*s%s", width < HELP_COLUMN - 1 ? HELP_COLUMN - width : 2, "", param->help);
	if (param->choices)
		cd_buf_printf(out, ": %s", cd_join(out->arena, param->choices, ", "));
	if (param->fallback)
		cd_buf_printf(out, " (default %s)", param->fallback);
	cd_buf_putc(out, '\n');
}

void
cd_write_help(struct cd_buf *out)
{
	cd_buf_printf(out, "%s - %s\n", cd_call.tool->name, cd_call.tool->summary);
	write_usage(out);
	cd_buf_puts(out, "\n\n");
	for (size_t i = 0; i < cd_call.slot_count; i++)
		write_param_help(out, &cd_call.slots[i].param);
	cd_buf_printf(out, "\nSee %s(1) and crewdeck(7).\n", cd_call.tool->name);
}

static void
write_property(struct cd_buf *out, const struct cd_param *param)
{
	static const char *const types[] = {
		[CD_PARAM_BOOL] = "boolean",
		[CD_PARAM_INT] = "integer",
		[CD_PARAM_NUMBER] = "number",
		[CD_PARAM_TEXT] = "string",
		[CD_PARAM_LIST] = "array",
	};
	bool list = param->type == CD_PARAM_LIST, text = param->type == CD_PARAM_TEXT;
	bool ranged = param->min != 0 || param->max != 0;
	struct cd_field choices = CD_IF(param->choices, CD_STRS("enum", param->choices));
	struct cd_field fallback =
	    text ? CD_STR("default", param->fallback) : CD_RAW("default", param->fallback);

	cd_json_members(out,
	    CD_FIELDS(CD_OBJ(param->name, CD_STR("type", types[param->type]),
	        CD_STR("description", param->help),
	        CD_IF(list, CD_OBJ("items", CD_STR("type", "string"), choices)),
	        CD_IF(text, choices), CD_IF(ranged, CD_NUM("minimum", param->min)),
	        CD_IF(ranged, CD_NUM("maximum", param->max)), CD_IF(!list, fallback))));
}

/* How a property of the schema is spelt on the command line. */
static void
write_spelling(struct cd_buf *out, const struct cd_slot *slot)
{
	const struct cd_param *param = &slot->param;

	cd_json_comma(out);
	cd_json_object(out,
	    CD_FIELDS(CD_STR("name", param->name), CD_FLAG("operand", param->operand),
	        CD_IF(param->letter, CD_STRN("letter", &param->letter, 1)),
	        CD_STR("alias", param->alias),
	        CD_IF(param->type != CD_PARAM_BOOL,
	            CD_STR("value", cd_value_name(out->arena, param))),
	        CD_STR("default", param->fallback), CD_FLAG("commas", param->commas),
	        CD_FLAG("common", slot->common), CD_FLAG("readsStdin", param->reads_stdin),
	        CD_FLAG("runsHost", param->runs_host)));
}

void
cd_write_description(struct cd_buf *out)
{
	static const char *const effects[] = {
		[CD_READ_ONLY] = "read-only",
		[CD_MUTATING] = "mutating",
		[CD_DESTRUCTIVE] = "destructive",
	};
	const struct cd_tool *tool = cd_call.tool;
	struct cd_buf properties = { .arena = out->arena }, params = { .arena = out->arena };
	struct cd_list required = { 0 };

	for (const struct cd_slot *slot = cd_call.slots; slot < cd_call.slots + cd_call.slot_count;
	     slot++) {
		if (!slot->in_schema)
			continue;
		write_property(&properties, &slot->param);
		write_spelling(&params, slot);
		if (slot->param.required)
			cd_list_add(out->arena, &required, slot->param.name);
	}
	cd_json_object(out,
	    CD_FIELDS(CD_STR("type", "tool"), CD_STR("name", tool->name),
	        CD_STR("summary", tool->summary), CD_STR("effect", effects[tool->effect]),
	        CD_BOOL("idempotent", tool->idempotent || tool->effect == CD_READ_ONLY),
	        CD_BOOL("runsHost", tool->runs_host),
	        CD_OBJ("inputSchema", CD_STR("type", "object"),
	            CD_RAW("properties", cd_format(out->arena, "{%s}", cd_buf_str(&properties))),
	            CD_IF(required.count, CD_STRS("required", required.items)),
	            CD_BOOL("additionalProperties", false)),
	        CD_RAW("params", cd_format(out->arena, "[%s]", cd_buf_str(&params)))));
	cd_buf_putc(out, '\n');
}
