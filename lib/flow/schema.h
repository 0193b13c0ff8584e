/* What each command of a flow may say. */
#ifndef CD_FLOW_SCHEMA_H
#define CD_FLOW_SCHEMA_H

#include "flow/flow.h"

enum cd_flow_type {
	CD_FLOW_TEXT = 1,
	CD_FLOW_BOOL,
	CD_FLOW_NUMBER,
	CD_FLOW_CHOICE,
	CD_FLOW_POINT,
	CD_FLOW_TEXTS, /* a list of scalars */
	CD_FLOW_MAP,   /* of scalars */
	CD_FLOW_SELECTOR,
	CD_FLOW_SELECTORS,
	CD_FLOW_CONDITION,
	CD_FLOW_COMMANDS,
	CD_FLOW_SUBFLOW,
	CD_FLOW_SCRIPT,
	CD_FLOW_REFUSED, /* part of the format, but not possible here */
};

/* Tables of fields end with { 0 }. */
struct cd_flow_field {
	const char *name;
	enum cd_flow_type type;
	bool required;
	const char *const *choices;
	double min, max;    /* of a number; 0 and 0 mean any that is not negative */
	const char *reason; /* why it is refused */
	bool late;          /* the action evaluates it, when and as often as it needs to */
};

struct cd_runner;
/* Carry out a step. An error with status CD_NO is the step's failure. */
typedef bool cd_flow_action(struct cd_runner *run, const struct cd_step *step);

enum cd_flow_trait {
	CD_FLOW_BARE = 1,    /* its name alone is a command */
	CD_FLOW_PASSIVE = 2, /* it leaves the clock of look-ups alone */
	CD_FLOW_LOOKS = 4,   /* its `timeout` is how long it looks, not a limit on the whole step */
	CD_FLOW_LENIENT = 8, /* Maestro ignores fields that it does not have */
	CD_FLOW_OPTIONAL = 16, /* unless it says otherwise */
};

struct cd_flow_command {
	const char *name;
	cd_flow_action *run;
	unsigned traits;
	const char *shorthand; /* the field that a value other than a map fills */
	const struct cd_flow_field *fields;
	/* Optional: rules that span fields. */
	void (*check)(struct cd_loader *loader, const struct cd_step *step);
};

extern const struct cd_flow_command cd_flow_commands[]; /* ends with { 0 } */
extern const struct cd_flow_field cd_flow_selector_fields[], cd_flow_condition_fields[],
    cd_flow_common_fields[], cd_flow_header_fields[];

/* The field of that name in a table, or NULL. */
const struct cd_flow_field *cd_flow_field(const struct cd_flow_field *fields, const char *name);
/* Check a map against a table. Files and commands that it names are loaded into `step`. With
 * `open`, keys that the table lacks are ignored; without, the common fields are allowed too. */
void cd_flow_check_map(struct cd_loader *loader, const struct cd_yaml *map,
    const struct cd_flow_field *fields, const char *what, bool open, struct cd_step *step);
/* Whether a selector says anything about an element, rather than only giving a point. */
bool cd_flow_selects(const struct cd_yaml *selector);

/* A number, which may have underscores in it. */
bool cd_flow_parse_number(const char *text, double *number);
/* Position of a choice, ignoring letter case and underscores; or -1. */
int cd_flow_parse_choice(const char *const *choices, const char *text);
/* Why the text, with nothing left to evaluate, does not fit a number, choice or point; or NULL. */
const char *cd_flow_misfit(
    struct cd_arena *arena, const struct cd_flow_field *field, const char *text);

struct cd_flow_point {
	double x, y;
	bool percent;
};
/* "X,Y" or "X%,Y%". */
bool cd_flow_parse_point(const char *text, struct cd_flow_point *point);

#endif
