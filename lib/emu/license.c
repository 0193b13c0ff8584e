#include "emu/license.h"

#include <ctype.h>
#include <strings.h>
#include <unistd.h>

#include "emu/download.h"
#include "emu/ini.h"

/* A licence is known by the SHA-1 of its text without indents, with lone line ends as spaces, and
 * with no two spaces in a row. */
static const char *
license_hash(struct cd_arena *arena, const char *text)
{
	struct cd_buf unindented = { .arena = arena }, flowed = { .arena = arena };

	for (const char *at = text; *at; at++)
		if (!isblank((unsigned char)*at) || at == text || !isspace((unsigned char)at[-1]))
			cd_buf_putc(&unindented, *at);
	text = cd_buf_str(&unindented);
	for (const char *at = text; *at; at++) {
		bool lone = *at == '\n' && at[1] != '\n' && (at == text || at[-1] != '\n');

		if (!lone && *at != ' ')
			cd_buf_putc(&flowed, *at);
		else if (flowed.len && flowed.data[flowed.len - 1] != ' ')
			cd_buf_putc(&flowed, ' ');
	}
	return cd_sha1_text(arena, cd_trim(arena, cd_buf_str(&flowed)));
}

static const char *
record_path(struct cd_job *job, const char *sdk, const struct cd_license *license)
{
	return cd_fmt(job, "%s/licenses/%s", sdk, cd_basename(license->id));
}

bool
cd_license_accepted(struct cd_job *job, const char *sdk, const struct cd_license *license)
{
	return strstr(cd_read_if_there(job->arena, record_path(job, sdk, license)),
	    license_hash(job->arena, license->text));
}

static bool
ask(struct cd_job *job, const struct cd_license *license)
{
	const char *question = cd_fmt(job, "%s\n\nAccept %s? [y/N] ", license->text, license->id);
	char answer[64] = "";
	size_t got;

	if (isatty(STDIN_FILENO) && isatty(STDERR_FILENO) &&
	    (!cd_write_all(job, STDERR_FILENO, question, strlen(question)) ||
	        !cd_read_some(job, STDIN_FILENO, answer, sizeof answer - 1, &got)))
		return false;
	const char *word = cd_trim(job->arena, answer);
	return strcasecmp(word, "y") == 0 || strcasecmp(word, "yes") == 0 ||
	    cd_fail(job, CD_E_LICENSE,
	        "cd-setup --licenses to read it, cd-setup --yes to accept it",
	        "the licence %s has not been accepted", license->id);
}

bool
cd_license_consent(struct cd_job *job, const char *sdk, const struct cd_license *license, bool yes)
{
	const char *path = record_path(job, sdk, license);

	if (cd_license_accepted(job, sdk, license))
		return true;
	const char *lines = cd_fmt(job, "%s\n%s", cd_read_if_there(job->arena, path),
	    license_hash(job->arena, license->text));
	return (yes || ask(job, license)) &&
	    cd_make_dirs(job, cd_dirname(job->arena, path), 0777) &&
	    cd_file_write(job, path, lines, strlen(lines), 0644);
}
