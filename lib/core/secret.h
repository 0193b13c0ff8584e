/* Telling a credential by its name. See SECRETS in crewdeck-log(5). */
#ifndef CD_SECRET_H
#define CD_SECRET_H

#include "core/json.h"

enum { CD_SECRET_NAME_LIMIT = 96 }; /* only this much of a name's end counts */

/* Headers and the parameters of a query or form have more such names than JSON members, where
 * "key" is an ordinary word. */
bool cd_names_secret(const char *name, size_t len, bool parameter);
/* The same for a member of an object, whose other members may say what it is. */
bool cd_holds_secret(const struct cd_json *object, const struct cd_json *member);

#endif
