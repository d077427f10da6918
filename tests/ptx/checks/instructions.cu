/* PTX instructions at their edges. nvcc leaves them as they are, and ptxas checks their form. */
#include "ptx/checks/instructions.h"

/* In the text, %0 is the result, %1 the lane, %2 its global scratch and %3 its shared scratch. */
#define EXPECT(type, constraint, text, value)                                                      \
    do {                                                                                           \
        type got;                                                                                  \
        asm volatile("{ .reg .pred p, q; .reg .b16 h; .reg .b32 a, b; .reg .b64 w; " text "; }"    \
                     : constraint(got)                                                             \
                     : "r"(lane), "l"(args.scratch + 2 * lane), "r"(shared + 16 * lane)            \
                     : "memory");                                                                  \
        *next++ = finding{got, (type)(value), __LINE__};                                           \
    } while (0)

#define HALF(text, value) EXPECT(uint16_t, "=h", text, value)
#define WORD(text, value) EXPECT(uint32_t, "=r", text, value)
#define WIDE(text, value) EXPECT(uint64_t, "=l", text, value)
#define TRUTH(text, value) WORD(text "; selp.u32 %0, 1, 0, p", value)

#define BEGIN_FINDINGS                                                                             \
    const unsigned lane = threadIdx.x;                                                             \
    const unsigned shared = (unsigned)__cvta_generic_to_shared(dynamic_shared_memory);             \
    finding *next = args.findings + lane * MOST_FINDINGS

#define ONE "0f3F800000"
#define THREE "0f40400000"
#define INFINITE "0f7F800000"
#define MINUS_ZERO "0f80000000"
#define ODD_NAN "0fFFC12345"
#define ODD_DOUBLE_NAN "0d7FF8000000012345"

enum { CANONICAL_NAN = 0x7FFFFFFF };

KERNEL(integers, finding_args, LANES) {
    BEGIN_FINDINGS;
    WORD("add.s32 %0, 0x7FFFFFFF, 1", 0x80000000);
    HALF("sub.s16 %0, 1, 2", 0xFFFF);
    HALF("mul.lo.u16 %0, 0xFFFF, 0xFFFF", 1);
    WORD("mul.hi.s32 %0, -2, 3", -1);
    WORD("mul.hi.u32 %0, -2, 3", 2);
    WIDE("mul.hi.u64 %0, -1, -1", -2);
    WIDE("mul.hi.s64 %0, -1, -1", 0);
    WIDE("mul.wide.s32 %0, -2, 3", -6);
    WIDE("mul.wide.u32 %0, -2, 3", 0x2FFFFFFFA);
    WORD("mad.lo.s32 %0, -2, 3, 10", 4);
    WORD("mad.hi.u32 %0, -2, 3, 10", 12);
    WIDE("mad.wide.s32 %0, -2, 3, 0x100000000", 0xFFFFFFFA);
    WORD("div.s32 %0, -7, 2", -3);
    WORD("div.u32 %0, -7, 2", 0x7FFFFFFC);
    WORD("div.s32 %0, 0x80000000, -1", 0x80000000);
    WORD("mov.b32 a, 0; div.u32 %0, 7, a", -1);
    WIDE("rem.s64 %0, -7, 2", -1);
    WIDE("rem.u64 %0, -7, 10", 9);
    WORD("abs.s32 %0, -5", 5);
    WIDE("neg.s64 %0, 5", -5);
    WORD("min.s32 %0, -1, 1", -1);
    WORD("min.u32 %0, -1, 1", 1);
    WIDE("max.s64 %0, -1, 1", 1);
    WIDE("max.u64 %0, -1, 1", -1);
    WORD("add.cc.u32 a, -1, 1; addc.u32 %0, 5, 0", 6);
    WORD("add.cc.u32 a, -1, 1; addc.cc.u32 a, -2, 0; addc.u32 %0, 5, 0", 5);
    WIDE("sub.cc.s64 w, 0, 1; subc.cc.s64 w, 3, 3; subc.s64 %0, 5, 0", 4);
}

KERNEL(bit_fields, finding_args, LANES) {
    BEGIN_FINDINGS;
    WORD("and.b32 a, 12, 10; or.b32 a, a, 3; xor.b32 a, a, 1; not.b32 %0, a", ~10);
    WORD("shl.b32 %0, 3, 31", 0x80000000);
    WORD("shl.b32 %0, 1, 32", 0);
    WIDE("shl.b64 %0, 1, 64", 0);
    WORD("shr.u32 %0, -1, 31", 1);
    WORD("shr.u32 %0, -1, 33", 0);
    WORD("shr.s32 %0, -8, 2", -2);
    WORD("shr.s32 %0, -8, 33", -1);
    WORD("shf.l.wrap.b32 %0, 0xA0000000, 1, 36", 0x1A);
    WORD("shf.r.wrap.b32 %0, 0xA0, 1, 36", 0x1000000A);
    WORD("shf.l.clamp.b32 %0, 7, 9, 36", 7);
    WORD("shf.r.clamp.b32 %0, 7, 9, 36", 9);
    WORD("popc.b64 %0, -2", 63);
    WORD("clz.b32 %0, 0", 32);
    WORD("clz.b64 %0, 5", 61);
    WORD("bfind.u32 %0, 0", -1);
    WORD("bfind.s32 %0, -9", 3);
    WORD("bfind.shiftamt.u32 %0, 5", 29);
    WORD("bfind.shiftamt.s64 %0, -1", -1);
    WORD("brev.b32 %0, 6", 0x60000000);
    WORD("bfe.u32 %0, 0x12F4, 4, 4", 15);
    WORD("bfe.s32 %0, 0x12F4, 4, 4", -1);
    WORD("bfe.s32 %0, 0x12F4, 4, 0", 0);
    WORD("bfe.u32 %0, 0x80000000, 28, 8", 8);
    WORD("bfe.s32 %0, 0x80000000, 28, 8", -8);
    WORD("bfi.b32 %0, 0xAB, -1, 8, 4", 0xFFFFFBFF);
    WIDE("bfi.b64 %0, 0xAB, 1, 60, 8", 0xB000000000000001);
    WORD("prmt.b32 %0, 0x33221100, 0xF7665544, 0xF942", 0xFF004422);
    WIDE("mov.b32 a, -1; mov.b32 b, 2; mov.b64 %0, {a, b}", 0x2FFFFFFFF);
    WORD("mov.b64 w, 0x2FFFFFFFF; mov.b64 {_, %0}, w", 2);
}

KERNEL(floats, finding_args, LANES) {
    BEGIN_FINDINGS;
    WORD("add.rn.f32 %0, " ODD_NAN ", " ONE, CANONICAL_NAN);
    WORD("sub.rn.f32 %0, " INFINITE ", " INFINITE, CANONICAL_NAN);
    WORD("sqrt.rn.f32 %0, 0fBF800000", CANONICAL_NAN);
    WORD("neg.f32 %0, " ODD_NAN, CANONICAL_NAN);
    WORD("mov.f32 %0, " ODD_NAN, 0xFFC12345);
    WORD("mov.pred p, 1; selp.f32 %0, " ODD_NAN ", " ONE ", p", 0xFFC12345);
    WORD("copysign.f32 %0, " ONE ", " ODD_NAN, 0x7FC12345);
    WIDE("copysign.f64 %0, 0d8000000000000001, 0d3FF0000000000000", 0xBFF0000000000000);
    WIDE("add.rn.f64 %0, " ODD_DOUBLE_NAN ", 0d3FF0000000000000", 0x7FF8000000012345);
    WORD("mul.rn.f32 %0, 0f00000001, " THREE, 3);
    WORD("abs.f32 %0, " MINUS_ZERO, 0);
    WORD("div.rn.f32 %0, " ONE ", " THREE, 0x3EAAAAAB);
    WORD("div.rz.f32 %0, " ONE ", " THREE, 0x3EAAAAAA);
    WORD("rcp.rn.f32 %0, " THREE, 0x3EAAAAAB);
    WORD("add.rp.f32 %0, " ONE ", 0f00000001", 0x3F800001);
    WORD("sub.rm.f32 %0, " ONE ", 0f00000001", 0x3F7FFFFF);
    WIDE("sqrt.rn.f64 %0, 0d4000000000000000", 0x3FF6A09E667F3BCD);
    /* (1 + 2^-23)^2 - (1 + 2^-22) is 2^-46, which two roundings would lose. */
    WORD("fma.rn.f32 %0, 0f3F800001, 0f3F800001, 0fBF800002", 0x28800000);
    WORD("min.f32 %0, " ODD_NAN ", " ONE, 0x3F800000);
    WORD("max.f32 %0, " ONE ", " ODD_NAN, 0x3F800000);
    WORD("max.f32 %0, " ONE ", " THREE, 0x40400000);
    WORD("max.f32 %0, " ODD_NAN ", " ODD_NAN, CANONICAL_NAN);
    WORD("min.f32 %0, " MINUS_ZERO ", 0f00000000", 0x80000000);
    WORD("max.f32 %0, 0f00000000, " MINUS_ZERO, 0);
#if __CUDA_ARCH__ >= 800
    WORD("min.NaN.f32 %0, " ODD_NAN ", " ONE, CANONICAL_NAN);
    WORD("max.NaN.f32 %0, " THREE ", " ONE, 0x40400000);
#endif
}

KERNEL(comparisons, finding_args, LANES) {
    BEGIN_FINDINGS;
    TRUTH("setp.lt.s32 p, %1, -1", false);
    TRUTH("setp.lt.u32 p, %1, -1", true);
    TRUTH("setp.le.s32 p, %1, 7", lane <= 7);
    TRUTH("setp.hs.u32 p, %1, 7", lane >= 7);
    TRUTH("setp.gt.s32 q|p, %1, 7", lane <= 7);
    TRUTH("setp.gt.s32 q, %1, 3; setp.lt.and.s32 p, %1, 9, q", lane > 3 && lane < 9);
    TRUTH("setp.gt.s32 p, %1, 3; setp.lt.or.s32 p|q, %1, 9, !p; mov.pred p, q",
          lane <= 3 || lane >= 9);
    TRUTH("setp.eq.f32 p, " MINUS_ZERO ", 0f00000000", true);
    TRUTH("setp.ne.f32 p, " ODD_NAN ", " ONE, false);
    TRUTH("setp.neu.f32 p, " ODD_NAN ", " ONE, true);
    TRUTH("setp.ge.f32 p, " ODD_NAN ", " ONE, false);
    TRUTH("setp.geu.f32 p, " ODD_NAN ", " ONE, true);
    TRUTH("setp.geu.f32 p, " ONE ", " THREE, false);
    TRUTH("setp.nan.f32 p, " ONE ", " ODD_NAN, true);
    TRUTH("setp.num.f32 p, " ONE ", " INFINITE, true);
    TRUTH("testp.finite.f32 p, " INFINITE, false);
    TRUTH("testp.infinite.f32 p, 0fFF800000", true);
    TRUTH("testp.notanumber.f64 p, " ODD_DOUBLE_NAN, true);
    TRUTH("testp.number.f32 p, " INFINITE, true);
    TRUTH("setp.lt.u32 p, %1, 9; not.pred q, p; xor.pred p, p, q", true);
}

KERNEL(conversions, finding_args, LANES) {
    BEGIN_FINDINGS;
    WORD("cvt.rzi.s32.f32 %0, 0f4F000000", INT32_MAX); /* 2^31 */
    WORD("cvt.rzi.s32.f32 %0, 0fFF800000", INT32_MIN);
    WORD("cvt.rzi.u32.f32 %0, 0fC0400000", 0); /* -3 */
    WORD("cvt.rzi.u32.f32 %0, " INFINITE, UINT32_MAX);
    HALF("cvt.rzi.u16.f32 %0, 0f4F000000", UINT16_MAX);
    WIDE("cvt.rzi.s64.f64 %0, 0d43E0000000000000", INT64_MAX); /* 2^63 */
    WIDE("cvt.rzi.u64.f64 %0, 0d43E0000000000000", 0x8000000000000000);
    WIDE("cvt.rzi.u64.f32 %0, " INFINITE, UINT64_MAX);
    WORD("cvt.rzi.s32.f32 %0, " ODD_NAN, 0);
    WORD("cvt.rzi.s32.f64 %0, " ODD_DOUBLE_NAN, INT32_MIN);
    WIDE("cvt.rzi.s64.f32 %0, " ODD_NAN, INT64_MIN);
    WORD("cvt.rni.s32.f32 %0, 0f40200000", 2); /* 2.5 */
    WORD("cvt.rpi.s32.f32 %0, 0f40200000", 3);
    WORD("cvt.rzi.s32.f32 %0, 0fC0200000", -2);
    WORD("cvt.rmi.s32.f32 %0, 0fC0200000", -3);
    WORD("cvt.rni.f32.f32 %0, 0f40600000", 0x40800000); /* 3.5 */
    WORD("cvt.rn.f32.s32 %0, 0x1000003", 0x4B800002);
    WORD("cvt.rz.f32.s32 %0, 0x1000003", 0x4B800001);
    WORD("cvt.rn.f32.u64 %0, -1", 0x5F800000);
    WORD("cvt.rm.f32.u64 %0, -1", 0x5F7FFFFF);
    WORD("cvt.rn.f32.f64 %0, 0d3FF0000000000001", 0x3F800000);
    WORD("cvt.rp.f32.f64 %0, 0d3FF0000000000001", 0x3F800001);
    WORD("cvt.rn.f32.f64 %0, " ODD_DOUBLE_NAN, CANONICAL_NAN);
    WIDE("cvt.f64.f32 %0, " THREE, 0x4008000000000000);
    WORD("cvt.sat.f32.f32 %0, " THREE, 0x3F800000);
    WORD("cvt.sat.f32.f32 %0, " ODD_NAN, 0);
    WIDE("cvt.s64.s32 %0, -2", -2);
    WIDE("cvt.u64.u32 %0, -2", 0xFFFFFFFE);
    WORD("mov.b32 a, 0x1FE; cvt.s32.s8 %0, a", -2);
    WORD("cvt.sat.u32.s32 %0, -2", 0);
    WORD("cvt.sat.s32.s64 %0, 0x100000000", INT32_MAX);
}

KERNEL(rough_quotients, finding_args, LANES) {
    BEGIN_FINDINGS;
    WORD("div.approx.f32 %0, " ONE ", " THREE, 0x3EAAAAAB + args.error);
    WORD("div.approx.f32 %0, 0fBF800000, " THREE, 0xBEAAAAAB + args.error);
    WORD("div.approx.f32 %0, 0f7E800000, 0f7E800000", 0x3F800000 + args.error); /* 2^126 */
    WORD("div.approx.f32 %0, 0f7E800000, 0f7E800001", 0);
    WORD("div.approx.f32 %0, 0f7E800000, 0fFE800001", 0x80000000);
    WORD("div.approx.f32 %0, " INFINITE ", 0f7E800001", CANONICAL_NAN);
    WORD("div.approx.f32 %0, 0f00000000, " THREE, 0);
    WORD("div.approx.f32 %0, " ONE ", 0f00000000", 0x7F800000);
}

KERNEL(accesses, finding_args, LANES) {
    BEGIN_FINDINGS;
    WORD("st.global.u32 [%2], 0x80FE; ld.global.s8 %0, [%2]", -2);
    WORD("ld.global.u8 %0, [%2+1]", 0x80);
    WIDE("ld.volatile.global.s16 %0, [%2]", -0x7F02);
    WORD("st.f32 [%2+4], " ODD_NAN "; ld.global.v2.f32 {a, %0}, [%2]", 0xFFC12345);
    WIDE("st.shared.v4.u32 [%3], {1, 2, 3, %1}; ld.shared.u64 %0, [%3+8]",
         (uint64_t)lane << 32 | 3);
    WORD("cvt.u64.u32 w, %3; cvta.shared.u64 w, w; ld.u32 %0, [w+4]", 2);
    WORD("cvt.u64.u32 w, %3; cvta.shared.u64 w, w; cvta.to.shared.u64 w, w; ld.shared.u32 %0, [w]",
         1);
    WORD("add.u32 a, %3, 16; ld.shared.u32 %0, [a+-8]", 3);
    WORD(".local .align 4 .b8 own[8]; st.local.u32 [own], 5; ld.local.u32 %0, [own]", 5);
    WORD(".local .align 4 .b8 own[8]; ld.local.u32 %0, [own+4]", 0x7F7F7F7F);
    WORD("mov.b32 %0, b", 0x7F7F7F7F);
}

/* Each finds what the one before left. */
KERNEL(atomics, finding_args, LANES) {
    BEGIN_FINDINGS;
    WORD("st.shared.u32 [%3], 5; atom.shared.add.u32 %0, [%3], -7", 5);
    WORD("atom.shared.min.s32 %0, [%3], 3", -2);
    WORD("atom.shared.min.u32 %0, [%3], 3", -2);
    WORD("atom.shared.max.s32 %0, [%3], -1", 3);
    WORD("atom.shared.or.b32 %0, [%3], 9", 3);
    WORD("atom.shared.and.b32 %0, [%3], 14", 11);
    WORD("atom.shared.xor.b32 %0, [%3], 3", 10);
    WORD("atom.shared.cas.b32 %0, [%3], 8, 1", 9);
    WORD("atom.shared.cas.b32 %0, [%3], 9, 1", 9);
    WORD("atom.shared.inc.u32 %0, [%3], 2", 1);
    WORD("atom.shared.inc.u32 %0, [%3], 2", 2);
    WORD("atom.shared.dec.u32 %0, [%3], 6", 0);
    WORD("atom.shared.dec.u32 %0, [%3], 6", 6);
    WORD("atom.shared.exch.b32 %0, [%3], 77", 5);
    WORD("red.shared.add.u32 [%3], 1; ld.shared.u32 %0, [%3]", 78);
    WIDE("st.u64 [%2], 0xFFFFFFFF; red.global.add.u64 [%2], 1; membar.gl; ld.u64 %0, [%2]",
         0x100000000);
    WIDE("atom.relaxed.gpu.global.min.s64 %0, [%2], -1", 0x100000000);
    WIDE("atom.max.u64 %0, [%2], 0", -1);
}

KERNEL(meetings, finding_args, LANES) {
    BEGIN_FINDINGS;
    WORD("shfl.sync.idx.b32 %0, %1, 9, 0x181F, -1", lane / 8 * 8 + 1);
    WORD("shfl.sync.up.b32 %0, %1, 3, 0x1000, -1", lane % 16 < 3 ? lane : lane - 3);
    WORD("shfl.sync.down.b32 %0, %1, 3, 31, -1", lane < 29 ? lane + 3 : lane);
    WORD("shfl.sync.bfly.b32 %0, %1, 5, 31, -1", lane ^ 5);
    TRUTH("shfl.sync.up.b32 a|p, %1, 3, 0x1000, -1", lane % 16 >= 3);
    TRUTH("shfl.sync.down.b32 a|p, %1, 0, 31, -1", true);
    TRUTH("shfl.sync.idx.b32 a|p, %1, 4, 31, -1", true);
    WORD("setp.lt.u32 p, %1, 4; vote.sync.ballot.b32 %0, !p, -1", ~15);
    TRUTH("setp.lt.u32 q, %1, 4; vote.sync.any.pred p, q, -1", true);
    TRUTH("setp.lt.u32 q, %1, 4; vote.sync.all.pred p, q, -1", false);
    TRUTH("setp.lt.u32 q, %1, 4; vote.sync.uni.pred p, q, -1", false);
    TRUTH("setp.gt.u32 q, %1, 40; vote.sync.uni.pred p, q, -1", true);
    WORD("shr.u32 a, %1, 2; match.any.sync.b32 %0, a, -1", 15U << lane / 4 * 4);
    WORD("match.all.sync.b32 %0, %1, -1", 0);
    TRUTH("mov.b64 w, 7; match.all.sync.b64 a|p, w, -1", true);
    WORD("setp.lt.u32 p, %1, 5; bar.red.popc.u32 %0, 0, p", 5);
    TRUTH("setp.lt.u32 q, %1, 31; bar.red.and.pred p, 0, q", false);
    TRUTH("setp.lt.u32 q, %1, 32; barrier.sync.aligned 0; bar.red.and.pred p, 0, q", true);
    WORD("mov.u32 %0, %%laneid", lane);
    WORD("mov.u32 %0, %%lanemask_eq", 1U << lane);
    WORD("mov.u32 %0, %%lanemask_lt", ~(~0ULL << lane));
    WORD("mov.u32 %0, %%lanemask_le", ~(~1ULL << lane));
    WORD("mov.u32 %0, %%lanemask_gt", ~0ULL << (lane + 1));
    WORD("mov.u32 %0, %%lanemask_ge", ~0ULL << lane);
#if __CUDA_ARCH__ >= 800
    WORD("redux.sync.add.s32 %0, %1, -1", 31 * 32 / 2);
    WORD("sub.s32 a, %1, 3; redux.sync.min.s32 %0, a, -1", -3);
    WORD("sub.s32 a, %1, 3; redux.sync.min.u32 %0, a, -1", 0);
    WORD("sub.s32 a, %1, 3; redux.sync.max.s32 %0, a, -1", 28);
    WORD("add.s32 a, %1, 64; redux.sync.and.b32 %0, a, -1", 64);
    WORD("add.s32 a, %1, 64; redux.sync.or.b32 %0, a, -1", 95);
    WORD("add.s32 a, %1, 1; redux.sync.xor.b32 %0, a, -1", 32);
#endif
}

static __device__ const short squares[] = {0, -1, -4, -9};
static __constant__ double halves[] = {0, 0.5, 1, 1.5};

static __device__ __noinline__ finding look_up(const finding_args *args, unsigned at) {
    return finding{(uint64_t)(squares[at] * 2 * halves[at] * args->error * -args->error),
                   4 * at * at * at, __LINE__};
}

KERNEL(jumps, finding_args, LANES) {
    BEGIN_FINDINGS;
    *next++ = look_up(&args, lane % 4);
    WORD("mov.b32 %0, 1; setp.lt.u32 p, %1, 4; @!p mov.b32 %0, 2", lane < 4 ? 1 : 2);
    WORD("mov.b32 a, 1; { .reg .b32 a; mov.b32 a, 2; } mov.b32 %0, a", 1);
    WORD("and.b32 a, %1, 1; mov.b32 %0, 0; ways: .branchtargets even, odd; brx.idx a, ways;"
         "even: add.u32 %0, %0, 10; odd: add.u32 %0, %0, 1",
         lane % 2 ? 1 : 11);
}

/* The pragma came with CUDA 12.3. */
#if __CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__ >= 1203
#define LOAD_PARTLY(mask, address)                                                                 \
    asm volatile("{ .reg .b32 a<4>; .pragma \"used_bytes_mask " #mask                              \
                 "\"; ld.v4.u32 {a0, a1, a2, a3}, [%0]; }" ::"l"(address))
#else
#define LOAD_PARTLY(mask, address)                                                                 \
    asm volatile("{ .reg .b32 a; ld.u32 a, [%0]; }" ::"l"((address) + ((mask)&0xF00 ? 2 : 3)))
#endif

KERNEL(misuses, misuse_args, 2) {
    if (threadIdx.x == 1) {
        args.values[2] = 1;
    } else if (args.which == USED_BYTES) {
        if (args.bug)
            LOAD_PARTLY(0x010F, args.values);
        else
            LOAD_PARTLY(0xF00F, args.values);
    } else if (args.which == STORE_TO_CONSTANT) {
        asm volatile("st.u16 [%0], 1;" ::"l"(args.bug ? (const void *)squares : args.values));
    } else if (args.which == CLAMPED_SHUFFLE) {
        asm volatile("shfl.sync.idx.b32 %0, 1, 0, %1, 1;"
                     : "=r"(args.values[0])
                     : "r"(args.bug ? 7 : 31));
    } else if (args.bug) {
        __trap();
    }
}

KERNEL(many_registers, finding_args, 512) {
    enum { HELD = 40 };
    uint64_t held[HELD];
#pragma unroll
    for (int i = 0; i < HELD; i++)
        held[i] = ((volatile uint64_t *)args.scratch)[i];
#pragma unroll
    for (int i = 0; i < HELD; i++)
        ((volatile uint64_t *)args.scratch)[i] = held[HELD - 1 - i];
}
