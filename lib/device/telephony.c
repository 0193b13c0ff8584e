/* The emulator's modem. */
#include "adb/shell.h"
#include "device/change.h"
#include "device/env-orders.h"
#include "device/scan.h"
#include "emu/console.h"

enum { SMS_BYTES = 640 };

bool
cd_phone_number_check(struct cd_job *job, const char *text)
{
	const char *digits = text + (*text == '+');
	size_t count = strspn(digits, "0123456789");

	return (count && count <= 20 && !digits[count]) ||
	    cd_fail(job, CD_E_USAGE, NULL, "\"%s\" is not a phone number, such as +15550100", text);
}

bool
cd_sms_check(struct cd_job *job, const char *text)
{
	if (!*text || strlen(text) > SMS_BYTES || !cd_utf8_valid(text, strlen(text)))
		return cd_fail(
		    job, CD_E_USAGE, NULL, "the text must be 1 to %d bytes of UTF-8", SMS_BYTES);
	return true;
}

static bool
set_registration(struct cd_job *job, const struct cd_order *order, const char *service)
{
	const char *state = order->words.items[0];
	struct cd_knob knob = {
		cd_fmt(job, "gsm:%s", service),
		.read = "gsm status",
		.marker = cd_fmt(job, "%s state:", service),
		.write = cd_fmt(job, "gsm %s", service),
		.console_read = true,
		.console_write = true,
	};

	state = cd_equal(state, "on") ? "home" : cd_equal(state, "off") ? "unregistered" : state;
	return cd_knob_set(job, &knob, state) && cd_emit_env(job, order, CD_STR("value", state));
}

bool
cd_order_gsm_data(struct cd_job *job, const struct cd_order *order)
{
	return set_registration(job, order, "data");
}

bool
cd_order_gsm_voice(struct cd_job *job, const struct cd_order *order)
{
	return set_registration(job, order, "voice");
}

/* The modem goes back to its own figure after 15 s, so there is nothing to restore. */
bool
cd_order_gsm_signal(struct cd_job *job, const struct cd_order *order)
{
	const char *command = cd_fmt(job, "gsm signal %d", (int)order->numbers[0]);
	int64_t left = order->hold_seconds * 1000;

	if (!cd_given("timeout"))
		job->deadline += left;
	do {
		int64_t pause = left < 10000 ? left : 10000;

		if (!cd_console(job, command, NULL) || !cd_pause(job, pause))
			return false;
		left -= pause;
	} while (left);
	return cd_emit_env(
	    job, order, CD_NUM("value", order->numbers[0]), CD_BOOL("verified", false));
}

/* The console cuts a character to 16 bits, so one of four bytes goes as two surrogates. */
static void
put_surrogates(struct cd_buf *command, const unsigned char *utf8)
{
	int code =
	    (utf8[0] & 7) << 18 | (utf8[1] & 63) << 12 | (utf8[2] & 63) << 6 | (utf8[3] & 63);

	code -= 0x10000;
	cd_buf_printf(command, "\\u%04x\\u%04x", 0xd800 | code >> 10, 0xdc00 | (code & 0x3ff));
}

static const char *
sms_command(struct cd_job *job, const char *from, const char *text)
{
	struct cd_buf command = { .arena = job->arena };

	cd_buf_printf(&command, "sms send %s ", from);
	for (const unsigned char *at = (const unsigned char *)text; *at; at += *at >= 0xf0 ? 4 : 1)
		if (*at >= 0xf0)
			put_surrogates(&command, at);
		else if (*at == '\\' || *at == '\n')
			cd_buf_puts(&command, *at == '\n' ? "\\n" : "\\\\");
		else if (*at < ' ' || *at == 127)
			cd_buf_printf(&command, "\\u%04x", *at);
		else
			cd_buf_putc(&command, (char)*at);
	return command.data;
}

bool
cd_order_sms(struct cd_job *job, const struct cd_order *order)
{
	static const struct cd_knob arrival = { "sms",
		.read = "dumpsys isms | grep EVENT_NEW_SMS | tail -n 1" };
	const char *from = order->words.items[0], *before, *after;
	const char *text = cd_join(job->arena, order->words.items + 1, " ");
	int api;

	if (!cd_api_level(job, &api) || !cd_knob_get(job, &arrival, &before) ||
	    !cd_console(job, sms_command(job, from, text), NULL))
		return false;

	/* Earlier versions do not name the event. */
	bool verified = api >= 31;
	for (int64_t deadline = cd_read_back_deadline(); verified;) {
		if (!cd_knob_get(job, &arrival, &after))
			return false;
		if (!cd_equal(before, after))
			break;
		if (!cd_read_back_pause(job, deadline))
			return cd_read_back_fail(job, "sms", "a new message", "none");
	}
	return cd_emit_env(job, order, CD_STR("from", from), CD_BOOL("verified", verified));
}

bool
cd_order_call(struct cd_job *job, const struct cd_order *order)
{
	/* In the order of Android's call states. */
	static const char *const actions[] = { "cancel", "call", "accept", NULL };
	static const char *const states[] = { "idle", "ringing", "offhook" };
	static const struct cd_knob call_state = { "call", .read = "dumpsys telephony.registry",
		.marker = "mCallState=" };
	const char *number = order->words.items[0], *read;
	int wanted = order->words.items[1] ? cd_index_of(actions, order->words.items[1]) : 1;
	struct cd_knob hang_up = { cd_fmt(job, "call:%s", number),
		.write = cd_fmt(job, "gsm cancel %s", number), .console_write = true };

	if (!cd_change_record(job, &hang_up) ||
	    !cd_console(job, cd_fmt(job, "gsm %s %s", actions[wanted], number), NULL))
		return false;
	for (int64_t deadline = cd_read_back_deadline();;) {
		if (!cd_knob_get(job, &call_state, &read))
			return false;

		int64_t state = cd_scan_int(read, "", -1);
		if (state == wanted)
			return cd_emit_env(
			    job, order, CD_STR("number", number), CD_STR("value", states[state]));
		if (!cd_read_back_pause(job, deadline))
			return cd_read_back_fail(job, "call", states[wanted],
			    state >= 0 && state <= 2 ? states[state] : read);
	}
}
