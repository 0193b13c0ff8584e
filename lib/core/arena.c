#include "core/arena.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/job.h"

enum { BLOCK_SIZE = 32 * 1024, FIRST_CAPACITY = 4 };

/* A piece above this size has a block to itself. ASan only sees overruns between blocks. */
#ifdef CD_SANITIZED
enum { SMALL = 0 };
#else
enum { SMALL = BLOCK_SIZE / 4 };
#endif

struct cd_block {
	struct cd_block *previous, *next;
	max_align_t data[];
};

void *
cd_realloc(void *old, size_t size)
{
	void *memory = realloc(old, size ? size : 1);

	if (!memory) {
		fputs("out of memory\n", stderr);
		_Exit(CD_BROKEN);
	}
	return memory;
}

/* Resize a block, or make one, and keep its neighbours pointing at it. */
static struct cd_block *
place_block(struct cd_arena *arena, struct cd_block *old, size_t size)
{
	struct cd_block links = old ? *old : (struct cd_block){ .next = arena->blocks };
	size_t total = size > SIZE_MAX - sizeof links ? SIZE_MAX : sizeof links + size;
	struct cd_block *block = cd_realloc(old, total);

	*block = links;
	*(block->previous ? &block->previous->next : &arena->blocks) = block;
	if (block->next)
		block->next->previous = block;
	return block;
}

static void *
take(struct cd_arena *arena, size_t size)
{
	if (size > SMALL)
		return place_block(arena, NULL, size)->data;

	size = (size + _Alignof(max_align_t) - 1) & ~(_Alignof(max_align_t) - 1);
	if (!arena->current || arena->used + size > BLOCK_SIZE) {
		arena->current = place_block(arena, NULL, BLOCK_SIZE);
		arena->used = 0;
	}
	arena->used += size;
	return (char *)arena->current->data + arena->used - size;
}

void *
cd_alloc(struct cd_arena *arena, size_t size)
{
	return memset(take(arena, size), 0, size);
}

void *
cd_grow(struct cd_arena *arena, void *old, size_t old_size, size_t new_size)
{
	if (!old)
		return take(arena, new_size);
	if (old_size <= SMALL)
		return memcpy(take(arena, new_size), old, old_size);

	void *block = (char *)old - offsetof(struct cd_block, data);
	return place_block(arena, block, new_size)->data;
}

void *
cd_push(struct cd_arena *arena, void *array, size_t count, size_t element_size)
{
	/* The capacity is not stored: it doubles whenever the count is a power of two. */
	if (!array)
		array = take(arena, FIRST_CAPACITY * element_size);
	else if (count >= FIRST_CAPACITY && !(count & (count - 1)))
		array = cd_grow(arena, array, count * element_size, 2 * count * element_size);
	memset((char *)array + count * element_size, 0, element_size);
	return array;
}

void
cd_arena_reset(struct cd_arena *arena)
{
	for (struct cd_block *block = arena->blocks, *next; block; block = next) {
		next = block->next;
		if (block != arena->current)
			free(block);
	}
	arena->blocks = arena->current;
	arena->used = 0;
	if (arena->current)
		*arena->current = (struct cd_block){ 0 };
}

void
cd_arena_free(struct cd_arena *arena)
{
	arena->current = NULL;
	cd_arena_reset(arena);
}
