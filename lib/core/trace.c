/* CD_TRACE=1: a tool's exchanges with adb, the console and the helper, one line each. */
#include <stdio.h>

#include "core/io.h"
#include "core/record.h"

enum { SHOWN = 2048 };

void
cd_trace(const struct cd_job *job, const char *channel, const char *direction, const void *bytes,
    size_t len)
{
	if (!cd_equal(cd_env("CD_TRACE"), "1"))
		return;

	struct cd_buf shown = { 0 };
	for (size_t i = 0; i < len && i < SHOWN; i++) {
		unsigned char byte = ((const unsigned char *)bytes)[i];

		if (byte == '\n')
			cd_buf_puts(&shown, "\\n");
		else if (byte < ' ' || byte > '~' || byte == '\\')
			cd_buf_printf(&shown, "\\x%02x", byte);
		else
			cd_buf_putc(&shown, (char)byte);
	}
	if (len > SHOWN)
		cd_buf_printf(&shown, "... (%zu bytes)", len);
	cd_progress(job, "%s %s %s", channel, direction, cd_buf_str(&shown));
	cd_buf_free(&shown);
}
