#include "core/record.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/signals.h"

enum { FLUSH_AT = 64 * 1024 };

struct cd_output cd_output = { .tool = "crewdeck" };
static struct cd_buf unwritten;
static bool write_failed; /* other than by a closed pipe */

bool
cd_text_mode(void)
{
	return cd_output.text;
}

void
cd_flush(void)
{
	for (size_t at = 0; at < unwritten.len && !write_failed;) {
		ssize_t len = write(STDOUT_FILENO, unwritten.data + at, unwritten.len - at);

		if (len >= 0) {
			at += (size_t)len;
		} else if (errno == EPIPE) {
			cd_signal_deliver(SIGPIPE);
			break;
		} else if (errno == EAGAIN) {
			poll(&(struct pollfd){ STDOUT_FILENO, POLLOUT }, 1, -1);
		} else if (errno != EINTR) {
			fprintf(stderr, "%s: cannot write the output: %s\n", cd_output.tool,
			    strerror(errno));
			write_failed = true;
		}
	}
	cd_buf_resize(&unwritten, 0);
}

void
cd_output_raw(const char *bytes, size_t len)
{
	cd_buf_add(&unwritten, bytes, len);
	if (unwritten.len >= FLUSH_AT && unwritten.data[unwritten.len - 1] == '\n')
		cd_flush();
}

/* Text from apps and servers must not be able to drive the terminal. */
static void
put_visible(struct cd_buf *out, const char *text, size_t len)
{
	size_t copied = 0;

	for (size_t at = 0; at < len; at++) {
		unsigned char byte = (unsigned char)text[at];
		bool c1 = byte == 0xc2 && at + 1 < len && (text[at + 1] & 0xe0) == 0x80;

		if (!c1 && byte != 0x7f && (byte >= ' ' || byte == '\t'))
			continue;
		cd_buf_add(out, text + copied, at - copied);
		at += c1;
		cd_buf_printf(out, "\\x%02x", (unsigned char)text[at]);
		copied = at + 1;
	}
	cd_buf_add(out, text + copied, len - copied);
}

static void
put_text(const char *serial, const char *text)
{
	while (*text) {
		size_t len = strcspn(text, "\n");

		if (serial && cd_output.label_serials && !cd_after(text, serial))
			cd_buf_printf(&unwritten, "%s ", serial);
		put_visible(&unwritten, text, len);
		cd_output_raw("\n", 1);
		text += len + (text[len] == '\n');
	}
}

/* "TYPE [SERIAL] key=value ...", with quotes only where a string needs them. */
static void
put_default_text(const char *serial, const struct cd_json *record)
{
	struct cd_buf text = { 0 };

	CD_JSON_EACH (member, record) {
		bool labelled = cd_json_key_is(member, "serial");
		bool bare = member->kind == CD_JSON_STRING && !member->escaped &&
		    member->raw_len > 2 && !memchr(member->raw, ' ', member->raw_len);

		if (labelled && serial && cd_output.label_serials)
			continue;
		cd_buf_puts(&text, text.len ? " " : "");
		if (!labelled && !cd_json_key_is(member, "type"))
			cd_buf_printf(&text, "%.*s=", (int)member->key_len, member->key);
		if (bare)
			cd_buf_add(&text, member->raw + 1, member->raw_len - 2);
		else
			cd_json_compact(&text, member);
	}
	put_text(serial, cd_buf_str(&text));
	cd_buf_free(&text);
}

static void
put_json(struct cd_buf *out, const char *serial, const char *type, const struct cd_field *fields)
{
	cd_buf_putc(out, '{');
	cd_json_members(out, CD_FIELDS(CD_STR("type", type), CD_STR("serial", serial)));
	cd_json_members(out, fields);
	cd_buf_putc(out, '}');
}

bool
cd_emit_fields(const struct cd_job *job, const char *type, const struct cd_field *fields)
{
	if (!cd_output.text) {
		put_json(&unwritten, job->serial, type, fields);
		cd_output_raw("\n", 1);
		return true;
	}
	for (const struct cd_field *field = fields; field && field->kind != CD_FIELD_END; field++) {
		if (field->kind == CD_FIELD_TEXT && field->pointer) {
			put_text(job->serial, field->pointer);
			return true;
		}
	}

	struct cd_arena scratch = { 0 };
	struct cd_buf json = { .arena = &scratch };
	put_json(&json, job->serial, type, fields);
	put_default_text(job->serial, cd_json_parse(&scratch, json.data, json.len, NULL));
	cd_arena_free(&scratch);
	return true;
}

void
cd_relay(const struct cd_job *job, const struct cd_json *record, const char *text)
{
	if (!cd_output.text) {
		cd_json_compact(&unwritten, record);
		cd_output_raw("\n", 1);
	} else if (text) {
		put_text(job->serial, text);
	} else {
		put_default_text(job->serial, record);
	}
}

void
cd_progress(const struct cd_job *job, const char *format, ...)
{
	struct cd_buf message = { 0 }, line = { 0 };
	va_list args;

	va_start(args, format);
	cd_buf_vprintf(&message, format, args);
	va_end(args);
	cd_buf_printf(&line, "%s: %s%s", cd_output.tool, job->serial ? job->serial : "",
	    job->serial ? ": " : "");
	for (const char *rest = cd_buf_str(&message); *rest;) {
		size_t len = strcspn(rest, "\r\n");

		put_visible(&line, rest, len);
		rest += len + (rest[len] ? strspn(rest + len, "\r\n\t ") : 0);
		cd_buf_puts(&line, *rest ? " | " : "");
	}
	cd_buf_putc(&line, '\n');
	cd_flush();
	(void)!write(STDERR_FILENO, line.data, line.len);
	cd_buf_free(&message);
	cd_buf_free(&line);
}

static const char *
hint_of(const struct cd_job *job)
{
	return job->outcome->hint ? job->outcome->hint : cd_fmt(job, "%s --help", cd_output.tool);
}

const char *
cd_error_line(const struct cd_job *job)
{
	return cd_fmt(job, "%s [%s" CD_HINT_MARK "%s", job->outcome->message,
	    job->outcome->code.name, hint_of(job));
}

void
cd_report_error(struct cd_job *job)
{
	const struct cd_outcome *error = job->outcome;

	if (!error->code.name)
		cd_set_error(
		    job, CD_CODE("internal", CD_BROKEN), NULL, "failed without saying why");
	cd_emit(job, "error", CD_STR("code", error->code.name), CD_STR("message", error->message),
	    CD_STR("hint", hint_of(job)), CD_INT("status", error->code.status), CD_TEXT(""));
	cd_flush();
	if (cd_signal_pending() != SIGPIPE)
		cd_progress(job, "%s", cd_error_line(job));
	cd_set_status(job, error->code.status);
	cd_clear_error(job);
}

enum cd_status
cd_conclude(struct cd_job *job, bool ok)
{
	/* A body may also return false after cd_set_status, its records having said why. */
	if (!ok && (job->outcome->code.name || job->outcome->status == CD_YES))
		cd_report_error(job);
	cd_clear_error(job);
	cd_flush();
	return cd_worse(job->outcome->status, write_failed ? CD_BROKEN : CD_YES);
}
