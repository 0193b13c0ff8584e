#include "ui/wire.h"

#include <arpa/inet.h>

enum { VERSION = 1, HEADER = 4, LARGEST_REPLY = 64 * CD_MIB, USUAL_REPLY = 16 * 1024 };
enum { OK, FAILED, REFUSED, ENDING };

void
cd_wire_put(struct cd_buf *request, int64_t number)
{
	uint64_t rest = (uint64_t)number << 1 ^ (number < 0 ? UINT64_MAX : 0);

	for (; rest > 0x7f; rest >>= 7)
		cd_buf_putc(request, (char)(rest | 0x80));
	cd_buf_putc(request, (char)rest);
}

void
cd_wire_put_text(struct cd_buf *request, const char *text)
{
	size_t len = text ? strlen(text) : 0;

	cd_wire_put(request, (int64_t)len);
	if (len)
		cd_buf_add(request, text, len + 1);
}

struct cd_buf
cd_wire_request(struct cd_arena *arena, enum cd_operation operation)
{
	struct cd_buf request = { .arena = arena };

	cd_buf_add(&request, &(uint32_t){ 0 }, HEADER);
	cd_wire_put(&request, VERSION);
	cd_wire_put_text(&request, CD_VERSION);
	cd_wire_put(&request, operation);
	return request;
}

int64_t
cd_wire_number(struct cd_reply *reply)
{
	uint64_t value = 0;

	for (int shift = 0; shift < 64 && reply->at < reply->end; shift += 7) {
		value |= (uint64_t)(*reply->at & 0x7f) << shift;
		if (*reply->at++ < 0x80)
			return (int64_t)(value >> 1 ^ (value & 1 ? UINT64_MAX : 0));
	}
	reply->broken = true;
	return 0;
}

/* A number of things that are still to come, each of at least a byte. */
static size_t
read_count(struct cd_reply *reply)
{
	int64_t count = cd_wire_number(reply);

	reply->broken |= count < 0 || count > reply->end - reply->at;
	return reply->broken ? 0 : (size_t)count;
}

const void *
cd_wire_bytes(struct cd_reply *reply, size_t *len)
{
	*len = read_count(reply);
	reply->at += *len;
	return reply->at - *len;
}

const char *
cd_wire_text(struct cd_reply *reply)
{
	size_t len;
	const char *text = cd_wire_bytes(reply, &len);

	if (len)
		reply->broken |= reply->at == reply->end || *reply->at++ != '\0';
	return len && !reply->broken ? text : "";
}

bool
cd_wire_finish(struct cd_job *job, const struct cd_reply *reply)
{
	return (!reply->broken && reply->at == reply->end) ||
	    cd_fail(job, CD_E_UNEXPECTED, "cd-helper release", "the helper's reply is malformed");
}

static bool
read_frame(struct cd_job *job, int fd, struct cd_reply *reply)
{
	unsigned char first[USUAL_REPLY];
	size_t got;
	uint32_t len;

	/* Most replies arrive whole in the first read. */
	if (!cd_read_some(job, fd, first, sizeof(first), &got) ||
	    (got < HEADER && !cd_read_exact(job, fd, first + got, HEADER - got)))
		return false;
	got = got < HEADER ? 0 : got - HEADER;
	memcpy(&len, first, HEADER);
	len = ntohl(len);
	if (len > LARGEST_REPLY || got > len)
		return cd_wire_finish(job, &(struct cd_reply){ .broken = true });

	unsigned char *body = cd_alloc(job->arena, len + 1);
	memcpy(body, first + HEADER, got);
	*reply = (struct cd_reply){ body, body + len };
	return cd_read_exact(job, fd, body + got, len - got);
}

bool
cd_wire_exchange(struct cd_job *job, int fd, struct cd_buf *request, struct cd_reply *reply)
{
	uint32_t len = htonl((uint32_t)(request->len - HEADER));

	memcpy(request->data, &len, HEADER);
	/* Only that it happened: a request may hold a password. */
	cd_trace(job, "helper", ">", "request", strlen("request"));
	if (!cd_write_all(job, fd, request->data, request->len) || !read_frame(job, fd, reply))
		return false;

	int64_t status = cd_wire_number(reply);
	if (status == OK)
		return true;
	if (status == REFUSED)
		return cd_fail(job, CD_E_INPUT_REFUSED, "cd-screen", "%s", cd_wire_text(reply));
	return cd_fail(job, status == ENDING ? CD_E_HELPER_ENDING : CD_E_HELPER,
	    "cd-helper release", "the helper says: %s", cd_wire_text(reply));
}

struct decoder {
	struct cd_arena *arena;
	struct cd_reply *reply;
	struct cd_tree *tree;
	struct cd_list symbols;
};

static int
read_int(struct decoder *in)
{
	return cd_coordinate(cd_wire_number(in->reply));
}

static struct cd_rect
read_rect(struct decoder *in)
{
	struct cd_rect rect;

	rect.left = read_int(in);
	rect.top = read_int(in);
	rect.right = read_int(in);
	rect.bottom = read_int(in);
	return rect;
}

static const struct cd_rect *
read_rects(struct decoder *in, size_t *count)
{
	if (!(*count = read_count(in->reply)))
		return NULL;

	struct cd_rect *rects = CD_NEW(in->arena, struct cd_rect, *count);
	for (size_t i = 0; i < *count; i++)
		rects[i] = read_rect(in);
	return rects;
}

static const char *
read_symbol(struct decoder *in)
{
	size_t number = (size_t)cd_wire_number(in->reply);

	if (number == in->symbols.count)
		cd_list_add(in->arena, &in->symbols, cd_wire_text(in->reply));
	in->reply->broken |= number >= in->symbols.count;
	return in->reply->broken ? "" : in->symbols.items[number];
}

static void
read_node(struct decoder *in, int depth)
{
	struct cd_node *node = CD_PUSH(in->arena, in->tree->nodes, in->tree->count);

	in->reply->broken |= depth >= CD_TREE_MAX_DEPTH;
	node->depth = depth;
	node->flags = (unsigned)read_int(in);
	node->drawing_order = read_int(in);
	node->bounds = read_rect(in);
	node->class_name = read_symbol(in);
	node->package = read_symbol(in);
	node->id = read_symbol(in);
	node->text = cd_wire_text(in->reply);
	node->description = cd_wire_text(in->reply);
	node->hint = cd_wire_text(in->reply);
	node->error = cd_wire_text(in->reply);
	node->state = cd_wire_text(in->reply);
	node->characters = read_rects(in, &node->character_count);
}

static void
read_window(struct decoder *in, struct cd_window *window)
{
	in->symbols = (struct cd_list){ 0 };
	window->id = (int)cd_wire_number(in->reply);
	window->type = read_int(in);
	window->focused = read_int(in);
	window->title = cd_wire_text(in->reply);
	window->bounds = read_rect(in);
	window->touchable = read_rects(in, &window->touchable_count);
	for (int depth; (depth = read_int(in)) >= 0 && !in->reply->broken;)
		read_node(in, depth);
}

static void
read_toast(struct decoder *in, struct cd_window *window)
{
	struct cd_node *node = CD_PUSH(in->arena, in->tree->nodes, in->tree->count);

	*window = (struct cd_window){ .type = CD_WINDOW_TOAST, .title = "" };
	node->flags = CD_NODE_VISIBLE | CD_NODE_ENABLED;
	node->class_name = "android.widget.Toast";
	node->id = node->description = node->hint = node->error = node->state = "";
	node->package = cd_wire_text(in->reply);
	node->text = cd_wire_text(in->reply);
}

bool
cd_wire_tree(struct cd_job *job, struct cd_reply *reply, struct cd_tree *tree)
{
	static void (*const sections[])(
	    struct decoder *, struct cd_window *) = { read_window, read_toast };
	struct cd_tree read = { .via = "helper" };
	struct decoder in = { job->arena, reply, &read };
	size_t *starts = NULL, start_count = 0;

	read.flags = (unsigned)read_int(&in);
	read.hash = (uint64_t)cd_wire_number(reply);
	read.clock = cd_wire_number(reply);
	read.width = read_int(&in);
	read.height = read_int(&in);
	read.rotation = read_int(&in) & 3;
	read.density = read_int(&in) & 0xffff;
	for (size_t i = 0; i < CD_COUNT(sections); i++) {
		for (size_t left = read_count(reply); left > 0 && !reply->broken; left--) {
			*CD_PUSH(job->arena, starts, start_count) = read.count;
			sections[i](&in, CD_PUSH(job->arena, read.windows, read.window_count));
		}
	}
	if (!cd_wire_finish(job, reply))
		return false;
	*CD_PUSH(job->arena, starts, start_count) = read.count;
	cd_tree_link(job->arena, &read, starts);
	*tree = read;
	return true;
}
