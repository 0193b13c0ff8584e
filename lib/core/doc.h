/* JSON files that users write. Every error is CD_E_INPUT and names file, line and cause. */
#ifndef CD_DOC_H
#define CD_DOC_H

#include "core/job.h"
#include "core/json.h"

struct cd_doc {
	const char *path;
	const char *text;
	size_t len;
	const struct cd_json *root;
};

bool cd_doc_load(struct cd_job *job, const char *path, size_t limit, struct cd_doc *doc);
/* Parse doc->text, which came from elsewhere; doc->path names it in errors. */
bool cd_doc_parse(struct cd_job *job, struct cd_doc *doc);

/* Fail with "FILE:LINE:COLUMN: message" for the place of a value, and yield false. */
#define cd_doc_fail(...) (cd_doc_set_error(__VA_ARGS__), false)
void cd_doc_set_error(struct cd_job *job, const struct cd_doc *doc, const struct cd_json *where,
    const char *format, ...) CD_PRINTF(4, 5);

/* The value must be an object with only these keys, each at most once. */
bool cd_doc_keys(struct cd_job *job, const struct cd_doc *doc, const struct cd_json *object,
    const char *const *allowed);
/* The object must have all of these keys. */
bool cd_doc_require(struct cd_job *job, const struct cd_doc *doc, const struct cd_json *object,
    const char *const *required);

/* Read a member of the given type. An absent one leaves *out as it was. */
bool cd_doc_member(struct cd_job *job, const struct cd_doc *doc, const struct cd_json *object,
    const char *key, enum cd_json_kind kind, const struct cd_json **out);
bool cd_doc_string(struct cd_job *job, const struct cd_doc *doc, const struct cd_json *object,
    const char *key, const char **out);
bool cd_doc_strings(struct cd_job *job, const struct cd_doc *doc, const struct cd_json *object,
    const char *key, struct cd_list *out);
bool cd_doc_bool(struct cd_job *job, const struct cd_doc *doc, const struct cd_json *object,
    const char *key, bool *out);
bool cd_doc_int(struct cd_job *job, const struct cd_doc *doc, const struct cd_json *object,
    const char *key, int64_t min, int64_t max, int64_t *out);
bool cd_doc_number(struct cd_job *job, const struct cd_doc *doc, const struct cd_json *object,
    const char *key, double min, double max, double *out);

#endif
