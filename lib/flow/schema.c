#include "flow/schema.h"

#include <ctype.h>
#include <limits.h>
#include <math.h>
#include <strings.h>

#include "flow/script.h"
#include "flow/template.h"

const struct cd_flow_field cd_flow_common_fields[] = {
	{ "label", CD_FLOW_TEXT },
	{ "optional", CD_FLOW_BOOL },
	{ "timeout", CD_FLOW_NUMBER, .min = INT_MIN },
	{ 0 },
};

const struct cd_flow_field cd_flow_condition_fields[] = {
	{ "platform", CD_FLOW_CHOICE, .choices = CD_LIST("Android", "iOS", "Web") },
	{ "true", CD_FLOW_TEXT },
	{ "visible", CD_FLOW_SELECTOR },
	{ "notVisible", CD_FLOW_SELECTOR },
	{ 0 },
};

/* How to tap comes first, and from `text` on each field says which element is meant. */
const struct cd_flow_field cd_flow_selector_fields[] = {
	{ "point", CD_FLOW_POINT },
	{ "repeat", CD_FLOW_NUMBER, .min = INT_MIN, .max = INT_MAX },
	{ "delay", CD_FLOW_NUMBER, .min = INT_MIN, .max = INT_MAX },
	{ "retryTapIfNoChange", CD_FLOW_BOOL },
	{ "waitUntilVisible", CD_FLOW_BOOL },
	{ "waitToSettleTimeoutMs", CD_FLOW_NUMBER },
	{ "tolerance", CD_FLOW_NUMBER },
	{ "text", CD_FLOW_TEXT },
	{ "id", CD_FLOW_TEXT },
	{ "index", CD_FLOW_NUMBER, .min = INT_MIN, .max = INT_MAX },
	{ "width", CD_FLOW_NUMBER },
	{ "height", CD_FLOW_NUMBER },
	{ "traits", CD_FLOW_TEXT },
	{ "enabled", CD_FLOW_BOOL },
	{ "checked", CD_FLOW_BOOL },
	{ "focused", CD_FLOW_BOOL },
	{ "selected", CD_FLOW_BOOL },
	{ "below", CD_FLOW_SELECTOR },
	{ "above", CD_FLOW_SELECTOR },
	{ "leftOf", CD_FLOW_SELECTOR },
	{ "rightOf", CD_FLOW_SELECTOR },
	{ "containsChild", CD_FLOW_SELECTOR },
	{ "containsDescendants", CD_FLOW_SELECTORS },
	{ "childOf", CD_FLOW_SELECTOR },
	{ "css", CD_FLOW_REFUSED, .reason = "it needs a web browser, and flows run on Android" },
	{ 0 },
};

const struct cd_flow_field cd_flow_header_fields[] = {
	{ "appId", CD_FLOW_TEXT },
	{ "url", CD_FLOW_REFUSED, .reason = "it makes a web flow, and flows run on Android" },
	{ "name", CD_FLOW_TEXT },
	{ "tags", CD_FLOW_TEXTS },
	{ "env", CD_FLOW_MAP },
	{ "properties", CD_FLOW_MAP },
	{ "jsEngine", CD_FLOW_CHOICE, .choices = CD_LIST("graaljs") },
	{ "flowTimeout", CD_FLOW_NUMBER },
	{ "commandTimeout", CD_FLOW_NUMBER },
	{ "conditionTimeout", CD_FLOW_NUMBER },
	{ "retries", CD_FLOW_NUMBER, .max = 100 },
	{ "secrets", CD_FLOW_TEXTS },
	{ 0 },
};

const struct cd_flow_field *
cd_flow_field(const struct cd_flow_field *fields, const char *name)
{
	for (; fields && fields->name; fields++)
		if (strcmp(fields->name, name) == 0)
			return fields;
	return NULL;
}

bool
cd_flow_selects(const struct cd_yaml *selector)
{
	const struct cd_flow_field *field = cd_flow_field(cd_flow_selector_fields, "text");

	while (field->name && !cd_yaml_get(selector, field->name))
		field++;
	return selector->text || field->name;
}

bool
cd_flow_parse_number(const char *text, double *number)
{
	char digits[64];
	size_t len = 0;

	for (; *text && len < sizeof(digits) - 1; text++)
		if (*text != '_')
			digits[len++] = *text;
	digits[len] = '\0';
	return !*text && cd_parse_number(digits, number);
}

static bool
same_word(const char *a, const char *b)
{
	for (;; a++, b++) {
		a += strspn(a, "_");
		b += strspn(b, "_");
		if (tolower((unsigned char)*a) != tolower((unsigned char)*b))
			return false;
		if (!*a)
			return true;
	}
}

int
cd_flow_parse_choice(const char *const *choices, const char *text)
{
	for (int i = 0; choices[i]; i++)
		if (same_word(choices[i], text))
			return i;
	return -1;
}

/* Read a number and the percent sign after it, and yield what follows; or NULL. */
static const char *
parse_coordinate(const char *text, double *value, bool *percent)
{
	char *end;

	*value = strtod(text, &end);
	if (end == text || !isfinite(*value) || fabs(*value) > 1e6)
		return NULL;
	end += strspn(end, " ");
	*percent |= *end == '%';
	return end + strspn(end, "% ");
}

bool
cd_flow_parse_point(const char *text, struct cd_flow_point *point)
{
	point->percent = false;
	text = parse_coordinate(text, &point->x, &point->percent);
	if (!text || *text != ',')
		return false;
	text = parse_coordinate(text + 1, &point->y, &point->percent);
	if (!text || *text)
		return false;
	return !point->percent ||
	    (fmin(point->x, point->y) >= 0 && fmax(point->x, point->y) <= 100);
}

const char *
cd_flow_misfit(struct cd_arena *arena, const struct cd_flow_field *field, const char *text)
{
	double number, max = field->max ? field->max : INT_MAX;
	const char *wanted = NULL;
	struct cd_flow_point point;

	if (field->type == CD_FLOW_NUMBER && !cd_flow_parse_number(text, &number))
		wanted = "a number";
	else if (field->type == CD_FLOW_NUMBER && (number < field->min || number > max))
		wanted = cd_format(arena, "from %.0f to %.0f", field->min, max);
	else if (field->type == CD_FLOW_CHOICE && cd_flow_parse_choice(field->choices, text) < 0)
		wanted = cd_format(arena, "one of %s", cd_join(arena, field->choices, ", "));
	else if (field->type == CD_FLOW_POINT && !cd_flow_parse_point(text, &point))
		wanted = "X,Y in pixels or in percentages from 0 to 100";
	return wanted ? cd_format(arena, "%s must be %s, not \"%s\"", field->name, wanted, text)
	              : NULL;
}

static void
check_script(struct cd_loader *loader, struct cd_position place, const char *source, size_t len)
{
	struct cd_arena *arena = loader->job->arena;
	const char *script = cd_strndup(arena, source, len);
	unsigned line = 1;
	const char *problem = cd_script_unsupported(arena, script, &line);

	if (!problem && loader->compiles_scripts)
		problem = cd_script_syntax_error(arena, &loader->checker, script, &line);
	place.line += line - 1;
	if (problem)
		cd_problem(&loader->problems, place, "%s", problem);
}

static bool
has_kind(
    struct cd_loader *loader, const struct cd_yaml *value, enum cd_yaml_kind kind, const char *name)
{
	static const char *const names[] = { "nothing", "a single value", "a list", "a map" };

	if (value->kind != kind)
		cd_problem(&loader->problems, value->key_place, "%s needs %s, but has %s", name,
		    names[kind], names[value->kind]);
	return value->kind == kind;
}

static void
check_scalar(
    struct cd_loader *loader, const struct cd_flow_field *field, const struct cd_yaml *value)
{
	struct cd_placeholder found;
	bool evaluated = false;

	if (!has_kind(loader, value, CD_YAML_SCALAR, field->name))
		return;
	if (field->type == CD_FLOW_BOOL) {
		if (strcasecmp(value->text, "true") != 0 && strcasecmp(value->text, "false") != 0)
			cd_problem(&loader->problems, value->place,
			    "%s must be true or false, not \"%s\"", field->name, value->text);
		return;
	}
	for (const char *rest = value->text; cd_placeholder_find(rest, &found); rest = found.end) {
		evaluated |= !found.escaped;
		if (!found.escaped)
			check_script(loader, value->place, found.body, found.body_len);
	}
	const char *misfit =
	    evaluated ? NULL : cd_flow_misfit(loader->job->arena, field, value->text);
	if (misfit)
		cd_problem(&loader->problems, value->place, "%s", misfit);
}

static void
check_scalars(struct cd_loader *loader, const struct cd_yaml *value, enum cd_yaml_kind kind)
{
	if (!has_kind(loader, value, kind, value->key))
		return;
	CD_YAML_EACH(item, value)
	{
		const char *name =
		    item->key ? item->key : cd_fmt(loader->job, "each of %s", value->key);
		check_scalar(loader, &(struct cd_flow_field){ name, CD_FLOW_TEXT }, item);
	}
}

static void
check_selector(struct cd_loader *loader, const struct cd_yaml *value, const char *name)
{
	if (value->kind != CD_YAML_MAP) {
		check_scalar(loader, &(struct cd_flow_field){ name, CD_FLOW_TEXT }, value);
		return;
	}
	cd_flow_check_map(loader, value, cd_flow_selector_fields, "a selector", false, NULL);
}

/* Give the step the commands or the file that one of its fields holds. */
static void
load_into(struct cd_loader *loader, const struct cd_flow_field *field, const struct cd_yaml *value,
    struct cd_step *step)
{
	size_t len;

	if (field->type == CD_FLOW_COMMANDS) {
		step->commands = cd_flow_steps(loader, value);
		return;
	}
	if (!has_kind(loader, value, CD_YAML_SCALAR, field->name))
		return;
	const char *path = cd_path_beside(loader->job->arena, step->flow->path, value->text);
	if (field->type == CD_FLOW_SUBFLOW) {
		step->subflow = cd_flow_load(loader, path, value->place);
		return;
	}
	step->script = cd_flow_read_text(loader, path, value->place, &len);
	if (step->script)
		check_script(loader, (struct cd_position){ path, 1, 1 }, step->script, len);
}

static void
check_value(struct cd_loader *loader, const struct cd_flow_field *field,
    const struct cd_yaml *value, struct cd_step *step)
{
	switch (field->type) {
	case CD_FLOW_TEXTS:
	case CD_FLOW_MAP:
		check_scalars(
		    loader, value, field->type == CD_FLOW_MAP ? CD_YAML_MAP : CD_YAML_LIST);
		break;
	case CD_FLOW_SELECTOR:
		check_selector(loader, value, field->name);
		break;
	case CD_FLOW_SELECTORS:
		if (has_kind(loader, value, CD_YAML_LIST, field->name))
			CD_YAML_EACH(item, value)
		check_selector(loader, item, field->name);
		break;
	case CD_FLOW_CONDITION:
		if (has_kind(loader, value, CD_YAML_MAP, field->name))
			cd_flow_check_map(
			    loader, value, cd_flow_condition_fields, "a condition", false, NULL);
		break;
	case CD_FLOW_COMMANDS:
	case CD_FLOW_SUBFLOW:
	case CD_FLOW_SCRIPT:
		if (step)
			load_into(loader, field, value, step);
		break;
	case CD_FLOW_REFUSED:
		cd_problem(&loader->problems, value->key_place, "%s is not supported: %s",
		    field->name, field->reason);
		break;
	default:
		check_scalar(loader, field, value);
	}
}

static void
refuse_key(struct cd_loader *loader, const struct cd_yaml *member,
    const struct cd_flow_field *fields, const char *what, bool lenient)
{
	struct cd_list names = { 0 };

	for (; fields && fields->name; fields++)
		cd_list_add(loader->job->arena, &names, fields->name);
	for (fields = cd_flow_common_fields; fields->name; fields++)
		cd_list_add(loader->job->arena, &names, fields->name);
	const char *near = cd_nearest(names.items, member->key);
	cd_problem(lenient ? &loader->notices : &loader->problems, member->key_place,
	    "%s has no field \"%s\"%s%s", what, member->key, lenient ? ", which is ignored" : "",
	    near ? cd_fmt(loader->job, "; did you mean %s?", near) : "");
}

static void
check_traits(struct cd_loader *loader, const struct cd_yaml *traits)
{
	struct cd_list words = cd_split(loader->job->arena, traits->text, " ");

	for (size_t i = 0; i < words.count; i++)
		if (cd_flow_parse_choice(
		        CD_LIST("text", "square", "long-text", "long_text"), words.items[i]) < 0)
			cd_problem(&loader->problems, traits->place,
			    "traits are text, square and long-text, not \"%s\"", words.items[i]);
}

void
cd_flow_check_map(struct cd_loader *loader, const struct cd_yaml *map,
    const struct cd_flow_field *fields, const char *what, bool open, struct cd_step *step)
{
	size_t problems_before = loader->problems.count;

	CD_YAML_EACH(member, map)
	{
		const struct cd_flow_field *field = cd_flow_field(fields, member->key);
		if (!field && !open)
			field = cd_flow_field(cd_flow_common_fields, member->key);
		if (!field && !open)
			refuse_key(loader, member, fields, what,
			    step && step->command->traits & CD_FLOW_LENIENT);
		else if (field && member->kind != CD_YAML_NULL)
			check_value(loader, field, member, step);
	}
	for (const struct cd_flow_field *field = fields; field && field->name; field++)
		if (field->required && !cd_yaml_get(map, field->name))
			cd_problem(&loader->problems, map->place, "%s needs %s", what, field->name);
	if (fields != cd_flow_selector_fields)
		return;
	if (cd_yaml_text(map, "traits"))
		check_traits(loader, cd_yaml_get(map, "traits"));
	if (loader->problems.count == problems_before && !cd_flow_selects(map) &&
	    !cd_yaml_get(map, "point"))
		cd_problem(
		    &loader->notices, map->place, "%s names no element, so anything matches", what);
}
