/* HTTP/1 messages, read as they stream past. Ambiguous framing is an error. */
#ifndef CD_HTTP_MESSAGE_H
#define CD_HTTP_MESSAGE_H

#include <llhttp.h>

#include "core/core.h"

enum { CD_HEAD_LIMIT = 64 * 1024, CD_HEADER_COUNT_LIMIT = 512 };

struct cd_header {
	const char *name; /* as it was spelt */
	const char *lower;
	const char *value;
	bool hop; /* it is about this connection, and goes no further */
};

/* Valid from the `head` callback until the reader is reset. */
struct cd_head {
	const char *method, *target; /* of a request */
	int status;                  /* of a response */
	const char *reason;
	struct cd_header *headers;
	size_t count;
	int64_t length; /* Content-Length, or -1 */
	bool http10, chunked, keep_alive;
	bool has_body;
	bool until_close; /* only the end of the connection ends the body */
};

struct cd_reader_calls {
	/* Optional. */
	void (*head)(void *context);
	/* Gets the body in pieces, without chunk framing. */
	void (*body)(void *context, const char *bytes, size_t len);
};

struct cd_reader {
	struct cd_head head;
	struct cd_buf trailers; /* lines, each with its CRLF */
	bool begun, has_head, complete;
	bool answers_head; /* set by the owner: this response is to a HEAD request */
	const char *error; /* once set, nothing more is read */

	/* Private. */
	llhttp_t parser;
	const struct cd_reader_calls *calls;
	void *context;
	struct cd_buf start, fields;
	size_t field_at, room;
	bool has_target;
};

void cd_reader_init(struct cd_reader *reader, llhttp_type_t type,
    const struct cd_reader_calls *calls, void *context);
/* Get ready for the next message. */
void cd_reader_reset(struct cd_reader *reader);
void cd_reader_free(struct cd_reader *reader);

/* Take bytes from the front of `in`, up to the end of the message. */
void cd_reader_feed(struct cd_reader *reader, struct cd_buf *in);
/* The connection ended in an orderly way, which completes a body that lasts until then. */
void cd_reader_eof(struct cd_reader *reader);

/* The first value of a header, by its lower-case name, or NULL. */
const char *cd_head_get(const struct cd_head *head, const char *lower);
/* Whether a comma-separated header holds that token, in any case. */
bool cd_head_lists(const struct cd_head *head, const char *lower, const char *token);

/* Whether text may stand as a method or a header's name; as a header's value. */
bool cd_is_token(const char *text, size_t len);
bool cd_is_header_value(const char *text, size_t len);
/* The method that a name in any case stands for, or NULL. */
const char *cd_method_named(const char *name);
/* Anything but GET, HEAD, OPTIONS, PROPFIND, REPORT and SEARCH. */
bool cd_is_write(const char *method);

void cd_put_header(struct cd_buf *out, const char *name, const char *value);
/* A response's head for a body of `len` bytes; `headers` is whole lines, or "". Returns whether
 * that status has a body at all. */
bool cd_put_response_head(struct cd_buf *out, int status, const char *headers, size_t len);

#endif
