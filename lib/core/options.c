/* The command line, parsed by the tool's declaration. */
#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "core/call.h"
#include "core/devices.h"

enum { DEFAULT_TIMEOUT = 30, LONGEST_TIMEOUT = 366 * 24 * 3600 };

static struct cd_slot *
add_slot(struct cd_job *job, struct cd_param param, void *args)
{
	struct cd_slot *slot = CD_PUSH(job->arena, cd_call.slots, cd_call.slot_count);

	*slot =
	    (struct cd_slot){ param, (char *)args + param.offset, args == &cd_call.common, true };
	return slot;
}

static struct cd_slot *
find_named(const char *name, bool operands_too)
{
	for (struct cd_slot *slot = cd_call.slots; slot < cd_call.slots + cd_call.slot_count;
	     slot++)
		if ((operands_too || !slot->param.operand) &&
		    (cd_equal(slot->param.name, name) || cd_equal(slot->param.alias, name)))
			return slot;
	return NULL;
}

static struct cd_slot *
find_letter(char letter)
{
	for (struct cd_slot *slot = cd_call.slots; slot < cd_call.slots + cd_call.slot_count;
	     slot++)
		if (slot->param.letter == letter)
			return slot;
	return NULL;
}

static bool
declare(struct cd_job *job, const struct cd_tool *tool)
{
	typedef struct cd_common_args common;
	static const struct cd_param printing[] = {
		{ "json", CD_OPT(common, json), .help = "print JSON lines, even on a terminal" },
		{ "human", CD_OPT(common, human), .letter = 'H', .help = "print short text" },
		{ "help", CD_OPT(common, help), .letter = 'h', .help = "print this help" },
		{ "describe", CD_OPT(common, describe), .help = "print the declaration as JSON" },
		{ "version", CD_OPT(common, version), .help = "print the version" },
	};
	int timeout = tool->timeout ? tool->timeout : DEFAULT_TIMEOUT;

	cd_call.tool = tool;
	cd_call.args = cd_alloc(job->arena, tool->args_size);
	for (const struct cd_param *param = tool->params; param && param->name; param++)
		add_slot(job, *param, cd_call.args);
	if (tool->devices)
		add_slot(job,
		    (struct cd_param){ "serial", CD_OPT(common, serials), .letter = 's',
		        .reads_stdin = true,
		        .help =
		            "a serial or AVD name, \"all\" for all of yours, or \"-\" to read records" },
		    &cd_call.common);
	add_slot(job,
	    (struct cd_param){ "timeout", CD_OPT(common, timeout), .value = "SECONDS", .min = 0.001,
	        .max = LONGEST_TIMEOUT, .fallback = timeout > 0 ? cd_fmt(job, "%d", timeout) : NULL,
	        .help = "give up after this many seconds" },
	    &cd_call.common);
	for (size_t i = 0; i < CD_COUNT(printing); i++)
		add_slot(job, printing[i], &cd_call.common)->in_schema = false;

	bool sound = tool->summary && tool->effect && !tool->run != !tool->each_device &&
	    (tool->devices || !tool->each_device);
	for (const struct cd_slot *slot = cd_call.slots; slot < cd_call.slots + cd_call.slot_count;
	     slot++)
		sound = sound && slot->param.type && slot->param.help &&
		    find_named(slot->param.name, true) == slot &&
		    (!slot->param.letter || find_letter(slot->param.letter) == slot);
	return sound ||
	    cd_fail(job, CD_CODE("internal", CD_BROKEN), NULL,
	        "the declaration lacks a summary, effect, body, roster or help, or repeats a name");
}

static const char *
label(struct cd_job *job, const struct cd_param *param)
{
	return param->operand ? cd_value_name(job->arena, &(struct cd_param){ param->name })
	                      : cd_fmt(job, "--%s", param->name);
}

static bool
store_number(struct cd_job *job, const struct cd_slot *slot, const char *text)
{
	const struct cd_param *param = &slot->param;
	bool whole = param->type == CD_PARAM_INT, ranged = param->min != 0 || param->max != 0;
	double number;

	if (cd_parse_number(text, &number) &&
	    (!ranged || (number >= param->min && number <= param->max)) &&
	    (whole ? cd_parse_int(text, slot->value) : cd_parse_number(text, slot->value)))
		return true;
	return cd_fail(job, CD_E_USAGE, NULL, "%s must be a %snumber%s, not \"%s\"",
	    label(job, param), whole ? "whole " : "",
	    ranged ? cd_fmt(job, " from %.15g to %.15g", param->min, param->max) : "", text);
}

static bool
store_item(struct cd_job *job, const struct cd_slot *slot, const char *text)
{
	const struct cd_param *param = &slot->param;

	if (param->choices) {
		const char *const *choice = param->choices;

		while (*choice && strcasecmp(*choice, text) != 0)
			choice++;
		if (!*choice)
			return cd_fail(job, CD_E_USAGE, NULL, "%s must be one of %s, not \"%s\"",
			    label(job, param), cd_join(job->arena, param->choices, ", "), text);
		text = *choice;
	}
	if (param->reads_stdin && cd_equal(text, "-") && !cd_claim_stdin(job, label(job, param)))
		return false;
	if (param->type == CD_PARAM_LIST)
		cd_list_add(job->arena, slot->value, text);
	else if (param->type == CD_PARAM_TEXT)
		*(const char **)slot->value = text;
	else
		return store_number(job, slot, text);
	return true;
}

static bool
store(struct cd_job *job, const struct cd_slot *slot, const char *text)
{
	if (!slot->param.commas)
		return store_item(job, slot, text);

	struct cd_list items = cd_split(job->arena, text, ",");
	for (size_t i = 0; i < items.count; i++)
		if (!store_item(job, slot, cd_trim(job->arena, items.items[i])))
			return false;
	return items.count ||
	    cd_fail(job, CD_E_USAGE, NULL, "%s is empty", label(job, &slot->param));
}

/* `text` is NULL for a switch. */
static bool
give(struct cd_job *job, struct cd_slot *slot, const char *text)
{
	if (text && slot->given && slot->param.type != CD_PARAM_LIST)
		return cd_fail(
		    job, CD_E_USAGE, NULL, "%s is given twice", label(job, &slot->param));
	if (slot->param.runs_host && !cd_may_exec(job, label(job, &slot->param)))
		return false;
	slot->given = true;
	if (!text)
		*(bool *)slot->value = true;
	return !text || store(job, slot, text);
}

static bool
fail_unknown(struct cd_job *job, const char *option)
{
	struct cd_list names = { 0 };

	for (size_t i = 0; i < cd_call.slot_count; i++)
		if (!cd_call.slots[i].param.operand)
			cd_list_add(job->arena, &names, cd_call.slots[i].param.name);

	const char *meant = cd_nearest(names.items, option + strspn(option, "-"));
	if (meant)
		return cd_fail(
		    job, CD_E_USAGE, NULL, "unknown option %s; did you mean --%s?", option, meant);
	return cd_fail(job, CD_E_USAGE, NULL,
	    "unknown option %s (an operand like that goes after --)", option);
}

/* Take the option at **argv, moving on to its value if that is the next word. */
static bool
take_option(struct cd_job *job, char ***argv)
{
	const char *word = **argv;
	bool is_long = word[1] == '-';
	size_t len = is_long ? strcspn(word, "=") : 2;
	const char *option = cd_strndup(job->arena, word, len);
	const char *value = word[len] ? word + len + is_long : NULL;
	struct cd_slot *slot = is_long ? find_named(option + 2, false) : find_letter(word[1]);

	if (!slot)
		return fail_unknown(job, is_long ? option : word);
	if (slot->param.type == CD_PARAM_BOOL)
		return value ? cd_fail(job, CD_E_USAGE, NULL, "%s takes no value", option)
		             : give(job, slot, NULL);
	if (!value && !(*argv)[1])
		return cd_fail(job, CD_E_USAGE, NULL, "%s needs a value", option);
	return give(job, slot, value ? value : *++*argv);
}

static bool
take_operand(struct cd_job *job, const char *word, bool *options_ended)
{
	for (struct cd_slot *slot = cd_call.slots; slot < cd_call.slots + cd_call.slot_count;
	     slot++) {
		if (slot->param.operand && (!slot->given || slot->param.type == CD_PARAM_LIST)) {
			*options_ended |= slot->param.command;
			return give(job, slot, word);
		}
	}
	return cd_fail(job, CD_E_USAGE, NULL, "unexpected operand \"%s\"", word);
}

static bool
is_option(const char *word)
{
	bool negative = word[0] == '-' && isdigit((unsigned char)word[1 + (word[1] == '.')]);

	return word[0] == '-' && word[1] && !negative;
}

static bool
names_device(const char *word)
{
	return cd_call.tool->devices &&
	    (cd_is_emulator_serial(word) || (cd_call.tool->all_operand && cd_equal(word, "all")));
}

static bool
fill_defaults(struct cd_job *job)
{
	for (const struct cd_slot *slot = cd_call.slots; slot < cd_call.slots + cd_call.slot_count;
	     slot++) {
		if (slot->given)
			continue;
		if (slot->param.required)
			return cd_fail(job, CD_E_USAGE, NULL, "%s is missing: %s",
			    label(job, &slot->param),
			    slot->param.choices ? cd_join(job->arena, slot->param.choices, ", ")
			                        : slot->param.help);
		if (slot->param.fallback && !store(job, slot, slot->param.fallback))
			return false;
	}
	return true;
}

bool
cd_parse_call(struct cd_job *job, const struct cd_tool *tool, char **argv)
{
	const struct cd_common_args *common = &cd_call.common;
	bool ok = declare(job, tool), options_ended = false;

	for (size_t operands = 0; ok && *argv; argv++) {
		if (!options_ended && cd_equal(*argv, "--"))
			options_ended = true;
		else if (!options_ended && is_option(*argv))
			ok = take_option(job, &argv);
		else if (!operands++ && !options_ended && names_device(*argv))
			ok = give(job, find_letter('s'), *argv);
		else
			ok = take_operand(job, *argv, &options_ended);
	}

	/* An error is printed in the format that was asked for, even later on the line. */
	for (; !ok && *argv && !options_ended && !cd_equal(*argv, "--"); argv++) {
		cd_call.common.json |= cd_equal(*argv, "--json");
		cd_call.common.human |= cd_equal(*argv, "-H") || cd_equal(*argv, "--human");
	}
	return ok && (common->help || common->describe || common->version || fill_defaults(job));
}

bool
cd_given(const char *name)
{
	const struct cd_slot *slot = find_named(name, true);

	return slot && slot->given;
}
