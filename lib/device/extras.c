/* The arguments of an intent, as `am start` takes them. */
#include <errno.h>

#include "device/app.h"

static const char *const typed_flags[] = {
	[CD_EXTRA_STRING] = "--es",
	[CD_EXTRA_BOOL] = "--ez",
	[CD_EXTRA_INT] = "--ei",
	[CD_EXTRA_LONG] = "--el",
	[CD_EXTRA_FLOAT] = "--ef",
	NULL,
};

void
cd_extra_add(struct cd_arena *arena, struct cd_list *extras, enum cd_extra_type type,
    const char *key, const char *value)
{
	cd_list_add_all(arena, extras, CD_LIST(typed_flags[type], key, value));
}

/* How many words follow the flag, or -1 for one that is not an intent's. */
static int
operand_count(const char *flag)
{
	if (cd_index_of(typed_flags, flag) >= 0 ||
	    cd_index_of(CD_LIST("-e", "--ed", "--eu", "--ecn", "--eia", "--eial", "--ela", "--elal",
	                    "--efa", "--efal", "--eda", "--edal", "--esa", "--esal"),
	        flag) >= 0)
		return 2;
	if (cd_index_of(CD_LIST("-a", "-c", "-d", "-f", "-i", "-t", "--esn"), flag) >= 0)
		return 1;
	return cd_after(flag, "--activity-") || cd_after(flag, "--grant-") ? 0 : -1;
}

static bool
fits(const char *flag, const char *value)
{
	double number;
	char *end;

	if (cd_equal(flag, "--ez"))
		return cd_index_of(CD_LIST("true", "false", "t", "f", "1", "0"), value) >= 0;
	if (cd_equal(flag, "--ef") || cd_equal(flag, "--ed"))
		return cd_parse_number(value, &number);
	if (!cd_equal(flag, "--ei") && !cd_equal(flag, "--el"))
		return true;

	bool is_int = cd_equal(flag, "--ei");
	errno = 0;
	long long whole = strtoll(value, &end, is_int ? 0 : 10);
	return end != value && !*end && !errno && (!is_int || whole == (int32_t)whole);
}

bool
cd_extras_check(struct cd_job *job, struct cd_list extras)
{
	for (size_t i = 0; i < extras.count; i++) {
		const char *flag = extras.items[i];
		int count = operand_count(flag);

		if (count < 0)
			return cd_fail(job, CD_E_USAGE, NULL,
			    "\"%s\" is not an intent argument, such as --es KEY VALUE", flag);
		i += (size_t)count;
		if (i >= extras.count)
			return cd_fail(job, CD_E_USAGE, NULL, "%s needs %s", flag,
			    count == 2 ? "a key and a value" : "a value");
		if (!fits(flag, extras.items[i]))
			return cd_fail(job, CD_E_USAGE, NULL, "%s %s cannot take \"%s\"", flag,
			    extras.items[i - 1], extras.items[i]);
	}
	return true;
}
