/* Memory that is freed all at once. Running out of it ends the process with status 4. */
#ifndef CD_ARENA_H
#define CD_ARENA_H

#include <stddef.h>

#define CD_COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define CD_PRINTF(format_at, first_at) __attribute__((format(printf, format_at, first_at)))

/* A zeroed arena is ready for use. */
struct cd_arena {
	struct cd_block *blocks;
	struct cd_block *current; /* the block that small pieces are cut from */
	size_t used;              /* bytes cut from it */
};

/* Zeroed memory, aligned for any type. Never NULL. */
void *cd_alloc(struct cd_arena *arena, size_t size) __attribute__((returns_nonnull));
#define CD_NEW(arena, type, count) ((type *)cd_alloc((arena), sizeof(type) * (count)))

/* Enlarge a piece of exactly old_size bytes (NULL and 0 for none). The new part is not zeroed. */
void *cd_grow(struct cd_arena *arena, void *old, size_t old_size, size_t new_size)
    __attribute__((returns_nonnull));

/* Append a zeroed element to an array that began as NULL with a size_t count of 0, and yield a
 * pointer to it. The array may move, and the count may also be lowered between pushes. */
#define CD_PUSH(arena, array, count) \
	((array) = cd_push((arena), (array), (count), sizeof(*(array))), &(array)[(count)++])
void *cd_push(struct cd_arena *arena, void *array, size_t count, size_t element_size)
    __attribute__((returns_nonnull));

/* Drop everything but keep one block, so that a loop can reset per round without calling malloc. */
void cd_arena_reset(struct cd_arena *arena);
void cd_arena_free(struct cd_arena *arena);

/* realloc that never returns NULL, for the few things that outlive every arena. */
void *cd_realloc(void *old, size_t size) __attribute__((returns_nonnull));

#endif
