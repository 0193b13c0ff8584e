/* Maestro's names for keys. */
#ifndef CD_FLOW_KEYS_H
#define CD_FLOW_KEYS_H

/* Android's code for a name in any letter case, or -1; and the name of a code, or NULL. */
int cd_flow_key_code(const char *name);
const char *cd_flow_key_name(int code);

#endif
