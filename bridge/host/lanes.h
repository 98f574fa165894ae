/* One register of fp32 values, with the processor's own conversions from and to 16 bits. HAVE_LANES
 * is left undefined for an instruction set that has none. Nothing here needs alignment.
 * lanes_add_sums adds the sum of each of four registers to out[0] to out[3]. */
#ifndef IXB_HOST_LANES_H
#define IXB_HOST_LANES_H

#include <stdint.h>

#if defined(__AVX2__) && defined(__F16C__) && defined(__FMA__)
#define HAVE_LANES
#include <immintrin.h>

static inline void add_four_sums(float *out, __m256 a, __m256 b, __m256 c, __m256 d) {
    __m256 ab = _mm256_unpacklo_ps(a, b) + _mm256_unpackhi_ps(a, b);
    __m256 cd = _mm256_unpacklo_ps(c, d) + _mm256_unpackhi_ps(c, d);
    __m256 all = _mm256_shuffle_ps(ab, cd, 0x44) + _mm256_shuffle_ps(ab, cd, 0xee);
    __m128 sums = _mm256_castps256_ps128(all) + _mm256_extractf128_ps(all, 1);
    _mm_storeu_ps(out, _mm_loadu_ps(out) + sums);
}

#ifdef __AVX512F__
typedef __m512 lanes;
enum {
    REGISTERS = 32
};

static inline lanes lanes_from_f16(const uint16_t *in) {
    return _mm512_cvtph_ps(_mm256_loadu_si256((const __m256i *)in));
}

static inline lanes lanes_from_bf16(const uint16_t *in) {
    __m512i wide = _mm512_cvtepu16_epi32(_mm256_loadu_si256((const __m256i *)in));
    return _mm512_castsi512_ps(_mm512_slli_epi32(wide, 16));
}

static inline void lanes_to_f16(uint16_t *out, lanes values) {
    _mm256_storeu_si256((__m256i *)out, _mm512_maskz_cvtps_ph(0xffff, values, 0));
}

static inline lanes lanes_add_product(lanes total, lanes a, lanes b) {
    return _mm512_fmadd_ps(a, b, total);
}

static inline __m256 add_halves(lanes values) {
    __m256d high = _mm512_extractf64x4_pd(_mm512_castps_pd(values), 1);
    return _mm512_castps512_ps256(values) + _mm256_castpd_ps(high);
}

static inline void lanes_add_sums(float *out, lanes a, lanes b, lanes c, lanes d) {
    add_four_sums(out, add_halves(a), add_halves(b), add_halves(c), add_halves(d));
}
#else
typedef __m256 lanes;
enum {
    REGISTERS = 16
};

static inline lanes lanes_from_f16(const uint16_t *in) {
    return _mm256_cvtph_ps(_mm_loadu_si128((const __m128i *)in));
}

static inline lanes lanes_from_bf16(const uint16_t *in) {
    __m256i wide = _mm256_cvtepu16_epi32(_mm_loadu_si128((const __m128i *)in));
    return _mm256_castsi256_ps(_mm256_slli_epi32(wide, 16));
}

static inline void lanes_to_f16(uint16_t *out, lanes values) {
    _mm_storeu_si128((__m128i *)out, _mm256_cvtps_ph(values, _MM_FROUND_TO_NEAREST_INT));
}

static inline lanes lanes_add_product(lanes total, lanes a, lanes b) {
    return _mm256_fmadd_ps(a, b, total);
}

static inline void lanes_add_sums(float *out, lanes a, lanes b, lanes c, lanes d) {
    add_four_sums(out, a, b, c, d);
}
#endif

#elif defined(__aarch64__)
#define HAVE_LANES
#include <arm_neon.h>

typedef float32x4_t lanes;
enum {
    REGISTERS = 32
};

static inline lanes lanes_from_f16(const uint16_t *in) {
    return vcvt_f32_f16(vreinterpret_f16_u16(vld1_u16(in)));
}

static inline lanes lanes_from_bf16(const uint16_t *in) {
    return vreinterpretq_f32_u32(vshll_n_u16(vld1_u16(in), 16));
}

static inline void lanes_to_f16(uint16_t *out, lanes values) {
    vst1_u16(out, vreinterpret_u16_f16(vcvt_f16_f32(values)));
}

static inline lanes lanes_add_product(lanes total, lanes a, lanes b) {
    return vfmaq_f32(total, a, b);
}

static inline void lanes_add_sums(float *out, lanes a, lanes b, lanes c, lanes d) {
    vst1q_f32(out, vld1q_f32(out) + vpaddq_f32(vpaddq_f32(a, b), vpaddq_f32(c, d)));
}
#endif

#ifdef HAVE_LANES
enum {
    LANES = sizeof(lanes) / sizeof(float)
};

static inline lanes lanes_load(const void *in) {
    lanes values;
    __builtin_memcpy(&values, in, sizeof values);
    return values;
}

static inline void lanes_store(float *out, lanes values) {
    __builtin_memcpy(out, &values, sizeof values);
}
#endif

#endif
