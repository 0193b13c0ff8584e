#include "help.h"

#include "argv.h"

/* The choices, else the value's name as in --help, else the type. */
static void
write_form(struct cd_job *job, struct cd_buf *out, const struct cd_json *param,
    const struct cd_json *property)
{
	const struct cd_json *items = cd_json_get(property, "items");
	const char *value = cd_json_get_string(job->arena, param, "value");
	struct cd_list choices = { 0 };

	CD_JSON_EACH (choice, cd_json_get(items ? items : property, "enum"))
		cd_list_add(job->arena, &choices, argument_text(job, choice));
	cd_buf_printf(out, "%s%s", items ? "list of " : "",
	    choices.count ? cd_join(job->arena, choices.items, "|")
	        : value   ? value
	                  : cd_json_get_string(job->arena, property, "type"));
}

static bool
is_required(const struct command *command, const char *name)
{
	const struct cd_json *schema = cd_json_get(command->declaration, "inputSchema");

	CD_JSON_EACH (item, cd_json_get(schema, "required"))
		if (cd_json_equals(item, name))
			return true;
	return false;
}

void
help_write_arguments(struct cd_job *job, struct cd_buf *out, const struct command *command)
{
	CD_JSON_EACH (param, cd_json_get(command->declaration, "params")) {
		const char *name = cd_json_get_string(job->arena, param, "name");
		const char *fallback = cd_json_get_string(job->arena, param, "default");
		const struct cd_json *property = command_property(command, name);
		const char *help = cd_json_get_string(job->arena, property, "description");

		cd_buf_printf(out, "\n%s (", name);
		write_form(job, out, param, property);
		if (fallback)
			cd_buf_printf(out, ", default %s", fallback);
		cd_buf_printf(out, "%s): %s", is_required(command, name) ? ", required" : "",
		    help ? help : "");
	}
}

const char *
help_call(struct cd_job *job, const char *name)
{
	return cd_fmt(job, "command_list {\"command\":\"%s\"}", name);
}

const char *
help_reword(struct cd_job *job, const char *line)
{
	const char *hint = cd_after(strstr(line, CD_HINT_MARK), CD_HINT_MARK);
	const char *start = cd_strndup(job->arena, line, (size_t)(hint - line));
	struct cd_list words = cd_split(job->arena, hint, " ");

	if (words.count != 2)
		return line;
	if (cd_equal(words.items[0], "cd-mcp"))
		return cd_fmt(job, "%sask the user to start this server as %s", start, hint);
	if (!cd_equal(words.items[1], "--help"))
		return line;

	const char *name = cd_after(words.items[0], "cd-");
	return cd_fmt(job, "%s%s", start, help_call(job, name ? name : words.items[0]));
}
