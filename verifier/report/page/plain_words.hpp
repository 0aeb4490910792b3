// Each kind of finding, for a reader who has not seen the manual.
#pragma once

#include "verifier/rules/findings.hpp"

namespace ratchetlog {

struct PlainWords {
  const char* heading;  // A clause, which the verdict can take in.
  const char* meaning;
};

inline PlainWords plain_words(Fault fault) {
  switch (fault) {
    case Fault::kAltered:
      return {"Entries were changed",
              "They are not what was sealed. The log cannot tell what they said before."};
    case Fault::kMissing:
      return {"Part of the log is gone",
              "The seals show that it was there. Only another copy can bring it back."};
    case Fault::kInserted:
      return {"Entries were added", "No seal covers them, so anyone with the file could have written them."};
    case Fault::kBadSeal:
      return {"Seals are forged or broken",
              "A seal is the signature over a batch of entries. These do not hold."};
    case Fault::kPeriodGap:
      return {"A period was never signed off",
              "Each key signs off its period before it is destroyed. Without that, entries may have been cut "
              "from the period's end."};
    case Fault::kTruncated:
      return {"The end is not proven",
              "Later entries may have been cut off. A running log that was copied without its side files "
              "looks the same."};
    case Fault::kDiscontinuity:
      return {"The files were disturbed while the daemon was down",
              "On starting, the daemon found its files in a state that no crash explains. Restoring a backup "
              "does this, and so does an intruder."};
    case Fault::kRollback:
      return {
          "The log ends too early",
          "It is known from elsewhere to have gone further. This is an old copy, or its end was removed."};
    case Fault::kFork:
      return {"There are two versions of history",
              "Genuine seals contradict each other, so someone used the key to write part of the log again."};
    case Fault::kSchema:
      return {"The file itself is damaged or doctored",
              "It is not built as the daemon builds it, so other programs may show something other than what "
              "was checked."};
    case Fault::kWrongKey:
      return {"The key does not match",
              "The log, or part of it, is signed by a key that was not given. Either a key is lacking, or "
              "the log was replaced."};
    case Fault::kBadPrune:
      return {"Entries were deleted too early",
              "The public key fixes how long entries must be kept, and this removal does not keep to it."};
    case Fault::kUnvouched:
      return {"Others do not vouch for all of it",
              "Witnesses or time stamps were required for every closed period, and some have none."};
    case Fault::kStepKey:
      return {"The log was cut and carried on",
              "Each seal names a key for the next, which is then destroyed. Someone went on here without "
              "that key, "
              "so entries that had followed are gone."};
    default: return {"A rule is broken", "The details follow."};
  }
}

}  // namespace ratchetlog
