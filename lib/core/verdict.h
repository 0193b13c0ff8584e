/* The records with which the judging tools end: violation, inconclusive and verdict. */
#ifndef CD_VERDICT_H
#define CD_VERDICT_H

#include "core/job.h"
#include "core/json.h"

enum cd_verdict { CD_VERDICT_OK, CD_VERDICT_INCONCLUSIVE, CD_VERDICT_FAIL }; /* rising severity */

const char *cd_verdict_name(enum cd_verdict verdict);
enum cd_status cd_verdict_status(enum cd_verdict verdict);
/* What a verdict record says; anything unknown is inconclusive. */
enum cd_verdict cd_verdict_of(const struct cd_json *record);

/* The text of a violation, inconclusive or verdict record; NULL for any other. */
const char *cd_verdict_text(struct cd_arena *arena, const struct cd_json *record);
/* One line for a request record: who sent what, and what became of it. */
const char *cd_request_text(struct cd_arena *arena, const struct cd_json *request);

/* Write a record of one of those three types, with that text. */
void cd_verdict_emit(const struct cd_job *job, const char *type, const struct cd_field *fields);

#endif
