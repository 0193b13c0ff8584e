#include "flow/curl.h"

#include <strings.h>

/* The text in double quotes, as both curl's config files and its form fields read them. */
static const char *
quoted(struct cd_job *job, const char *text)
{
	struct cd_buf out = { .arena = job->arena };

	cd_buf_putc(&out, '"');
	for (; *text; text++) {
		if (*text == '"' || *text == '\\')
			cd_buf_putc(&out, '\\');
		cd_buf_putc(&out, *text);
	}
	cd_buf_putc(&out, '"');
	return cd_buf_str(&out);
}

static void
option(struct cd_job *job, struct cd_buf *config, const char *name, const char *value)
{
	cd_buf_printf(config, "%s = ", name);
	for (const char *at = quoted(job, value); *at; at++)
		if (*at == '\n' || *at == '\r')
			cd_buf_puts(config, *at == '\n' ? "\\n" : "\\r");
		else
			cd_buf_putc(config, *at);
	cd_buf_putc(config, '\n');
}

static bool
add_headers(struct cd_job *job, const struct cd_curl_request *request, struct cd_buf *config)
{
	bool typed = request->part_count > 0;

	for (size_t i = 0; i < request->headers.count; i++) {
		const char *header = request->headers.items[i];
		if (strpbrk(header, "\r\n") || header[0] == '@')
			return cd_fail(job, CD_E_USAGE, NULL,
			    "the header %.*s is not one line of HTTP",
			    (int)strcspn(header, ":\r\n"), header);
		typed |= strncasecmp(header, "content-type:", 13) == 0;
		option(job, config, "header", header);
	}
	/* An empty value takes back a header that curl would add by itself. */
	option(job, config, "header", "Expect:");
	if (!typed)
		option(job, config, "header", "Content-Type:");
	return true;
}

/* Bodies go through files, since a line of curl's config has a small limit. */
static bool
add_body(struct cd_job *job, const struct cd_curl_request *request, const char *folder,
    struct cd_buf *config)
{
	for (size_t i = 0; i < request->part_count; i++) {
		const struct cd_form_part *part = &request->parts[i];
		const char *path = part->file ? part->file : cd_fmt(job, "%s/part%zu", folder, i);
		if (strchr(part->name, '=') || (part->media_type && strchr(part->media_type, ';')))
			return cd_fail(
			    job, CD_E_USAGE, NULL, "cannot send the form field %s", part->name);
		if (!part->file &&
		    !cd_file_write(job, path, part->value, strlen(part->value), 0600))
			return false;
		option(job, config, "form",
		    cd_fmt(job, "%s=%c%s%s%s", part->name, part->file ? '@' : '<',
		        quoted(job, path), part->media_type ? ";type=" : "",
		        part->media_type ? part->media_type : ""));
	}
	if (!request->body || request->part_count)
		return true;
	const char *path = cd_fmt(job, "%s/request", folder);
	option(job, config, "data-binary", cd_fmt(job, "@%s", path));
	return cd_file_write(job, path, request->body, strlen(request->body), 0600);
}

static bool
add_method(struct cd_job *job, const struct cd_curl_request *request, struct cd_buf *config)
{
	const char *method = request->method;
	const char *implied = request->body || request->part_count ? "POST" : "GET";

	if (!*method || method[strspn(method, "ABCDEFGHIJKLMNOPQRSTUVWXYZ-")])
		return cd_fail(job, CD_E_USAGE, NULL, "\"%s\" is not an HTTP method", method);
	/* A named method would also be used after a redirect that asks for GET. */
	if (cd_equal(method, "HEAD"))
		cd_buf_puts(config, "head\n");
	else if (!cd_equal(method, implied))
		option(job, config, "request", method);
	return true;
}

static bool
read_response(struct cd_job *job, const struct cd_curl_request *request, const char *folder,
    char *heads, struct cd_curl_response *response)
{
	struct cd_list lines = cd_split(job->arena, heads, "\r\n");
	struct cd_buf body = { .arena = job->arena };
	const char *path = cd_fmt(job, "%s/response", folder);

	for (size_t i = 0; i < lines.count; i++) {
		const char *line = lines.items[i];
		if (cd_after(line, "HTTP/"))
			*response = (struct cd_curl_response){
				.status = (int)strtol(line + strcspn(line, " "), NULL, 10)
			};
		else
			cd_list_add(job->arena, &response->headers, line);
	}
	if (!cd_equal(request->method, "HEAD") && cd_file_exists(path) &&
	    !cd_file_read(job, path, request->limit, &body))
		return false;
	response->body = cd_buf_str(&body);
	response->body_len = body.len;
	return true;
}

static bool
exchange(struct cd_job *job, const struct cd_curl_request *request, const char *folder,
    struct cd_curl_response *response)
{
	struct cd_buf config = { .arena = job->arena };
	struct cd_command command = { CD_LIST("curl", "--disable", "--config", "-") };
	struct cd_captured result;

	cd_buf_printf(&config,
	    "silent\nshow-error\ngloboff\ncompressed\nproto = \"=http,https\"\n"
	    "connect-timeout = 15\ndump-header = \"-\"\nmax-filesize = %zu\n%s",
	    request->limit, request->follows_redirects ? "location\nmax-redirs = 20\n" : "");
	option(job, &config, "url", request->url);
	option(job, &config, "output", cd_fmt(job, "%s/response", folder));
	if (!add_method(job, request, &config) || !add_headers(job, request, &config) ||
	    !add_body(job, request, folder, &config) ||
	    !cd_capture(job, &command, config.data, &result))
		return false;
	if (result.status != 0)
		return cd_fail(job, CD_E_UNREACHABLE, NULL, "%s",
		    cd_trim(job->arena, cd_buf_str(&result.err)));
	return read_response(job, request, folder, cd_buf_str(&result.out), response);
}

bool
cd_curl(
    struct cd_job *job, const struct cd_curl_request *request, struct cd_curl_response *response)
{
	const char *folder;

	*response = (struct cd_curl_response){ 0 };
	if (strncasecmp(request->url, "http://", 7) != 0 &&
	    strncasecmp(request->url, "https://", 8) != 0)
		return cd_fail(
		    job, CD_E_USAGE, NULL, "\"%s\" is not an http or https URL", request->url);
	if (!cd_temp_dir(job, &folder))
		return false;
	bool ok = exchange(job, request, folder, response);
	struct cd_job cleanup = cd_cleanup_job(job, 5000);
	cd_remove_tree(&cleanup, folder);
	return ok;
}
