// What a mirror asks of whatever brings it parcels. Each feed has a folder here, such as kafka/.
//
// A feed passes each seal to Mirror::authenticate() and the rest of its parcel to Mirror::add(). It calls
// Mirror::flush() before it acknowledges anything, and has the mirror review its logs every few seconds.
#pragma once

#include "daemon/mirror/watched_log.hpp"

namespace ratchetlog::mirror {

// Each `log` is a log's identity.
class Feed {
 public:
  virtual ~Feed() = default;

  // How much of what that log's host has sent has been received. Nothing if the log is another mirror's to
  // watch.
  virtual std::optional<Coverage> coverage_of(const Digest& log) const = 0;

  // A store has failed, so this parcel was dropped. The feed must not acknowledge it.
  virtual void note_unwritten(const Digest& log, const Arrival& arrival) = 0;
  virtual bool has_unwritten(const Digest& log) const = 0;

  // The flush found this parcel to be other than its seal says, or of one fork too many.
  virtual void note_refused(const Digest& /*log*/, const Arrival& /*arrival*/, MirroredLog::Outcome /*why*/) {
  }

  // The mirror will never take this addendum, so sending it again is of no use. Its host should be told.
  virtual void note_refused_addendum(const wire::Addendum& /*addendum*/) {}

  // The log's stores open again. The feed brings its unwritten parcels once more, and forgets that they were.
  virtual void bring_again(const Digest& log) = 0;
};

}  // namespace ratchetlog::mirror
