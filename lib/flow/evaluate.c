/* A step's arguments: evaluating them, reading them and describing them. */
#include "flow/runner.h"

static bool evaluate_value(
    struct cd_runner *run, const struct cd_flow_field *field, struct cd_yaml *value);

/* Replace the children of `parent`, which is a copy, by evaluated copies. Each is of the field that
 * its key names in `fields`, or else of `element`. */
static bool
evaluate_children(struct cd_runner *run, struct cd_yaml *parent, const struct cd_flow_field *fields,
    const struct cd_flow_field *element)
{
	for (const struct cd_yaml **link = &parent->child; *link;) {
		struct cd_yaml *copy = CD_NEW(run->job->arena, struct cd_yaml, 1);
		*copy = **link;
		*link = copy;
		link = &copy->next;

		const struct cd_flow_field *field =
		    element ? element : cd_flow_field(fields, copy->key);
		if (!field)
			field = cd_flow_field(cd_flow_common_fields, copy->key);
		if (element && copy->key &&
		    !cd_script_expand(run->job, &run->scripts, copy->key, &copy->key))
			return false;
		if (field && !field->late && !evaluate_value(run, field, copy))
			return false;
	}
	return true;
}

static bool
evaluate_value(struct cd_runner *run, const struct cd_flow_field *field, struct cd_yaml *value)
{
	switch (field->type) {
	case CD_FLOW_COMMANDS:
	case CD_FLOW_SUBFLOW:
	case CD_FLOW_SCRIPT:
		return true;
	case CD_FLOW_CONDITION:
		return evaluate_children(run, value, cd_flow_condition_fields, NULL);
	case CD_FLOW_TEXTS:
	case CD_FLOW_MAP:
		return evaluate_children(
		    run, value, NULL, &(struct cd_flow_field){ "", CD_FLOW_TEXT });
	case CD_FLOW_SELECTORS:
		return evaluate_children(
		    run, value, NULL, &(struct cd_flow_field){ "", CD_FLOW_SELECTOR });
	default:
		break;
	}
	if (value->kind == CD_YAML_MAP)
		return evaluate_children(run, value, cd_flow_selector_fields, NULL);
	if (!value->text || !strstr(value->text, "${"))
		return true;
	value->quoted = true;
	if (!cd_script_expand(run->job, &run->scripts, value->text, &value->text))
		return false;
	const char *misfit = cd_flow_misfit(run->job->arena, field, value->text);
	return !misfit || cd_fail(run->job, CD_E_VALUE, NULL, "%s", misfit);
}

bool
cd_runner_evaluate(struct cd_runner *run, const struct cd_yaml *map,
    const struct cd_flow_field *fields, const struct cd_yaml **evaluated)
{
	struct cd_yaml *copy = CD_NEW(run->job->arena, struct cd_yaml, 1);

	*copy = *map;
	if (!evaluate_children(run, copy, fields, NULL))
		return false;
	*evaluated = copy;
	return true;
}

double
cd_arg_number(const struct cd_yaml *args, const char *key, double otherwise)
{
	const char *text = cd_yaml_text(args, key);
	double number;

	return text && cd_flow_parse_number(text, &number) ? number : otherwise;
}

int64_t
cd_arg_timeout(const struct cd_yaml *args, int64_t otherwise)
{
	double ms = cd_arg_number(args, "timeout", -1);

	return ms < 0 ? otherwise : (int64_t)ms;
}

static bool
worth_showing(const struct cd_yaml *member)
{
	return member->kind != CD_YAML_NULL &&
	    (!member->key || cd_index_of(CD_LIST("commands", "env", "optional"), member->key) < 0);
}

static void
describe(struct cd_buf *out, const struct cd_yaml *value)
{
	const char *separator = "";

	if (value->text) {
		cd_buf_puts(out, value->text);
		return;
	}
	cd_buf_putc(out, value->kind == CD_YAML_MAP ? '{' : '[');
	CD_YAML_EACH(member, value)
	{
		if (!worth_showing(member))
			continue;
		cd_buf_printf(out, "%s%s%s", separator, member->key ? member->key : "",
		    member->key ? ": " : "");
		describe(out, member);
		separator = ", ";
	}
	cd_buf_putc(out, value->kind == CD_YAML_MAP ? '}' : ']');
}

const char *
cd_describe_value(struct cd_arena *arena, const struct cd_yaml *value)
{
	struct cd_buf out = { .arena = arena };

	describe(&out, value);
	return cd_buf_str(&out);
}

const char *
cd_describe_step(struct cd_arena *arena, const struct cd_step *step)
{
	const struct cd_yaml *shown = NULL;
	const char *label = cd_yaml_text(step->args, "label");

	if (label)
		return label;
	CD_YAML_EACH(member, step->args)
	if (worth_showing(member))
		shown =
		    !shown && cd_equal(member->key, step->command->shorthand) ? member : step->args;
	if (!shown)
		return step->command->name;
	return cd_format(arena, "%s %s", step->command->name, cd_describe_value(arena, shown));
}
