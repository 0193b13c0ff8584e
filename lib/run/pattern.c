#include "run/pattern.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

static pcre2_code *
compile(const char *pattern, int *error)
{
	PCRE2_SIZE offset;

	return pcre2_compile((PCRE2_SPTR)pattern, PCRE2_ZERO_TERMINATED,
	    PCRE2_UTF | PCRE2_MATCH_INVALID_UTF | PCRE2_ALT_BSUX, error, &offset, NULL);
}

bool
cd_pattern_check(struct cd_job *job, const char *pattern)
{
	PCRE2_UCHAR cause[128];
	int error;
	pcre2_code *code = compile(pattern, &error);

	if (code) {
		pcre2_code_free(code);
		return true;
	}
	pcre2_get_error_message(error, cause, sizeof cause);
	return cd_fail(job, CD_E_INPUT, NULL, "bad regular expression: %s", (const char *)cause);
}

bool
cd_pattern_finds(const char *pattern, const char *lines)
{
	int error;
	pcre2_code *code = compile(pattern, &error);
	pcre2_match_data *match = pcre2_match_data_create(1, NULL);
	bool found = false;

	while (*lines && !found) {
		size_t len = strcspn(lines, "\r\n");

		found = pcre2_match(code, (PCRE2_SPTR)lines, len, 0, 0, match, NULL) >= 0;
		lines += len + strspn(lines + len, "\r\n");
	}
	pcre2_match_data_free(match);
	pcre2_code_free(code);
	return found;
}
