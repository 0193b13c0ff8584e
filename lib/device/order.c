#include "device/order.h"

#include <math.h>
#include <strings.h>

static const char *
expected(struct cd_job *job, const struct cd_operand *operand)
{
	const char *choices = operand->choices ? cd_join(job->arena, operand->choices, "|") : NULL;

	if (operand->min == operand->max)
		return choices ? choices : operand->name;
	return cd_fmt(job, "a %snumber from %g to %g%s%s", operand->whole ? "whole " : "",
	    operand->min, operand->max, choices ? ", or " : "", choices ? choices : "");
}

static bool
take(struct cd_job *job, const struct cd_operand *operand, const char **word, double *number)
{
	for (size_t i = 0; operand->choices && operand->choices[i]; i++)
		if (!strcasecmp(operand->choices[i], *word)) {
			*word = operand->choices[i];
			return true;
		}
	if (operand->check)
		return operand->check(job, *word);
	if (operand->min == operand->max
	        ? !operand->choices
	        : cd_parse_number(*word, number) && *number >= operand->min &&
	            *number <= operand->max && (!operand->whole || *number == floor(*number)))
		return true;
	return cd_fail(job, CD_E_USAGE, NULL, "%s must be %s, not \"%s\"", operand->name,
	    expected(job, operand), *word);
}

static bool
take_operands(struct cd_job *job, const char *const *words, struct cd_order *order)
{
	const struct cd_operand *operands = order->verb->operands;
	size_t at = 0;

	for (; *words; words++) {
		if (at == CD_MAX_OPERANDS || !operands[at].name)
			return cd_fail(
			    job, CD_E_USAGE, NULL, "\"%s\" is one word too many", *words);
		order->words.items[order->words.count] = *words;
		if (!take(job, &operands[at], &order->words.items[order->words.count++],
		        &order->numbers[at]))
			return false;
		at += !operands[at].repeats || !words[1];
	}
	return at == CD_MAX_OPERANDS || !operands[at].name || operands[at].optional ||
	    cd_fail(job, CD_E_USAGE, NULL, "needs %s", expected(job, &operands[at]));
}

bool
cd_order_parse(
    struct cd_job *job, const struct cd_verb *verbs, struct cd_list words, struct cd_order *order)
{
	const char *one = words.items[0];
	const char *two = words.count > 1 ? cd_fmt(job, "%s %s", one, words.items[1]) : one;
	struct cd_list names = { 0 };

	for (order->verb = verbs; order->verb->name; order->verb++) {
		const char *name = order->verb->name;

		cd_list_add(job->arena, &names, name);
		if (strcasecmp(name, one) != 0 && strcasecmp(name, two) != 0)
			continue;
		order->words.items =
		    CD_NEW(job->arena, const char *, words.count + CD_MAX_OPERANDS + 1);
		return take_operands(job, words.items + (strcasecmp(name, one) ? 2 : 1), order) ||
		    cd_fail_during(job, "%s", name);
	}
	return cd_fail(job, CD_E_USAGE, NULL, "\"%s\" is none of: %s", two,
	    cd_join(job->arena, names.items, ", "));
}
