// Every built-in scheme. A new one is a file that defines its factory, and a row here.
#include "libsign/registry/rows.hpp"

namespace ratchetlog::sign {

using Factory = SchemePtr(Arguments&);
Factory make_bmtree, make_cardano, make_dsa, make_ecdsa, make_ed25519, make_fmtseq, make_gq, make_ir,
    make_isum, make_krawczyk, make_mldsa, make_mmm, make_mmm_gq, make_product, make_rsa, make_squaring,
    make_sum, make_trivial;

std::span<const Row> built_in_rows() {
  constexpr bool kLater = true;
  static constexpr Row kRows[] = {
      {"mmm(A[,E])", make_mmm, "mmm(ed25519)", "E (32) ever larger trees: 2^E-1 keys, made as needed"},
      {"isum(A,D)", make_isum, "isum(ed25519,12)", "a hash tree over 2^D keys"},
      {"sum(A,B)", make_sum, "sum(isum(ed25519,8),isum(ed25519,10))", "the periods of A, then those of B"},
      {"product(A,B)", make_product, "product(isum(ed25519,8),isum(ed25519,8))", "A certifies keys of B"},
      {"bmtree(A,D)", make_bmtree, "bmtree(ed25519,16)", "a tree of certificates over 2^D keys"},
      {"krawczyk(A,D)", make_krawczyk, "krawczyk(ed25519,10)", "2^D keys, certified in advance"},
      {"trivial(A,D)", make_trivial, "trivial(ed25519,8)", "2^D keys, all listed in the public key"},

      {"ed25519", make_ed25519, "isum(ed25519,10)", "Ed25519"},
      {"ecdsa-p256", make_ecdsa, "mmm(ecdsa-p256)", "ECDSA on NIST P-256"},
      {"ecdsa-p384", make_ecdsa, "mmm(ecdsa-p384)", "ECDSA on NIST P-384"},
      {"ecdsa-p521", make_ecdsa, "mmm(ecdsa-p521)", "ECDSA on NIST P-521"},
      {"ecdsa-secp256k1", make_ecdsa, "mmm(ecdsa-secp256k1)", "ECDSA on secp256k1"},
      {"ecdsa-k163", make_ecdsa, "mmm(ecdsa-k163)", "ECDSA on NIST K-163; weak, for comparison"},
      {"ecdsa-k233", make_ecdsa, "mmm(ecdsa-k233)", "ECDSA on NIST K-233; weak, for comparison"},
      {"rsa-N", make_rsa, "bmtree(rsa-3072,8)", "RSA with PKCS #1 v1.5 padding"},
      {"dsa-N", make_dsa, "mmm(dsa-3072)", "DSA"},
      {"mldsa44", make_mldsa, "mmm(mldsa44)", "ML-DSA-44, against quantum computers", kLater},
      {"mldsa65", make_mldsa, "mmm(mldsa65)", "ML-DSA-65", kLater},
      {"mldsa87", make_mldsa, "mmm(mldsa87)", "ML-DSA-87", kLater},
      {"gq([K[,L]])", make_gq, "bmtree(gq,8)", "Guillou-Quisquater, with a modulus for each key", kLater},

      {"bm(D[,K[,L]])", make_squaring, "bm(10)", "Bellare-Miner: 2^D periods, K (3072) and L (256) bits"},
      {"ar(D[,K[,L]])", make_squaring, "ar(7)", "Abdalla-Reyzin: small keys, slow"},
      {"fast-bm(D[,K[,L]])", make_squaring, "fast-bm(10)", "Kim-Oh: bm with constant signing time"},
      {"fast-ar(D[,K[,L]])", make_squaring, "fast-ar(7)", "Kim-Oh: ar with constant signing time"},
      {"ir(D[,K[,L]])", make_ir, "ir(7)", "Itkis-Reyzin: constant signing and verifying times"},
      {"ir-opt(D[,K[,L]])", make_ir, "ir-opt(10)", "ir with logarithmic update time"},
      {"mmm-gq([E[,K[,L]]])", make_mmm_gq, "mmm-gq", "mmm over gq, with one modulus for all keys", kLater},

      {"fmtseq([D[,L[,S[,G]]]])", make_fmtseq, "fmtseq", "SHA-256 alone: G trees of 2^D keys, 2^S a period"},
      {"fmtseq-tcr([D[,L[,S[,G]]]])", make_fmtseq, "fmtseq-tcr", "fmtseq at half the size; weak"},
      {"fmtseq-short([D[,L[,S[,G]]]])", make_fmtseq, "fmtseq-short", "fmtseq-tcr with 16-byte nodes; weak",
       kLater},

      {"cardano(D)", make_cardano, "cardano(7)", "Cardano's SumKES: 2^D periods"},
      {"cardano-compact(D)", make_cardano, "cardano-compact(7)", "Cardano's CompactSumKES"},
  };
  return kRows;
}

}  // namespace ratchetlog::sign
