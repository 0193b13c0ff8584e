/* Tools whose first words choose what they do: "battery 15 unplugged". */
#ifndef CD_DEVICE_ORDER_H
#define CD_DEVICE_ORDER_H

#include "core/core.h"

enum { CD_MAX_OPERANDS = 3 };

/* An operand is one of the choices, in any letter case, or a number in the range, or what passes
 * the check; with none of those, any text. */
struct cd_operand {
	const char *name;
	const char *const *choices;
	double min, max;
	bool whole;
	bool (*check)(struct cd_job *job, const char *text);
	bool optional;
	bool repeats; /* the last may take all remaining words */
};

struct cd_order;
/* Carry an order out on job->serial, and write its records. */
typedef bool cd_order_body(struct cd_job *job, const struct cd_order *order);

struct cd_verb {
	const char *name; /* one word or two */
	cd_order_body *run;
	struct cd_operand operands[CD_MAX_OPERANDS];
};

struct cd_order {
	const struct cd_verb *verb;
	struct cd_list words;            /* the operands; items[0 .. CD_MAX_OPERANDS] can be read */
	double numbers[CD_MAX_OPERANDS]; /* of those that are numbers */
	/* The tool's options. */
	const char *package;
	bool in_package, system;
	double speed;
	int64_t hold_seconds;
};

/* Find the verb in a table that ends with { 0 }, and check its operands, or fail with CD_E_USAGE.
 */
bool cd_order_parse(
    struct cd_job *job, const struct cd_verb *verbs, struct cd_list words, struct cd_order *order);

#endif
