/* What every file needs: the basic headers, attributes and unaligned access. */
#pragma once

#include <assert.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#if __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "Trotter needs a little-endian machine"
#endif

#define MUST_USE __attribute__((warn_unused_result))
#define ALWAYS_INLINE inline __attribute__((always_inline))
#define NEVER_INLINE __attribute__((noinline))
/* Compiles a function for several generations of processor; the loader picks one. */
#if defined(__x86_64__) && __GNUC__ >= 12 && !defined(__SANITIZE_THREAD__)
#define FOR_EACH_VECTOR_WIDTH                                                                      \
    __attribute__((target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")))
#else
#define FOR_EACH_VECTOR_WIDTH
#endif
#define PRINTF(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))
#define LIKELY(test) __builtin_expect(!!(test), 1)
#define UNLIKELY(test) __builtin_expect(!!(test), 0)
#define LENGTH(array) (sizeof(array) / sizeof *(array))
#ifndef MIN
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#endif

/* Arenas and buffers keep this many bytes readable past their contents, so that a kernel may load
 * whole words without a loop for the tail. */
enum { PADDING = 64 };

/* Gives each thread's slot of an array its own cache lines. */
#define THREAD_ALIGNED __attribute__((aligned(128)))

__extension__ typedef __int128 Int128;
__extension__ typedef unsigned __int128 UInt128;

static inline uint32_t load32(const void *from)
{
    uint32_t word;
    memcpy(&word, from, sizeof word);
    return word;
}

static inline uint64_t load64(const void *from)
{
    uint64_t word;
    memcpy(&word, from, sizeof word);
    return word;
}

static inline void store32(void *to, uint32_t word) { memcpy(to, &word, sizeof word); }
static inline void store64(void *to, uint64_t word) { memcpy(to, &word, sizeof word); }

/* Copies `size` bytes, and may read and write up to 32 bytes more. Returns the end of the copy. */
static ALWAYS_INLINE char *copy_padded(char *to, const char *from, size_t size)
{
    /* Not one memcpy(): the extra bytes of neighbours in an arena overlap. */
    typedef char __attribute__((vector_size(16), aligned(1), may_alias)) Half;
    if (LIKELY(size <= 32)) {
        Half first = ((const Half *)from)[0], second = ((const Half *)from)[1];
        ((Half *)to)[0] = first;
        ((Half *)to)[1] = second;
    } else {
        memcpy(to, from, size);
    }
    return to + size;
}

static inline size_t divide_up(size_t count, size_t unit) { return (count + unit - 1) / unit; }
static inline unsigned bit_width(uint64_t x) { return x ? 64 - (unsigned)__builtin_clzll(x) : 0; }
static inline unsigned lowest_bit(uint64_t x) { return (unsigned)__builtin_ctzll(x); }

/* The bits of `ones` where the mask has a 1, and of `zeros` elsewhere. */
static inline uint64_t choose_bits(uint64_t mask, uint64_t ones, uint64_t zeros)
{
    return zeros ^ ((ones ^ zeros) & mask);
}

/* A word whose lowest `count` bits are set; all of them from 64 on. */
static inline uint64_t low_bits(size_t count)
{
    return count < 64 ? ((uint64_t)1 << count) - 1 : UINT64_MAX;
}
