// The questions that the page can ask. Each is answered by a job, through send().
#pragma once

#include "verifier/serve/view.hpp"

namespace ratchetlog::serve {

// A page of matches, from where `after` says that each log's last page ended. With `follows` it then goes on
// with what is sealed, until it is cancelled.
void answer_entries(const View& view);

// Reads every match, for the histogram by trust and the counts by host, app and field. It sends them again
// and again as they grow.
void answer_summary(const View& view);

// As much of that as an index knows, which is soon there, but says nothing of trust.
void answer_estimate(const View& view);

// Checks each log whole, as `verify` does, and says what to mark on the histogram.
void answer_verdict(const View& view);

// One record in full, its seal, and its neighbours.
void answer_record(const View& view);

// The ticked records, or else all matches, as a bundle, CSV or JSON.
void answer_download(const View& view);

}  // namespace ratchetlog::serve
