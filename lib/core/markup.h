/* Text inside XML and HTML. */
#ifndef CD_MARKUP_H
#define CD_MARKUP_H

#include "core/buf.h"

/* Append text (or nothing, for NULL) so that it stays text in an element or a quoted attribute.
 * What XML cannot hold, such as control characters, becomes U+FFFD. */
void cd_markup_text(struct cd_buf *out, const char *text);
/* Append markup, with each %s replaced by the next argument as text. No other % is special. */
void cd_markup(struct cd_buf *out, const char *markup, ...);

#endif
