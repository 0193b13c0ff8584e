#include "rpc.h"

static void
send_message(struct batch *batch, const struct cd_field *fields)
{
	struct cd_buf alone = { 0 }, *out = batch ? &batch->replies : &alone;

	cd_json_comma(out);
	cd_buf_puts(out, "{\"jsonrpc\":\"2.0\"");
	cd_json_members(out, fields);
	cd_buf_puts(out, batch ? "}" : "}\n");
	cd_output_raw(alone.data, alone.len);
	cd_buf_free(&alone);
}

struct batch *
batch_begin(void)
{
	struct batch *batch = cd_realloc(NULL, sizeof *batch);

	*batch = (struct batch){ .open = 1 };
	cd_buf_putc(&batch->replies, '[');
	return batch;
}

void
batch_end(struct batch *batch)
{
	if (--batch->open)
		return;
	if (batch->replies.len > 1) {
		cd_buf_puts(&batch->replies, "]\n");
		cd_output_raw(batch->replies.data, batch->replies.len);
	}
	cd_buf_free(&batch->replies);
	free(batch);
}

static void
keep_identifier(struct cd_buf *out, const struct cd_json *value)
{
	if (cd_json_is(value, CD_JSON_STRING) || cd_json_is(value, CD_JSON_NUMBER))
		cd_json_compact(out, value);
}

struct reply *
reply_begin(const struct cd_json *request, struct batch *batch)
{
	const struct cd_json *meta = cd_json_get(cd_json_get(request, "params"), "_meta");
	struct reply *reply = cd_realloc(NULL, sizeof *reply);

	*reply = (struct reply){ .batch = batch };
	keep_identifier(&reply->id, cd_json_get(request, "id"));
	keep_identifier(&reply->progress_token, cd_json_get(meta, "progressToken"));
	if (batch)
		batch->open++;
	return reply;
}

void
reply_drop(struct reply *reply)
{
	if (reply->batch)
		batch_end(reply->batch);
	cd_buf_free(&reply->id);
	cd_buf_free(&reply->progress_token);
	free(reply);
}

void
reply_result(struct reply *reply, const struct cd_field *fields)
{
	struct cd_buf result = { 0 };

	cd_buf_puts(&result, reply->stateless ? "{\"resultType\":\"complete\"" : "{");
	cd_json_members(&result, fields);
	cd_buf_putc(&result, '}');
	send_message(
	    reply->batch, CD_FIELDS(CD_RAW("id", reply->id.data), CD_RAW("result", result.data)));
	cd_buf_free(&result);
	reply_drop(reply);
}

void
reply_error(
    struct reply *reply, enum rpc_error code, const char *message, const struct cd_field *data)
{
	send_message(reply->batch,
	    CD_FIELDS(CD_RAW("id", reply->id.data),
	        CD_OBJ("error", CD_INT("code", code), CD_STR("message", message),
	            CD_FIELD(OBJECT, "data", .pointer = data))));
	reply_drop(reply);
}

void
reply_content(
    struct reply *reply, const char *text, size_t len, const struct cd_buf *image, bool failed)
{
	struct cd_buf content = { 0 };

	cd_buf_putc(&content, '[');
	cd_json_object(&content, CD_FIELDS(CD_STR("type", "text"), CD_STRN("text", text, len)));
	if (image) {
		cd_buf_printf(&content,
		    ",{\"type\":\"image\",\"mimeType\":\"image/%s\",\"data\":\"",
		    cd_after(image->data, "\x89PNG") ? "png" : "jpeg");
		cd_base64_encode(&content, image->data, image->len);
		cd_buf_puts(&content, "\"}");
	}
	cd_buf_putc(&content, ']');
	reply_result(reply, CD_FIELDS(CD_RAW("content", content.data), CD_FLAG("isError", failed)));
	cd_buf_free(&content);
}

void
reply_failure(struct reply *reply, struct cd_job *job)
{
	const char *line = cd_error_line(job);

	reply_content(reply, line, strlen(line), NULL, true);
	cd_clear_error(job);
}

void
reply_progress(struct reply *reply, const char *message)
{
	if (reply->progress_token.len)
		send_message(NULL,
		    CD_FIELDS(CD_STR("method", "notifications/progress"),
		        CD_OBJ("params", CD_RAW("progressToken", reply->progress_token.data),
		            CD_INT("progress", ++reply->progress), CD_STR("message", message))));
}
