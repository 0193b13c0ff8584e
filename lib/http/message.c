#include "http/message.h"

#include <ctype.h>
#include <strings.h>

bool
cd_is_token(const char *text, size_t len)
{
	for (size_t i = 0; i < len; i++)
		if (!isalnum((unsigned char)text[i]) &&
		    (!text[i] || !strchr("-_!#$%&'*+.^`|~", text[i])))
			return false;
	return len;
}

bool
cd_is_header_value(const char *text, size_t len)
{
	for (size_t i = 0; i < len; i++)
		if (((unsigned char)text[i] < ' ' && text[i] != '\t') || text[i] == 0x7f)
			return false;
	return true;
}

const char *
cd_method_named(const char *name)
{
#define METHOD(number, id, text) #text,
	static const char *const methods[] = { HTTP_METHOD_MAP(METHOD) };

	for (size_t i = 0; i < CD_COUNT(methods); i++)
		if (!strcasecmp(methods[i], name))
			return methods[i];
	return NULL;
}

bool
cd_is_write(const char *method)
{
	return cd_index_of(
	           CD_LIST("GET", "HEAD", "OPTIONS", "PROPFIND", "REPORT", "SEARCH"), method) < 0;
}

const char *
cd_head_get(const struct cd_head *head, const char *lower)
{
	for (size_t i = 0; i < head->count; i++)
		if (head->headers[i].lower[0] == lower[0] && !strcmp(head->headers[i].lower, lower))
			return head->headers[i].value;
	return NULL;
}

static bool
lists(const char *list, const char *token)
{
	for (size_t len = strlen(token); *list;) {
		size_t item = strcspn(list, ", \t");

		if (item == len && !strncasecmp(list, token, len))
			return true;
		list += item + (list[item] != '\0');
	}
	return false;
}

bool
cd_head_lists(const struct cd_head *head, const char *lower, const char *token)
{
	for (size_t i = 0; i < head->count; i++)
		if (!strcmp(head->headers[i].lower, lower) && lists(head->headers[i].value, token))
			return true;
	return false;
}

void
cd_put_header(struct cd_buf *out, const char *name, const char *value)
{
	cd_buf_puts(out, name);
	cd_buf_add(out, ": ", 2);
	cd_buf_puts(out, value);
	cd_buf_add(out, "\r\n", 2);
}

/* "NOT_FOUND" */
static const char *
status_name(int status)
{
	switch (status) {
#define REASON(number, name, text) \
	case number: \
		return #text;
		HTTP_STATUS_MAP(REASON)
	default:
		return "";
	}
}

bool
cd_put_response_head(struct cd_buf *out, int status, const char *headers, size_t len)
{
	bool has_body = status != 204 && status != 304;

	cd_buf_printf(out, "HTTP/1.1 %d ", status);
	for (const char *name = status_name(status), *at = name; *at; at++) {
		bool capital = at == name || at[-1] == '_' || status == HTTP_STATUS_OK;

		cd_buf_putc(out, (char)(*at == '_' ? ' ' : capital ? *at : tolower(*at)));
	}
	cd_buf_printf(out, "\r\n%s", headers);
	if (has_body)
		cd_buf_printf(out, "Content-Length: %zu\r\n", len);
	cd_buf_puts(out, "\r\n");
	return has_body;
}

static int
refuse(struct cd_reader *reader, const char *why)
{
	reader->error = why;
	return -1;
}

static int
keep(struct cd_reader *reader, struct cd_buf *into, const char *bytes, size_t len)
{
	cd_buf_add(into, bytes, len);
	/* Names are kept twice. */
	return into->len > (into == &reader->fields ? 2 : 1) * (size_t)CD_HEAD_LIMIT
	    ? refuse(reader, "the head is too large")
	    : 0;
}

static int
on_begin(llhttp_t *parser)
{
	((struct cd_reader *)parser->data)->begun = true;
	return 0;
}

static int
on_start_line(llhttp_t *parser, const char *bytes, size_t len)
{
	struct cd_reader *reader = parser->data;

	return keep(reader, &reader->start, bytes, len);
}

static int
on_target_end(llhttp_t *parser)
{
	((struct cd_reader *)parser->data)->has_target = true;
	return 0;
}

/* `fields` holds each header as three strings: name, lower-case name, value. */
static int
on_field_text(llhttp_t *parser, const char *bytes, size_t len)
{
	struct cd_reader *reader = parser->data;

	return keep(reader, reader->has_head ? &reader->trailers : &reader->fields, bytes, len);
}

static int
on_name_end(llhttp_t *parser)
{
	struct cd_reader *reader = parser->data;
	struct cd_buf *fields = &reader->fields;

	if (reader->has_head)
		return keep(reader, &reader->trailers, ": ", 2);

	size_t len = fields->len - reader->field_at;
	if (!len || !cd_is_token(fields->data + reader->field_at, len))
		return refuse(reader, "a header's name is no token");

	char *end = cd_buf_reserve(fields, len + 2);
	const char *name = fields->data + reader->field_at;
	for (size_t i = 0; i < len; i++)
		end[1 + i] =
		    (char)(name[i] >= 'A' && name[i] <= 'Z' ? name[i] + 'a' - 'A' : name[i]);
	end[0] = end[len + 1] = '\0';
	cd_buf_resize(fields, fields->len + len + 2);
	return 0;
}

static int
on_value_end(llhttp_t *parser)
{
	struct cd_reader *reader = parser->data;
	struct cd_buf *fields = &reader->fields;

	if (reader->has_head)
		return keep(reader, &reader->trailers, "\r\n", 2);
	while (fields->data[fields->len - 1] == ' ' || fields->data[fields->len - 1] == '\t')
		fields->len--;
	cd_buf_putc(fields, '\0');
	reader->field_at = fields->len;
	return ++reader->head.count > CD_HEADER_COUNT_LIMIT ? refuse(reader, "too many headers")
	                                                    : 0;
}

static bool
is_always_hop(const char *lower)
{
	static const char *const names[] = { "connection", "keep-alive", "proxy-connection",
		"proxy-authorization", "proxy-authenticate", "transfer-encoding", "upgrade", "te" };

	for (size_t i = 0; i < CD_COUNT(names); i++)
		if (lower[0] == names[i][0] && !strcmp(lower, names[i]))
			return true;
	return false;
}

static void
index_headers(struct cd_reader *reader)
{
	struct cd_head *head = &reader->head;
	const char *text = reader->fields.data;

	if (head->count > reader->room) {
		reader->room = head->count;
		head->headers = cd_realloc(head->headers, head->count * sizeof *head->headers);
	}
	for (size_t i = 0; i < head->count; i++) {
		size_t size = strlen(text) + 1;

		head->headers[i] = (struct cd_header){ text, text + size, text + 2 * size,
			is_always_hop(text + size) };
		text += 2 * size + strlen(text + 2 * size) + 1;
	}
}

/* Connection may name more hop-by-hop headers, but never those that frame or address a message. */
static void
mark_named_hops(struct cd_head *head, const char *names)
{
	for (size_t i = 0; i < head->count; i++) {
		struct cd_header *header = &head->headers[i];

		header->hop |= lists(names, header->lower) &&
		    cd_index_of(CD_LIST("content-length", "host"), header->lower) < 0;
	}
}

/* What llhttp lets through, but two parties could still read differently. */
static const char *
check_headers(struct cd_head *head)
{
	size_t hosts = 0, codings = 0;

	for (size_t i = 0; i < head->count; i++) {
		const struct cd_header *header = &head->headers[i];

		hosts += !strcmp(header->lower, "host");
		if (!header->hop)
			continue;
		if (!strcmp(header->lower, "connection") &&
		    strcasecmp(header->value, "keep-alive") != 0)
			mark_named_hops(head, header->value);
		if (!strcmp(header->lower, "transfer-encoding") &&
		    (codings++ || head->http10 || !head->chunked ||
		        strcasecmp(header->value, "chunked") != 0))
			return "a Transfer-Encoding other than one \"chunked\" in HTTP/1.1";
	}
	return hosts > 1 ? "more than one Host" : NULL;
}

static int
on_head(llhttp_t *parser)
{
	struct cd_reader *reader = parser->data;
	struct cd_head *head = &reader->head;

	if (parser->type == HTTP_REQUEST) {
		head->method = llhttp_method_name(parser->method);
		head->target = cd_buf_str(&reader->start);
	} else {
		head->status = parser->status_code;
		head->reason = cd_buf_str(&reader->start);
	}
	if (parser->http_major != 1)
		return refuse(reader, "not HTTP/1");
	if (parser->type == HTTP_RESPONSE && head->status < 100)
		return refuse(reader, "a status below 100");

	bool bodiless = parser->type == HTTP_RESPONSE &&
	    (reader->answers_head || head->status < 200 || head->status == 204 ||
	        head->status == 304);
	if (bodiless)
		parser->flags |= F_SKIPBODY;
	head->http10 = !parser->http_minor;
	head->chunked = parser->flags & F_CHUNKED;
	head->length = parser->flags & F_CONTENT_LENGTH ? (int64_t)parser->content_length : -1;
	head->keep_alive = llhttp_should_keep_alive(parser);
	head->until_close = llhttp_message_needs_eof(parser);
	head->has_body = !bodiless && (head->chunked || head->until_close || head->length > 0);
	index_headers(reader);
	if ((reader->error = check_headers(head)))
		return -1;
	reader->has_head = true;
	if (reader->calls->head)
		reader->calls->head(reader->context);
	return 0;
}

static int
on_body(llhttp_t *parser, const char *bytes, size_t len)
{
	struct cd_reader *reader = parser->data;

	if (len)
		reader->calls->body(reader->context, bytes, len);
	return 0;
}

static int
on_end(llhttp_t *parser)
{
	((struct cd_reader *)parser->data)->complete = true;
	return HPE_PAUSED;
}

void
cd_reader_init(struct cd_reader *reader, llhttp_type_t type, const struct cd_reader_calls *calls,
    void *context)
{
	static const llhttp_settings_t settings = {
		.on_message_begin = on_begin,
		.on_url = on_start_line,
		.on_url_complete = on_target_end,
		.on_status = on_start_line,
		.on_header_field = on_field_text,
		.on_header_field_complete = on_name_end,
		.on_header_value = on_field_text,
		.on_header_value_complete = on_value_end,
		.on_headers_complete = on_head,
		.on_body = on_body,
		.on_message_complete = on_end,
	};

	*reader = (struct cd_reader){ .calls = calls, .context = context };
	llhttp_init(&reader->parser, type, &settings);
	reader->parser.data = reader;
}

void
cd_reader_reset(struct cd_reader *reader)
{
	llhttp_reset(&reader->parser);
	reader->head = (struct cd_head){ .headers = reader->head.headers };
	cd_buf_resize(&reader->start, 0);
	cd_buf_resize(&reader->fields, 0);
	cd_buf_resize(&reader->trailers, 0);
	reader->field_at = 0;
	reader->begun = reader->has_target = reader->has_head = reader->complete = false;
	reader->error = NULL;
}

void
cd_reader_free(struct cd_reader *reader)
{
	free(reader->head.headers);
	cd_buf_free(&reader->start);
	cd_buf_free(&reader->fields);
	cd_buf_free(&reader->trailers);
}

/* Clients do put raw UTF-8 in URLs and servers take it. llhttp does not, in the strict mode that
 * framing needs, so those bytes go round it. Returns how much of `in` has been dealt with. */
static size_t
feed_raw_target(struct cd_reader *reader, const struct cd_buf *in)
{
	size_t fed = 0;

	for (size_t at = 0; at < in->len && in->data[at] != '\n' && !reader->has_target; at++) {
		if ((unsigned char)in->data[at] < 0x80)
			continue;
		if (llhttp_execute(&reader->parser, in->data + fed, at - fed) != HPE_OK ||
		    !reader->start.len || reader->has_target ||
		    keep(reader, &reader->start, in->data + at, 1))
			return at;
		fed = at + 1;
	}
	return fed;
}

void
cd_reader_feed(struct cd_reader *reader, struct cd_buf *in)
{
	if (!in->len || reader->complete || reader->error)
		return;

	size_t fed = reader->parser.type == HTTP_REQUEST ? feed_raw_target(reader, in) : 0;
	llhttp_errno_t result = reader->error
	    ? HPE_USER
	    : llhttp_execute(&reader->parser, in->data + fed, in->len - fed);
	if (reader->complete) {
		cd_buf_consume(in, (size_t)(llhttp_get_error_pos(&reader->parser) - in->data));
		return;
	}
	if (result != HPE_OK && !reader->error)
		reader->error = llhttp_get_error_reason(&reader->parser);
	cd_buf_resize(in, 0);
}

void
cd_reader_eof(struct cd_reader *reader)
{
	reader->complete |= reader->has_head && reader->head.until_close && !reader->error;
}
